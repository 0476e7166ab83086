package semecs

import "slices"

// Tokens are hashed in groups, and only the tree above the groups is kept: a byte for each token.
const groupSize = 64

// A tree is its levels, from the bottom up. A last node without a sibling moves up unchanged.
type tree [][]digest

func newTree(bottom []digest) tree {
	t := tree{bottom}
	for level := bottom; len(level) > 1; level = t[len(t)-1] {
		above := make([]digest, 0, (len(level)+1)/2)
		for pair := range slices.Chunk(level, 2) {
			if len(pair) == 2 {
				above = append(above, node(pair[0], pair[1]))
			} else {
				above = append(above, pair[0])
			}
		}
		t = append(t, above)
	}
	return t
}

func (t tree) root() digest { return t[len(t)-1][0] }

func (t tree) appendPath(path []byte, position int) []byte {
	for _, level := range t {
		if sibling := position ^ 1; sibling < len(level) {
			path = append(path, level[sibling][:]...)
		}
		position /= 2
	}
	return path
}

func leaf(index int, token []byte) digest {
	return kindLeaf.sum(appendIndex(make([]byte, 0, indexSize), index), token)
}

func node(left, right digest) digest { return kindNode.sum(left[:], right[:]) }

// groupTree is the tree over one group's tokens, the first of which has the index first.
func groupTree(first int, tokens []byte) tree {
	leaves := make([]digest, 0, groupSize)
	for token := range slices.Chunk(tokens, tokenSize) {
		leaves = append(leaves, leaf(first+len(leaves), token))
	}
	return newTree(leaves)
}

func groupRoots(first int, tokens []byte) []digest {
	var roots []digest
	for group := range slices.Chunk(tokens, groupSize*tokenSize) {
		roots = append(roots, groupTree(first+len(roots)*groupSize, group).root())
	}
	return roots
}

// leadsTo tells whether all of path, and no less, leads from a leaf among count to the root.
func leadsTo(root, from digest, position, count int, path []byte) bool {
	for ; count > 1; position, count = position/2, (count+1)/2 {
		if position^1 >= count {
			continue
		}
		if len(path) < hashSize {
			return false
		}
		if position%2 == 0 {
			from = node(from, digest(path))
		} else {
			from = node(digest(path), from)
		}
		path = path[hashSize:]
	}
	return len(path) == 0 && from == root
}
