package main

import (
	"errors"

	"github.com/spf13/cobra"

	"towrope/internal/gateway"
)

func registerHTTPFlags(command *cobra.Command, config *gateway.HTTPConfig) {
	flags := command.Flags()
	flags.StringVar(&config.Address, "http", "", "`[HOST:]PORT` for the web page, /metrics and /healthz; a bare port means loopback")
	flags.StringSliceVar(&config.Hosts, "http-host", nil, "a `NAME` under which a proxy serves the page, which then always needs the token; may be repeated")
}

func checkHTTPFlags(config *gateway.Config) error {
	switch {
	case config.HTTP.Address == "" && len(config.HTTP.Hosts) > 0:
		return errors.New("--http-host needs --http")
	case config.HTTP.Address != "" && config.DNSOnly:
		return errors.New("--http needs a directory for its token: give --data DIR")
	}
	return nil
}
