package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"towrope/internal/eckey"
	"towrope/internal/keyfile"
	"towrope/internal/rsakey"
)

func inspectCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "inspect FILE...",
		Short:   "Say which modes each key or certificate allows, and their cost in bytes",
		Example: "  towrope inspect /etc/ssl/certs/ca-certificates.crt",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, paths []string) error {
			var failures error
			for _, path := range paths {
				failures = errors.Join(failures, inspect(command, path))
			}
			return failures
		},
	}
}

func describe(entry keyfile.Entry) string {
	if entry.EC != nil {
		return entry.Title() + "\n" + eckey.Describe(*entry.EC)
	}
	return rsakey.Describe(entry)
}

// inspect goes on past an unreadable entry, which is no reason to hide the rest of a bundle.
func inspect(command *cobra.Command, path string) error {
	entries, failures := keyfile.Load(path)
	for i, entry := range entries {
		label := path
		if len(entries) > 1 {
			label = fmt.Sprintf("%s, %d of %d", path, i+1, len(entries))
		}
		if entry.Err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", label, entry.Err))
		} else if _, err := fmt.Fprintf(command.OutOrStdout(), "%s: %s", label, describe(entry)); err != nil {
			return err
		}
	}
	return failures
}
