package rocprof

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// A packed row is a mask of the words that differ from the previous row's, their differences,
// and a tail with its length.
//
// The numbers are as long as varints, but begin with their length: the lowest bit that is set
// gives the number of bytes. So each is written and read as one word, where a loop over its bytes
// would end at a branch that cannot be predicted. A number of over 56 bits follows a zero byte.

// packingSlack is the number of bytes that must follow the last packed row, for that word.
const packingSlack = 7

// appendPacked appends how a row differs from the previous one, and sets that to the row.
func appendPacked(b []byte, previous, row []int64, tail []byte) []byte {
	const longestNumber = 9
	at := len(b)
	b = slices.Grow(b, (len(row)+2)*longestNumber)
	b, previous = b[:cap(b)], previous[:len(row)]
	var changed uint64
	for i, word := range row {
		differs := uint64(word ^ previous[i])
		changed |= (differs | -differs) >> 63 << (i & 63)
	}
	at = putNumber(b, at, changed)
	for ; changed != 0; changed &= changed - 1 {
		i := bits.TrailingZeros64(changed)
		difference := row[i] - previous[i]
		previous[i] = row[i]
		at = putNumber(b, at, uint64(difference<<1^difference>>63))
	}
	at = putNumber(b, at, uint64(len(tail)))
	if len(tail) == 0 {
		return b[:at]
	}
	return append(b[:at], tail...)
}

// unpack reads what appendPacked wrote, and turns the previous row into that one.
func unpack(b []byte, row []int64) (tail, rest []byte) {
	changed, at := numberAt(b, 0)
	for ; changed != 0; changed &= changed - 1 {
		var zigzag uint64
		zigzag, at = numberAt(b, at)
		row[bits.TrailingZeros64(changed)] += int64(zigzag>>1) ^ -int64(zigzag&1)
	}
	length, at := numberAt(b, at)
	return b[at:][:length], b[at:][length:]
}

func putNumber(b []byte, at int, v uint64) (end int) {
	extra := uint(bits.Len64(v|1)-1) * 37 >> 8 // the bytes beyond the first: one for every 7 bits
	if extra < 8 {
		v = (v<<1 | 1) << extra
	} else {
		b[at] = 0
		at++
		extra = 7
	}
	binary.LittleEndian.PutUint64(b[at:at+8], v)
	return at + int(extra) + 1
}

func numberAt(b []byte, at int) (v uint64, end int) {
	word := binary.LittleEndian.Uint64(b[at:])
	length := bits.TrailingZeros8(uint8(word)) + 1
	if length > 8 {
		return binary.LittleEndian.Uint64(b[at+1:]), at + length
	}
	return word << (-8 * length & 63) >> ((64 - 7*length) & 63), at + length
}
