package semecs

import (
	"bytes"
	"fmt"
	"slices"
	"sync"
)

// A token is gamma, which hides an index's mask, then beta, which commits to its nonce.
const tokenSize = 2 * hashSize

// A Table is a public key with all its tokens. It is safe for concurrent use.
type Table struct {
	key    *PublicKey
	tokens []byte
	groups tree
	byBeta func() []int32 // the indexes, sorted at the first look-up
}

// TableSize is the length of the table of a key with count indexes.
func TableSize(count int) int { return labelSize + count*tokenSize + PublicKeySize }

// ParseTable checks every token against the key's root. The table keeps data, which must not change.
func ParseTable(data []byte) (*Table, error) {
	if err := kindTable.checkLabel(data); err != nil {
		return nil, err
	}
	keyAt := max(len(data)-PublicKeySize, labelSize)
	key, err := ParsePublicKey(data[keyAt:])
	if err != nil {
		return nil, fmt.Errorf("%w: at its end, %w", kindTable.damaged(), err)
	}
	if len(data) != TableSize(key.count) {
		return nil, kindTable.damaged()
	}
	t := &Table{key: key, tokens: data[labelSize:keyAt]}
	t.groups, t.byBeta = newTree(groupRoots(0, t.tokens)), sync.OnceValue(t.sortByBeta)
	if t.groups.root() != key.root {
		return nil, kindTable.damaged()
	}
	return t, nil
}

// PublicKey returns the key that the table belongs to.
func (t *Table) PublicKey() *PublicKey { return t.key }

// Proof returns an index's token with its Merkle path, for PublicKey.Verify.
func (t *Table) Proof(index int) ([]byte, error) {
	if index < 0 || index >= t.key.count {
		return nil, fmt.Errorf("the key has %d indexes, and %d is not one", t.key.count, index)
	}
	first := index - index%groupSize
	group := t.tokens[first*tokenSize : min(first+groupSize, t.key.count)*tokenSize]
	proof := append(appendIndex([]byte{version}, index), t.token(index)...)
	proof = groupTree(first, group).appendPath(proof, index-first)
	return t.groups.appendPath(proof, index/groupSize), nil
}

// Verify checks a signed message, with or without an index, and recovers the message.
func (t *Table) Verify(context, signed []byte) (*Verified, error) {
	return t.key.verify(formIndexed, context, signed, t.find)
}

// VerifySuccessor checks a statement from SignSuccessor. The message is the successor's identity.
func (t *Table) VerifySuccessor(statement []byte) (*Verified, error) {
	return t.key.verify(formSuccessor, nil, statement, t.find)
}

func (t *Table) token(index int) []byte { return t.tokens[index*tokenSize:][:tokenSize] }

func (t *Table) beta(index int32) []byte { return t.token(int(index))[hashSize:] }

func (t *Table) sortByBeta() []int32 {
	indexes := make([]int32, t.key.count)
	for i := range indexes {
		indexes[i] = int32(i)
	}
	slices.SortFunc(indexes, func(a, b int32) int { return bytes.Compare(t.beta(a), t.beta(b)) })
	return indexes
}

func (t *Table) find(index int, beta digest) (int, []byte, error) {
	if index == noIndex {
		sorted := t.byBeta()
		at, found := slices.BinarySearchFunc(sorted, beta[:], func(i int32, wanted []byte) int {
			return bytes.Compare(t.beta(i), wanted)
		})
		if !found {
			return 0, nil, errWrongSignature
		}
		index = int(sorted[at])
	}
	return index, t.token(index), nil
}
