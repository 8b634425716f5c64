package rdna

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
	"github.com/traceconvert/trace-convert/sources/att/internal/sqtt"
)

// A trace is a raw trace under construction. It has bit positions of its own, not those of the layouts.
// Its methods write tokens with a step of 0, and concern slots of SIMD 0 in WGP 0, which is traced.
type trace struct {
	generation int
	nibbles    []byte
	clock      uint64
}

func newTrace(generation int, headerBits uint64) *trace {
	t := &trace{generation: generation}
	return t.token(64, 0b0010001|uint64(generation-8)<<7|headerBits)
}

// pick returns the value for the trace's generation.
func (t *trace) pick(gfx11, gfx12 uint64) uint64 {
	if t.generation == 11 {
		return gfx11
	}
	return gfx12
}

func (t *trace) token(length, word uint64) *trace {
	for ; length > 0; length -= 4 {
		t.nibbles = append(t.nibbles, byte(word&15))
		word >>= 4
	}
	return t
}

func (t *trace) bytes() []byte {
	data := make([]byte, (len(t.nibbles)+1)/2)
	for i, nibble := range t.nibbles {
		data[i/2] |= nibble << (i % 2 * 4)
	}
	return data
}

func (t *trace) stamp(value, flags uint64) *trace { return t.token(t.pick(48, 64), 1|flags|value<<12) }
func (t *trace) reading(ticks uint64) *trace      { return t.stamp(ticks, t.pick(1<<9, 1<<7)) }

// at moves the clock on to a cycle.
func (t *trace) at(cycle uint64) *trace {
	t.stamp(cycle-t.clock, 0)
	t.clock = cycle
	return t
}

func (t *trace) compute(address, data uint64) *trace {
	return t.token(64, 0b1001|1<<15|address<<16|data<<32)
}

func (t *trace) announce(values ...uint64) *trace {
	for _, value := range values {
		t.token(64, 0b1001|0xc342<<16|value<<32)
	}
	return t
}

func (t *trace) entry(address uint64) *trace { return t.compute(0xc, address>>8) }
func (t *trace) start(slot uint64) *trace    { return t.startWithCount(slot, 0) }
func (t *trace) startWithCount(slot, count uint64) *trace {
	return t.token(32, 0b01100|slot<<t.pick(13, 15)|count<<25)
}
func (t *trace) end(slot uint64) *trace { return t.token(20, 0b10101|slot<<15) }
func (t *trace) op(slot, number uint64) *trace {
	return t.token(20, 0b010|slot<<t.pick(8, 7)|number<<t.pick(13, 12))
}
func (t *trace) vector(slot uint64) *trace     { return t.token(12, 0b011|slot<<7) }
func (t *trace) immediate(slot uint64) *trace  { return t.token(12, 0b1101|slot<<7) }
func (t *trace) immediates(mask uint64) *trace { return t.token(24, 0b00100|mask<<8) }
func (t *trace) misc(flags uint64) *trace      { return t.token(24, 0b1010001|flags) }
func (t *trace) ready(mask uint64) *trace      { return t.token(24, 0b10100|mask<<8) }

// readyAt writes a ready token that counts from a cycle.
func (t *trace) readyAt(cycle, mask uint64) *trace { return t.at(cycle + t.pick(1, 0)).ready(mask) }

func (t *trace) newPC(slot, address uint64) *trace {
	return t.token(16, 0b0100001|slot<<11).token(t.pick(48, 56), address/4)
}

// A recording is what a replay has delivered. It has the occupancy as text.
type recording struct {
	waves      []sqtt.Wave
	occupancy  []string
	entries    []sqtt.PC
	dispatches []sqtt.Dispatch
	events     []sqtt.Event
	otherSIMD  []capture.OtherSIMD
	shaderData []capture.ShaderData
	readings   []reading
	summary    sqtt.Summary
	// receiverErr is what Wave returns.
	receiverErr error
}

func (r *recording) Wave(w *sqtt.Wave) error {
	kept := *w
	kept.Instructions, kept.States, kept.Anchors = slices.Clone(w.Instructions), slices.Clone(w.States), slices.Clone(w.Anchors)
	r.waves = append(r.waves, kept)
	return r.receiverErr
}

func (r *recording) Occupancy(o *capture.Occupancy, entry sqtt.PC) {
	change := "end"
	if o.IsStart {
		change = "start"
	}
	r.occupancy = append(r.occupancy, fmt.Sprintf("%s %d/%d/%d at %d", change, o.CU, o.SIMD, o.Slot, o.Time))
	r.entries = append(r.entries, entry)
}

func (r *recording) Dispatch(d *sqtt.Dispatch)            { r.dispatches = append(r.dispatches, *d) }
func (r *recording) Event(e *sqtt.Event)                  { r.events = append(r.events, *e) }
func (r *recording) CounterSample(*capture.CounterSample) { panic("RDNA has no counter samples") }
func (r *recording) OtherSIMD(o *capture.OtherSIMD)       { r.otherSIMD = append(r.otherSIMD, *o) }
func (r *recording) ShaderData(d *capture.ShaderData)     { r.shaderData = append(r.shaderData, *d) }
func (r *recording) Realtime(cycle, ticks int64) {
	r.readings = append(r.readings, reading{cycle: cycle, ticks: ticks})
}

func replayed(t *testing.T, in *trace) *recording {
	t.Helper()
	r := &recording{}
	var err error
	r.summary, err = Replay(t.Context(), bytes.NewReader(in.bytes()), r)
	require.NoError(t, err)
	return r
}

// onBoth runs a test with a new trace of each generation.
func onBoth(t *testing.T, name string, test func(*testing.T, *trace)) {
	for _, generation := range []int{11, 12} {
		t.Run(fmt.Sprintf("%s/gfx%d", name, generation), func(t *testing.T) { test(t, newTrace(generation, 0)) })
	}
}

// recordsOf words each record as "CLASS begin-end", and its stall if it has one.
func recordsOf(w sqtt.Wave) string {
	var words []string
	for _, in := range w.Instructions {
		word := fmt.Sprintf("%s %d-%d", dialect.InstructionTypes[in.Class], in.Time, sqtt.EndOf(&in))
		if in.Stall != 0 {
			word += fmt.Sprintf(" stall %d", in.Stall)
		}
		words = append(words, word)
	}
	return strings.Join(words, ", ")
}

func statesOf(w sqtt.Wave) string {
	var words []string
	for _, state := range w.States {
		words = append(words, fmt.Sprintf("%s %d", dialect.WaveStates[state.State], state.Cycles))
	}
	return strings.Join(words, ", ")
}

// anchorsOf words each anchor but the entry as "index:address".
func anchorsOf(w sqtt.Wave) string {
	var words []string
	for _, anchor := range w.Anchors[1:] {
		if anchor.IsKnown {
			words = append(words, fmt.Sprintf("%d:%#x", anchor.Index, anchor.PC.Address))
		} else {
			words = append(words, fmt.Sprintf("%d:?", anchor.Index))
		}
	}
	return strings.Join(words, " ")
}
