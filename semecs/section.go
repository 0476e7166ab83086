package semecs

import (
	"errors"
	"iter"
	"slices"
)

const (
	// SectionSize is how many indexes one section of a table serves.
	SectionSize = groupSize
	// A section has the root over each run of its tokens, so a proof takes 22 hashes in place of 127.
	runSize = 8
)

// Sections cuts the table into numbered pieces of under 5 KB, for a server that holds too many tables
// to keep them in memory. Each has its tokens, the roots of their runs, and the path on to the key's root.
func (t *Table) Sections() iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		index := 0
		for tokens := range slices.Chunk(t.tokens, SectionSize*tokenSize) {
			number, section := index/SectionSize, slices.Clone(tokens)
			for run := range slices.Chunk(tokens, runSize*tokenSize) {
				root := groupTree(index, run).root()
				section, index = append(section, root[:]...), index+runSize
			}
			if !yield(number, t.groups.appendPath(section, number)) {
				return
			}
		}
	}
}

// SectionProof returns what Table.Proof does, from the section numbered index / SectionSize.
func (k *PublicKey) SectionProof(section []byte, index int) ([]byte, error) {
	at := index % SectionSize
	count := min(SectionSize, k.count-(index-at))
	rootsAt := count * tokenSize
	pathAt := rootsAt + (count+runSize-1)/runSize*hashSize
	if index < 0 || index >= k.count || len(section) < pathAt {
		return nil, errors.New("the section does not have that index")
	}
	var roots []digest
	for root := range slices.Chunk(section[rootsAt:pathAt], hashSize) {
		roots = append(roots, digest(root))
	}
	inRun := at % runSize
	run := section[(at-inRun)*tokenSize : min(at-inRun+runSize, count)*tokenSize]
	proof := append(appendIndex([]byte{version}, index), run[inRun*tokenSize:][:tokenSize]...)
	proof = groupTree(index-inRun, run).appendPath(proof, inRun)
	return append(newTree(roots).appendPath(proof, at/runSize), section[pathAt:]...), nil
}
