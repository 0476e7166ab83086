package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"towrope/hint"
	"towrope/internal/keyfile"
	"towrope/internal/rsakey"
	"towrope/internal/safefile"
)

const standardOutput = "-"

func require(command *cobra.Command, flags ...string) {
	for _, flag := range flags {
		cobra.CheckErr(command.MarkFlagRequired(flag))
	}
}

// keyFlags choose one key.
type keyFlags struct {
	path    string
	minBits int
}

func (k *keyFlags) register(command *cobra.Command) {
	command.Flags().StringVar(&k.path, "key", "", "`FILE` with a public key, certificate or private key, as PEM or DER")
	command.Flags().IntVar(&k.minBits, "min-bits", rsakey.DefaultMinBits, "the smallest modulus to accept, from 1024")
	require(command, "key")
}

// load returns the first entry of the file, which in a chain is the leaf. Its RSA or EC key is usable.
func (k *keyFlags) load(command *cobra.Command) (keyfile.Entry, error) {
	if k.minBits < hint.MinRSABits || k.minBits > hint.MaxRSABits {
		return keyfile.Entry{}, fmt.Errorf("--min-bits is %d to %d, not %d", hint.MinRSABits, hint.MaxRSABits, k.minBits)
	}
	entries, err := keyfile.Load(k.path)
	if err != nil {
		return keyfile.Entry{}, err
	}
	if len(entries) > 1 {
		command.PrintErrf("towrope: %s holds %d keys or certificates; using the first\n", k.path, len(entries))
	}
	if _, err := entries[0].Usable(k.minBits); err != nil && entries[0].EC == nil {
		return keyfile.Entry{}, fmt.Errorf("%s: %w", k.path, err)
	}
	return entries[0], nil
}

// writeOutput replaces no file but an earlier output, which starts with marker.
func writeOutput(command *cobra.Command, path string, data, marker []byte) error {
	if path == standardOutput {
		_, err := command.OutOrStdout().Write(data)
		return err
	}
	return safefile.Replace(path, data, 0o644, marker)
}
