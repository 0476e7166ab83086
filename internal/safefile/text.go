package safefile

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
)

// DecodeText undoes UTF-16, which Windows PowerShell writes, and drops byte order marks.
func DecodeText(data []byte) []byte {
	var order binary.ByteOrder
	switch {
	case len(data) < 2:
	case data[0] == 0xff && data[1] == 0xfe, data[0] != 0 && data[1] == 0:
		order = binary.LittleEndian
	case data[0] == 0xfe && data[1] == 0xff, data[0] == 0 && data[1] != 0:
		order = binary.BigEndian
	}
	if order != nil {
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = order.Uint16(data[2*i:])
		}
		data = []byte(string(utf16.Decode(units)))
	}
	return bytes.ReplaceAll(data, []byte("\ufeff"), nil)
}
