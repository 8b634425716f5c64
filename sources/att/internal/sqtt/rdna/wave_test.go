package rdna

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
	"github.com/traceconvert/trace-convert/sources/att/internal/sqtt"
)

func TestWave(t *testing.T) {
	// Each wave starts in slot 3 at cycle 10. A generation of 0 stands for both.
	const slot, mask = 3, 1 << 3
	tests := []struct {
		name                     string
		generation               int
		write                    func(*trace)
		records, states, anchors string
	}{
		{name: "only s_endpgm", write: func(t *trace) { t.at(20).end(slot) }, states: "IDLE 10"},
		{
			name:    "instructions, and the time of s_endpgm",
			write:   func(t *trace) { t.at(20).op(slot, 11).at(30).vector(slot).at(40).end(slot) },
			records: "VALU 20-24, VALU 30-31, MESSAGE 31-40", states: "IDLE 10, EXEC 20",
		},
		{
			name:    "a stall",
			write:   func(t *trace) { t.readyAt(15, mask).at(20).op(slot, 0).at(21).end(slot) },
			records: "SALU 15-21 stall 5", states: "IDLE 5, STALL 5, EXEC 1",
		},
		{
			name:    "immediates",
			write:   func(t *trace) { t.at(20).immediate(slot).at(30).immediates(mask | 1).at(31).end(slot) },
			records: "IMMED 20-21, IMMED 21-31 stall 9", states: "IDLE 10, WAIT 11",
		},
		{
			name: "gfx11's ready token goes first in its cycle", generation: 11,
			write:   func(t *trace) { t.at(20).vector(slot).ready(mask).at(21).end(slot) },
			records: "VALU 19-21 stall 1", states: "IDLE 9, STALL 1, EXEC 1",
		},
		{
			name: "gfx12's does not", generation: 12,
			write:   func(t *trace) { t.at(20).vector(slot).ready(mask).at(21).end(slot) },
			records: "VALU 20-21", states: "IDLE 10, STALL 1",
		},
		{
			name:   "other slots, and numbers without a meaning",
			write:  func(t *trace) { t.at(20).vector(4).op(4, 5).immediate(4).op(slot, 67).at(30).end(slot).vector(slot) },
			states: "IDLE 20",
		},
		{
			name: "gfx11's barrier lasts until the next instruction", generation: 11,
			write:   func(t *trace) { t.at(20).op(slot, 19).at(30).vector(slot).at(32).end(slot) },
			records: "MESSAGE 20-30, VALU 30-31, MESSAGE 31-32", states: "IDLE 10, WAIT 11, EXEC 1",
		},
		{
			name: "or until it is ready", generation: 11,
			write:   func(t *trace) { t.at(20).op(slot, 19).readyAt(28, mask).at(30).vector(slot).at(31).end(slot) },
			records: "MESSAGE 20-27, VALU 28-31 stall 2", states: "IDLE 10, WAIT 8, STALL 2, EXEC 1",
		},
		{
			name: "gfx12's is an immediate", generation: 12,
			write:   func(t *trace) { t.at(20).op(slot, 19).at(30).vector(slot).at(31).end(slot) },
			records: "IMMED 20-21, VALU 30-31", states: "IDLE 10, WAIT 1, EXEC 10",
		},
		{
			name: "addresses fill the jumps in order, even after the end",
			write: func(t *trace) {
				t.at(20).op(slot, 5).at(21).op(slot, 5).newPC(slot, 0xfedcba987654).at(22).end(slot).newPC(slot, 0x300)
			},
			records: "SALU 20-21, SALU 21-22", states: "IDLE 10, EXEC 2", anchors: "1:0xfedcba987654 2:0x300",
		},
		{
			name:    "an address without a jump, and a jump without an address",
			write:   func(t *trace) { t.at(20).vector(slot).newPC(slot, 0x200).at(21).op(slot, 5).at(22).end(slot) },
			records: "VALU 20-21, SALU 21-22", states: "IDLE 10, EXEC 2", anchors: "1:0x200 2:?",
		},
		{
			name: "a trap hides its handler",
			write: func(t *trace) {
				t.at(20).op(slot, 6).newPC(slot, 0x900).vector(slot).immediate(slot).op(slot, 5).op(slot, 19)
				t.at(30).op(slot, 117).newPC(slot, 0x200).at(35).vector(slot).at(36).end(slot)
			},
			records: "CONTEXT 20-31, VALU 35-36", states: "IDLE 25, EXEC 1", anchors: "1:0x200",
		},
		{
			name: "a trap swallows the address of a jump",
			write: func(t *trace) {
				t.at(20).op(slot, 5).at(21).op(slot, 6).newPC(slot, 0x200).at(30).op(slot, 117).newPC(slot, 0x200).at(31).end(slot)
			},
			records: "SALU 20-21, CONTEXT 21-31", states: "IDLE 10, EXEC 11", anchors: "1:? 2:0x200",
		},
		{name: "an end in a trap", write: func(t *trace) { t.at(20).op(slot, 6).at(30).end(slot) }, records: "CONTEXT 20-21", states: "IDLE 20"},
		{
			name: "a context switch",
			write: func(t *trace) {
				t.at(15).misc(1<<19).vector(slot).at(20).startWithCount(slot, 66).at(50).startWithCount(slot, 68).vector(slot)
				t.at(60).op(slot, 117).newPC(slot, 0x200).at(61).vector(slot).at(62).end(slot)
			},
			records: "CONTEXT 20-61, VALU 61-62", states: "IDLE 51, EXEC 1", anchors: "1:0x200",
		},
	}
	for _, test := range tests {
		for _, generation := range []int{11, 12} {
			if test.generation != 0 && test.generation != generation {
				continue
			}
			t.Run(fmt.Sprintf("%s/gfx%d", test.name, generation), func(t *testing.T) {
				in := newTrace(generation, 0).entry(0x100).at(10).start(slot)
				test.write(in)
				got := replayed(t, in)
				require.Len(t, got.waves, 1)
				wave := got.waves[0]
				assert.Equal(t, test.records, recordsOf(wave))
				assert.Equal(t, test.states, statesOf(wave))
				assert.Equal(t, test.anchors, anchorsOf(wave))
				assert.Equal(t, sqtt.Anchor{PC: sqtt.PC{Address: 0x100}, IsKnown: true}, wave.Anchors[0])
				assert.Equal(t, []int64{slot, 10, int64(in.clock)}, []int64{int64(wave.Slot), wave.Begin, wave.End})
				assert.Zero(t, got.summary)
			})
		}
	}
}

