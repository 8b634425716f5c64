package match

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
	"github.com/traceconvert/trace-convert/sources/att/internal/isa"
	"github.com/traceconvert/trace-convert/sources/att/internal/sqtt"
)

var (
	gfx9          = sqtt.Header{Generation: 9}
	gfx11         = sqtt.Header{Generation: 11}
	gfx12         = sqtt.Header{Generation: 12}
	gfx12Omitting = sqtt.Header{Generation: 12, MayOmitBarrierWaits: true}
)

// A listing is code whose instructions all take 4 bytes, from the address of line 0 on.
type listing struct {
	instructions []isa.Instruction
	lookups      int
}

func pcOf(line int) sqtt.PC { return sqtt.PC{CodeObject: 7, Address: 0x1000 + 4*uint64(line)} }

func listingOf(header sqtt.Header, text string) *listing {
	l := &listing{}
	for i, line := range strings.Split(text, "; ") {
		l.instructions = append(l.instructions, isa.FromText(header.Generation, line, pcOf(i).Address, 4))
	}
	return l
}

func (l *listing) At(pc sqtt.PC) *isa.Instruction {
	l.lookups++
	line := (pc.Address - pcOf(0).Address) / 4
	if pc.CodeObject != pcOf(0).CodeObject || line >= uint64(len(l.instructions)) {
		return nil
	}
	return &l.instructions[line]
}

// none stands for the line of a record that has no address.
const none = -1

func linesOf(pcs []sqtt.PC) []int {
	lines := []int{}
	for _, pc := range pcs {
		if pc == (sqtt.PC{}) {
			lines = append(lines, none)
		} else {
			lines = append(lines, int(pc.Address-pcOf(0).Address)/4)
		}
	}
	return lines
}

func anchorAt(index, line int) sqtt.Anchor {
	return sqtt.Anchor{Index: index, PC: pcOf(line), IsKnown: true}
}

// waveOf returns a wave that enters at line 0, with a record of each named class every 10 cycles.
func waveOf(classes string) *sqtt.Wave {
	w := &sqtt.Wave{Anchors: []sqtt.Anchor{anchorAt(0, 0)}}
	for _, name := range strings.Fields(classes) {
		class := capture.Class(slices.Index(dialect.InstructionTypes, name))
		w.Instructions = append(w.Instructions, capture.Instruction{Time: w.End, Duration: 4, Class: class})
		w.End += 10
	}
	return w
}

