package rsakey

import (
	"fmt"
	"math/big"

	"towrope/hint"
	"towrope/internal/cheader"
)

// Export returns a C header that defines a tow_rsa_key of the given name.
func Export(key hint.RSAKey, name string, minBits int) ([]byte, error) {
	if minBits == DefaultMinBits {
		minBits = 0
	}
	return cheader.Header{
		Comment: fmt.Sprintf("An RSA-%d public key with e = %d.", key.N.BitLen(), key.E),
		Include: "tow/rsa.h",
		Type:    "tow_rsa_key",
		Name:    name,
		Arrays:  []cheader.Array{{Suffix: "_n", Data: key.N.Bytes()}, {Suffix: "_e", Data: new(big.Int).SetUint64(key.E).Bytes()}},
		Fields:  fmt.Sprintf("%[1]s_n, sizeof %[1]s_n, %[1]s_e, sizeof %[1]s_e, %[2]d", name, minBits),
	}.Bytes()
}
