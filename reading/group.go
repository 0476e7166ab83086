package reading

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

// MaxGroupSize is the most members that a group may have.
const MaxGroupSize = 64

// Group is a set of identities that has an identity of its own, such as the devices of a kit.
type Group struct {
	members []Identity
}

// NewGroup takes the members in any order.
func NewGroup(members ...Identity) (Group, error) {
	if len(members) == 0 || len(members) > MaxGroupSize {
		return Group{}, fmt.Errorf("a group has 1 to %d members, not %d", MaxGroupSize, len(members))
	}
	sorted := slices.SortedFunc(slices.Values(members), func(a, b Identity) int { return bytes.Compare(a[:], b[:]) })
	for i := 1; i < len(sorted); i++ {
		if sorted[i] == sorted[i-1] {
			return Group{}, fmt.Errorf("%s is in the group twice", sorted[i])
		}
	}
	return Group{sorted}, nil
}

// ParseGroup reads a proof of membership. The proof holds if Identity returns the expected group.
func ParseGroup(proof []byte) (Group, error) {
	var members []Identity
	for member := range slices.Chunk(proof, len(Identity{})) {
		if len(member) != len(Identity{}) {
			return Group{}, errors.New("the list of members is cut short")
		}
		members = append(members, Identity(member))
	}
	group, err := NewGroup(members...)
	if err == nil && !slices.Equal(members, group.members) {
		return Group{}, errors.New("the members are not in ascending order")
	}
	return group, err
}

// Bytes returns the proof of membership, which is the same for every member.
func (g Group) Bytes() []byte {
	var proof []byte
	for _, member := range g.members {
		proof = append(proof, member[:]...)
	}
	return proof
}

// Identity returns the group's own identity.
func (g Group) Identity() Identity {
	counted := binary.BigEndian.AppendUint16([]byte("towrope group 1"), uint16(len(g.members)))
	return sha256.Sum256(append(counted, g.Bytes()...))
}

// Members returns the members in ascending order.
func (g Group) Members() []Identity {
	return slices.Clone(g.members)
}

// Contains says whether an identity is a member.
func (g Group) Contains(id Identity) bool {
	return slices.Contains(g.members, id)
}