func TestMatch(t *testing.T) {
	tests := []struct {
		name         string
		header       sqtt.Header
		code, wave   string
		anchors      []sqtt.Anchor
		isIncomplete bool
		want         []int
		counts       Result
	}{
		{
			name: "each kind takes its class", header: gfx11,
			code: "s_load_b32; s_mov_b32; global_load_b32; flat_load_b32; ds_load_b32; v_mov_b32; image_bvh_intersect_ray; s_nop 0; s_endpgm",
			wave: "SMEM SALU VMEM FLAT LDS VALU BVH IMMED MESSAGE", want: []int{0, 1, 2, 3, 4, 5, 6, 7, 8},
		},
		{name: "FLAT fits a global access", header: gfx9, code: "global_load_dword; s_endpgm", wave: "FLAT MESSAGE", want: []int{0, 1}},
		{name: "a wave without records", header: gfx11, code: "s_endpgm", want: []int{}},
		{name: "silent instructions", header: gfx11, code: "s_delay_alu; v_mov_b32; s_delay_alu; s_delay_alu; s_endpgm", wave: "VALU MESSAGE", want: []int{1, 4}},
		{name: "s_endpgm may take no time", header: gfx11, code: "v_mov_b32; s_endpgm", wave: "VALU", want: []int{0}},
		{name: "a loop", header: gfx9, code: "v_mov_b32; s_cbranch_scc1 65534; s_endpgm", wave: "VALU JUMP VALU NEXT MESSAGE", want: []int{0, 1, 0, 1, 2}},
		{name: "a jump forward", header: gfx9, code: "s_branch 1; v_mov_b32; s_endpgm", wave: "JUMP MESSAGE", want: []int{0, 2}},
		{name: "a gfx9 barrier takes two records", header: gfx9, code: "s_barrier; s_nop 0; s_endpgm", wave: "MESSAGE IMMED IMMED MESSAGE", want: []int{0, 0, 1, 2}},
		{name: "or only its immediate", header: gfx9, code: "s_barrier; s_nop 0; s_endpgm", wave: "IMMED IMMED MESSAGE", want: []int{0, 1, 2}},
		{name: "or only its message", header: gfx9, code: "s_barrier; v_mov_b32; s_endpgm", wave: "MESSAGE VALU MESSAGE", want: []int{0, 1, 2}},
		{name: "a gfx11 barrier takes one", header: gfx11, code: "s_barrier; s_nop 0; s_endpgm", wave: "MESSAGE IMMED MESSAGE", want: []int{0, 1, 2}},

		{
			name: "a call and its return", header: gfx9, code: "s_swappc_b64; s_endpgm; v_mov_b32; s_setpc_b64", wave: "SALU VALU SALU MESSAGE",
			anchors: []sqtt.Anchor{anchorAt(0, 0), anchorAt(1, 2), anchorAt(3, 1)}, want: []int{0, 2, 3, 1},
		},
		{
			name: "the later of two anchors counts", header: gfx9, code: "s_nop 0; s_endpgm", wave: "MESSAGE",
			anchors: []sqtt.Anchor{anchorAt(0, 0), anchorAt(0, 1), {Index: 0}}, want: []int{1},
		},
		{
			name: "a trap", header: gfx11, code: "v_mov_b32; s_trap 2; s_endpgm", wave: "VALU CONTEXT MESSAGE",
			anchors: []sqtt.Anchor{anchorAt(0, 0), anchorAt(2, 2)}, want: []int{0, none, 2},
		},
		{name: "a wave that ends in a trap", header: gfx11, code: "v_mov_b32; v_mov_b32", wave: "VALU CONTEXT", want: []int{0, none}},
		{
			name: "a call of missing code", header: gfx9, code: "s_swappc_b64; s_endpgm", wave: "SALU VALU SALU MESSAGE",
			anchors: []sqtt.Anchor{anchorAt(0, 0), anchorAt(1, 50), anchorAt(3, 1)}, want: []int{0, none, none, 1}, counts: Result{NoCode: 2},
		},
		{
			name: "a jump to an unknown address", header: gfx9, code: "s_setpc_b64; v_mov_b32; s_endpgm", wave: "SALU VALU MESSAGE",
			anchors: []sqtt.Anchor{anchorAt(0, 0), {Index: 1}}, want: []int{0, none, none}, counts: Result{Unmatched: 2},
		},
		{name: "an unknown entry", header: gfx9, code: "s_endpgm", wave: "MESSAGE", anchors: []sqtt.Anchor{}, want: []int{none}, counts: Result{Unmatched: 1}},
		{name: "a cut wave", header: gfx9, code: "v_mov_b32; v_mov_b32; s_nop 0", wave: "VALU NONE IMMED", isIncomplete: true, want: []int{0, none, none}},
		{name: "a lost class", header: gfx9, code: "v_mov_b32; v_mov_b32; s_endpgm", wave: "VALU NONE MESSAGE", want: []int{0, none, none}, counts: Result{Unmatched: 2}},

		{name: "gfx9 swaps two records", header: gfx9, code: "s_mov_b32; v_mov_b32; s_endpgm", wave: "VALU SALU MESSAGE", want: []int{0, 1, 2}, counts: Result{Repaired: 1}},
		{
			name: "RDNA skips an instruction, and a wait makes up for it", header: gfx11, code: "ds_store_b32; s_waitcnt 0; s_waitcnt 0; s_endpgm", wave: "IMMED LDS LDS MESSAGE",
			want: []int{0, 1, none, none}, counts: Result{Repaired: 1, Unmatched: 2},
		},
		{
			name: "skipped instructions are no repair", header: gfx11, code: "s_mov_b32; v_mov_b32; global_load_b32; ds_store_b32; s_waitcnt 0; v_mov_b32; s_endpgm",
			wave: "SALU IMMED IMMED IMMED IMMED VALU MESSAGE", want: []int{0, 1, 2, 3, 4, 5, 6},
		},
		{
			name: "they do not hide longer code", header: gfx12, code: "v_mov_b32; v_mov_b32; v_mov_b32; s_endpgm", wave: "IMMED IMMED",
			want: []int{0, 1}, counts: Result{Repaired: 1},
		},
		{
			name: "nor other code", header: gfx12, code: "v_mov_b32; global_load_b32; s_endpgm", wave: "IMMED VALU MESSAGE",
			want: []int{0, none, none}, counts: Result{Unmatched: 2},
		},
		{name: "scalar arithmetic is never skipped", header: gfx11, code: "s_mov_b32; s_endpgm", wave: "IMMED", want: []int{1}, counts: Result{Repaired: 1}},
		{name: "gfx9 skips none", header: gfx9, code: "v_mov_b32; s_nop 0; s_endpgm", wave: "IMMED MESSAGE", want: []int{1, 2}, counts: Result{Repaired: 1}},
		{name: "a scratch load is passed over", header: gfx9, code: "scratch_load_dword; v_mov_b32; s_endpgm", wave: "VALU MESSAGE", want: []int{1, 2}, counts: Result{Repaired: 1}},
		{name: "another load is not", header: gfx9, code: "global_load_dword; v_mov_b32; s_endpgm", wave: "VALU MESSAGE", want: []int{none, none}, counts: Result{Unmatched: 2}},
		{name: "nor is a wait", header: gfx11, code: "s_waitcnt 0; v_mov_b32; s_endpgm", wave: "VALU MESSAGE", want: []int{none, none}, counts: Result{Unmatched: 2}},
		{name: "nor a branch", header: gfx11, code: "s_cbranch_scc1 0; v_mov_b32; s_endpgm", wave: "VALU MESSAGE", want: []int{none, none}, counts: Result{Unmatched: 2}},
		{name: "nor the end of the program", header: gfx11, code: "s_endpgm; v_mov_b32; s_endpgm", wave: "VALU MESSAGE", want: []int{none, none}, counts: Result{Unmatched: 2}},
		{name: "nothing follows that end", header: gfx11, code: "s_endpgm; v_mov_b32; s_endpgm", wave: "IMMED VALU MESSAGE", want: []int{0, none, none}, counts: Result{Unmatched: 2}},
		{name: "a jump out of the code", header: gfx9, code: "s_branch 9; s_endpgm", wave: "JUMP MESSAGE", want: []int{0, none}, counts: Result{Unmatched: 1}},
		{name: "code that only begins alike", header: gfx9, code: "v_mov_b32; s_nop 0; v_mov_b32; s_endpgm", wave: "VALU MESSAGE", want: []int{0, 1}, counts: Result{Repaired: 1}},
		{
			name: "the longest run that is passed over", header: gfx11, code: strings.Repeat("s_mov_b32; ", 1000) + "s_endpgm", wave: "MESSAGE",
			want: []int{1000}, counts: Result{Repaired: 1000},
		},
		{
			name: "a longer one", header: gfx11, code: strings.Repeat("s_mov_b32; ", 1001) + "s_endpgm", wave: "MESSAGE",
			want: []int{none}, counts: Result{Repaired: 1000, Unmatched: 1},
		},
		{
			name: "too many silent instructions", header: gfx11, code: "v_mov_b32; " + strings.Repeat("s_delay_alu; ", 1001) + "s_endpgm", wave: "VALU MESSAGE",
			want: []int{0, none}, counts: Result{Unmatched: 1},
		},

		{name: "a barrier wait without a record", header: gfx12Omitting, code: "s_barrier_signal -1; s_barrier_wait -1; v_mov_b32; s_endpgm", wave: "MESSAGE VALU MESSAGE", want: []int{0, 1, 2, 3}},
		{name: "and with one", header: gfx12Omitting, code: "s_barrier_signal -1; s_barrier_wait -1; v_mov_b32; s_endpgm", wave: "MESSAGE IMMED VALU MESSAGE", want: []int{0, 1, 2, 3}},
		{name: "without, before an immediate", header: gfx12Omitting, code: "v_mov_b32; s_barrier_wait -1; s_nop 0; v_mov_b32; s_endpgm", wave: "VALU IMMED VALU MESSAGE", want: []int{0, 1, 2, 3, 4}},
		{name: "with, before an immediate", header: gfx12Omitting, code: "v_mov_b32; s_barrier_wait -1; s_nop 0; v_mov_b32; s_endpgm", wave: "VALU IMMED IMMED VALU MESSAGE", want: []int{0, 1, 2, 3, 4}},
		{name: "with, before the end", header: gfx12Omitting, code: "v_mov_b32; s_barrier_wait -1; s_endpgm", wave: "VALU IMMED MESSAGE", want: []int{0, 1, 2}},
		{name: "without, as the first instruction", header: gfx12Omitting, code: "s_barrier_wait -1; v_mov_b32; s_endpgm", wave: "VALU MESSAGE", want: []int{1, 2}},
		{
			name: "without, in a loop", header: gfx12Omitting, code: "v_mov_b32; s_barrier_wait -1; s_cbranch_scc1 65533; s_endpgm", wave: "VALU JUMP VALU NEXT MESSAGE",
			want: []int{0, 1, 2, 0, 1, 2, 3},
		},
		{name: "without, though the header promises one", header: gfx12, code: "s_mov_b32; s_barrier_wait -1; v_mov_b32; s_endpgm", wave: "SALU VALU MESSAGE", want: []int{0, 2, 3}, counts: Result{Repaired: 1}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			matcher := New(test.header, listingOf(test.header, test.code))
			for range 2 { // The second wave meets what the first has cached.
				wave := waveOf(test.wave)
				wave.IsIncomplete = test.isIncomplete
				if test.anchors != nil {
					wave.Anchors = slices.Clone(test.anchors)
				}
				got := matcher.Match(wave)
				assert.Equal(t, test.want, linesOf(got.PCs))
				assert.Len(t, wave.Instructions, len(got.PCs))
				got.PCs = nil
				assert.Equal(t, test.counts, got)
			}
		})
	}
}

