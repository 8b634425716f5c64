package rdna

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
	"github.com/traceconvert/trace-convert/sources/att/internal/sqtt"
)

func TestLengthsAndSteps(t *testing.T) {
	// Each token has all its bits set from the lowest of its step on. A length of 0 leaves a generation out.
	tests := []struct {
		name           string
		pattern, shift uint64
		gfx11, gfx12   uint64
		step           int64
	}{
		{name: "time", pattern: 0b1000, shift: 4, gfx11: 8, gfx12: 8, step: 19},
		{name: "ALU executed", pattern: 0b1110, shift: 4, gfx11: 8, gfx12: 8, step: 3},
		{name: "memory executed", pattern: 0b1111, shift: 4, gfx11: 8, gfx12: 8, step: 3},
		{name: "instruction", pattern: 0b010, shift: 3, gfx11: 20, gfx12: 20, step: 7},
		{name: "vector", pattern: 0b011, shift: 3, gfx11: 12, gfx12: 12, step: 7},
		{name: "immediate", pattern: 0b1101, shift: 4, gfx11: 12, gfx12: 12, step: 7},
		{name: "immediate mask", pattern: 0b00100, shift: 5, gfx11: 24, gfx12: 24, step: 7},
		{name: "ready", pattern: 0b10100, shift: 5, gfx11: 24, gfx12: 24, step: 7},
		{name: "start", pattern: 0b01100, shift: 5, gfx11: 32, gfx12: 32, step: 3},
		{name: "long start", pattern: 0b11100, shift: 5, gfx11: 48, gfx12: 40, step: 3},
		{name: "end", pattern: 0b10101, shift: 5, gfx11: 20, gfx12: 20, step: 7},
		{name: "allocation", pattern: 0b00101, shift: 5, gfx11: 20, gfx12: 24, step: 7},
		{name: "new PC", pattern: 0b0100001, shift: 8, gfx11: 64, gfx12: 72, step: 7},
		{name: "register", pattern: 0b1001, shift: 4, gfx11: 64, gfx12: 64, step: 7},
		{name: "set-up", pattern: 0b1110001, shift: 7, gfx11: 64, gfx12: 64, step: 7},
		{name: "misc", pattern: 0b1010001, shift: 7, gfx11: 24, gfx12: 24, step: 511},
		{name: "event", pattern: 0b01100001, shift: 8, gfx11: 24, gfx12: 24, step: 7},
		{name: "long event", pattern: 0b11100001, shift: 8, gfx11: 32, gfx12: 32, step: 7},
		{name: "utilization", pattern: 0b0110001, shift: 7, gfx11: 48, gfx12: 48, step: 3},
		{name: "shader data", pattern: 0b00110, shift: 5, gfx11: 52, step: 7},
		{name: "shader data", pattern: 0b0000110, shift: 7, gfx12: 56, step: 7},
		{name: "short shader data", pattern: 0b10110, shift: 5, gfx11: 28, step: 7},
		{name: "short shader data", pattern: 0b1000110, shift: 7, gfx12: 32, step: 7},
		{name: "lanes of one wave", pattern: 0b1100110, shift: 7, gfx12: 24, step: 7},
		{name: "lanes of three waves", pattern: 0b010110, shift: 6, gfx12: 48, step: 7},
	}
	for _, test := range tests {
		for _, generation := range []int{11, 12} {
			in := newTrace(generation, 0)
			length := in.pick(test.gfx11, test.gfx12)
			if length == 0 {
				continue
			}
			t.Run(fmt.Sprintf("%s/gfx%d", test.name, generation), func(t *testing.T) {
				// The token comes in both halves of a byte, and a time token of 4 cycles follows each.
				for range 2 {
					in.token(8, test.pattern|0xff<<test.shift).token(length-8, 1<<64-1).token(8, 0b1000)
					in.token(4+length%8, 0)
				}
				assert.Equal(t, []reading{{cycle: 2 * (test.step + 4), ticks: 1}}, replayed(t, in.reading(1)).readings)
			})
		}
	}
}

func TestLongStartIsExtendedOnGFX12(t *testing.T) {
	got := replayed(t, newTrace(12, 0).token(40, 0b11100|2<<15).token(16, 0xffff).token(8, 0b1000).end(2))
	assert.Equal(t, []string{"start 0/0/2 at 0", "end 0/0/2 at 4"}, got.occupancy)
}

