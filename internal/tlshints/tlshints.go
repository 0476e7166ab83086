// Package tlshints makes the stored hints for a certificate chain, as docs/tls.md lays them out.
package tlshints

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/rsa"
	"crypto/x509"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"towrope/hint"
	"towrope/internal/eckey"
	"towrope/internal/rsakey"
	"towrope/internal/rsasig"
)

// Magic starts every file of hints, and the version follows it.
const Magic = "TWTH"

const (
	version   = 1
	labelSize = 8
)

// ErrUnsupported means that a device leaves this signature to its TLS stack.
var ErrUnsupported = errors.New("libtow leaves this signature to the TLS stack")

// Options say what the device will take.
type Options struct {
	Propagate bool // the propagated modes for RSA
	NoSlopes  bool // short hints for ECDSA
	Open      bool // RSA hints carry the padded digest, for a stack that does not hand it over
}

// Entry is the hint for one certificate's signature.
type Entry struct {
	Kind      hint.Kind
	Signature []byte
	Hint      []byte
}

// Marshal returns a file of hints.
func Marshal(entries []Entry) []byte {
	file := append([]byte(Magic), version)
	for _, entry := range entries {
		file = append(file, entry.Signature[len(entry.Signature)-labelSize:]...)
		file = binary.BigEndian.AppendUint16(file, uint16(len(entry.Hint)&0xFFFF)) // No hint has 64 KiB.
		file = append(file, entry.Hint...)
	}
	return file
}

func schemeOf(algorithm x509.SignatureAlgorithm) (rsasig.Scheme, bool) {
	scheme, known := map[x509.SignatureAlgorithm]rsasig.Scheme{
		x509.SHA256WithRSA: {Hash: crypto.SHA256}, x509.SHA256WithRSAPSS: {Hash: crypto.SHA256, PSS: true},
		x509.SHA384WithRSA: {Hash: crypto.SHA384}, x509.SHA384WithRSAPSS: {Hash: crypto.SHA384, PSS: true},
		x509.SHA512WithRSA: {Hash: crypto.SHA512}, x509.SHA512WithRSAPSS: {Hash: crypto.SHA512, PSS: true},
		x509.ECDSAWithSHA256: {Hash: crypto.SHA256},
		x509.ECDSAWithSHA384: {Hash: crypto.SHA384},
		x509.ECDSAWithSHA512: {Hash: crypto.SHA512},
	}[algorithm]
	return scheme, known
}

// For finds the certificate's issuer among the others, checks the signature, and makes its hint.
func For(certificate *x509.Certificate, others []*x509.Certificate, options Options) (Entry, error) {
	scheme, known := schemeOf(certificate.SignatureAlgorithm)
	if !known {
		return Entry{}, ErrUnsupported
	}
	issuer, err := findIssuer(certificate, others)
	if err != nil {
		return Entry{}, err
	}
	hash := scheme.Hash.New()
	hash.Write(certificate.RawTBSCertificate)
	switch key := issuer.PublicKey.(type) {
	case *rsa.PublicKey:
		return forRSA(key, scheme, certificate.Signature, options)
	case *ecdsa.PublicKey:
		return forECDSA(key, hash.Sum(nil), certificate.Signature, options)
	default:
		return Entry{}, ErrUnsupported
	}
}

func findIssuer(certificate *x509.Certificate, others []*x509.Certificate) (*x509.Certificate, error) {
	named := slices.DeleteFunc(slices.Clone(others), func(other *x509.Certificate) bool {
		return !bytes.Equal(other.RawSubject, certificate.RawIssuer)
	})
	if len(named) == 0 {
		return nil, fmt.Errorf("its issuer %q is missing; add that certificate", certificate.Issuer)
	}
	for _, issuer := range named {
		if issuer.CheckSignature(certificate.SignatureAlgorithm, certificate.RawTBSCertificate, certificate.Signature) == nil {
			return issuer, nil
		}
	}
	return nil, fmt.Errorf("%w: it is damaged, or another key signed it", rsasig.ErrNotVerified)
}

func forRSA(public *rsa.PublicKey, scheme rsasig.Scheme, signature []byte, options Options) (Entry, error) {
	const minBits = 2048
	key := hint.RSAKey{N: public.N, E: uint64(max(public.E, 0))}
	if key.Check() != nil || key.N.BitLen() < minBits {
		return Entry{}, ErrUnsupported
	}
	request := hint.RSARequest{Kind: hint.RSAWitness, Form: scheme.Form(), Key: key, Value: signature}
	var err error
	if options.Open {
		request.Form = hint.FormPSS
	} else if options.Propagate {
		if request.Kind, err = rsakey.Mode(key, "auto"); err != nil {
			return Entry{}, err
		}
	}
	data, err := request.Hint()
	return Entry{request.Kind, signature, data}, err
}

func forECDSA(key *ecdsa.PublicKey, digest, der []byte, options Options) (Entry, error) {
	curve, known := map[string]hint.Curve{"P-256": hint.P256, "P-384": hint.P384}[key.Params().Name]
	point, err := key.Bytes()
	if !known || err != nil {
		return Entry{}, ErrUnsupported
	}
	readings := eckey.Readings(curve, der)
	if len(readings) == 0 {
		return Entry{}, ErrUnsupported
	}
	request := hint.ECDSARequest{Kind: hint.ECDSASlopes, Curve: curve, Key: point, Digest: digest, Signature: readings[0]}
	if options.NoSlopes {
		request.Kind = hint.ECDSAShort
	}
	data, err := request.Hint()
	return Entry{request.Kind, request.Signature, data}, err
}