func TestSwappedRecordsKeepTheirTimes(t *testing.T) {
	wave := waveOf("VALU SALU MESSAGE")
	New(gfx9, listingOf(gfx9, "s_mov_b32; v_mov_b32; s_endpgm")).Match(wave)
	assert.Equal(t, capture.Instruction{Time: 10, Duration: 4, Class: capture.ScalarALU}, wave.Instructions[0])
}

func TestCorrectedTimes(t *testing.T) {
	const scaled = "v_mfma_scale_f32_16x16x128_f8f6f4"
	// The record before ends at 4, and the one after begins at next.
	tests := []struct {
		name                   string
		header                 sqtt.Header
		text                   string
		time, stall, next      int64
		wantTime, wantDuration int64
	}{
		{name: "scaled, with room on both sides", header: gfx9, text: scaled, time: 12, next: 20, wantTime: 8, wantDuration: 12},
		{name: "scaled, with room before", header: gfx9, text: scaled, time: 12, next: 16, wantTime: 8, wantDuration: 8},
		{name: "scaled, with room after", header: gfx9, text: scaled, time: 4, next: 12, wantTime: 4, wantDuration: 8},
		{name: "scaled, with no room", header: gfx9, text: scaled, time: 4, next: 8, wantTime: 4, wantDuration: 4},
		{name: "a wide move on gfx12", header: gfx12, text: "v_mov_b64", time: 4, stall: 3, next: 20, wantTime: 4, wantDuration: 5},
		{name: "a wide move on gfx9", header: gfx9, text: "v_mov_b64", time: 4, stall: 3, next: 20, wantTime: 4, wantDuration: 4},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			wave := waveOf("SALU VALU MESSAGE")
			wave.Instructions[1].Time, wave.Instructions[1].Stall, wave.Instructions[2].Time = test.time, test.stall, test.next
			New(test.header, listingOf(test.header, "s_mov_b32; "+test.text+"; s_endpgm")).Match(wave)
			assert.Equal(t, capture.Instruction{Time: test.wantTime, Stall: test.stall, Duration: test.wantDuration, Class: capture.VectorALU}, wave.Instructions[1])
		})
	}
}

