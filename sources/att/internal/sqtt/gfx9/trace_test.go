package gfx9

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
	"github.com/traceconvert/trace-convert/sources/att/internal/sqtt"
)

// This file writes the tokens of the tests' traces, and receives their records.

// tracedCU is the compute unit that header names.
const tracedCU = 1

var header = encode(8, 0x1f8011)

func encode(size int, value uint64) []byte {
	return binary.LittleEndian.AppendUint64(nil, value)[:size]
}

func join(parts ...[]byte) []byte { return slices.Concat(parts...) }

// wait lets cycles pass, up to 1020.
func wait(cycles uint64) []byte { return encode(2, cycles/4<<4) }

func miscToken(code uint64) []byte { return encode(2, code<<13) }
func timeToken(time uint64) []byte { return encode(8, 1|time<<16) }

// stepped makes a token take effect four cycles later.
func stepped(t []byte) []byte { return join([]byte{t[0] | 0x10}, t[1:]) }

// ofSecondArray moves a token to the other shader array.
func ofSecondArray(t []byte) []byte { return join([]byte{t[0] | 0x20}, t[1:]) }

func general(address uint64, values ...uint64) (tokens []byte) {
	for _, value := range values {
		tokens = append(tokens, encode(8, 2|1<<7|address<<16|value<<32)...)
	}
	return tokens
}

func compute(address, value uint64) []byte { return encode(6, 5|1<<7|address<<9|value<<16) }

func position(cu, simd, slot uint64) uint64 { return cu<<6 | slot<<10 | simd<<14 }
func startAt(cu, simd, slot uint64) []byte  { return encode(4, 3|position(cu, simd, slot)|64<<22) }
func endAt(cu, simd, slot uint64) []byte    { return encode(2, 6|position(cu, simd, slot)) }

func issueAt(simd, slot, status uint64) []byte { return encode(4, 13|simd<<5|status<<(8+2*slot)) }
func classAt(simd, slot, class uint64) []byte  { return encode(2, 10|slot<<5|simd<<9|class<<11) }

// These concern slot 0 of SIMD 0 on the traced compute unit.
var (
	start        = startAt(tracedCU, 0, 0)
	contextStart = encode(4, 3|position(tracedCU, 0, 0)|65<<22)
	end          = endAt(tracedCU, 0, 0)
	stalled      = issueAt(0, 0, 1)
	issued       = issueAt(0, 0, 2)
	immediate    = issueAt(0, 0, 3)
)

func class(number uint64) []byte       { return classAt(0, 0, number) }
func newPCToken(address uint64) []byte { return encode(8, 11|address/4<<16) }

// run is an instruction of a class that takes four cycles, and those cycles.
func run(number uint64) []byte { return join(issued, class(number), wait(4)) }

// kernel sets the entry of the waves that follow.
func kernel(address uint64) []byte { return compute(0xc, address>>8) }

var magic = general(0xc342, 0x434f5200)

// An occupancyRow is an occupancy record with its entry.
type occupancyRow struct {
	time    int64
	isStart bool
	entry   uint64
}

// records is a receiver that keeps a copy of everything.
type records struct {
	waves      []sqtt.Wave
	occupancy  []capture.Occupancy
	entries    []sqtt.PC
	dispatches []sqtt.Dispatch
	events     []sqtt.Event
	samples    []capture.CounterSample
	shaderData []capture.ShaderData
	realtime   [][2]int64
	summary    sqtt.Summary
	waveError  error
}

func (r *records) Wave(w *sqtt.Wave) error {
	kept := *w
	kept.Instructions = append([]capture.Instruction(nil), w.Instructions...)
	kept.States = append([]capture.State(nil), w.States...)
	kept.Anchors = append([]sqtt.Anchor(nil), w.Anchors...)
	r.waves = append(r.waves, kept)
	return r.waveError
}

func (r *records) Occupancy(o *capture.Occupancy, entry sqtt.PC) {
	r.occupancy = append(r.occupancy, *o)
	r.entries = append(r.entries, entry)
}

func (r *records) Dispatch(d *sqtt.Dispatch)              { r.dispatches = append(r.dispatches, *d) }
func (r *records) Event(e *sqtt.Event)                    { r.events = append(r.events, *e) }
func (r *records) CounterSample(s *capture.CounterSample) { r.samples = append(r.samples, *s) }
func (r *records) OtherSIMD(*capture.OtherSIMD)           { panic("gfx9 has no other SIMD") }
func (r *records) ShaderData(d *capture.ShaderData)       { r.shaderData = append(r.shaderData, *d) }
func (r *records) Realtime(cycle, ticks int64) {
	r.realtime = append(r.realtime, [2]int64{cycle, ticks})
}

func (r *records) occupancyRows() (rows []occupancyRow) {
	for i, o := range r.occupancy {
		rows = append(rows, occupancyRow{time: o.Time, isStart: o.IsStart, entry: r.entries[i].Address})
	}
	return rows
}

// replayOf replays a header and the tokens, which must give no error.
func replayOf(t *testing.T, tokens ...[]byte) *records {
	t.Helper()
	var got records
	var err error
	got.summary, err = Replay(t.Context(), bytes.NewReader(join(header, join(tokens...))), &got)
	require.NoError(t, err)
	return &got
}

// waveOf replays the tokens of one wave, which begins at cycle 0 and at address 0x100.
func waveOf(t *testing.T, tokens ...[]byte) sqtt.Wave {
	t.Helper()
	got := replayOf(t, kernel(0x100), start, join(tokens...), end)
	require.Len(t, got.waves, 1)
	return got.waves[0]
}

func record(time int64, class capture.Class, stall, duration int64) capture.Instruction {
	return capture.Instruction{Time: time, Class: class, Stall: stall, Duration: duration}
}

func known(index int, address uint64) sqtt.Anchor {
	return sqtt.Anchor{Index: index, PC: sqtt.PC{Address: address}, IsKnown: true}
}
