package reading

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"
)

// Purpose says what a signature is for, so that none serves as another.
type Purpose uint8

// The purposes.
const (
	PurposeReading Purpose = iota + 1
	PurposeRegister
	PurposeManage
	PurposeEndorse
	PurposeCommand
	PurposeTime
	PurposePair
	PurposeDeliver
)

var purposeNames = []string{"reading", "register", "manage", "endorse", "command", "time", "pair", "deliver"}

func (p Purpose) valid() bool {
	return p >= PurposeReading && p <= PurposeDeliver
}

func (p Purpose) String() string {
	if !p.valid() {
		return fmt.Sprintf("purpose %d", uint8(p))
	}
	return purposeNames[p-1]
}

// CoAP content formats, of payloads and of envelopes.
const (
	FormatText      = 0
	FormatOctets    = 42
	FormatCBOR      = 60
	FormatSenMLJSON = 110
	FormatSenMLCBOR = 112

	FormatCOSE   = 18
	FormatJWS    = 65001
	FormatSEMECS = 65002
)

// Limits, in bytes.
const (
	MaxSubject  = 200
	MaxPayload  = 4096
	MaxEnvelope = 8192
)

const protocolTag = "tow1"

var topicPattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,31}$`)

// CheckTopic returns an error unless the text may name a topic.
func CheckTopic(topic string) error {
	if !topicPattern.MatchString(topic) {
		return fmt.Errorf("a topic is 1 to 32 letters, digits, dots, dashes and underscores, "+
			"and starts with a letter or digit; %.40q is not one", topic)
	}
	return nil
}

// Context is what a signature covers although it does not travel in the envelope.
type Context struct {
	Purpose  Purpose
	Identity Identity // the sender's
	Sequence uint64
	Subject  string // for a reading, the topic
}

// ExternalData returns the context as COSE and SEMECS sign it.
func (c Context) ExternalData() []byte {
	head := slices.Concat([]byte(protocolTag), []byte{byte(c.Purpose)}, c.Identity[:])
	return append(binary.BigEndian.AppendUint64(head, c.Sequence), c.Subject...)
}

// Generation is 0 for the identity's own key, and otherwise that of the endorsed key that signs.
func (c Context) Generation() uint32 {
	return uint32(c.Sequence >> 32)
}

// travelling returns the bytes of the sequence number that a sender puts in the envelope.
func (c Context) travelling() []byte {
	if c.Purpose == PurposeReading {
		return binary.BigEndian.AppendUint16(nil, uint16(c.Sequence))
	}
	return binary.BigEndian.AppendUint64(nil, c.Sequence)
}

// Content is what an envelope carries.
type Content struct {
	Format  uint16 // of the payload
	Time    uint32 // in Unix seconds by the sender's clock, or 0 for none
	Payload []byte
}

// Message is all that a signature covers.
type Message struct {
	Context
	Content
}

func (m Message) check() error {
	switch {
	case !m.Purpose.valid():
		return fmt.Errorf("%s is unknown", m.Purpose)
	case len(m.Subject) > MaxSubject:
		return fmt.Errorf("a subject has at most %d bytes, not %d", MaxSubject, len(m.Subject))
	case len(m.Payload) > MaxPayload:
		return fmt.Errorf("a payload has at most %d bytes, not %d", MaxPayload, len(m.Payload))
	case m.Purpose == PurposeReading:
		return CheckTopic(m.Subject)
	}
	return nil
}
