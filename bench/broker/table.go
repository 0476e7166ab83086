package main

import (
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"towrope/bench/figures"
)

const (
	targetPerSecond = 5000
	targetDevices   = 10_000
	targetMegabytes = 512
)

// table is a section for bench/report.
type table struct {
	Title   string            `json:"title"`
	Rows    [][]string        `json:"rows"`
	Targets []figures.Outcome `json:"targets"`
}

func newTable() *table {
	return &table{Title: "Durable readings, timed", Rows: [][]string{{
		"Signature", "Devices", "History", "Readings a second", "CPU each, us", "99% wait, ms", "Peak memory, MB", "Disk each, B",
	}}}
}

func (t *table) add(r run, f measured) {
	rate, memory := int(f.perSecond), megabytes(f.peakBytes)
	row := []string{r.scheme}
	for _, number := range []int{
		r.devices, r.history, rate, int(f.cpu.Microseconds()), int(f.wait.Milliseconds()), memory, int(f.storeBytes),
	} {
		row = append(row, grouped(number))
	}
	t.Rows = append(t.Rows, row)
	if of := "Gateway: " + r.scheme + " readings, timed"; r.devices == targetDevices {
		t.Targets = append(t.Targets,
			figures.Judge(of, "at least "+grouped(targetPerSecond)+" a second", grouped(rate), rate >= targetPerSecond),
			figures.Judge(of, "at most "+grouped(targetMegabytes)+" MB", grouped(memory), memory <= targetMegabytes))
	}
}

func megabytes(bytes int) int { return (bytes + 999_999) / 1_000_000 }

func grouped(number int) string {
	return message.NewPrinter(language.English).Sprint(number)
}
