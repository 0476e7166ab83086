package coap

import (
	"bytes"
	"context"
	"net/netip"
)

// lane is the requests from one port to the paths that start alike.
type lane struct {
	address netip.AddrPort
	first   string
}

// start runs a handler, and sends the datagram that finish makes of its response. Finish holds the mutex.
func (s *Server) start(ctx context.Context, in *incoming, route *route, body []byte, finish func(Response) []byte) {
	route.pending++
	key := lane{in.from.Address, in.path[0]}
	var before, done chan struct{}
	if route.Signed {
		before, done = s.lanes[key], make(chan struct{})
		s.lanes[key] = done
	}
	s.handlers.Go(func() {
		if before != nil {
			<-before
		}
		whole := in.negotiate(route.call(ctx, in.request(body)))
		s.mutex.Lock()
		route.pending--
		if done != nil {
			close(done)
			if s.lanes[key] == done {
				delete(s.lanes, key)
			}
		}
		reply := finish(whole)
		s.mutex.Unlock()
		if reply != nil {
			s.send(reply, in.from)
		}
	})
}

// serveUnconfirmed takes a signed request of one datagram from an address that may be spoofed. Such
// requests have a budget of their own and half of the handlers. Beyond either they get a challenge,
// so a flood of them costs a real device one round trip.
func (s *Server) serveUnconfirmed(ctx context.Context, in *incoming, route *route) []byte {
	if s.closing || route.pending >= route.MaxPending/2 {
		s.counts.Shed()
		return s.challenge(in)
	}
	if s.unconfirmed.Charge(in.from.Address.Addr(), in.now) > 0 {
		return s.challenge(in)
	}
	in = in.detach()
	s.start(ctx, in, route, bytes.Clone(in.Payload), func(whole Response) []byte {
		reply := s.reply(in, in.cut(whole))
		if len(reply) > safeReplySize(len(in.datagram)) {
			return s.reply(in, Response{Code: whole.Code})
		}
		return reply
	})
	return nil
}
