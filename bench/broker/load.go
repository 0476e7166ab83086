package main

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"time"

	"github.com/plgd-dev/go-coap/v3/message/codes"
)

// The load is bounded: each socket has at most so many readings that wait for an answer.
const sockets, window = 4, 128

// signAll returns each socket's readings. The devices take turns in a random order, so that
// neighbours in time are not neighbours in the store.
func signAll(fleet []device, count int) ([][][]byte, error) {
	order, datagrams := rand.Perm(len(fleet)), make([][][]byte, sockets)
	return datagrams, each(sockets, func(socket int) error {
		for i := range count {
			if turn := i % len(fleet); turn%sockets == socket {
				datagram, err := fleet[order[turn]].nextDatagram()
				if err != nil {
					return err
				}
				datagrams[socket] = append(datagrams[socket], datagram)
			}
		}
		return nil
	})
}

// offer returns how long it took until all were acknowledged, and the wait that 99% stayed within.
func offer(address string, datagrams [][][]byte) (elapsed, wait time.Duration, err error) {
	// Once it has answered a ping, the gateway's socket has room for the first burst.
	if _, err := send(address, [][]byte{{0x40, 0, 0, 0}}, codes.Empty); err != nil {
		return 0, 0, err
	}
	waits := make([][]time.Duration, sockets)
	start := time.Now()
	err = each(sockets, func(socket int) (err error) {
		waits[socket], err = send(address, datagrams[socket], codes.Changed)
		return err
	})
	if elapsed = time.Since(start); err != nil {
		return 0, 0, err
	}
	sorted := slices.Sorted(slices.Values(slices.Concat(waits...)))
	return elapsed, sorted[len(sorted)*99/100], nil
}

// send never retransmits: a lost or refused reading fails the run.
func send(address string, datagrams [][]byte, success codes.Code) (waits []time.Duration, err error) {
	conn, err := net.Dial("udp", address)
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close() }()
	sentAt, reply := make([]time.Time, 1<<16), make([]byte, 256)
	for sent := 0; len(waits) < len(datagrams); {
		for ; sent < min(len(waits)+window, len(datagrams)); sent++ {
			binary.BigEndian.PutUint16(datagrams[sent][2:], uint16(sent))
			sentAt[uint16(sent)] = time.Now()
			if _, err := conn.Write(datagrams[sent]); err != nil {
				return nil, err
			}
		}
		if err := conn.SetReadDeadline(time.Now().Add(30 * time.Second)); err != nil {
			return nil, err
		}
		size, err := conn.Read(reply)
		if err != nil {
			return nil, fmt.Errorf("after %d readings: %w", len(waits), err)
		}
		if code := codes.Code(reply[1]); code != success {
			return nil, fmt.Errorf("a reading got %v: %q", code, reply[:size])
		}
		waits = append(waits, time.Since(sentAt[binary.BigEndian.Uint16(reply[2:])]))
	}
	return waits, nil
}
