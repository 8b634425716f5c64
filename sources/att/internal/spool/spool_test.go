package spool

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
	"github.com/traceconvert/trace-convert/sources/att/internal/sqtt"
)

// addressListing has each address for its line.
type addressListing struct{}

func (addressListing) Line(pc sqtt.PC) int64           { return int64(pc.Address) }
func (addressListing) ClassLine(c capture.Class) int64 { return 100 + int64(c) }
func (addressListing) KernelName(pc sqtt.PC) string    { return fmt.Sprint("k", pc.Address) }

func newStore(t *testing.T) *Store {
	t.Helper()
	s, err := New(t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return s
}

func TestWavesComeBackWithTheirLines(t *testing.T) {
	s := newStore(t)
	want := capture.Wave{CU: 3, Begin: 100, End: 900, States: []capture.State{{State: 1, Cycles: 5}, {State: 2, Cycles: math.MaxInt64}}}
	var pcs []sqtt.PC
	for i, address := range []uint64{8, 12, 8, 12, 0, 16, 8, 16} {
		want.Instructions = append(want.Instructions, capture.Instruction{Time: int64(i%3) << 40, Stall: -1, Duration: 4, Class: capture.Jump, Line: int64(address)})
		pcs = append(pcs, sqtt.PC{Address: address})
	}
	e := s.AddEngine(5, "a.att")
	e.AddWave(0, 0, &capture.Wave{}, nil)
	e.AddWave(1, 2, &want, pcs)
	assert.Len(t, s.Executed(), 4)
	assert.Equal(t, []capture.Class{capture.Jump}, s.Unplaced())
	want.Instructions[4].Line = 100 + int64(capture.Jump)

	c := s.Capture(&event.ThreadTrace{}, addressListing{})
	require.Len(t, c.Waves, 1, "a wave that did nothing is left out")
	assert.Equal(t, event.Unit{Engine: 5, CU: event.NoUnit, SIMD: 1, Slot: 2}, c.Waves[0].Unit)
	got := capture.Wave{Begin: c.Waves[0].Begin, End: c.Waves[0].End}
	require.NoError(t, c.LoadWave(&c.Waves[0], &got))
	assert.Equal(t, want, got)
}

func TestKernelsAreNumberedInTheOrderOfEngines(t *testing.T) {
	const waves = 10_000 // enough to reach the file
	s := newStore(t)
	first, second := s.AddEngine(0, ""), s.AddEngine(1, "")
	for i := range int64(waves) {
		second.Occupancy(&capture.Occupancy{Time: 2 * i, IsStart: true}, sqtt.PC{Address: 7})
		second.Occupancy(&capture.Occupancy{Time: 2*i + 1}, sqtt.PC{})
	}
	first.Occupancy(&capture.Occupancy{IsStart: true, Extra: []int64{4, 5}}, sqtt.PC{Address: 9})
	assert.Equal(t, []int64{1, 0}, []int64{first.RunningWaves(), second.RunningWaves()})

	c := s.Capture(&event.ThreadTrace{}, addressListing{})
	assert.Equal(t, map[int64]string{0: "k0", 1: "k9", 2: "k7"}, c.Tables.Kernels)
	want := []string{"0 0 1 true [4 5]"}
	for time := range 2 * waves {
		want = append(want, fmt.Sprint(1, time, 2, time%2 == 0, []int64{}))
	}
	var got []string
	require.NoError(t, c.EachOccupancy(func(o *capture.Occupancy) {
		got = append(got, fmt.Sprint(o.Engine, o.Time, o.Kernel, o.IsStart, []int64(o.Extra)))
	}))
	assert.Equal(t, want, got)
}

func TestIdleEventsAreDroppedAndCounted(t *testing.T) {
	s := newStore(t)
	e := s.AddEngine(0, "")
	e.Occupancy(&capture.Occupancy{Time: 10, IsStart: true}, sqtt.PC{})
	e.Occupancy(&capture.Occupancy{Time: 20}, sqtt.PC{})
	for _, time := range []int64{9, 10, 20, 21} {
		e.AddEvent(sqtt.CacheFlushEvent, Notice{Time: time, Details: []byte(`"flags":0`)})
	}
	e.AddEvent(sqtt.PacketLossEvent, Notice{Time: 30, Pipe: 2, Details: []byte(`"flags":1`)})
	assert.EqualValues(t, 2, e.DropIdleEvents(func(eventType int64) bool { return eventType == sqtt.CacheFlushEvent }))

	var got []string
	require.NoError(t, s.Capture(&event.ThreadTrace{}, addressListing{}).EachHardwareEvent(func(h *capture.HardwareEvent) {
		got = append(got, string(h.Record))
	}))
	assert.Equal(t, []string{
		`{"kind":"event","time":10,"type":5,"me_id":0,"pipe_id":0,"flags":0}`,
		`{"kind":"event","time":20,"type":5,"me_id":0,"pipe_id":0,"flags":0}`,
		`{"kind":"event","time":30,"type":6,"me_id":0,"pipe_id":2,"flags":1}`,
	}, got)
}

func TestEveryValueSurvivesItsWord(t *testing.T) {
	values := []int64{-1, 0, 7, 8, 15, 16, 1<<12 - 1, 1 << 12, 1<<13 - 1, 1 << 13, 1<<20 - 1, 1 << 20, math.MaxInt64}
	for _, value := range values {
		for position := range 5 {
			want := [5]int64{1<<13 - 1, 1<<13 - 1, 1<<13 - 1, 15, 1<<20 - 1}
			want[position] = value
			in := capture.Instruction{Stall: want[1], Duration: want[2], Class: capture.Class(want[3])}
			f := &fields{data: appendInstruction(nil, &in, want[0], want[4])}
			var got capture.Instruction
			step, number := f.instruction(&got)
			assert.Equal(t, want, [5]int64{step, got.Stall, got.Duration, int64(got.Class), number})
			assert.True(t, f.isDone())
		}
		for _, cycles := range values {
			want := capture.State{State: value, Cycles: cycles}
			assert.Equal(t, want, (&fields{data: appendState(nil, want)}).state())
		}
	}
}
