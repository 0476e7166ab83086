// Package eckey is what the operator's tools do with a key on P-256 or P-384.
package eckey

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"encoding/asn1"
	"fmt"
	"math/big"
	"slices"

	"towrope/hint"
	"towrope/internal/cheader"
	"towrope/internal/keyfile"
)

// Mode returns the kind of hint that a mode's name asks for.
func Mode(name string) (hint.Kind, error) {
	switch name {
	case "short":
		return hint.ECDSAShort, nil
	case "slopes", "auto":
		return hint.ECDSASlopes, nil
	}
	return 0, fmt.Errorf("an EC key has no hint for the mode %q; use short, slopes or auto", name)
}

// Describe lists the key's modes, and what their hints cost.
func Describe(key keyfile.ECKey) string {
	slopes := map[hint.Curve]string{
		hint.P256: "about 7200 bytes (at most 8008)",
		hint.P384: "about 16000 bytes (at most 17672)",
	}
	return fmt.Sprintf(`  ECDSA, %v
  verify   unaided             no hint
  verify   short               %d bytes
  verify   slopes              %s, the fastest
`, key.Curve, 3*key.Curve.Size()+8, slopes[key.Curve])
}

// Export returns a C header that defines a tow_ecdsa_key of the given name.
func Export(key keyfile.ECKey, name string) ([]byte, error) {
	return cheader.Header{
		Comment: fmt.Sprintf("An ECDSA public key on %v.", key.Curve),
		Include: "tow/ecdsa.h",
		Type:    "tow_ecdsa_key",
		Name:    name,
		Arrays:  []cheader.Array{{Suffix: "_point", Data: key.Point}},
		Fields:  fmt.Sprintf("TOW_P%d, %[2]s_point, sizeof %[2]s_point", 8*key.Curve.Size(), name),
	}.Bytes()
}

// Readings returns each r||s that a signature file may mean: one for DER or for r||s, none for
// neither, and two in the rare case that it is both.
func Readings(curve hint.Curve, file []byte) [][]byte {
	var readings [][]byte
	var pair struct{ R, S *big.Int }
	size := curve.Size()
	if _, err := asn1.Unmarshal(file, &pair); err == nil {
		fits := func(n *big.Int) bool { return n.Sign() >= 0 && n.BitLen() <= 8*size }
		// Encoding it again shows up anything after s.
		if strict, err := asn1.Marshal(pair); err == nil && slices.Equal(strict, file) && fits(pair.R) && fits(pair.S) {
			readings = append(readings, append(pair.R.FillBytes(make([]byte, size)), pair.S.FillBytes(make([]byte, size))...))
		}
	}
	if len(file) == 2*size {
		readings = append(readings, file)
	}
	return readings
}

// Verify checks r||s against a digest.
func Verify(key keyfile.ECKey, digest, signature []byte) bool {
	curve, size := elliptic.P256(), key.Curve.Size()
	if key.Curve == hint.P384 {
		curve = elliptic.P384()
	}
	public, err := ecdsa.ParseUncompressedPublicKey(curve, key.Point)
	return err == nil && len(signature) == 2*size &&
		ecdsa.Verify(public, digest, new(big.Int).SetBytes(signature[:size]), new(big.Int).SetBytes(signature[size:]))
}
