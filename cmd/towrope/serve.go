package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"towrope/internal/gateway"
)

func serveCommand() *cobra.Command {
	const mebibyte = 1 << 20
	var config gateway.Config
	var cacheSize int
	command := &cobra.Command{
		Use:     "serve --data DIR",
		Short:   "Serve hints to devices over CoAP",
		Example: "  towrope serve --coap 0.0.0.0:5683 --data /var/lib/towrope",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if cacheSize < 1 || cacheSize > math.MaxInt/mebibyte {
				return fmt.Errorf("--cache-size is a number of MiB from 1, not %d", cacheSize)
			}
			config.Limits.CacheBytes = cacheSize * mebibyte
			ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			context.AfterFunc(ctx, stop) // a second signal ends the process at once
			return gateway.Run(ctx, config, command.OutOrStdout())
		},
	}
	flags := command.Flags()
	flags.StringVar(&config.CoAPAddress, "coap", "127.0.0.1:5683", "`HOST:PORT` to listen on; port 0 picks a free one")
	flags.StringVar(&config.DataDir, "data", "", "`DIR` for the gateway's state, made if missing")
	flags.Float64Var(&config.Limits.Rate, "rate", 200, "requests a second from one IPv4 address or IPv6 /64; 0 for no limit")
	flags.IntVar(&config.Limits.Burst, "burst", 5000, "requests that one source may make at once")
	flags.IntVar(&cacheSize, "cache-size", 16, "`MiB` of memory for transfers in progress")
	require(command, "data")
	return command
}
