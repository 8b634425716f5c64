package gfx9

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
	"github.com/traceconvert/trace-convert/sources/att/internal/sqtt"
)

const (
	smem  = capture.ScalarMemory
	salu  = capture.ScalarALU
	vmem  = capture.VectorMemory
	flat  = capture.FlatMemory
	valu  = capture.VectorALU
	immed = capture.Immediate
	trap  = capture.ContextSwitch
)

func TestClassesAndTheirLag(t *testing.T) {
	// The durations are for a class token 20 cycles after the issue, on SIMDs 0 to 3.
	for _, c := range []struct {
		numbers   []uint64
		class     capture.Class
		durations [simds]int64
	}{
		{numbers: []uint64{0, 16}, class: smem, durations: [simds]int64{16, 20, 20, 20}},
		{numbers: []uint64{1, 17}, class: salu, durations: [simds]int64{16, 20, 20, 20}},
		{numbers: []uint64{2, 3}, class: vmem, durations: [simds]int64{24, 24, 24, 24}},
		{numbers: []uint64{4, 14}, class: flat, durations: [simds]int64{24, 24, 24, 24}},
		{numbers: []uint64{5, 18, 28}, class: valu, durations: [simds]int64{20, 24, 24, 20}},
		{numbers: []uint64{6}, class: capture.LocalMemory, durations: [simds]int64{20, 24, 24, 24}},
		{numbers: []uint64{12}, class: capture.Jump, durations: [simds]int64{20, 24, 24, 24}},
		{numbers: []uint64{13}, class: capture.Next, durations: [simds]int64{20, 24, 24, 24}},
		{numbers: []uint64{15}, class: capture.Message, durations: [simds]int64{20, 24, 24, 24}},
		{numbers: []uint64{7}, class: salu, durations: [simds]int64{24, 24, 24, 24}},
		{numbers: []uint64{29}, class: trap, durations: [simds]int64{24, 24, 24, 24}},
	} {
		for _, number := range c.numbers {
			for simd := range uint64(simds) {
				got := replayOf(t, startAt(tracedCU, simd, 9), issueAt(simd, 9, 2), wait(20), classAt(simd, 9, number))
				require.Len(t, got.waves, 1)
				want := []capture.Instruction{record(0, c.class, 0, c.durations[simd])}
				assert.Equal(t, want, got.waves[0].Instructions, "class %d on SIMD %d", number, simd)
			}
		}
	}
}

