package coap

import (
	"time"

	"github.com/plgd-dev/go-coap/v3/message"
)

const maxRetransmit = 4 // RFC 7252, section 4.8

// delivery is an observer's one notification in flight. Each is confirmable, so a slow observer gets
// only the newest state, and one that has gone is dropped.
type delivery struct {
	datagram  []byte // nil once acknowledged
	messageID int32
	retries   int
	waiting   *Response // newer than the datagram
	timer     *time.Timer
}

func (s *Server) notify(o *observer, response Response) {
	if o.waiting = &response; o.datagram == nil {
		o.retries = 0
		s.transmit(o)
	}
}

// transmit lets a newer state take over the retries of an older one (RFC 7641, section 4.5.2).
func (s *Server) transmit(o *observer) {
	if o.waiting != nil {
		response := *o.waiting
		if o.subject != nil {
			response = s.numbered(response)
		}
		o.settle()
		o.peer.messageID++
		o.waiting, o.messageID = nil, int32(o.peer.messageID)
		o.peer.awaiting[o.messageID] = o
		o.datagram = encode(message.Message{
			Type: message.Confirmable, MessageID: o.messageID, Token: []byte(o.token),
			Code: response.Code, Options: response.Options, Payload: response.Body,
		})
	}
	s.send(o.datagram, o.to)
	s.after(o, s.ackTimeout<<o.retries, func() {
		if o.retries++; o.retries > maxRetransmit {
			s.forget(o)
		} else {
			s.transmit(o)
		}
	})
}

// settle stops waiting for an acknowledgement, or for the next check.
func (o *observer) settle() {
	if o.peer.awaiting[o.messageID] == o {
		delete(o.peer.awaiting, o.messageID)
	}
	if o.timer != nil {
		o.timer.Stop()
	}
	o.datagram, o.timer = nil, nil
}

// rest waits for the next check of an observer that is up to date.
func (s *Server) rest(o *observer) {
	s.after(o, o.silence, func() {
		o.due = true
		s.markStale(o.subject)
	})
}

// after does something with the mutex held, unless the observer is settled first.
func (s *Server) after(o *observer, wait time.Duration, do func()) {
	var timer *time.Timer
	timer = time.AfterFunc(wait, func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		if o.timer == timer && !s.closing {
			do()
		}
	})
	o.timer = timer
}

// answered takes an acknowledgement or a reset.
func (s *Server) answered(in *incoming) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	peer := s.peers[in.from.Address]
	if peer == nil || peer.awaiting[in.MessageID] == nil {
		return
	}
	o := peer.awaiting[in.MessageID]
	o.settle()
	switch {
	case in.Type == message.Reset, o.subject == nil && o.waiting == nil:
		s.forget(o)
	case o.waiting != nil:
		s.notify(o, *o.waiting)
	default:
		s.rest(o)
	}
}
