package main

import (
	"crypto"
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/elliptic"
	"encoding/asn1"
	"math/big"

	"golang.org/x/crypto/blake2s"

	"towrope/hint"
)

func init() {
	sets["p256-short"] = ecdsaSigned(hint.P256, hint.ECDSAShort)
	sets["p256-slopes"] = ecdsaSigned(hint.P256, hint.ECDSASlopes)
	sets["p384-slopes"] = ecdsaSigned(hint.P384, hint.ECDSASlopes)
	sets["p256-keygen"] = keyPairDrawn
	sets["p256-ecdh"] = ecdhAgreed
}

// ecdsaSigned signs as RFC 6979 has it, with the hash that has the curve's size.
func ecdsaSigned(curve hint.Curve, kind hint.Kind) func() (set, error) {
	return func() (set, error) {
		group, hash, size := elliptic.P256(), crypto.SHA256, curve.Size()
		if curve == hint.P384 {
			group, hash = elliptic.P384(), crypto.SHA384
		}
		private, digest := seededBytes("ecdsa", size), seededBytes("digest", size)
		key, err := ecdsa.ParseRawPrivateKey(group, private)
		if err != nil {
			return nil, err
		}
		public, err := key.PublicKey.Bytes()
		if err != nil {
			return nil, err
		}
		der, err := key.Sign(nil, digest, hash)
		if err != nil {
			return nil, err
		}
		var pair struct{ R, S *big.Int }
		if _, err := asn1.Unmarshal(der, &pair); err != nil {
			return nil, err
		}
		signature := append(pair.R.FillBytes(make([]byte, size)), pair.S.FillBytes(make([]byte, size))...)
		request := hint.ECDSARequest{Kind: kind, Curve: curve, Key: public, Digest: digest, Signature: signature}
		help, err := request.Hint()
		return set{"private": private, "key": public, "digest": digest, "signature": signature, hintName: help}, err
	}
}

func ecdhAgreed() (set, error) {
	ours, err := ecdh.P256().NewPrivateKey(seededBytes("ecdh", 32))
	if err != nil {
		return nil, err
	}
	theirs, err := ecdh.P256().NewPrivateKey(seededBytes("ecdh peer", 32))
	if err != nil {
		return nil, err
	}
	shared, err := ours.ECDH(theirs.PublicKey())
	return set{"private": ours.Bytes(), "peer": theirs.PublicKey().Bytes(), "shared": shared}, err
}

// keyPairDrawn has the key that the device hashes from its entropy.
func keyPairDrawn() (set, error) {
	entropy := seededBytes("entropy", 64)
	private := blake2s.Sum256(entropy)
	key, err := ecdh.P256().NewPrivateKey(private[:])
	if err != nil {
		return nil, err
	}
	return set{"entropy": entropy, "key": key.PublicKey().Bytes()}, nil
}
