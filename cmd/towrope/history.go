package main

import (
	"github.com/spf13/cobra"

	"towrope/internal/follow"
	"towrope/reading"
)

func historyCommand() *cobra.Command {
	var flags followFlags
	var from uint64
	var onlyNew bool
	command := &cobra.Command{
		Use:   "history IDENTITY...",
		Short: "Verify and print the stored readings of devices or groups",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return flags.run(command.Context(), command, args, func(follower *follow.Follower, ids []reading.Identity) error {
				if onlyNew {
					return follower.History(ids, nil)
				}
				return follower.History(ids, &from)
			})
		},
	}
	flags.register(command)
	command.Flags().Uint64Var(&from, "from", 0, "the first sequence `NUMBER` to print")
	command.Flags().BoolVar(&onlyNew, "new", false, "print only what neither history nor watch has seen")
	command.MarkFlagsMutuallyExclusive("from", "new")
	return command
}
