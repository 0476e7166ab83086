package resolver

import (
	"encoding/binary"
	"slices"

	"github.com/miekg/dns"

	"towrope/internal/dnsproof"
	"towrope/internal/dnssec"
)

const (
	headerSize   = 12
	maxQuerySize = 4096
)

// query is a client's message.
type query struct {
	dns.Msg
	edns     *dns.OPT
	question dnsproof.Question
	device   *dnsproof.Device // if it asks for a proof
	cookie   []byte
}

// parseQuery returns nil for what deserves no reply, and a refusal for what cannot be served.
func parseQuery(wire []byte) (q *query, refusal *response) {
	const responseFlag = 0x8000
	if len(wire) < headerSize || binary.BigEndian.Uint16(wire[2:])&responseFlag != 0 {
		return nil, nil // answering a response could start a loop
	}
	q = &query{}
	if len(wire) > maxQuerySize || q.Unpack(wire) != nil || len(q.Question) > 1 || countOPT(q.Extra) > 1 {
		_ = q.Unpack(wire[:headerSize]) // a bare header is always read
		return q, q.reply(dns.RcodeFormatError)
	}
	q.edns = q.IsEdns0()
	switch {
	case q.edns != nil && q.edns.Version() != 0:
		return q, q.reply(dns.RcodeBadVers)
	case q.Opcode != dns.OpcodeQuery:
		return q, q.reply(dns.RcodeNotImplemented)
	}
	if refusal := q.readOptions(); refusal != nil {
		return q, refusal
	}
	return q, q.readQuestion()
}

func countOPT(records []dns.RR) int {
	return len(records) - len(slices.DeleteFunc(slices.Clone(records), isOPT))
}

func isOPT(record dns.RR) bool { return record.Header().Rrtype == dns.TypeOPT }

func (q *query) readOptions() (refusal *response) {
	if q.edns == nil {
		return nil
	}
	for _, option := range q.edns.Option {
		switch option := option.(type) {
		case *dns.EDNS0_COOKIE:
			if q.cookie = parseCookie(option); q.cookie == nil {
				return q.reply(dns.RcodeFormatError)
			}
		case *dns.EDNS0_LOCAL:
			if option.Code != dnsproof.OptionCode {
				continue
			}
			device, err := dnsproof.ParseOption(option.Data)
			if err != nil {
				return q.explain(dns.RcodeFormatError, dns.ExtendedErrorCodeOther, err.Error())
			}
			q.device = &device
		}
	}
	return nil
}

func (q *query) readQuestion() (refusal *response) {
	if len(q.Question) == 0 {
		if q.cookie != nil { // it only wants a cookie (RFC 7873 section 5.4)
			return q.reply(dns.RcodeSuccess)
		}
		return q.reply(dns.RcodeFormatError)
	}
	asked := q.Question[0]
	name, err := dnssec.ParseName(asked.Name)
	switch {
	case err != nil || asked.Qclass == 0 || asked.Qtype == dns.TypeOPT:
		return q.reply(dns.RcodeFormatError)
	case asked.Qclass != dns.ClassINET || asked.Qtype == dns.TypeAXFR || asked.Qtype == dns.TypeIXFR:
		return q.explain(dns.RcodeRefused, dns.ExtendedErrorCodeNotSupported, "only class IN is forwarded, and no zone transfer")
	}
	q.question = dnsproof.Question{Name: name, Type: asked.Qtype}
	if err := q.question.Check(); err != nil && q.device != nil {
		return q.explain(dns.RcodeNotImplemented, dns.ExtendedErrorCodeNotSupported, err.Error())
	}
	return nil
}

func (q *query) wantsDNSSEC() bool { return q.edns != nil && q.edns.Do() }
