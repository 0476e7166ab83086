// Package follow reads devices' histories from a gateway that it does not trust.
package follow

import (
	"errors"
	"fmt"
	"slices"

	"towrope/internal/client"
	"towrope/internal/display"
	"towrope/internal/marks"
	"towrope/reading"
)

// Follower prints the readings that verify, and the gaps between them.
type Follower struct {
	Gateway  *client.Client
	StateDir string
	Topic    string // the only one to print, or empty for all
	Print    func([]display.Row) error
	Warn     func(error) // gets each refused record, and anything else that is no reason to stop

	refusals int
}

// A gatewayError is the fault of the gateway or the network, so trying again may help.
type gatewayError struct{ error }

func (e gatewayError) Unwrap() error { return e.error }

// device is one identity's progress. Its verifier expects no other, so a record cannot be moved here.
type device struct {
	id       reading.Identity
	verifier reading.Verifier
	seen     marks.Mark
}

func (d *device) next() uint64 {
	return d.verifier.Next(d.id)
}

// open starts a device at the number from, or after all that has been seen if from is nil.
func (f *Follower) open(id reading.Identity, from *uint64) (*device, error) {
	d := &device{id: id, seen: marks.Seen(f.StateDir, id)}
	unseen, err := d.seen.Value()
	if from != nil {
		unseen = *from
	}
	d.verifier.Expect(id, unseen)
	return d, err
}

// expand returns a group's members, or else the identity itself.
func (f *Follower) expand(id reading.Identity) ([]reading.Identity, error) {
	members, err := f.Gateway.Members(id)
	switch {
	case client.IsNotFound(err):
		return []reading.Identity{id}, nil
	case err != nil:
		return nil, gatewayError{err}
	}
	return members, nil
}

// History prints what devices and groups have signed, from the number from, or from where the last
// run stopped if that is nil. Its error matches reading.ErrNotVerified if the gateway was caught out.
func (f *Follower) History(ids []reading.Identity, from *uint64) error {
	var done []reading.Identity
	var failures error
	for _, id := range ids {
		members, err := f.expand(id)
		if err != nil {
			return errors.Join(failures, err)
		}
		for _, member := range members {
			if slices.Contains(done, member) {
				continue
			}
			done = append(done, member)
			// A kit's devices need not all be installed yet.
			if err := f.history(member, from); client.IsNotFound(err) && member != id {
				f.Warn(err)
			} else {
				failures = errors.Join(failures, err)
			}
		}
	}
	if f.refusals > 0 {
		failures = errors.Join(failures, fmt.Errorf("%w: refused %d of the gateway's records", reading.ErrNotVerified, f.refusals))
	}
	return failures
}

func (f *Follower) history(id reading.Identity, from *uint64) error {
	d, err := f.open(id, from)
	if err != nil {
		return err
	}
	// Before reading, since a watch may raise it meanwhile.
	unseen, err := d.seen.Value()
	if err != nil {
		return err
	}
	start := d.next()
	if err := f.catchUp(d); err != nil {
		return err
	}
	switch {
	case d.next() >= unseen:
	case d.next() == start:
		f.Warn(fmt.Errorf("number %d of %s was seen before, but has expired or is withheld", unseen-1, id.Short()))
	default: // retention never removes the newer of two messages
		return fmt.Errorf("%w: the history of %s ends at number %d, but %d was seen before; the gateway has lost or withholds the rest",
			reading.ErrNotVerified, id, d.next()-1, unseen-1)
	}
	return nil
}

// catchUp reads pages for as long as they bring something authentic and new, which no gateway can
// keep up by itself.
func (f *Follower) catchUp(d *device) error {
	for from := d.next(); ; {
		page, err := f.Gateway.History(d.id, from)
		if client.IsNotFound(err) {
			err = fmt.Errorf("the gateway has not heard from %s: %w", d.id, err)
		}
		if err != nil {
			return gatewayError{err}
		}
		before := d.next()
		// A crash between printing and remembering repeats a page, where the other order would lose it.
		if err := f.Print(f.accept(d, page)); err != nil || d.next() == before {
			return err
		}
		if err := d.seen.Raise(d.next()); err != nil {
			return err
		}
		from = max(d.next(), page[len(page)-1].Sequence+1)
	}
}

func (f *Follower) accept(d *device, page []reading.Record) (rows []display.Row) {
	for _, record := range page {
		accepted, err := d.verifier.Accept(&record)
		if err != nil {
			f.refusals++
			f.Warn(fmt.Errorf("refused number %d of %s: %w", record.Sequence, d.id.Short(), err))
			continue
		}
		if accepted.Missing > 0 {
			rows = append(rows, display.Gap(accepted))
		}
		if accepted.Purpose != reading.PurposeReading || f.Topic != "" && f.Topic != accepted.Subject {
			continue
		}
		measured, err := display.Rows(accepted.Message, record.Received)
		if err != nil {
			f.Warn(fmt.Errorf("number %d of %s is authentic, but: %w", accepted.Sequence, d.id.Short(), err))
		}
		rows = append(rows, measured...)
	}
	return rows
}