func TestInstructions(t *testing.T) {
	type list = []capture.Instruction
	for _, c := range []struct {
		name   string
		tokens []byte
		want   list
	}{
		{name: "a class with nothing waiting", tokens: class(5)},
		{name: "no class comes", tokens: issued, want: list{record(0, 0, 0, 0)}},
		{
			name:   "classes go to the oldest, which the next trims",
			tokens: join(issued, wait(8), issued, wait(12), class(2), class(4)),
			want:   list{record(0, vmem, 0, 8), record(8, flat, 0, 16)},
		},
		{
			name:   "an overlap moves the phase",
			tokens: join(issued, wait(8), issued, wait(12), class(2), class(6)),
			want:   list{record(0, vmem, 0, 8), record(8, capture.LocalMemory, 0, 16)},
		},
		{
			name:   "no overlap leaves the phase",
			tokens: join(run(2), wait(4), issued, wait(12), class(6)),
			want:   list{record(0, vmem, 0, 4), record(8, capture.LocalMemory, 0, 12)},
		},
		{
			name:   "the last stall counts",
			tokens: join(stalled, wait(8), stalled, wait(12), run(2), run(2)),
			want:   list{record(8, vmem, 12, 16), record(24, vmem, 0, 4)},
		},
		{
			name:   "a stall begins when the record before has ended",
			tokens: join(issued, wait(4), stalled, wait(4), class(2), wait(12), run(2)),
			want:   list{record(0, vmem, 0, 12), record(12, vmem, 8, 12)},
		},
		{
			name:   "a later stall is kept for the next record",
			tokens: join(stalled, wait(4), issued, wait(4), stalled, class(5), wait(12), run(2)),
			want:   list{record(0, valu, 4, 8), record(8, vmem, 12, 16)},
		},
		{name: "an immediate first", tokens: join(wait(8), immediate), want: list{record(8, immed, 4, 4)}},
		{
			name:   "an immediate waits from the record before",
			tokens: join(run(2), wait(36), immediate),
			want:   list{record(0, vmem, 0, 4), record(4, immed, 40, 40)},
		},
		{
			name:   "an immediate trims the record before",
			tokens: join(issued, wait(8), class(2), immediate),
			want:   list{record(0, vmem, 0, 8), record(8, immed, 4, 4)},
		},
		{
			name:   "an immediate after a record without a class",
			tokens: join(issued, wait(8), immediate, class(5), wait(4), run(2)),
			want:   list{record(0, valu, 0, 8), record(8, immed, 4, 4), record(12, vmem, 0, 4)},
		},
		{
			name:   "another class removes its record, after trimming",
			tokens: join(issued, wait(8), class(2), issued, wait(8), issued, class(8), class(4)),
			want:   list{record(0, vmem, 0, 8), record(16, flat, 0, 4)},
		},
		{
			name:   "a replay stretches its record once",
			tokens: join(run(2), run(5), wait(92), run(21), run(21)),
			want:   list{record(0, vmem, 100, 104), record(4, valu, 0, 4)},
		},
		{name: "a replay right after its record", tokens: join(run(2), wait(96), run(21)), want: list{record(0, vmem, 0, 4)}},
		{
			name:   "a trap hides its handler",
			tokens: join(run(29), run(5), stalled, immediate, end, wait(32), class(7), wait(4), run(2)),
			want:   list{record(0, trap, 0, 44), record(44, vmem, 0, 4)},
		},
		{
			name: "a context switch ends only after the second start",
			tokens: join(run(2), miscToken(6), run(7), contextStart, run(7), end, wait(88),
				contextStart, run(5), class(7), wait(4), run(4)),
			want: list{record(0, vmem, 0, 4), record(8, trap, 0, 100), record(108, flat, 0, 4)},
		},
		{name: "a context start that no save has announced", tokens: join(contextStart, run(2)), want: list{record(0, vmem, 0, 4)}},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := waveOf(t, c.tokens)
			assert.Equal(t, c.want, w.Instructions)
			assert.False(t, w.IsIncomplete)
		})
	}
}

func TestEachReplayFindsItsOwnClass(t *testing.T) {
	memory := join(run(0), run(16), run(2), run(3), run(4), run(14), run(5))
	for replayed := range 6 {
		w := waveOf(t, memory, run(uint64(19+replayed)))
		require.Len(t, w.Instructions, 7)
		for i, in := range w.Instructions {
			assert.Equal(t, i == replayed, in.Stall > 0, "record %d after class %d", i, 19+replayed)
		}
	}
}

func TestOneIssueTokenServesEverySlot(t *testing.T) {
	got := replayOf(t, startAt(tracedCU, 2, 0), startAt(tracedCU, 2, 9), encode(4, 13|2<<5|2<<8|3<<16|3<<26), classAt(2, 0, 2))
	require.Len(t, got.waves, 2, "slot 4 has no wave")
	assert.Equal(t, []capture.Instruction{record(0, vmem, 0, 4)}, got.waves[0].Instructions)
	assert.Equal(t, []capture.Instruction{record(0, immed, 4, 4)}, got.waves[1].Instructions)
	assert.Equal(t, [3]int{tracedCU, 2, 9}, [3]int{got.waves[1].CU, got.waves[1].SIMD, got.waves[1].Slot})
}

func TestStates(t *testing.T) {
	w := waveOf(t, wait(8), run(2), run(2), stalled, wait(12), run(2), wait(8), immediate, wait(8), immediate, wait(12))
	assert.Equal(t, []capture.State{
		{State: 1, Cycles: 8}, {State: 2, Cycles: 8}, {State: 4, Cycles: 12}, {State: 2, Cycles: 4},
		{State: 3, Cycles: 12}, {State: 3, Cycles: 8}, {State: 2, Cycles: 12},
	}, w.States)
	assert.Equal(t, int64(64), w.End)
	assert.Empty(t, waveOf(t, wait(8)).States, "a wave without instructions")
}

