package keyfile

import (
	"crypto/ecdh"
	"encoding/asn1"
	"encoding/hex"
	"errors"
	"slices"
	"strings"

	"towrope/hint"
	"towrope/internal/ecwalk"
)

// ECKey is a point on P-256 or P-384.
type ECKey struct {
	Curve hint.Curve
	Point []byte // 04||x||y
}

var ecCurves = []struct {
	id      hint.Curve
	oid     asn1.ObjectIdentifier
	points  func() *ecwalk.Curve
	secrets func() ecdh.Curve
}{
	{hint.P256, asn1.ObjectIdentifier{1, 2, 840, 10045, 3, 1, 7}, ecwalk.P256, ecdh.P256},
	{hint.P384, asn1.ObjectIdentifier{1, 3, 132, 0, 34}, ecwalk.P384, ecdh.P384},
}

// ecPrivateKey is SEC1's.
type ecPrivateKey struct {
	Version    int
	Secret     []byte
	Parameters asn1.RawValue `asn1:"optional,explicit,tag:0"`
}

// parseEC reads a point, or the public half of a secret. An unsupported curve is not an error, so
// that a bundle with one can be listed.
func parseEC(parameters, key []byte, secret bool) Entry {
	var oid asn1.ObjectIdentifier
	if !fits(parameters, &oid) {
		return Entry{Algorithm: "ECDSA with no named curve (convert it with openssl ec -param_enc named_curve)"}
	}
	for _, curve := range ecCurves {
		if !oid.Equal(curve.oid) {
			continue
		}
		if secret {
			padded := slices.Concat(make([]byte, max(0, curve.id.Size()-len(key))), key)
			defer clear(padded)
			private, err := curve.secrets().NewPrivateKey(padded)
			if err != nil {
				return Entry{Err: errors.New("the private key is not a number from 1 to the curve's order")}
			}
			key = private.PublicKey().Bytes()
		}
		return pointEntry(curve.id, curve.points(), key)
	}
	return Entry{Algorithm: "ECDSA on a curve other than P-256 and P-384"}
}

// parseSEC1 takes the curve from the key itself, unless parameters names it.
func parseSEC1(parameters, der []byte) Entry {
	var private ecPrivateKey
	if !fits(der, &private) {
		return Entry{Err: errDamaged}
	}
	defer clear(private.Secret)
	if len(parameters) == 0 {
		parameters = private.Parameters.Bytes
	}
	entry := parseEC(parameters, private.Secret, true)
	entry.Container = privateContainer
	return entry
}

func pointEntry(id hint.Curve, curve *ecwalk.Curve, data []byte) Entry {
	point, err := curve.ParsePoint(data)
	if err != nil {
		return Entry{Err: err}
	}
	x, y := point.X.FillBytes(make([]byte, curve.Size)), point.Y.FillBytes(make([]byte, curve.Size))
	return Entry{Container: "point", Algorithm: "ECDSA", EC: &ECKey{id, slices.Concat([]byte{4}, x, y)}}
}

// parseBarePoint finds a point in a file of bytes, or in its text as hex or base64.
func parseBarePoint(data, text []byte) (Entry, bool) {
	readings := [][]byte{data}
	if decoded, err := hex.DecodeString(strings.Join(strings.Fields(strings.ReplaceAll(string(text), ":", "")), "")); err == nil {
		readings = append(readings, decoded)
	} else if decoded, err := decodeBase64(text); err == nil {
		readings = append(readings, decoded)
	}
	for _, reading := range readings {
		for _, curve := range ecCurves {
			if entry := pointEntry(curve.id, curve.points(), reading); entry.Err == nil {
				return entry, true
			}
		}
	}
	return Entry{}, false
}
