package upstream

import (
	"context"
	"errors"
	"net"
	"net/netip"

	"github.com/miekg/dns"

	"towrope/internal/dnssec"
)

// ask puts a query to one resolver, over UDP and then if need be over TCP.
func ask(ctx context.Context, address netip.AddrPort, query Query) (*dns.Msg, error) {
	request := &dns.Msg{
		// With AD set, a resolver says whether it has validated (RFC 6840 section 5.7).
		MsgHdr:   dns.MsgHdr{RecursionDesired: true, AuthenticatedData: true, CheckingDisabled: query.CheckingDisabled},
		Question: []dns.Question{{Name: query.Name.String(), Qtype: query.Type, Qclass: dns.ClassINET}},
	}
	request.SetEdns0(UDPSize, true)
	response, err := roundTrip(ctx, "udp", address, request, query)
	if err == nil && response.Truncated {
		if response, err = roundTrip(ctx, "tcp", address, request, query); err == nil && response.Truncated {
			return nil, errors.New("its answer is truncated even over TCP")
		}
	}
	return response, err
}

// roundTrip uses a random ID and a socket of its own, whose port the system picks at random. What
// does not match is passed over, so that a forger gains nothing by a wrong guess (RFC 5452).
func roundTrip(ctx context.Context, network string, address netip.AddrPort, request *dns.Msg, query Query) (*dns.Msg, error) {
	socket, err := new(net.Dialer).DialContext(ctx, network, address.String())
	if err != nil {
		return nil, err
	}
	hangUp := func() { _ = socket.Close() } // nothing is left to write
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()

	conn := &dns.Conn{Conn: socket, UDPSize: dns.DefaultMsgSize}
	request.Id = dns.Id()
	if err := conn.WriteMsg(request); err != nil {
		return nil, err
	}
	for {
		wire, err := conn.ReadMsgHeader(nil)
		if err != nil && !errors.Is(err, dns.ErrShortRead) {
			return nil, err
		}
		response := new(dns.Msg)
		// A truncated response may end in the middle of a record.
		if err := response.Unpack(wire); (err == nil || response.Truncated) && response.Id == request.Id && answers(response, query) {
			return response, nil
		}
	}
}

func answers(response *dns.Msg, query Query) bool {
	if !response.Response || response.Opcode != dns.OpcodeQuery {
		return false
	}
	if len(response.Question) != 1 {
		// Some refuse with a bare header, which can do no more than send us to the next resolver.
		return len(response.Question) == 0 && !Settles(response)
	}
	question := response.Question[0]
	name, err := dnssec.ParseName(question.Name)
	return err == nil && name == query.Name && question.Qtype == query.Type && question.Qclass == dns.ClassINET
}