func TestOperations(t *testing.T) {
	// Double precision takes 8 cycles, and 4 times as many when it is derated.
	const header = 4<<28 | 2<<33
	tests := []struct {
		generation int
		number     uint64
		class      capture.Class
		cycles     int64
		isOther    bool
	}{
		{generation: 11, number: 2, class: capture.ScalarMemory, cycles: 1},
		{generation: 11, number: 8, class: capture.ContextSwitch, cycles: 1},
		{generation: 11, number: 10, class: capture.VectorALU, cycles: 8},
		{generation: 11, number: 15, class: capture.VectorALU, cycles: 8},
		{generation: 11, number: 17, class: capture.VectorALU, cycles: 1},
		{generation: 11, number: 32, class: capture.FlatMemory, cycles: 6},
		{generation: 11, number: 40, class: capture.VectorMemory, cycles: 6},
		{generation: 11, number: 46, class: capture.LocalMemory, cycles: 5},
		{generation: 11, number: 66, class: capture.VectorMemory, cycles: 12},
		{generation: 11, number: 78, class: capture.VectorMemory, cycles: 8},
		{generation: 11, number: 89, class: capture.FlatMemory, cycles: 6, isOther: true},
		{generation: 11, number: 101, class: capture.VectorMemory, cycles: 12, isOther: true},
		{generation: 11, number: 106, class: capture.RayTracing, cycles: 12},
		{generation: 11, number: 118, class: capture.LocalMemory, cycles: 6},
		{generation: 12, number: 15, class: capture.VectorALU, cycles: 16},
		{generation: 12, number: 118, class: capture.RayTracing, cycles: 6},
		{generation: 12, number: 120, class: capture.LocalMemory, cycles: 10, isOther: true},
		{generation: 12, number: 122, class: capture.Message, cycles: 1},
		{generation: 12, number: 143, class: capture.VectorALU, cycles: 64},
		{generation: 12, number: 146, class: capture.VectorALU, cycles: 8},
		{generation: 12, number: 147, class: capture.VectorALU, cycles: 32},
		{generation: 12, number: 156, class: capture.ScalarALU, cycles: 5},
		{generation: 12, number: 221, class: capture.VectorMemory, cycles: 34, isOther: true},
		{generation: 12, number: 222, class: capture.VectorMemory, cycles: 1},
		{generation: 12, number: 255, class: capture.VectorMemory, cycles: 34},
	}
	for _, test := range tests {
		t.Run(fmt.Sprintf("gfx%d/%d", test.generation, test.number), func(t *testing.T) {
			got := replayed(t, newTrace(test.generation, header).start(0).at(5).op(0, test.number).end(0))
			if test.isOther {
				assert.Equal(t, []capture.OtherSIMD{{Time: 5, Duration: test.cycles, Class: test.class}}, got.otherSIMD)
				assert.Empty(t, got.waves[0].Instructions)
			} else {
				assert.Equal(t, []capture.Instruction{{Time: 5, Duration: test.cycles, Class: test.class}}, got.waves[0].Instructions)
			}
		})
	}
}