func TestAnchors(t *testing.T) {
	type list = []sqtt.Anchor
	entry := known(0, 0x100)
	for _, c := range []struct {
		name   string
		tokens []byte
		want   list
	}{
		{
			name:   "a call and its return",
			tokens: join(run(5), run(7), newPCToken(0x800), run(7), run(5), newPCToken(0x108)),
			want:   list{entry, known(2, 0x800), known(3, 0x108)},
		},
		{
			name:   "the earliest empty anchor is filled",
			tokens: join(run(7), run(7), newPCToken(0x800)),
			want:   list{entry, known(1, 0x800), {Index: 2}},
		},
		{name: "no anchor is empty", tokens: join(run(5), newPCToken(0x400), newPCToken(0x800)), want: list{entry, known(1, 0x800)}},
		{name: "the address before the class", tokens: join(issued, newPCToken(0x800), class(7)), want: list{entry, known(1, 0x800)}},
		{
			name:   "a trap ignores addresses until it ends",
			tokens: join(run(5), run(29), newPCToken(0x900), run(7), newPCToken(0x104)),
			want:   list{entry, known(2, 0x104)},
		},
		{
			name:   "a trap passes its anchor on",
			tokens: join(issued, issued, class(29), class(7), newPCToken(0x104)),
			want:   list{known(1, 0x100), known(2, 0x104)},
		},
		{
			name:   "a trap between a jump and its address",
			tokens: join(run(7), run(29), run(7), newPCToken(0x800), run(7), newPCToken(0x104)),
			want:   list{entry, known(2, 0x800), known(3, 0x104)},
		},
		{
			name:   "a removed record renumbers later anchors",
			tokens: join(issued, issued, newPCToken(0x800), class(8), class(5)),
			want:   list{entry, known(1, 0x800)},
		},
		{name: "a removed record between two anchors", tokens: join(issued, newPCToken(0x800), class(8)), want: list{known(0, 0x800)}},
	} {
		t.Run(c.name, func(t *testing.T) { assert.Equal(t, c.want, waveOf(t, c.tokens).Anchors) })
	}
}

func TestAClassOpensAWaveOfUnknownEntry(t *testing.T) {
	got := replayOf(t, kernel(0x100), wait(8), run(5), newPCToken(0x400), run(7), newPCToken(0x800), end)
	require.Len(t, got.waves, 1)
	w := got.waves[0]
	assert.Equal(t, int64(8), w.Begin)
	assert.Equal(t, []capture.Instruction{record(12, salu, 0, 4)}, w.Instructions)
	assert.Equal(t, []sqtt.Anchor{known(1, 0x800)}, w.Anchors)
}

func TestALongWaveIsPackedWithoutChange(t *testing.T) {
	const rounds = packLength
	// Each class comes after the next issue, so that some record is always waiting.
	round := join(wait(4), issued, class(3), wait(4), stalled, wait(8), issued, class(3))
	w := waveOf(t, run(2), issued, bytes.Repeat(round, rounds), class(3), wait(4), run(21), run(7), newPCToken(0x800))

	const replayEnd = 4 + 16*rounds + 8
	require.Len(t, w.Instructions, 2*rounds+3)
	require.Len(t, w.States, 2*rounds+1)
	assert.Equal(t, record(0, vmem, replayEnd-4, replayEnd), w.Instructions[0])
	for i := range int64(rounds - 1) {
		require.Equal(t, record(8+16*i, vmem, 0, 12), w.Instructions[2+2*i])
		require.Equal(t, record(20+16*i, vmem, 0, 4), w.Instructions[3+2*i])
		require.Equal(t, []capture.State{{State: 4, Cycles: 8}, {State: 2, Cycles: 8}}, w.States[1+2*i:3+2*i])
	}
	assert.Equal(t, []sqtt.Anchor{known(0, 0x100), known(2*rounds+3, 0x800)}, w.Anchors)
}

func TestAClassDoesNotReachFarBack(t *testing.T) {
	for later, want := range map[int]capture.Class{maxClassDelay - 1: valu, maxClassDelay: 0} {
		w := waveOf(t, issued, bytes.Repeat(immediate, later), class(5))
		assert.Equal(t, want, w.Instructions[0].Class, "with %d later records", later)
	}
}
