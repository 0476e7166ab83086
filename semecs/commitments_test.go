package semecs

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"filippo.io/edwards25519"
)

func TestBaseMultiplesMatchTheLibrary(t *testing.T) {
	random := rand.NewChaCha8([32]byte{1})
	var scalars []*edwards25519.Scalar
	for b := range 256 {
		number := make([]byte, 64)
		_, _ = random.Read(number)
		small := reduce([]byte{byte(b)})
		scalars = append(scalars, small, edwards25519.NewScalar().Negate(small), reduce(bytes.Repeat([]byte{byte(b)}, 31)), reduce(number))
	}
	points := make([]extendedPoint, len(scalars))
	for i, scalar := range scalars {
		points[i].setBaseMultiple(scalar)
	}
	for i, encoded := range encodePoints(points) {
		if !bytes.Equal(encoded[:], new(edwards25519.Point).ScalarBaseMult(scalars[i]).Bytes()) {
			t.Fatalf("wrong multiple for %x", scalars[i].Bytes())
		}
	}
}
