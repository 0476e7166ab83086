// Package rsasig checks an RSA signature before a hint is stored beside it, and says why one fails.
// crypto/rsa would do neither: it stops at e = 2^31 - 1, and gives no cause.
package rsasig

import (
	"bytes"
	"crypto"
	_ "crypto/sha1" // only to recognise such signatures
	_ "crypto/sha256"
	_ "crypto/sha512"
	"crypto/subtle"
	"encoding/asn1"
	"encoding/binary"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"towrope/hint"
)

// ErrNotVerified is wrapped by every error of Verify.
var ErrNotVerified = errors.New("not verified")

// Scheme is a hash and a padding. PSS has MGF1 over the same hash, and a salt of any length.
type Scheme struct {
	Hash crypto.Hash
	PSS  bool
}

type hashInfo struct {
	name    string
	oid     asn1.ObjectIdentifier
	form    hint.Form
	offered bool
}

var hashes = map[crypto.Hash]hashInfo{
	crypto.SHA1:   {name: "sha1", oid: asn1.ObjectIdentifier{1, 3, 14, 3, 2, 26}},
	crypto.SHA224: {name: "sha224", oid: nistHash(4)},
	crypto.SHA256: {"sha256", nistHash(1), hint.FormPKCS1SHA256, true},
	crypto.SHA384: {"sha384", nistHash(2), hint.FormPKCS1SHA384, true},
	crypto.SHA512: {"sha512", nistHash(3), hint.FormPKCS1SHA512, true},
}

func nistHash(number int) asn1.ObjectIdentifier {
	return asn1.ObjectIdentifier{2, 16, 840, 1, 101, 3, 4, 2, number}
}

// ParseScheme takes the name of a hash, such as "sha256".
func ParseScheme(hashName string, pss bool) (Scheme, error) {
	for hash, info := range hashes {
		if info.offered && info.name == hashName {
			return Scheme{hash, pss}, nil
		}
	}
	return Scheme{}, fmt.Errorf("unknown hash %q; use sha256, sha384 or sha512", hashName)
}

// Form returns the scheme as a request for a hint states it.
func (s Scheme) Form() hint.Form {
	if s.PSS {
		return hint.FormPSS
	}
	return hashes[s.Hash].form
}

// Verify checks a signature over a digest. The key must be within the limits.
func Verify(key hint.RSAKey, scheme Scheme, digest, signature []byte) error {
	if len(signature) != key.Size() {
		return notVerified("the signature has %d bytes, but this key's have %d; is it the right key?", len(signature), key.Size())
	}
	value := new(big.Int).SetBytes(signature)
	if value.Cmp(key.N) >= 0 {
		return notVerified("the signature is not below the modulus; it is damaged, or from another key")
	}
	padded := value.Exp(value, new(big.Int).SetUint64(key.E), key.N)
	switch shaped, matches := scheme.examine(key, padded, digest); {
	case matches:
		return nil
	case shaped:
		return notVerified("this key made the signature, but over other data; has the file changed, or its line endings?")
	}
	return diagnose(key, padded)
}

func notVerified(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrNotVerified, fmt.Sprintf(format, args...))
}

// advice is the error for a signature that has this scheme, and not the one asked for.
func (s Scheme) advice() error {
	info, padding := hashes[s.Hash], "without --pss"
	if !info.offered {
		return notVerified("the signature uses %s; sign again with sha256, sha384 or sha512", info.name)
	}
	if s.PSS {
		padding = "with --pss"
	}
	return notVerified("the signature uses another hash or padding; try --hash %s %s", info.name, padding)
}

// diagnose looks for the scheme whose padding the signature has.
func diagnose(key hint.RSAKey, padded *big.Int) error {
	for _, pss := range []bool{false, true} {
		for hash := range hashes {
			scheme := Scheme{hash, pss}
			if shaped, _ := scheme.examine(key, padded, nil); shaped {
				return scheme.advice()
			}
		}
	}
	if bytes.HasPrefix(padded.Bytes(), []byte("\x01\xff\xff\xff\xff\xff\xff\xff\xff")) {
		return notVerified("this key made the signature, but it names no known hash; sign with: openssl dgst -sha256 -sign KEY")
	}
	return notVerified("the signature is damaged, or from another key")
}

// examine reports whether a number has the scheme's padding, and whether it also holds the digest.
func (s Scheme) examine(key hint.RSAKey, padded *big.Int, digest []byte) (shaped, matches bool) {
	if s.PSS {
		return examinePSS(s.Hash, padded, key.N.BitLen()-1, digest)
	}
	encoded := padded.FillBytes(make([]byte, key.Size()))
	signed := encoded[len(encoded)-s.Hash.Size():]
	shaped = bytes.Equal(encoded, padPKCS1(s.Hash, signed, len(encoded)))
	return shaped, shaped && bytes.Equal(signed, digest)
}

func padPKCS1(hash crypto.Hash, digest []byte, size int) []byte {
	type algorithm struct {
		OID        asn1.ObjectIdentifier
		Parameters asn1.RawValue
	}
	info, err := asn1.Marshal(struct {
		Algorithm algorithm
		Digest    []byte
	}{algorithm{hashes[hash].oid, asn1.NullRawValue}, digest})
	if err != nil {
		return nil
	}
	return slices.Concat([]byte{0, 1}, bytes.Repeat([]byte{0xff}, size-len(info)-3), []byte{0}, info)
}

// examinePSS follows RFC 8017, section 9.1.2.
func examinePSS(hash crypto.Hash, padded *big.Int, bits int, digest []byte) (shaped, matches bool) {
	if padded.BitLen() > bits {
		return false, false
	}
	encoded := padded.FillBytes(make([]byte, (bits+7)/8))
	last := len(encoded) - 1
	block, seed := encoded[:last-hash.Size()], encoded[last-hash.Size():last]
	for counter, rest := uint32(0), block; len(rest) > 0; counter++ {
		rest = rest[subtle.XORBytes(rest, rest, sum(hash, seed, binary.BigEndian.AppendUint32(nil, counter))):]
	}
	block[0] &= 0xff >> (8*len(encoded) - bits)
	salt, separated := bytes.CutPrefix(bytes.TrimLeft(block, "\x00"), []byte{1})
	shaped = separated && encoded[last] == 0xbc
	return shaped, shaped && bytes.Equal(seed, sum(hash, make([]byte, 8), digest, salt))
}

func sum(hash crypto.Hash, parts ...[]byte) []byte {
	state := hash.New()
	state.Write(slices.Concat(parts...))
	return state.Sum(nil)
}
