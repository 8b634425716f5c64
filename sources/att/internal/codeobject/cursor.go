package codeobject

import "bytes"

// A cursor reads DWARF's numbers and strings. Past the end it gives zeros and sets failed.
type cursor struct {
	data   []byte
	failed bool
}

func (c *cursor) fail() { c.data, c.failed = nil, true }

func (c *cursor) take(size uint64) []byte {
	if size > uint64(len(c.data)) {
		c.fail()
		return nil
	}
	taken := c.data[:size]
	c.data = c.data[size:]
	return taken
}

// fixed reads a number of up to 8 bytes.
func (c *cursor) fixed(size uint64) uint64 {
	var word [8]byte
	copy(word[:], c.take(size))
	return le.Uint64(word[:])
}

// leb128 reads a number of seven bits to a byte, and says how many bits that made.
func (c *cursor) leb128() (value uint64, bits int) {
	for {
		b := c.fixed(1)
		value |= b & 0x7f << bits
		bits += 7
		if b < 0x80 {
			return value, bits
		}
	}
}

func (c *cursor) unsigned() uint64 {
	value, _ := c.leb128()
	return value
}

func (c *cursor) signed() int64 {
	value, bits := c.leb128()
	unused := max(64-bits, 0)
	return int64(value) << unused >> unused
}

// text reads a string that ends in a zero byte.
func (c *cursor) text() string {
	text, rest, found := bytes.Cut(c.data, []byte{0})
	if !found {
		c.fail()
		return ""
	}
	c.data = rest
	return string(text)
}

// unit reads a length and that many bytes. The form of the length gives the size of the offsets within.
func (c *cursor) unit() (contents cursor, offsetSize uint64) {
	const dwarf64 = 0xffffffff
	length, offsetSize := c.fixed(4), 4
	if length == dwarf64 {
		length, offsetSize = c.fixed(8), 8
	}
	data := c.take(length)
	return cursor{data: data, failed: c.failed}, offsetSize
}