func TestOccupancy(t *testing.T) {
	tests := []struct {
		name              string
		write             func(*trace)
		want              []string
		waves, incomplete int
	}{
		{
			name:  "a slot is reused",
			write: func(t *trace) { t.at(1).start(31).at(2).end(31).at(3).start(31).at(4).end(31) },
			want:  []string{"start 0/0/31 at 1", "end 0/0/31 at 2", "start 0/0/31 at 3", "end 0/0/31 at 4"}, waves: 2,
		},
		{
			name:  "a SIMD that is not traced",
			write: func(t *trace) { t.token(32, 0b01100|1<<7|2<<8|5<<10).at(9).token(20, 0b10101|1<<8|2<<9|5<<11) },
			want:  []string{"start 133/2/0 at 0", "end 133/2/0 at 9"},
		},
		{
			name:  "ends without starts",
			write: func(t *trace) { t.at(5).end(1).at(9).end(1) },
			want:  []string{"start 0/0/1 at 0", "end 0/0/1 at 5", "start 0/0/1 at 5", "end 0/0/1 at 9"},
		},
		{
			name:  "a lost end",
			write: func(t *trace) { t.at(1).start(1).at(9).start(1).at(12).end(1) },
			want:  []string{"start 0/0/1 at 1", "end 0/0/1 at 8", "start 0/0/1 at 9", "end 0/0/1 at 12"}, waves: 2, incomplete: 1,
		},
		{
			name: "a context switch in several parts",
			write: func(t *trace) {
				t.start(1).at(5).startWithCount(1, 66).startWithCount(1, 71).at(8).startWithCount(1, 75).startWithCount(1, 68).at(9).end(1)
			},
			want: []string{"start 0/0/1 at 0", "end 0/0/1 at 5", "start 0/0/1 at 8", "end 0/0/1 at 9"}, waves: 1,
		},
		{
			name: "a saved wave ends, and is restored as a new one",
			write: func(t *trace) {
				t.start(1).at(5).startWithCount(1, 67).at(6).end(1).at(8).startWithCount(1, 69).at(9).end(1)
			},
			want: []string{"start 0/0/1 at 0", "end 0/0/1 at 5", "start 0/0/1 at 8", "end 0/0/1 at 9"}, waves: 2,
		},
		{
			name: "the counts that start a wave",
			write: func(t *trace) {
				t.startWithCount(1, 65).startWithCount(2, 76).startWithCount(3, 89).startWithCount(4, 90)
			},
			want: []string{"start 0/0/1 at 0", "start 0/0/4 at 0"}, waves: 2, incomplete: 2,
		},
	}
	for _, test := range tests {
		onBoth(t, test.name, func(t *testing.T, in *trace) {
			test.write(in)
			got := replayed(t, in)
			assert.Equal(t, test.want, got.occupancy)
			assert.Len(t, got.waves, test.waves)
			assert.Equal(t, int64(test.incomplete), got.summary.IncompleteWaves)
		})
	}
}

