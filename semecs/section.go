package semecs

import (
	"errors"
	"iter"
	"slices"
)

// SectionSize is how many indexes one section of a table serves.
const SectionSize = groupSize

// Sections cuts the table into numbered pieces of under 5 KB, for a server that holds too many tables
// to keep them in memory. Each is a run of tokens, then the path from their subtree to the root.
func (t *Table) Sections() iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		number := 0
		for tokens := range slices.Chunk(t.tokens, SectionSize*tokenSize) {
			if !yield(number, t.groups.appendPath(slices.Clone(tokens), number)) {
				return
			}
			number++
		}
	}
}

// SectionProof returns what Table.Proof does, from the section numbered index / SectionSize.
func (k *PublicKey) SectionProof(section []byte, index int) ([]byte, error) {
	first := index - index%SectionSize
	size := min(SectionSize, k.count-first) * tokenSize
	if index < 0 || index >= k.count || len(section) < size {
		return nil, errors.New("the section does not have that index")
	}
	proof := append(appendIndex([]byte{version}, index), section[(index-first)*tokenSize:][:tokenSize]...)
	return append(groupTree(first, section[:size]).appendPath(proof, index-first), section[size:]...), nil
}
