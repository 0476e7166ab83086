package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"towrope/internal/client"
	"towrope/internal/keyfile"
	"towrope/internal/marks"
	"towrope/internal/protocol"
	"towrope/reading"
)

// letterFlags are those of the commands that leave a letter for a device.
type letterFlags struct {
	appFlags
	key, extra string
}

func (l *letterFlags) register(command *cobra.Command) {
	l.appFlags.register(command)
	command.Flags().StringVar(&l.key, "key", "", "`FILE` with the server's private key, on P-256")
	command.Flags().StringVar(&l.extra, "extra", "", "the other `TEXT` that the server's identity covers")
	require(command, "key")
}

// An outbox has all that it takes to write one letter.
type outbox struct {
	gateway  *client.Client
	sender   *protocol.Sender
	device   reading.Identity
	sequence uint64
}

// send has write make a letter for the device, and posts it.
func (l *letterFlags) send(command *cobra.Command, device string, write func(outbox) ([]byte, error)) error {
	return l.withOutbox(command, device, func(out outbox) error {
		letter, err := write(out)
		if err != nil {
			return err
		}
		return out.post(command, letter)
	})
}

func (l *letterFlags) withOutbox(command *cobra.Command, device string, use func(outbox) error) error {
	ids, err := parseIdentities([]string{device})
	if err != nil {
		return err
	}
	out := outbox{device: ids[0]}
	if out.sender, err = l.loadSender(); err != nil {
		return err
	}
	if out.gateway, err = l.dial(command.Context()); err != nil {
		return err
	}
	defer out.gateway.Close()
	// The clock keeps the numbers rising if the state is lost, or two machines share the key.
	if out.sequence, err = marks.Sent(l.state, out.sender.Identity()).Take(uint64(max(time.Now().UnixMilli(), 0))); err != nil {
		return err
	}
	return use(out)
}

func (out outbox) post(command *cobra.Command, letter []byte) error {
	if err := out.gateway.PostLetter(out.device, letter); err != nil {
		return fmt.Errorf("the letter from %s was not taken: %w", out.sender.Identity(), err)
	}
	command.PrintErrf("Letter %d is at the gateway, for %s to fetch.\n", out.sequence, out.device.Short())
	return nil
}

func (l *letterFlags) loadSender() (*protocol.Sender, error) {
	signer, err := keyfile.LoadSigner(l.key)
	if err != nil {
		return nil, err
	}
	private, ok := signer.(*ecdsa.PrivateKey)
	if !ok || private.Curve != elliptic.P256() {
		return nil, fmt.Errorf("%s is not a P-256 key, which devices need; make one with: towrope identity --new FILE", l.key)
	}
	return protocol.NewSender(private, []byte(l.extra))
}
