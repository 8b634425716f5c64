package sqtt

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func field(subtype, value uint32) []uint32 { return []uint32{subtype<<8 | 4, value} }

func load(id uint32, address, size uint64) []uint32 {
	return slices.Concat(
		field(1, uint32(size)), field(4, uint32(size>>32)),
		field(2, uint32(address)), field(3, uint32(address>>32)),
		field(0, id<<2))
}

func preload(id uint32, address, size uint64) []uint32 {
	values := load(id, address, size)
	values[len(values)-1] |= 2
	return values
}

func unload(id uint32) []uint32 { return field(0, id<<2|1) }

var magic = []uint32{0x434f5200}

func announce(r *Registers, q Queue, values ...[]uint32) (events []Event) {
	for _, value := range slices.Concat(values...) {
		if e, isEvent := r.WriteGeneral(7, q, 0xc342, value); isEvent {
			events = append(events, e)
		}
	}
	return events
}

func TestAnnouncedCodeObjects(t *testing.T) {
	const address = 0x7_0000_1100
	const base = address - 0x100
	absolute := PC{Address: address}
	for _, c := range []struct {
		name   string
		values [][]uint32
		want   PC
	}{
		{name: "loaded", values: [][]uint32{magic, load(3, base, 0x101)}, want: PC{CodeObject: 3, Address: 0x100}},
		{name: "before the magic", values: [][]uint32{load(3, base, 0x200), magic}, want: absolute},
		{name: "just past the end", values: [][]uint32{magic, load(3, base, 0x100)}, want: absolute},
		{name: "just before the start", values: [][]uint32{magic, load(3, address+1, 0x100)}, want: absolute},
		{name: "a size above 32 bits", values: [][]uint32{magic, load(3, 0x1100, 1<<40)}, want: PC{CodeObject: 3, Address: 0x7_0000_0000}},
		{
			name:   "an id in its own fields",
			values: [][]uint32{magic, field(5, 9), field(6, 1), load(0, base, 0x200)},
			want:   PC{CodeObject: 1<<32 | 9, Address: 0x100},
		},
		{
			name:   "among others",
			values: [][]uint32{magic, load(1, base+0x200, 0x200), load(2, base, 0x200), load(3, base-0x200, 0x200)},
			want:   PC{CodeObject: 2, Address: 0x100},
		},
		{name: "loaded twice", values: [][]uint32{magic, load(3, base, 0x200), load(3, address, 0x200)}, want: PC{CodeObject: 3, Address: 0x100}},
		{name: "unloaded", values: [][]uint32{magic, load(3, base, 0x200), unload(3)}, want: absolute},
		{name: "another unloaded", values: [][]uint32{magic, load(3, base, 0x200), unload(4)}, want: PC{CodeObject: 3, Address: 0x100}},
		{name: "loaded again", values: [][]uint32{magic, load(3, base, 0x200), unload(3), load(3, address, 4)}, want: PC{CodeObject: 3}},
		{
			name:   "loaded over others",
			values: [][]uint32{magic, load(1, base-8, 16), load(2, address, 4), load(3, base, 0x200), unload(1), unload(2)},
			want:   PC{CodeObject: 3, Address: 0x100},
		},
		{name: "a header with an argument has no payload", values: [][]uint32{magic, {1<<12 | 4}, load(3, base, 0x200)}, want: PC{CodeObject: 3, Address: 0x100}},
	} {
		t.Run(c.name, func(t *testing.T) {
			var r Registers
			announce(&r, Queue{}, c.values...)
			assert.Equal(t, c.want, r.Resolve(address))
		})
	}
}

func TestOnlyChangesDuringTheTraceAreEvents(t *testing.T) {
	var r Registers
	events := announce(&r, Queue{ME: 1, Pipe: 2}, magic, preload(1, 0x1000, 8), load(2, 0x2000, 8), load(2, 0x2000, 8), unload(1), unload(1))
	assert.Equal(t, []Event{
		{Time: 7, Type: CodeObjectLoadEvent, ME: 1, Pipe: 2, Payload: 2},
		{Time: 7, Type: CodeObjectUnloadEvent, ME: 1, Pipe: 2, Payload: 1},
	}, events)
}

func TestEachQueueAnnouncesItsOwnObject(t *testing.T) {
	var r Registers
	announce(&r, Queue{}, magic, field(1, 0x100), field(2, 0x1000))
	announce(&r, Queue{Pipe: 1}, load(2, 0x2000, 8))
	announce(&r, Queue{}, field(0, 1<<2))
	assert.Equal(t, PC{CodeObject: 1, Address: 0x80}, r.Resolve(0x1080))
}

func TestAnnouncedClocks(t *testing.T) {
	var r Registers
	announce(&r, Queue{}, magic, []uint32{100_000<<12 | 6, 640<<12 | 1<<8 | 6}, field(1, 5<<12|6))
	r.WriteGeneral(0, Queue{}, 0xc341, 5<<12|6)
	assert.Equal(t, int64(100_000_000), r.Frequency)
	assert.Equal(t, int64(640), r.CounterInterval)
}

func TestDispatchRegisters(t *testing.T) {
	var r Registers
	q := Queue{ME: 1, Pipe: 3}
	for address, data := range map[uint32]uint32{7: 64, 8: 2, 9: 3, 0xc: 0x12, 0xd: 0xf7f, 0xe: 0x40, 0xf: 5, 0x12: 0xaa, 0x13: 0xbb} {
		r.WriteCompute(q, address, data)
	}
	_, isFirst := r.TakeDispatch(8, Queue{Pipe: 3})
	assert.False(t, isFirst, "another queue")
	assert.Zero(t, r.Entry(Queue{Pipe: 3}))

	d, isFirst := r.TakeDispatch(8, q)
	require.True(t, isFirst)
	assert.Equal(t, Dispatch{
		Time: 8, ME: 1, Pipe: 3, Entry: PC{Address: 0x7f00_0000_1200}, Packet: 5<<32 | 0x40,
		Block: [3]int64{64, 2, 3}, Resources1: 0xaa, Resources2: 0xbb,
	}, d)

	r.WriteCompute(q, 0x7f, 1)
	_, isFirst = r.TakeDispatch(12, q)
	assert.False(t, isFirst, "after a register of no dispatch")
	r.WriteCompute(q, 0xc, 0x12)
	_, isFirst = r.TakeDispatch(16, q)
	assert.True(t, isFirst, "the same kernel again")
}
