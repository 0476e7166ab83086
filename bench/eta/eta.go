// Package eta is ETA, the scheme that SEMECS grew from, on the same curve and hash. It exists for
// the benchmark alone: bench/cases/eta_sign.c is its signer.
package eta

import (
	"slices"

	"filippo.io/edwards25519"
	"golang.org/x/crypto/blake2s"
)

// A signature is s, the signer's random bytes, and the index.
const randomAt, indexAt, signatureSize = 32, 48, 51

// A PublicKey has one token for each index.
type PublicKey struct {
	point  *edwards25519.Point
	tokens [][32]byte
}

// A Signer holds the secret, and the link of the chain of nonces that it has reached.
type Signer struct {
	Secret, Link [32]byte
	index        int
}

// The label is short, so that a challenge for 32 bytes takes one block.
func hash(use byte, parts ...[]byte) [32]byte {
	return blake2s.Sum256(append([]byte{'t', 'o', 'w', 'e', 't', 'a', use, 1}, slices.Concat(parts...)...))
}

func reduce(number [32]byte, shift int) *edwards25519.Scalar {
	var wide [64]byte
	copy(wide[shift:], number[:])
	scalar, _ := edwards25519.NewScalar().SetUniformBytes(wide[:]) // fails only on another length
	return scalar
}

// scalar is -secret/2^256, as in SEMECS.
func (s *Signer) scalar() *edwards25519.Scalar {
	y := reduce([32]byte{1}, 32)
	return y.Negate(y.Multiply(y.Invert(y), reduce(s.Secret, 0)))
}

// PublicKey makes the key for the signer's first count signatures.
func (s *Signer) PublicKey(count int) *PublicKey {
	key := &PublicKey{point: new(edwards25519.Point).ScalarBaseMult(s.scalar())}
	for link := s.Link; len(key.tokens) < count; link = hash('r', link[:]) {
		commitment := new(edwards25519.Point).ScalarBaseMult(reduce(link, 0))
		key.tokens = append(key.tokens, hash('v', commitment.Bytes()))
	}
	return key
}

// Sign signs under the next index.
func (s *Signer) Sign(message []byte, random [indexAt - randomAt]byte) []byte {
	rest := append(random[:], byte(s.index), byte(s.index>>8), byte(s.index>>16))
	response := reduce(hash('e', message, rest), 0)
	response.Subtract(reduce(s.Link, 0), response.Multiply(response, s.scalar()))
	s.Link, s.index = hash('r', s.Link[:]), s.index+1
	return append(response.Bytes(), rest...)
}

// Verify tells whether the signature is good.
func (k *PublicKey) Verify(message, signature []byte) bool {
	if len(signature) != signatureSize {
		return false
	}
	index := int(signature[indexAt]) | int(signature[indexAt+1])<<8 | int(signature[indexAt+2])<<16
	response, err := edwards25519.NewScalar().SetCanonicalBytes(signature[:randomAt])
	if err != nil || index >= len(k.tokens) {
		return false
	}
	challenge := reduce(hash('e', message, signature[randomAt:]), 0)
	commitment := new(edwards25519.Point).VarTimeDoubleScalarBaseMult(challenge, k.point, response)
	return hash('v', commitment.Bytes()) == k.tokens[index]
}
