package main

import (
	"errors"
	"math"
	"time"

	"github.com/spf13/cobra"
)

func commandCommand() *cobra.Command {
	var letter letterFlags
	var payload payloadFlags
	var expires time.Duration
	command := &cobra.Command{
		Use:     "command --key FILE IDENTITY [PAYLOAD]",
		Short:   "Sign a command, and leave it at the gateway for a device",
		Example: `  towrope command --key server.pem "$valve" '[{"n":"open","vb":true}]'`,
		Args:    cobra.RangeArgs(1, 2),
		RunE: func(command *cobra.Command, args []string) error {
			content, err := payload.load(command, args[1:])
			if err != nil {
				return err
			}
			if command.Flags().Changed("expires") {
				end := time.Now().Add(expires).Unix()
				if expires < time.Second || end > math.MaxUint32 {
					return errors.New("--expires is at least 1s, and ends before the year 2106")
				}
				content.Time = uint32(end)
			}
			return letter.send(command, args[0], func(out outbox) ([]byte, error) {
				return out.sender.Command(out.device, out.sequence, content)
			})
		},
	}
	letter.register(command)
	payload.register(command)
	command.Flags().DurationVar(&expires, "expires", 0, "how long it holds, such as 10m; the device must know the time (default: for ever)")
	return command
}
