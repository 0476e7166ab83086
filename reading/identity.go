// Package reading signs and verifies what sensors say, so that an application needs only their
// identities and trusts no gateway. It does no I/O. docs/sensor-protocol.md has the formats.
//
// An application gets Records from a gateway, passes each to a Verifier, and reads the payloads
// with ParseSenML. ParseEnvelope is for those who receive messages from devices directly.
package reading

import (
	"encoding/base32"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Identity names a device, a server or a group. It is a hash, so it authenticates a key by itself.
type Identity [32]byte

const (
	alphabet    = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
	textLength  = 56
	shortLength = 10
	dashEvery   = 8
)

var (
	crockford  = base32.NewEncoding(alphabet).WithPadding(base32.NoPadding)
	lookalikes = strings.NewReplacer("O", "0", "I", "1", "L", "1")
)

// ParseIdentity reads an identity's text, whatever its case, dashes and spaces.
func ParseIdentity(text string) (Identity, error) {
	digits, err := normalize(text)
	if err != nil {
		return Identity{}, err
	}
	if len(digits) != textLength {
		return Identity{}, fmt.Errorf("an identity has %d letters and digits, not %d", textLength, len(digits))
	}
	data, err := crockford.DecodeString(digits)
	if err != nil {
		return Identity{}, err
	}
	id := Identity(data)
	if id.digits() != digits {
		return Identity{}, errors.New("the identity's checksum is wrong; look for a mistyped character")
	}
	return id, nil
}

// ParseShort returns the short name for a text that is a short name or a whole identity.
func ParseShort(text string) (string, error) {
	if digits, err := normalize(text); err != nil || len(digits) == shortLength {
		return digits, err
	}
	id, err := ParseIdentity(text)
	if err != nil {
		return "", err
	}
	return id.Short(), nil
}

func normalize(text string) (string, error) {
	var digits strings.Builder
	for _, r := range lookalikes.Replace(strings.ToUpper(text)) {
		switch {
		case strings.ContainsRune(alphabet, r):
			digits.WriteRune(r)
		// Word processors put in their own dashes, and invisible marks.
		case !unicode.IsSpace(r) && !unicode.In(r, unicode.Dash, unicode.Cf):
			return "", fmt.Errorf("an identity cannot contain %q", r)
		}
	}
	return digits.String(), nil
}

func (id Identity) digits() string {
	crc := crc24(id[:])
	return crockford.EncodeToString(append(id[:], byte(crc>>16), byte(crc>>8), byte(crc)))
}

func crc24(data []byte) uint32 {
	crc := uint32(0xb704ce)
	for _, b := range data {
		crc ^= uint32(b) << 16
		for range 8 {
			crc = crc<<1 ^ crc>>23*0x1864cfb
		}
	}
	return crc
}

// String returns the identity's text: 62 characters, with a checksum.
func (id Identity) String() string {
	var groups []string
	for group := range slices.Chunk([]byte(id.digits()), dashEvery) {
		groups = append(groups, string(group))
	}
	return strings.Join(groups, "-")
}

// Short returns the name by which a gateway's paths know the identity. It authenticates nothing.
func (id Identity) Short() string {
	return id.digits()[:shortLength]
}

// MarshalText returns the same as String.
func (id Identity) MarshalText() ([]byte, error) {
	return []byte(id.String()), nil
}

// UnmarshalText reads the same as ParseIdentity.
func (id *Identity) UnmarshalText(text []byte) (err error) {
	*id, err = ParseIdentity(string(text))
	return err
}
