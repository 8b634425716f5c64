package sqtt

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestParseHeader(t *testing.T) {
	for _, c := range []struct {
		name string
		word uint64
		want Header
	}{
		{name: "gfx9", word: 0x1f8011, want: Header{Generation: 9, TracedCU: 1}},
		{name: "gfx9 without the token", word: 0xcfc000, want: Header{Generation: 9, TracedCU: 12}},
		{name: "gfx9 of an unknown chip", word: 0x1fe011},
		{name: "gfx10, first version", word: 1<<7 | 0x11, want: Header{Generation: 10}},
		{name: "gfx10, second version", word: 2<<7 | 0x11, want: Header{Generation: 10}},
		{name: "gfx11 has no bit for barriers", word: 1<<59 | 3<<7 | 0x11, want: Header{Generation: 11}},
		{name: "gfx11 with the bits of a gfx9 chip", word: 4<<13 | 3<<7 | 0x11, want: Header{Generation: 11}},
		{name: "gfx12", word: 4<<7 | 0x11, want: Header{Generation: 12}},
		{name: "gfx12 without barrier waits", word: 1<<59 | 4<<7 | 0x11, want: Header{Generation: 12, MayOmitBarrierWaits: true}},
		{name: "MI400", word: 5<<7 | 0x11, want: Header{Generation: 12, IsMI400: true}},
		{name: "an unknown version", word: 6<<7 | 0x11},
		{name: "a version without the token", word: 3 << 7},
		{name: "zeros"},
	} {
		t.Run(c.name, func(t *testing.T) {
			head := binary.LittleEndian.AppendUint64(nil, c.word)
			header, isTrace := ParseHeader(head)
			assert.Equal(t, c.want, header)
			assert.Equal(t, c.want.Generation != 0, isTrace)
			_, isTrace = ParseHeader(head[:HeaderSize-1])
			assert.False(t, isTrace, "a cut header")
		})
	}
}
