package store

import (
	"encoding/binary"
	"math"
	"math/bits"
	"unsafe"

	"github.com/traceconvert/trace-convert/convert/event"
)

// An event is stored as a header of 8 bytes, its numbers, its arrows and its arguments. Each
// number takes only the bytes that it needs, and the header has their counts in four bits
// each. That is a third of the size of the structs, and unlike a varint it takes no branch
// to read. Times and ids are stored as differences from what the reader already knows.
const (
	headerSize      = 8
	arrowHeaderSize = 6
	wordSize        = 8

	maxEventSize = headerSize + 8*wordSize
	maxArrowSize = arrowHeaderSize + 6*wordSize
)

// The bits of an arrow's header that follow its type.
const (
	outBit      = 1 << 46
	unclosedBit = 1 << 47
)

// A base is what an event's start and correlation id are counted from.
type base struct {
	start       int64
	correlation uint64
}

// maxSize bounds what encode writes.
func maxSize(args event.Args, arrows []event.Arrow) int {
	return maxEventSize + maxArrowSize*len(arrows) + len(args)
}

// encode writes an event into buf, and returns its size.
func encode(buf []byte, from base, e *event.Event, args event.Args, arrows []event.Arrow) int {
	at, counts := headerSize, uint64(0)
	at, counts = put(buf, at, counts, 0, zigzag(e.Start-from.start))
	at, counts = put(buf, at, counts, 1, uint64(e.End-e.Start))
	at, counts = put(buf, at, counts, 2, e.Correlation-from.correlation)
	at, counts = put(buf, at, counts, 3, bits.ReverseBytes64(math.Float64bits(e.Value))) // round values end in zeros
	at, counts = put(buf, at, counts, 4, uint64(e.Track))
	at, counts = put(buf, at, counts, 5, uint64(e.Name))
	at, counts = put(buf, at, counts, 6, uint64(e.Domain))
	at, counts = put(buf, at, counts, 7, uint64(len(arrows)))
	*wordAt(buf, 0) = counts | uint64(e.Kind)<<32 | uint64(e.Class)<<40 | uint64(e.Flags)<<48
	for i := range arrows {
		at = encodeArrow(buf, at, e, &arrows[i])
	}
	return at + copy(buf[at:], args)
}

func encodeArrow(buf []byte, start int, e *event.Event, a *event.Arrow) (end int) {
	at, header := start+arrowHeaderSize, uint64(0)
	at, header = put(buf, at, header, 0, bits.RotateLeft64(a.ID^e.Correlation, 1)) // the top bit is OwnArrow
	at, header = put(buf, at, header, 1, zigzag(a.Start-e.Start))
	at, header = put(buf, at, header, 2, uint64(a.End-a.Start))
	at, header = put(buf, at, header, 3, uint64(a.Track))
	at, header = put(buf, at, header, 4, uint64(a.Name))
	at, header = put(buf, at, header, 5, uint64(a.Category))
	header |= uint64(a.Kind)<<24 | uint64(a.Class)<<32 | uint64(a.Type&0x3f)<<40
	if a.Out {
		header |= outBit
	}
	if a.Unclosed {
		header |= unclosedBit
	}
	binary.LittleEndian.PutUint32(buf[start:], uint32(header))
	binary.LittleEndian.PutUint16(buf[start+4:], uint16(header>>32))
	return at
}

// decode undoes encode. The arguments stay in buf.
func decode(buf []byte, from base, it *Item) {
	header := binary.LittleEndian.Uint64(buf)
	start, at := get(buf, headerSize, header, 0)
	duration, at := get(buf, at, header, 1)
	correlation, at := get(buf, at, header, 2)
	value, at := get(buf, at, header, 3)
	track, at := get(buf, at, header, 4)
	name, at := get(buf, at, header, 5)
	domain, at := get(buf, at, header, 6)
	arrows, at := get(buf, at, header, 7)

	it.Start = from.start + unzigzag(start)
	it.End = it.Start + int64(duration)
	it.Correlation = from.correlation + correlation
	it.Value = math.Float64frombits(bits.ReverseBytes64(value))
	it.Track, it.Name, it.Domain = event.TrackID(track), event.StringID(name), event.StringID(domain)
	it.Kind, it.Class, it.Flags = event.Kind(header>>32), event.Class(header>>40), event.Flags(header>>48)
	it.Arrows = it.Arrows[:0]
	for i := range arrows {
		it.Arrows = append(it.Arrows, event.Arrow{})
		at = decodeArrow(buf, at, &it.Event, &it.Arrows[i])
	}
	it.Args = buf[at:len(buf):len(buf)]
}

func decodeArrow(buf []byte, at int, e *event.Event, a *event.Arrow) (end int) {
	header, at := get(buf, at, arrowHeaderSize, 0)
	id, at := get(buf, at, header, 0)
	start, at := get(buf, at, header, 1)
	duration, at := get(buf, at, header, 2)
	track, at := get(buf, at, header, 3)
	name, at := get(buf, at, header, 4)
	category, at := get(buf, at, header, 5)

	a.ID = bits.RotateLeft64(id, -1) ^ e.Correlation
	a.Start = e.Start + unzigzag(start)
	a.End = a.Start + int64(duration)
	a.Track, a.Name, a.Category = event.TrackID(track), event.StringID(name), event.StringID(category)
	a.Kind, a.Class, a.Type = event.Kind(header>>24), event.Class(header>>32), event.ArrowType(header>>40&0x3f)
	a.Out, a.Unclosed = header&outBit != 0, header&unclosedBit != 0
	return at
}

// put writes a header's nth number at a position. It returns the next position, and the
// header with the number's count of bytes.
//
// put and get check no bounds, which would double their cost: buf has maxSize for put, and
// get reads only what put wrote.
func put(buf []byte, at int, header uint64, nth int, v uint64) (int, uint64) {
	*wordAt(buf, at) = v
	size := (bits.Len64(v) + 7) >> 3
	return at + size, header | uint64(size)<<(4*nth)
}

// get undoes put. It loads the word that ends with the number, which is within buf because a
// header comes first.
func get(buf []byte, at int, header uint64, nth int) (v uint64, next int) {
	size := header >> (4 * nth) & 0xf
	next = at + int(size)
	return *wordAt(buf, next-wordSize) >> (64 - 8*size), next
}

// wordAt relies on the low byte coming first, as it does on x86 and Arm.
func wordAt(buf []byte, at int) *uint64 {
	return (*uint64)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(buf)), at))
}

func zigzag(v int64) uint64   { return uint64(v<<1 ^ v>>63) }
func unzigzag(v uint64) int64 { return int64(v>>1) ^ -int64(v&1) }
