// Package gateway puts the services of `towrope serve` together.
package gateway

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"

	"towrope/internal/coap"
	"towrope/internal/propagator"
)

// Config describes a gateway.
type Config struct {
	CoAPAddress string // HOST:PORT
	DataDir     string
	Limits      coap.Limits
}

// Run serves until ctx ends. It writes a line to status for each listener, once that is ready.
func Run(ctx context.Context, config Config, status io.Writer) error {
	if err := config.Limits.Check(); err != nil {
		return err
	}
	address, err := net.ResolveUDPAddr("udp", config.CoAPAddress)
	if err != nil || config.CoAPAddress == "" {
		return errors.Join(fmt.Errorf("cannot listen on %q; give HOST:PORT, such as 0.0.0.0:5683", config.CoAPAddress), err)
	}
	if err := os.MkdirAll(config.DataDir, 0o700); err != nil {
		return fmt.Errorf("cannot make the data directory: %w", err)
	}
	echoKey, err := loadEchoKey(config.DataDir)
	if err != nil {
		return err
	}
	server, err := coap.NewServer(coap.Config{
		Limits:    config.Limits,
		EchoKey:   echoKey,
		Resources: []coap.Resource{propagator.Resource()},
	})
	clear(echoKey)
	if err != nil {
		return err
	}
	conn, err := net.ListenUDP(network(address), address)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintln(status, "coap listening on", conn.LocalAddr()); err != nil {
		return errors.Join(err, conn.Close())
	}
	return server.Serve(ctx, conn)
}

// network keeps 0.0.0.0 to IPv4, where Go would open IPv6 as well.
func network(address *net.UDPAddr) string {
	if address.IP.To4() != nil {
		return "udp4"
	}
	return "udp"
}
