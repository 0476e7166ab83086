package coap

import (
	"net"
	"net/netip"

	"golang.org/x/net/ipv4"
	"golang.org/x/net/ipv6"
)

// peer is where a datagram came from, and how to answer it.
type peer struct {
	address netip.AddrPort
	control []byte
}

// socket answers from the address that was asked. On a wildcard address the kernel would pick one
// by route, and a client drops a reply from any other.
type socket struct {
	conn    *net.UDPConn
	control []byte // empty unless the socket is bound to a wildcard
}

func newSocket(conn *net.UDPConn) *socket {
	const burstBytes = 1 << 20
	// All of these are improvements, which some systems and address families refuse.
	_ = conn.SetReadBuffer(burstBytes)
	if local, ok := conn.LocalAddr().(*net.UDPAddr); !ok || !local.IP.IsUnspecified() {
		return &socket{conn: conn}
	}
	_ = ipv4.NewPacketConn(conn).SetControlMessage(ipv4.FlagDst, true)
	_ = ipv6.NewPacketConn(conn).SetControlMessage(ipv6.FlagDst, true)
	return &socket{conn, append(ipv4.NewControlMessage(ipv4.FlagDst), ipv6.NewControlMessage(ipv6.FlagDst)...)}
}

func (s *socket) receive(buffer []byte) ([]byte, peer, error) {
	size, controlSize, _, address, err := s.conn.ReadMsgUDPAddrPort(buffer, s.control)
	if err != nil {
		return nil, peer{}, err
	}
	if controlSize == 0 {
		return buffer[:size], peer{address: address}, nil
	}
	return buffer[:size], peer{address, replyControl(s.control[:controlSize])}, nil
}

// send treats a failure as it would a loss on the way: the client asks again.
func (s *socket) send(datagram []byte, to peer) {
	_, _, _ = s.conn.WriteMsgUDPAddrPort(datagram, to.control, to.address)
}

func replyControl(received []byte) []byte {
	var v4 ipv4.ControlMessage
	if v4.Parse(received) == nil && v4.Dst != nil {
		return (&ipv4.ControlMessage{Src: v4.Dst}).Marshal()
	}
	var v6 ipv6.ControlMessage
	if v6.Parse(received) == nil && v6.Dst != nil && !v6.Dst.IsMulticast() {
		return (&ipv6.ControlMessage{Src: v6.Dst}).Marshal()
	}
	return nil
}
