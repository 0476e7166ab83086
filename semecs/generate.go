package semecs

import (
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"runtime"

	"filippo.io/edwards25519"
)

// A batch is the work that one goroutine does at a time: a whole number of groups.
const batchSize = 4 * groupSize

type batch struct {
	tokens []byte
	roots  []digest
}

// GenerateKey makes a key with count indexes from 32 bytes of random, on all cores, and streams
// its table, of TableSize(count) bytes, to table. An error from the writer stops it.
func GenerateKey(random io.Reader, count int, table io.Writer) (*PrivateKey, *PublicKey, error) {
	if err := checkCount(count); err != nil {
		return nil, nil, err
	}
	private := &PrivateKey{count: count}
	if _, err := io.ReadFull(random, private.secret[:]); err != nil {
		return nil, nil, fmt.Errorf("drawing a secret: %w", err)
	}
	public, err := private.writeTable(table)
	if err != nil {
		private.Wipe()
		return nil, nil, err
	}
	private.identity = public.identity
	return private, public, nil
}

func (k *PrivateKey) writeTable(table io.Writer) (*PublicKey, error) {
	y := k.scalar()
	point := new(edwards25519.Point).ScalarBaseMult(y)
	*y = edwards25519.Scalar{}
	if !hasPrimeOrder(point) {
		return nil, errors.New("drawing a secret: the random source gave zero")
	}
	if _, err := table.Write(kindTable.appendLabel(nil)); err != nil {
		return nil, err
	}
	roots, err := k.writeTokens(table)
	if err != nil {
		return nil, err
	}
	public := newPublicKey(point, k.count, newTree(roots).root())
	_, err = table.Write(public.Bytes())
	return public, err
}

// writeTokens keeps a few batches for each core under way, and writes them in order.
func (k *PrivateKey) writeTokens(table io.Writer) (roots []digest, err error) {
	var underWay []chan batch
	for next := 0; ; underWay = underWay[1:] {
		for ; err == nil && next < k.count && len(underWay) < 4*runtime.GOMAXPROCS(0); next += batchSize {
			done := make(chan batch, 1)
			go func(first int) { done <- k.makeBatch(first) }(next)
			underWay = append(underWay, done)
		}
		if len(underWay) == 0 {
			return roots, err
		}
		if made := <-underWay[0]; err == nil {
			roots = append(roots, made.roots...)
			_, err = table.Write(made.tokens)
		}
	}
}

func (k *PrivateKey) makeBatch(first int) batch {
	points := make([]extendedPoint, min(batchSize, k.count-first))
	for i := range points {
		r := k.nonce(first + i)
		points[i].setBaseMultiple(r)
		*r = edwards25519.Scalar{}
	}
	tokens := make([]byte, 0, len(points)*tokenSize)
	for i, commitment := range encodePoints(points) {
		gamma, mask := kindGamma.sum(commitment[:], nil), k.derive(kindMask, first+i)
		subtle.XORBytes(gamma[:], gamma[:], mask[:])
		beta := kindBeta.sum(commitment[:], nil)
		tokens = append(append(tokens, gamma[:]...), beta[:]...)
	}
	return batch{tokens, groupRoots(first, tokens)}
}
