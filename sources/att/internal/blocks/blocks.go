// Package blocks cuts waves into short blocks of packed bytes.
//
// Hidden latency needs the waves of a SIMD side by side in time, and they need not
// fit in memory. A wave is in order already, so it is enough to sort its blocks. That
// is a sixtieth of the records, and about ten bytes for an instruction.
package blocks

import (
	"encoding/binary"

	"github.com/traceconvert/trace-convert/internal/spill"
)

// blockLength is the number of instructions or states in a block. Events are emitted
// a block at a time, so a short block keeps them nearly in the order of time.
const blockLength = 64

// A Kind says what a block holds. Blocks of the same time are sorted in this order.
type Kind uint8

// The kinds of block.
const (
	BeginKind        Kind = iota // the beginning of a wave, with no data
	OtherSIMDKind                // one instruction of the other SIMD
	InstructionsKind             // instructions of a wave
	StatesKind                   // states of a wave
)

// A Header describes a block.
type Header struct {
	// Time is the cycle at which the block begins.
	Time int64
	// Wave is the number of the block's wave, if it has one.
	Wave uint32
	Kind Kind
}

// Key orders blocks by time.
func Key(h *Header) spill.Key { return spill.Key{Hi: spill.Signed(h.Time), Lo: uint64(h.Kind)} }

// appendInt packs a number. One that is negative takes ten bytes, which is rare.
func appendInt(data []byte, v int64) []byte { return binary.AppendUvarint(data, uint64(v)) }

// An unpacker reads what appendInt wrote.
type unpacker struct {
	data []byte
	at   int
}

func (u *unpacker) more() bool { return u.at < len(u.data) }

// next is binary.Uvarint without the checks, which makes it small enough to inline.
func (u *unpacker) next() (v int64) {
	for shift := 0; ; shift += 7 {
		b := u.data[u.at]
		u.at++
		v |= int64(b&0x7f) << (shift & 63)
		if b < 0x80 {
			return v
		}
	}
}
