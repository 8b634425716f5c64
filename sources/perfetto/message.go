package perfetto

import (
	"encoding/binary"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// A fieldNumber tells the fields of a message apart.
type fieldNumber = protowire.Number

// A field is one field of an encoded message.
type field struct {
	number protowire.Number
	value  uint64 // of a number, of any width
	bytes  []byte // of a string or a message, and otherwise nil
}

// A message steps through the fields of an encoded message.
type message struct {
	field
	data      []byte
	at        int
	malformed bool
}

// next reads the next field, and reports whether there is one. Decoding spends most of
// its time here, so it does without protowire's calls.
func (m *message) next() bool {
	data := m.data
	if m.at >= len(data) {
		return false
	}
	tag, at := varint(data, m.at)
	var value uint64
	var bytes []byte
	switch protowire.Type(tag & 7) {
	case protowire.VarintType:
		value, at = varint(data, at)
	case protowire.BytesType:
		var size uint64
		size, at = varint(data, at)
		if at > len(data) || size > uint64(len(data)-at) {
			return m.fail()
		}
		bytes = data[at : at+int(size)]
		at += int(size)
	case protowire.Fixed64Type:
		at += 8
		if at <= len(data) {
			value = binary.LittleEndian.Uint64(data[at-8:])
		}
	case protowire.Fixed32Type:
		at += 4
	default:
		return m.fail()
	}
	if at > len(data) || tag>>3 == 0 || tag>>3 > math.MaxInt32 {
		return m.fail()
	}
	m.number, m.value, m.bytes, m.at = protowire.Number(tag>>3), value, bytes, at
	return true
}

// nextOf reads on to the next field with this number, and reports whether there is one.
func (m *message) nextOf(number fieldNumber) bool {
	for m.next() {
		if m.number == number {
			return true
		}
	}
	return false
}

func (m *message) fail() bool {
	m.malformed, m.at = true, len(m.data)
	return false
}

// varint returns the number at a position, and its end. That is beyond the data if the
// number is cut short or too long.
func varint(data []byte, at int) (v uint64, end int) {
	for shift := uint(0); uint(at) < uint(len(data)); shift += 7 {
		c := data[at]
		if shift == 63 && c > 1 {
			break
		}
		at++
		v |= uint64(c&0x7f) << (shift & 63)
		if c < 0x80 {
			return v, at
		}
	}
	return 0, len(data) + 1
}
