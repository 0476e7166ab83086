package broker

import (
	"cmp"
	"errors"

	"github.com/plgd-dev/go-coap/v3/message/codes"

	"towrope/internal/coap"
	"towrope/internal/protocol"
	"towrope/internal/store"
	"towrope/reading"
)

func (b *Broker) postLetter(request *coap.Request) (coap.Response, error) {
	recipient, err := b.known(request.Path[1])
	if err != nil {
		return coap.Response{}, err
	}
	letter, err := b.openLetter(recipient, request.Body)
	if err != nil {
		return coap.Response{}, err
	}
	if err = b.store.PostLetter(letter); errors.Is(err, store.ErrConflict) {
		var stored []byte
		if stored, err = b.store.NextLetter(letter.Recipient, letter.Sender, letter.Sequence); err == nil && !protocol.SameLetter(stored, letter.Bytes) {
			err = replay.because("the inbox has a letter of this sender numbered %d or more", letter.Sequence)
		}
	}
	return coap.Response{Code: codes.Changed}, err
}

func (b *Broker) openLetter(recipient *store.Device, letter []byte) (store.Letter, error) {
	m, err := protocol.OpenLetter(letter, recipient.Identity[:])
	switch {
	case errors.Is(err, reading.ErrNotVerified):
		return store.Letter{}, badSignature.wrap(err)
	case err != nil:
		return store.Letter{}, malformed.wrap(err)
	case m.Purpose == reading.PurposeTime:
		return store.Letter{}, malformed.because("an inbox takes purposes 5, 7 and 8")
	}
	sender, err := b.device(m.Identity.String())
	if err != nil {
		return store.Letter{}, notEnrolled.ifAbsent(err, "enrol the sender with towrope device add")
	}
	if sender.Revoked || recipient.Revoked {
		return store.Letter{}, revoked.because("the operator has revoked the sender or the recipient")
	}
	return store.Letter{Recipient: recipient.ID, Sender: sender.ID, Sequence: m.Sequence, Purpose: m.Purpose, Bytes: letter}, nil
}

func (b *Broker) nextLetter(request *coap.Request) (coap.Response, error) {
	recipient, recipientErr := b.known(request.Path[1])
	sender, senderErr := b.known(request.Path[2])
	from, fromErr := numberParameter(request, "from", 0)
	if err := cmp.Or(recipientErr, senderErr, fromErr); err != nil {
		return coap.Response{}, err
	}
	letter, err := b.store.NextLetter(recipient.ID, sender.ID, from)
	return content(letter), notFound.ifAbsent(err, "no letter")
}

func (b *Broker) pairingLetter(request *coap.Request) (coap.Response, error) {
	recipient, err := b.known(request.Path[1])
	if err != nil {
		return coap.Response{}, err
	}
	letter, err := b.store.PairingLetter(recipient.ID)
	return content(letter), notFound.ifAbsent(err, "no letter")
}

func (b *Broker) signTime(request *coap.Request) (coap.Response, error) {
	if b.TimeKey == nil {
		return coap.Response{}, notFound.because("the gateway has no time key")
	}
	if len(request.Body) != protocol.NonceSize {
		return coap.Response{}, malformed.because("the body is a nonce of %d bytes", protocol.NonceSize)
	}
	letter, err := b.TimeKey.Time(request.Body, b.now())
	return coap.Response{Code: codes.Changed, Body: letter}, unavailable.wrap(err)
}
