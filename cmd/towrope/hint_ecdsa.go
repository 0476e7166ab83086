package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"towrope/hint"
	"towrope/internal/eckey"
	"towrope/internal/keyfile"
	"towrope/internal/rsasig"
)

func (f *hintFlags) ecdsaHint(key keyfile.ECKey) (hint.Kind, []byte, error) {
	if f.pss {
		return 0, nil, errors.New("--pss is for RSA keys, and this is an EC key")
	}
	kind, err := eckey.Mode(f.mode)
	if err != nil {
		return 0, nil, err
	}
	file, err := rsasig.ReadSignature(f.signature)
	if err != nil {
		return 0, nil, err
	}
	request := &hint.ECDSARequest{Kind: kind, Curve: key.Curve, Key: key.Point}
	if request.Digest, request.Signature, err = f.verifyECDSA(key, f.hash, file); errors.Is(err, rsasig.ErrNotVerified) {
		return 0, nil, f.blameHash(key, file, err)
	} else if err != nil {
		return 0, nil, err
	}
	data, err := request.Hint()
	return kind, data, err
}

// verifyECDSA returns the digest of the signed file, and the reading of the signature that fits it.
func (f *hintFlags) verifyECDSA(key keyfile.ECKey, hash string, file []byte) (digest, signature []byte, err error) {
	scheme, err := rsasig.ParseScheme(hash, false)
	if err != nil {
		return nil, nil, err
	}
	if digest, err = scheme.DigestFile(f.in); err != nil {
		return nil, nil, err
	}
	readings := eckey.Readings(key.Curve, file)
	if len(readings) == 0 {
		return nil, nil, fmt.Errorf("%w: the signature is neither strict DER for %v nor r||s of %d bytes",
			rsasig.ErrNotVerified, key.Curve, 2*key.Curve.Size())
	}
	at := slices.IndexFunc(readings, func(reading []byte) bool { return eckey.Verify(key, digest, reading) })
	if at < 0 {
		return nil, nil, fmt.Errorf("%w: the signature is for other data, or from another key", rsasig.ErrNotVerified)
	}
	return digest, readings[at], nil
}

// blameHash names the hash under which the signature does verify, if there is one.
func (f *hintFlags) blameHash(key keyfile.ECKey, file []byte, otherwise error) error {
	// Opening a pipe again could wait for ever.
	if info, err := os.Stat(f.in); err != nil || !info.Mode().IsRegular() {
		return otherwise
	}
	for _, hash := range []string{"sha256", "sha384", "sha512"} {
		if _, _, err := f.verifyECDSA(key, hash, file); err == nil {
			return fmt.Errorf("%w: the signature uses another hash; try --hash %s", rsasig.ErrNotVerified, hash)
		}
	}
	return otherwise
}
