package hint

import (
	"encoding/binary"
	"math/big"
	"math/bits"
)

// appendBigEndian appends n, which must fit, as size bytes.
func appendBigEndian(out []byte, n *big.Int, size int) []byte {
	out = append(out, make([]byte, size)...)
	n.FillBytes(out[len(out)-size:])
	return out
}

// appendLittleEndian appends n, which must fit, as size bytes.
func appendLittleEndian(out []byte, n *big.Int, size int) []byte {
	const wordSize = bits.UintSize / 8
	out = append(out, make([]byte, size)...)
	rest := out[len(out)-size:]
	for _, word := range n.Bits() {
		if len(rest) >= 8 {
			binary.LittleEndian.PutUint64(rest, uint64(word))
			rest = rest[wordSize:]
			continue
		}
		var tail [8]byte
		binary.LittleEndian.PutUint64(tail[:], uint64(word))
		rest = rest[copy(rest, tail[:wordSize]):]
	}
	return out
}
