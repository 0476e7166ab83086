// Command web times the page in headless Chromium, on a large store. Run it with `make bench-web`.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"time"

	"github.com/chromedp/chromedp"

	"towrope/internal/browser"
	"towrope/internal/rig"
)

const visits = 7

func main() {
	towrope := flag.String("towrope", "build/towrope", "the gateway")
	parent := flag.String("dir", "build", "where to make the store, which is deleted afterwards")
	devices := flag.Int("devices", 10_000, "how many devices")
	each := flag.Int("each", 1000, "how many readings of each")
	flag.Parse()
	if err := run(*towrope, *parent, *devices, *each); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(towrope, parent string, devices, each int) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	dir, err := os.MkdirTemp(parent, "bench-web-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	fmt.Printf("Filling a store with %d devices and %d readings.\n", devices, devices*each)
	signer, err := fill(dir, devices, each)
	if err != nil {
		return err
	}
	gateway, err := rig.StartGateway(ctx, towrope, dir, "--http", "0")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, gateway.Stop()) }()
	address, err := gateway.Address("http")
	if err != nil {
		return err
	}
	return timeViews(ctx, "http://"+address+"/#", signer.Short())
}

func timeViews(ctx context.Context, page, signer string) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	tab, stop, err := browser.Start(ctx)
	if err != nil {
		return err
	}
	defer stop()
	fmt.Printf("%-24s %9s %9s %9s\n", "View", "First", "Median", "Worst")
	for _, view := range [][2]string{
		{"devices", "tbody tr"},
		{"devices?q=floor+7", "tbody tr"},
		{"devices?sort=name", "tbody tr"},
		{"device?id=" + signer, "polyline"},
		{"labels", "figure img"},
	} {
		times := make([]float64, visits)
		for i := range times {
			if times[i], err = visit(tab, page+view[0], view[1]); err != nil {
				return fmt.Errorf("%s: %w", view[0], err)
			}
		}
		first := times[0]
		slices.Sort(times)
		fmt.Printf("%-24s %6.0f ms %6.0f ms %6.0f ms\n", view[0], first, times[visits/2], times[visits-1])
	}
	return nil
}

// visit returns the milliseconds from the start of a navigation until a frame with the element is drawn.
func visit(tab context.Context, address, element string) (float64, error) {
	if err := chromedp.Do(tab, chromedp.Navigate("about:blank"), chromedp.Navigate(address)); err != nil {
		return 0, err
	}
	return chromedp.Run(tab, chromedp.Evaluate[float64](fmt.Sprintf(`(async () => {
		const frame = () => new Promise(requestAnimationFrame);
		do await frame(); while (!document.querySelector(%q));
		await frame();
		return performance.now();
	})()`, element), chromedp.EvalAwaitPromise))
}
