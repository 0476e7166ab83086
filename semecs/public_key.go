package semecs

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"

	"filippo.io/edwards25519"
	"golang.org/x/crypto/blake2s"
)

// PublicKeySize is the length of an encoded public key.
const PublicKeySize = publicCheckAt + 16

const (
	publicCountAt = labelSize
	publicPointAt = publicCountAt + 4
	publicRootAt  = publicPointAt + 32
	publicCheckAt = publicRootAt + hashSize
)

// An Identity is the hash of a key's algorithm, number of indexes, point and Merkle root.
type Identity [hashSize]byte

// String returns the identity in hexadecimal.
func (id Identity) String() string { return hex.EncodeToString(id[:]) }

// A PublicKey commits to a table of tokens without holding it. It is safe for concurrent use.
type PublicKey struct {
	point    *edwards25519.Point
	count    int
	root     digest
	identity Identity
}

func newPublicKey(point *edwards25519.Point, count int, root digest) *PublicKey {
	key := &PublicKey{point: point, count: count, root: root}
	key.identity = blake2s.Sum256(key.fields())
	return key
}

func (k *PublicKey) fields() []byte {
	data := binary.LittleEndian.AppendUint32(kindPublicKey.appendLabel(nil), uint32(k.count))
	return append(append(data, k.point.Bytes()...), k.root[:]...)
}

// Bytes encodes the key.
func (k *PublicKey) Bytes() []byte {
	return append(k.fields(), k.identity[:PublicKeySize-publicCheckAt]...)
}

// Identity names the key. Compare it with the one you trust before relying on a key or a table.
func (k *PublicKey) Identity() Identity { return k.identity }

// Count is the number of the key's indexes, the kept ones included.
func (k *PublicKey) Count() int { return k.count }

// ParsePublicKey decodes a key, and refuses one that is outside the group of prime order.
func ParsePublicKey(data []byte) (*PublicKey, error) {
	if err := kindPublicKey.checkLabel(data); err != nil {
		return nil, err
	}
	if len(data) != PublicKeySize {
		return nil, kindPublicKey.damaged()
	}
	point, err := new(edwards25519.Point).SetBytes(data[publicPointAt:publicRootAt])
	if err != nil {
		return nil, kindPublicKey.damaged()
	}
	key := newPublicKey(point, int(binary.LittleEndian.Uint32(data[publicCountAt:])), digest(data[publicRootAt:]))
	if !bytes.Equal(key.Bytes(), data) { // a wrong checksum, or a point that is not canonical
		return nil, kindPublicKey.damaged()
	}
	if !hasPrimeOrder(point) {
		return nil, errors.New("the public key's point is not of prime order")
	}
	if err := checkCount(key.count); err != nil {
		return nil, err
	}
	return key, nil
}

func hasPrimeOrder(point *edwards25519.Point) bool {
	neutral, zero := edwards25519.NewIdentityPoint(), edwards25519.NewScalar()
	orderLessOne := edwards25519.NewScalar().Negate(reduce([]byte{1}))
	multiple := new(edwards25519.Point).VarTimeDoubleScalarBaseMult(orderLessOne, point, zero)
	return point.Equal(neutral) == 0 && multiple.Add(multiple, point).Equal(neutral) == 1
}