func TestOmittedWaitFillsTheGap(t *testing.T) {
	const exec, stall = 2, 4
	// The record before ends at 4.
	tests := []struct {
		name                 string
		next                 capture.Instruction
		wantCycles, wantNext int64
		wantStates           []capture.State
	}{
		{
			name: "a gap", next: capture.Instruction{Time: 10, Duration: 4}, wantCycles: 6, wantNext: 10,
			wantStates: []capture.State{{State: exec, Cycles: 4}, {State: sqtt.WaitState, Cycles: 6}, {State: stall, Cycles: 2}},
		},
		{
			name: "no gap", next: capture.Instruction{Time: 4, Duration: 4}, wantCycles: 1, wantNext: 5,
			wantStates: []capture.State{{State: exec, Cycles: 4}, {State: sqtt.WaitState, Cycles: 1}, {State: exec, Cycles: 3}, {State: stall, Cycles: 4}},
		},
		{
			name: "no cycle to take", next: capture.Instruction{Time: 4, Duration: 1}, wantNext: 4,
			wantStates: []capture.State{{State: exec, Cycles: 8}, {State: stall, Cycles: 4}},
		},
		{
			name: "neighbours that overlap", next: capture.Instruction{Time: 2, Duration: 4}, wantNext: 2,
			wantStates: []capture.State{{State: exec, Cycles: 8}, {State: stall, Cycles: 4}},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			wave := waveOf("SALU VALU MESSAGE")
			wave.Instructions[1].Time, wave.Instructions[1].Duration = test.next.Time, test.next.Duration
			wave.States = []capture.State{{State: exec, Cycles: 8}, {State: stall, Cycles: 4}}
			wave.Anchors = append(wave.Anchors, anchorAt(2, 3))
			New(gfx12Omitting, listingOf(gfx12, "s_mov_b32; s_barrier_wait -1; v_mov_b32; s_endpgm")).Match(wave)

			require.Len(t, wave.Instructions, 4)
			assert.Equal(t, capture.Instruction{Time: test.wantNext - test.wantCycles, Duration: test.wantCycles, Class: capture.Immediate}, wave.Instructions[1])
			assert.Equal(t, test.wantNext, wave.Instructions[2].Time)
			assert.Equal(t, sqtt.EndOf(&test.next), sqtt.EndOf(&wave.Instructions[2]))
			assert.Equal(t, test.wantStates, wave.States)
			assert.Equal(t, anchorAt(3, 3), wave.Anchors[1])
		})
	}
}

