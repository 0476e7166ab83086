package semecs

import (
	"crypto/subtle"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"filippo.io/edwards25519"
	"golang.org/x/crypto/blake2s"
)

// PrivateKeySize is the length of an encoded private key, which is the record that a device installs.
const PrivateKeySize = privateCheckAt + 12

const (
	privateSecretAt   = labelSize
	privateIdentityAt = privateSecretAt + scalarSize
	privateCountAt    = privateIdentityAt + hashSize
	privateCheckAt    = privateCountAt + 4
)

// secretFactor is -1/2^256. With it in the private scalar, a device signs by one Montgomery product.
var secretFactor = func() *edwards25519.Scalar {
	factor := reduce(append(make([]byte, scalarSize), 1))
	return factor.Negate(factor.Invert(factor))
}()

// A PrivateKey signs under the index that its caller names, and keeps no count. The caller must
// record an index durably as used before its signature leaves, and never name it again.
type PrivateKey struct {
	secret   [scalarSize]byte
	identity Identity
	count    int
}

// ParsePrivateKey decodes a key.
func ParsePrivateKey(data []byte) (*PrivateKey, error) {
	if err := kindPrivateKey.checkLabel(data); err != nil {
		return nil, err
	}
	if len(data) != PrivateKeySize {
		return nil, kindPrivateKey.damaged()
	}
	check := blake2s.Sum256(data[:privateCheckAt])
	if subtle.ConstantTimeCompare(check[:PrivateKeySize-privateCheckAt], data[privateCheckAt:]) != 1 {
		return nil, kindPrivateKey.damaged()
	}
	count := int(binary.LittleEndian.Uint32(data[privateCountAt:]))
	if err := checkCount(count); err != nil {
		return nil, err
	}
	return &PrivateKey{[scalarSize]byte(data[privateSecretAt:]), Identity(data[privateIdentityAt:]), count}, nil
}

// Bytes encodes the key. The result is secret.
func (k *PrivateKey) Bytes() []byte {
	data := kindPrivateKey.appendLabel(make([]byte, 0, PrivateKeySize))
	data = append(append(data, k.secret[:]...), k.identity[:]...)
	data = binary.LittleEndian.AppendUint32(data, uint32(k.count))
	check := blake2s.Sum256(data)
	return append(data, check[:PrivateKeySize-privateCheckAt]...)
}

// Identity is that of the public key.
func (k *PrivateKey) Identity() Identity { return k.identity }

// Wipe zeroes the key, which then signs nothing.
func (k *PrivateKey) Wipe() { *k = PrivateKey{} }

// Sign returns the signed message, from which verifying recovers the message. The context does
// not travel: the verifier supplies the same one.
func (k *PrivateKey) Sign(index int, context, message []byte) ([]byte, error) {
	return k.sign(formIndexed, index, context, message)
}

// SignUnindexed is Sign with the index left out, for a verifier to find by looking up the token.
func (k *PrivateKey) SignUnindexed(index int, context, message []byte) ([]byte, error) {
	return k.sign(formUnindexed, index, context, message)
}

// SignSuccessor returns a statement that names the key which takes over. It may use a kept index.
func (k *PrivateKey) SignSuccessor(index int, successor Identity) ([]byte, error) {
	if successor == k.identity {
		return nil, errors.New("a key cannot be its own successor")
	}
	return k.sign(formSuccessor, index, nil, successor[:])
}

func (k *PrivateKey) sign(f form, index int, context, message []byte) ([]byte, error) {
	limit := k.count
	if f != formSuccessor {
		limit -= KeptIndexes
	}
	if index < 0 || index >= limit {
		return nil, fmt.Errorf("index %d is not one of the %d that this key has for the purpose", index, max(limit, 0))
	}
	if err := checkContext(context); err != nil {
		return nil, err
	}
	signed := slices.Grow(slices.Clone(message), Overhead)
	mask := k.derive(kindMask, index)
	subtle.XORBytes(signed, signed, mask[:])

	s, r := k.scalar(), k.nonce(index)
	s.Subtract(r, s.Multiply(s, challenge(k.identity, f, index, context, signed)))
	*r = edwards25519.Scalar{}

	if f != formUnindexed {
		return append(appendIndex(signed, index), s.Bytes()...), nil
	}
	signed = append(signed, s.Bytes()...)
	signed[len(signed)-1] |= unindexedBit
	return signed, nil
}

func (k *PrivateKey) scalar() *edwards25519.Scalar {
	y := reduce(k.secret[:])
	return y.Multiply(y, secretFactor)
}

func (k *PrivateKey) derive(use kind, index int) digest {
	var numbers [8]byte
	binary.LittleEndian.PutUint32(numbers[:], uint32(k.count))
	binary.LittleEndian.PutUint32(numbers[4:], uint32(index))
	return use.sum(k.secret[:], numbers[:])
}

func (k *PrivateKey) nonce(index int) *edwards25519.Scalar {
	sum := k.derive(kindNonce, index)
	defer clear(sum[:])
	return reduce(sum[:])
}
