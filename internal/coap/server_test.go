package coap

import (
	"bytes"
	"context"
	"net"
	"testing"

	"github.com/plgd-dev/go-coap/v3/message"
	"github.com/plgd-dev/go-coap/v3/message/codes"

	"towrope/internal/coap/coaptest"
)

func TestMessagesThatAreNotRequests(t *testing.T) {
	const reset = "\x70\x00\x12\x34"
	c := newHarness(t, roomy).stranger(device)
	for name, test := range map[string]struct{ datagram, want string }{
		"ping":                   {"\x40\x00\x12\x34", reset},
		"response":               {"\x40\x45\x12\x34", reset},
		"long token":             {"\x49\x01\x12\x34123456789", reset},
		"marker without payload": {"\x40\x01\x12\x34\xff", reset},
		"critical option in NON": {"\x50\x01\x12\x34\x90", reset},
		"malformed NON":          {"\x50\x01\x12\x34\xff", ""},
		"acknowledgement":        {"\x60\x01\x12\x34", ""},
		"reset":                  {reset, ""},
		"other version":          {"\x80\x01\x12\x34", ""},
		"short":                  {"\x40\x01", ""},
	} {
		if got := c.deliver([]byte(test.datagram)); string(got) != test.want {
			t.Errorf("%s: got %x, want %x", name, got, test.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	c := newHarness(t, roomy).confirmed(device)
	c.expect(codes.BadOption, nil, text(2049, ""))
	c.expect(codes.Changed, nil, text(2048, ""))
	c.expect(codes.BadOption, nil, text(message.Block2, "long"))
	c.expect(codes.BadOption, nil, block2(0, 16), block2(0, 32))
	c.expect(codes.ProxyingNotSupported, nil, text(message.ProxyScheme, "coap"))
	c.expect(codes.NotFound, nil, text(message.URIPath, "missing"))
	c.expect(codes.NotFound, nil, text(message.URIPath, ".well-known/core"))
	c.expect(codes.MethodNotAllowed, nil, text(message.URIPath, ".well-known"), text(message.URIPath, "core"))
	c.expect(codes.UnsupportedMediaType, nil, coaptest.Uint(message.ContentFormat, 0))
	c.expect(codes.NotAcceptable, nil, coaptest.Uint(message.Accept, 50))
	c.expect(codes.Changed, nil, coaptest.Uint(message.ContentFormat, 42), coaptest.Uint(message.Accept, 42))
	c.expect(codes.BadRequest, nil, block2(0, 2048))
	c.expect(codes.BadRequest, pattern(48), block1(0, 64, true))
	c.expect(codes.BadRequest, pattern(65), block1(0, 64, false))
	c.expect(codes.RequestEntityTooLarge, pattern(16), block1(0, 16, true), coaptest.Uint(message.Size1, testMaxBody+1))
	c.expect(codes.RequestEntityTooLarge, pattern(512), block1(512, 512, true))
	if limit, _ := c.expect(codes.RequestEntityTooLarge, pattern(testMaxBody+1)).Options.GetUint32(message.Size1); limit != testMaxBody {
		t.Errorf("Size1 is %d", limit)
	}
	c.expect(codes.InternalServerError, nil, text(message.URIPath, "a-handler-that-has-a-bug-and-panics"))
	c.server.closing = true
	c.expect(codes.ServiceUnavailable, nil)
}

func TestDiscovery(t *testing.T) {
	const slowLink = `</slow>;rt="test.slow";ct=42`
	h := newHarness(t, roomy)
	get := func(c *testClient, code codes.Code, options ...message.Option) []byte {
		request := c.request(nil, append(options, text(message.URIPath, ".well-known"), text(message.URIPath, "core"))...)
		request.Code = codes.GET
		return c.expectReply(code, request).Payload
	}
	for query, want := range map[string]string{"rt=test.slow": slowLink, "href=/s*": slowLink, "rt=test": "", "if=*": ""} {
		if got := get(h.stranger(device), codes.Content, text(message.URIQuery, query)); string(got) != want {
			t.Errorf("%s: got %s", query, got)
		}
	}
	get(h.stranger(device), codes.Unauthorized) // the whole list is too long to send unconfirmed
	all := get(h.confirmed(device), codes.Content)
	if bytes.Count(all, []byte(",")) != 2 || !bytes.Equal(get(h.stranger(device), codes.Content, block2(32, 32)), all[32:64]) {
		t.Errorf("got %s", all)
	}
}

func TestShutdownLetsHandlersReply(t *testing.T) {
	ctx, shutDown := context.WithCancel(t.Context())
	defer shutDown()
	server, err := NewServer(Config{Limits: roomy, EchoKey: make([]byte, EchoKeySize), Resources: []Resource{{
		Path: "/last", Method: codes.POST, MaxPending: 1,
		Handle: func(ctx context.Context, _ *Request) Response {
			shutDown()
			<-ctx.Done()
			return Response{Code: codes.Changed, Body: []byte("goodbye")}
		},
	}}})
	if err != nil {
		t.Fatal(err)
	}
	conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	done := make(chan error, 1)
	go func() { done <- server.Serve(ctx, conn) }()
	client, err := coaptest.Dial(conn.LocalAddr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = client.Close() }()
	if got, err := client.Post("last", nil); string(got) != "goodbye" {
		t.Errorf("got %q (%v)", got, err)
	}
	if err := <-done; err != nil {
		t.Error(err)
	}
}