func TestReadings(t *testing.T) {
	onBoth(t, "a second in one cycle", func(t *testing.T, in *trace) {
		in.at(10).reading(100).reading(104).reading(0).stamp(999, in.pick(1<<9, 1<<7)|1<<8).at(20).reading(110)
		want := []reading{{cycle: 10, ticks: 100}, {cycle: 10, ticks: 104}, {cycle: 20, ticks: 110}}
		if in.generation == 12 {
			want = []reading{{cycle: 10, ticks: 102}, {cycle: 20, ticks: 110}}
		}
		got := replayed(t, in)
		assert.Equal(t, want, got.readings)
		assert.Zero(t, got.summary.LostPackets)
	})
}

func TestEvents(t *testing.T) {
	onBoth(t, "of misc tokens, queues and losses", func(t *testing.T, in *trace) {
		for bit := 16; bit < 24; bit++ {
			in.misc(1 << bit)
		}
		for _, id := range []uint64{0x04, 0x06, 0x07, 0x14, 0x16, 0x28, 0x36, 0x01} {
			in.token(24, 0b01100001|2<<14|1<<16|id<<18)
		}
		got := replayed(t, in.stamp(30, 1<<8))
		var names []string
		for _, e := range got.events {
			names = append(names, capture.EventName(e.Type))
		}
		require.Equal(t, []string{
			"SPM sample", "GC rinse", "save context", "trace stall begin", "trace stall end", "DIDT stall begin", "DIDT stall end",
			"cache flush", "cache flush", "partial flush", "cache flush", "cache flush", "bottom of pipe", "trace flush", "packet loss",
		}, names)
		assert.Equal(t, sqtt.Event{Type: sqtt.TraceFlushEvent, ME: 1, Pipe: 2}, got.events[13])
		assert.Equal(t, int64(30), got.events[14].Time)
		assert.Equal(t, int64(1), got.summary.LostPackets)
	})
}

func TestDispatches(t *testing.T) {
	const setUp, launch = 0b1110001, 2<<18 | 1<<20
	onBoth(t, "the second changes no register", func(t *testing.T, in *trace) {
		in.entry(0x100).compute(7, 64).token(64, setUp|2<<18).token(64, setUp|1<<18|1<<20)
		in.at(5).token(64, setUp|launch).at(9).token(64, setUp|launch)
		assert.Equal(t, []sqtt.Dispatch{
			{Time: 5, Entry: sqtt.PC{Address: 0x100}, Block: [3]int64{64}},
			{Time: 9, Entry: sqtt.PC{Address: 0x100}, Block: [3]int64{64}},
		}, replayed(t, in).dispatches)
	})
}

func TestShaderData(t *testing.T) {
	const place11, place12 = 1<<8 | 2<<9 | 5<<11 | 9<<15, 1<<10 | 2<<11 | 5<<13 | 9<<17
	unit := event.Unit{CU: 133, SIMD: 2, Slot: 9}

	in := newTrace(11, 0).at(3).token(52, 0b00110|place11|0xfedcba98<<20).token(28, 0b10110|place11|0xab<<20).token(28, 0b10110|1<<14)
	assert.Equal(t, []capture.ShaderData{{Unit: unit, Time: 3, Value: 0xfedcba98}, {Unit: unit, Time: 3, Value: 0xab, Flags: 1}}, replayed(t, in).shaderData)

	in = newTrace(12, 0).at(3).token(56, 0b0000110|place12|0xfedcba98<<22|1<<55).token(32, 0b1000110|place12|0xab<<22).reading(1)
	assert.Equal(t, []capture.ShaderData{{Unit: unit, Time: 3, Value: 0xfedcba98, Flags: 2}, {Unit: unit, Time: 3, Value: 0xab, Flags: 1}}, replayed(t, in).shaderData)
}

func TestCut(t *testing.T) {
	// cutAt returns a trace of some bytes, whose last is the first of a token.
	cutAt := func(in *trace, size int) *trace {
		return in.token(uint64(4*(2*size-2-len(in.nibbles))), 0).token(8, 0b1001)
	}
	onBoth(t, "within a block", func(t *testing.T, in *trace) { assert.True(t, replayed(t, cutAt(in, 33)).summary.IsCut) })
	onBoth(t, "after a block", func(t *testing.T, in *trace) {
		assert.False(t, replayed(t, cutAt(in.start(0).end(0), 32)).summary.IsCut)
	})
	onBoth(t, "after a block, while a wave runs", func(t *testing.T, in *trace) { assert.True(t, replayed(t, cutAt(in.start(0), 32)).summary.IsCut) })
}

