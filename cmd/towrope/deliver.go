package main

import (
	"bytes"
	"crypto/rand"
	"strings"

	"github.com/spf13/cobra"

	"towrope/internal/safefile"
	"towrope/internal/semecsfile"
	"towrope/semecs"
)

func deliverCommand() *cobra.Command {
	var letter letterFlags
	var path string
	var count int
	command := &cobra.Command{
		Use:   "deliver --key FILE -o NAME IDENTITY",
		Short: "Make a fresh SEMECS key, and send it to a device in secret",
		Long: "Make a fresh SEMECS key, encrypt it to the device's own key, and leave it at the gateway.\n" +
			"Only the public NAME.table is written. The gateway needs it before the device can use the key.",
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			path = strings.TrimSuffix(path, semecsfile.TableSuffix) + semecsfile.TableSuffix
			err := letter.send(command, args[0], func(out outbox) ([]byte, error) { return sealFreshKey(out, count, path) })
			if err == nil {
				command.PrintErrf("Now give the gateway the table: towrope device table --data DIR %s\n", path)
			}
			return err
		},
	}
	letter.register(command)
	command.Flags().StringVarP(&path, "out", "o", "", "`NAME` of the new table's file")
	command.Flags().IntVar(&count, "count", defaultIndexes, "indexes of the key, at 64 bytes of table each")
	require(command, "out")
	return command
}

// sealFreshKey stores the table before the letter can leave, and it stays even if posting seems to
// fail, since only the answer may have been lost.
func sealFreshKey(out outbox, count int, tablePath string) ([]byte, error) {
	device, err := out.gateway.Key(out.device)
	if err != nil {
		return nil, err
	}
	var table bytes.Buffer
	private, _, err := semecs.GenerateKey(rand.Reader, count, &table)
	if err != nil {
		return nil, err
	}
	letter, err := out.sender.Deliver(device, out.sequence, private)
	if err != nil {
		return nil, err
	}
	return letter, safefile.Create(tablePath, table.Bytes(), 0o644)
}
