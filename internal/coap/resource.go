// Package coap is a CoAP server over UDP (RFC 7252) for resources that answer small requests with
// large bodies. Handlers see whole bodies: block-wise transfer (RFC 7959), Echo (RFC 9175),
// duplicates, rate limits and discovery are dealt with here.
//
// An address that has not repeated an Echo value may be spoofed, so it cannot start a handler, add
// to a table or spend anyone's budget. That is why only the message codec comes from go-coap, whose
// server keeps a connection for every address that it hears from.
package coap

import (
	"context"
	"fmt"
	"net/netip"

	"github.com/plgd-dev/go-coap/v3/message"
	"github.com/plgd-dev/go-coap/v3/message/codes"
)

// Resource is one method at one path.
type Resource struct {
	Path    string // such as "/hint"
	Method  codes.Code
	Type    string            // its rt in /.well-known/core
	Format  message.MediaType // of requests and of successful responses
	MaxBody int               // of a request, in bytes
	// MaxPending is how many calls of Handle may run at once. Each resource has its own allowance,
	// so a slow one does not hold up the rest.
	MaxPending int
	// Handle runs on its own goroutine. Its context ends when the server shuts down.
	Handle func(context.Context, *Request) Response
}

// Request is a whole request from a confirmed address.
type Request struct {
	From    netip.Addr
	Options message.Options
	Body    []byte
}

// Response is a whole response. The server may keep Body, so it must not change afterwards.
type Response struct {
	Code    codes.Code
	Options message.Options
	Body    []byte
}

// Refusal is an error response whose body, which must fit one datagram, names the cause.
func Refusal(code codes.Code, format string, args ...any) Response {
	return Response{Code: code, Body: fmt.Appendf(nil, format, args...)}
}

func (r Response) succeeded() bool {
	const successClass = 2
	return r.Code>>5 == successClass
}

// with adds an option, and leaves the options of the original as they are.
func (r Response) with(id message.OptionID, value []byte) Response {
	options := append(make(message.Options, 0, len(r.Options)+1), r.Options...)
	r.Options = options.Add(message.Option{ID: id, Value: value})
	return r
}

// WithUint adds an option that holds a number.
func (r Response) WithUint(id message.OptionID, value int) Response {
	encoded := make([]byte, 4)
	size, _ := message.EncodeUint32(encoded, uint32(value)) // four bytes always suffice
	return r.with(id, encoded[:size])
}