func TestHeaderChoosesTheTracedSIMD(t *testing.T) {
	in := newTrace(12, 2<<13|5<<15|1<<19).start(0).token(32, 0b01100|1<<7|2<<8|5<<10).at(7).vector(0).op(0, 80)
	got := replayed(t, in)
	require.Len(t, got.waves, 1)
	wave := got.waves[0]
	assert.Equal(t, []int{133, 2}, []int{wave.CU, wave.SIMD})
	assert.Equal(t, int64(133), got.otherSIMD[0].WGP)
	assert.True(t, wave.IsIncomplete)
	assert.Equal(t, int64(7+1+4), wave.End)
}

func TestCodeObjects(t *testing.T) {
	const magic, commit, sizeLow, addressLow, frequency = 0x434f5200, 4, 4 | 1<<8, 4 | 2<<8, 6 | 100_000<<12
	onBoth(t, "one is announced late, and one is loaded", func(t *testing.T, in *trace) {
		in.entry(0x10100).start(0).announce(magic, frequency, sizeLow, 0x1000, addressLow, 0x10000, commit, 7<<2|2)
		in.at(5).announce(addressLow, 0x20000, commit, 8<<2).op(0, 5).newPC(0, 0x20040).end(0)
		got := replayed(t, in)
		entry := sqtt.PC{CodeObject: 7, Address: 0x100}
		assert.Equal(t, []sqtt.Anchor{{PC: entry, IsKnown: true}, {Index: 1, PC: sqtt.PC{CodeObject: 8, Address: 0x40}, IsKnown: true}}, got.waves[0].Anchors)
		assert.Equal(t, []sqtt.PC{entry, entry}, got.entries)
		assert.Contains(t, got.events, sqtt.Event{Time: 5, Type: sqtt.CodeObjectLoadEvent, Payload: 8})
		assert.Equal(t, int64(100_000_000), got.summary.Frequency)
	})
	onBoth(t, "each queue has its own entry", func(t *testing.T, in *trace) {
		in.token(64, 0b1001|2<<7|1<<9|1<<15|0xc<<16|5<<32).entry(0x100).token(32, 0b01100|0b110<<in.pick(21, 20))
		assert.Equal(t, []sqtt.PC{{Address: 0x500}}, replayed(t, in).entries)
	})
}

func TestLongWaves(t *testing.T) {
	onBoth(t, "two in turn", func(t *testing.T, in *trace) {
		const count = 3*packLength + 1
		var records []capture.Instruction
		states := []capture.State{{State: sqtt.IdleState, Cycles: 10}}
		for i := range int64(count) {
			records = append(records, capture.Instruction{Time: 10 + 10*i, Stall: 3, Duration: 4, Class: capture.VectorALU})
			states = append(states, capture.State{State: sqtt.StallState, Cycles: 3}, capture.State{State: sqtt.ExecState, Cycles: 7})
		}
		in.start(0).start(1)
		for i := range uint64(count) {
			in.readyAt(10+10*i, 0b11).at(13 + 10*i).vector(0).vector(1)
		}
		got := replayed(t, in.at(10+10*count).end(0).end(1))
		require.Len(t, got.waves, 2)
		for _, wave := range got.waves {
			assert.Equal(t, records, wave.Instructions[:count])
			assert.Equal(t, states, wave.States)
		}
	})
}