func TestEachInstructionIsLookedUpOnce(t *testing.T) {
	code := listingOf(gfx11, "s_delay_alu; v_mov_b32; s_cbranch_scc1 65534; s_endpgm")
	got := New(gfx11, code).Match(waveOf(strings.Repeat("VALU JUMP ", 1000) + "VALU NEXT MESSAGE"))
	assert.Zero(t, got.Unmatched)
	assert.Equal(t, 4, code.lookups)
}

func TestPassingOverIsBoundedByTheWave(t *testing.T) {
	code := listingOf(gfx11, strings.Repeat("s_mov_b32; ", 900)+"s_branch 64635")
	got := New(gfx11, code).Match(waveOf(strings.Repeat("JUMP ", 100)))
	assert.Equal(t, maxPassesInARow+100, got.Repaired)
	assert.Equal(t, 99, got.Unmatched)
}

func FuzzMatch(f *testing.F) {
	texts := []string{
		"v_mov_b32", "s_mov_b32", "s_load_dword", "global_load_dword", "scratch_load_dword", "ds_write_b32", "s_waitcnt 0", "s_delay_alu", "s_barrier",
		"s_barrier_wait -1", "v_mfma_scale_f32_16x16x128_f8f6f4", "v_mov_b64", "s_branch 65535", "s_cbranch_scc1 65531", "s_cbranch_scc1 2", "s_endpgm",
	}
	headers := []sqtt.Header{gfx9, gfx11, gfx12, gfx12Omitting}
	f.Add(uint8(0), []byte{0, 8, 10, 6, 13, 15}, []byte{6, 11, 9, 6, 9, 7, 6, 11, 9, 6, 9, 8, 11})
	f.Add(uint8(3), []byte{0, 9, 6, 9, 11, 15}, []byte{6, 9, 0x80, 6, 6, 0xc0, 10, 0x85, 11})
	f.Fuzz(func(t *testing.T, choice uint8, program, records []byte) {
		header := headers[int(choice)%len(headers)]
		var lines []string
		for _, b := range program {
			lines = append(lines, texts[int(b)%len(texts)])
		}
		code := listingOf(header, strings.Join(lines, "; "))
		wave := waveOf("")
		wave.IsIncomplete = choice&4 != 0
		for _, b := range records {
			if b >= 0x80 {
				wave.Anchors = append(wave.Anchors, sqtt.Anchor{Index: len(wave.Instructions), PC: pcOf(int(b & 0x3f)), IsKnown: b < 0xc0})
				continue
			}
			cycles := int64(b >> 4)
			wave.Instructions = append(wave.Instructions, capture.Instruction{Time: wave.End, Duration: 3, Class: capture.Class(b & 15)})
			wave.States = append(wave.States, capture.State{State: cycles%4 + 1, Cycles: cycles})
			wave.End += cycles
		}

		got := New(header, code).Match(wave)
		require.Len(t, got.PCs, len(wave.Instructions))
		missing := 0
		for i, record := range wave.Instructions {
			require.True(t, record.IsValid())
			if got.PCs[i] == (sqtt.PC{}) {
				if record.Class != capture.ContextSwitch {
					missing++
				}
				continue
			}
			in := code.At(got.PCs[i])
			require.NotNil(t, in)
			isSkipped := header.Generation != 9 && record.Class == capture.Immediate && canBeSkipped(in.Kind)
			require.True(t, got.Repaired > 0 || isSkipped || fittingClasses(in.Kind).has(record.Class), "a misfit must be counted")
		}
		if !wave.IsIncomplete {
			require.Equal(t, missing, got.Unmatched+got.NoCode)
		}
		var cycles int64
		for _, state := range wave.States {
			cycles += state.Cycles
		}
		require.Equal(t, wave.End, cycles)
	})
}
