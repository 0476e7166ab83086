package main

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"towrope/internal/rsakey"
)

func keygenCommand() *cobra.Command {
	var privatePath, publicPath string
	var bits int
	var exponent uint64
	command := &cobra.Command{
		Use:     "keygen -o FILE",
		Short:   "Make an RSA key pair that allows every mode",
		Example: "  towrope keygen -o signer.pem    # and signer.pub.pem",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if publicPath == "" {
				publicPath = strings.TrimSuffix(privatePath, ".pem") + ".pub.pem"
			}
			if privatePath == standardOutput || publicPath == standardOutput || filepath.Clean(privatePath) == filepath.Clean(publicPath) {
				return errors.New("the private and the public key each need a file of their own")
			}
			if err := rsakey.Generate(privatePath, publicPath, bits, exponent); err != nil {
				return err
			}
			command.PrintErrf("RSA-%d with e = %d: private key in %s, public key in %s\n", bits, exponent, privatePath, publicPath)
			if bits < rsakey.DefaultMinBits {
				command.PrintErrf("towrope: this key is weak, and a device takes it only with --min-bits %d\n", bits)
			}
			return nil
		},
	}
	flags := command.Flags()
	flags.StringVarP(&privatePath, "out", "o", "", "new `FILE` for the private key")
	flags.StringVar(&publicPath, "pub", "", "new `FILE` for the public key (default: NAME.pub.pem beside NAME.pem)")
	flags.IntVar(&bits, "bits", rsakey.DefaultMinBits, "the size of the modulus, 1024 to 4096")
	flags.Uint64Var(&exponent, "exponent", rsakey.DefaultExponent, "the public exponent: odd, from 3 to 2^33 - 1")
	require(command, "out")
	return command
}