func TestErrors(t *testing.T) {
	wave := func() *trace { return newTrace(12, 0).start(0).end(0) }
	tests := []struct {
		name  string
		data  []byte
		want  string
		waves int
	}{
		{name: "empty", want: "does not begin like"},
		{name: "gfx10", data: newTrace(10, 0).bytes(), want: "does not begin like"},
		{name: "MI400", data: newTrace(13, 0).bytes(), want: "does not begin like"},
		{name: "unknown tokens", data: wave().token(8, 0x77).start(0).end(0).bytes(), want: "first at byte 14 (2 in all)", waves: 2},
		{name: "an impossible clock", data: wave().stamp(1<<52-1, 0).stamp(1<<52-1, 0).stamp(9, 0).bytes(), want: "impossible time", waves: 1},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			got := &recording{}
			_, err := Replay(t.Context(), bytes.NewReader(test.data), got)
			require.ErrorContains(t, err, test.want)
			assert.True(t, fault.IsBroken(err))
			assert.Len(t, got.waves, test.waves)
		})
	}

	t.Run("the source fails", func(t *testing.T) {
		got := &recording{}
		_, err := Replay(t.Context(), io.MultiReader(bytes.NewReader(wave().bytes()), iotest.ErrReader(io.ErrUnexpectedEOF)), got)
		require.ErrorIs(t, err, io.ErrUnexpectedEOF)
		assert.Len(t, got.waves, 1)
	})
	t.Run("the receiver refuses", func(t *testing.T) {
		got := &recording{receiverErr: errors.New("the disk is full")}
		_, err := Replay(t.Context(), bytes.NewReader(wave().start(0).end(0).start(1).bytes()), got)
		require.ErrorIs(t, err, got.receiverErr)
		assert.Len(t, got.waves, 1)
	})
	t.Run("the run is cancelled", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := Replay(ctx, io.MultiReader(bytes.NewReader(wave().bytes()), endlessPadding(cancel)), &recording{})
		require.ErrorIs(t, err, context.Canceled)
	})
}

// endlessPadding is a reader that never ends, and calls itself on each read.
type endlessPadding func()

func (onRead endlessPadding) Read(data []byte) (int, error) {
	onRead()
	clear(data)
	return len(data), nil
}

func TestTokensSpanBuffers(t *testing.T) {
	onBoth(t, "read byte by byte", func(t *testing.T, in *trace) {
		const jumps = 20_000
		in.entry(0x100).start(0)
		for i := range uint64(jumps) {
			in.op(0, 5).newPC(0, 0xf00000000000+4*i).token(4*(i%5), 0)
		}
		data := in.end(0).bytes()
		require.Greater(t, len(data), 3*bufferSize)
		got := &recording{}
		_, err := Replay(t.Context(), iotest.OneByteReader(bytes.NewReader(data)), got)
		require.NoError(t, err)
		require.Len(t, got.waves[0].Anchors, 1+jumps)
		for i, anchor := range got.waves[0].Anchors[1:] {
			require.Equal(t, sqtt.Anchor{Index: i + 1, PC: sqtt.PC{Address: 0xf00000000000 + 4*uint64(i)}, IsKnown: true}, anchor)
		}
	})
}

// A checker is a receiver that checks what any replay must guarantee.
type checker struct {
	recording
	t     *testing.T
	slots map[event.Unit]capture.Occupancy
}

func (c *checker) Wave(w *sqtt.Wave) error {
	require.LessOrEqual(c.t, w.Begin, w.End)
	for _, in := range w.Instructions {
		if !in.IsValid() || in.Class == 0 || in.Stall > in.Duration || in.Time < w.Begin {
			c.t.Fatalf("a wave that begins at %d has the record %+v", w.Begin, in)
		}
	}
	for _, state := range w.States {
		require.Positive(c.t, state.Cycles)
	}
	index := 0
	for _, anchor := range w.Anchors {
		require.GreaterOrEqual(c.t, anchor.Index, index)
		index = anchor.Index
	}
	require.LessOrEqual(c.t, index, len(w.Instructions))
	return nil
}

func (c *checker) Occupancy(o *capture.Occupancy, _ sqtt.PC) {
	last := c.slots[o.Unit]
	if o.IsStart == last.IsStart || o.Time < last.Time {
		c.t.Fatalf("%+v follows %+v", *o, last)
	}
	c.slots[o.Unit] = *o
}

func FuzzReplay(f *testing.F) {
	for _, generation := range []int{11, 12} {
		in := newTrace(generation, 0).announce(0x434f5200, 4|1<<8, 0x1000, 4, 7<<2).entry(0x100).start(0).start(1).at(5).ready(3).op(0, 19).immediates(3)
		in.reading(9).op(0, 5).newPC(0, 0x200).op(1, 6).op(1, 117).misc(1<<19).startWithCount(0, 66).startWithCount(0, 68).vector(1).op(0, 80).end(0).end(1)
		f.Add(in.bytes())
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_, err := Replay(t.Context(), bytes.NewReader(data), &checker{t: t, slots: map[event.Unit]capture.Occupancy{}})
		require.True(t, err == nil || fault.IsBroken(err), "%v", err)
	})
}
