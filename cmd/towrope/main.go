// Towrope is the gateway that serves hints to small devices, and the operator's tools for their keys.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"towrope/internal/dnsproof"
	"towrope/internal/rsasig"
	"towrope/semecs"
)

const (
	exitNotVerified = 1
	exitBadInput    = 2
)

// version is set for a release, with -ldflags "-X main.version=...".
var version string

func main() {
	os.Exit(run(context.Background(), os.Args[1:], os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:           "towrope",
		Short:         "Help small devices with public-key cryptography, without being trusted",
		Version:       buildVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(
		serveCommand(),
		relayCommand(),
		keygenCommand(),
		inspectCommand(),
		hintCommand(),
		exportCommand(),
		semecsCommand(),
		dnsCommand(),
	)
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, command.CommandPath())
	})
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)

	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	root.PrintErrln("towrope:", err)
	if errors.Is(err, rsasig.ErrNotVerified) || errors.Is(err, dnsproof.ErrNoProof) || errors.Is(err, semecs.ErrNotVerified) {
		return exitNotVerified
	}
	return exitBadInput
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && info.Main.Version != "" {
		return info.Main.Version
	}
	if version == "" {
		return "(devel)"
	}
	return version
}
