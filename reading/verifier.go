package reading

import (
	"errors"
	"fmt"
	"math"
)

// ErrReplay marks an authentic message that is not above the highest one seen: a repeat, or one that
// comes out of order.
var ErrReplay = errors.New("replayed or out of order")

// Verifier accepts each message of the identities that it expects at most once, and in order. Its
// zero value expects nobody. It is not safe for concurrent use.
type Verifier struct {
	next map[Identity]uint64
}

// Accepted is a message that is authentic and new.
type Accepted struct {
	Message
	// Missing counts the sequence numbers just before this one that never came: lost, withheld, or
	// skipped by a reset. It cannot count those at the end of an earlier generation.
	Missing uint64
}

// Expect trusts an identity from the sequence number next on. That is 0 at first, and what Next
// returned when taking up again. It never lowers the number.
func (v *Verifier) Expect(id Identity, next uint64) {
	if v.next == nil {
		v.next = map[Identity]uint64{}
	}
	v.next[id] = max(v.next[id], next)
}

// Next returns the lowest sequence number that would be accepted. Store it, or a restart lets
// replays through.
func (v *Verifier) Next(id Identity) uint64 {
	return v.next[id]
}

// Accept verifies a record. Its errors match ErrNotVerified, and change nothing. A history holds
// registrations too, so check the message's purpose.
func (v *Verifier) Accept(record *Record) (Accepted, error) {
	next, expected := v.next[record.Identity]
	switch {
	case !expected:
		return Accepted{}, notVerified(fmt.Errorf("%s is not an expected identity", record.Identity))
	case record.Purpose > PurposeManage || record.Sequence == math.MaxUint64:
		return Accepted{}, notVerified(errors.New("the message does not belong in a history"))
	}
	message, err := record.Verify()
	if err != nil {
		return Accepted{}, err
	}
	if message.Sequence < next {
		return Accepted{}, notVerified(fmt.Errorf("%w: number %d after %d", ErrReplay, message.Sequence, next-1))
	}
	v.next[message.Identity] = message.Sequence + 1
	return Accepted{message, message.Sequence - max(next, uint64(message.Generation())<<32)}, nil
}
