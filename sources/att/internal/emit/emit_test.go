package emit

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/spill"
	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// A loopStore has waves that load and wait, so many times over.
type loopStore struct{ rounds int64 }

func (s loopStore) LoadWave(ref *capture.WaveRef, w *capture.Wave) error {
	for round := range s.rounds {
		time := ref.Begin + 20*round
		w.Instructions = append(w.Instructions,
			capture.Instruction{Time: time, Duration: 4, Class: capture.FlatMemory, Line: 1},
			capture.Instruction{Time: time + 4, Stall: 16, Duration: 16, Class: capture.Immediate, Line: 2})
		w.States = append(w.States, capture.State{State: 3, Cycles: 20})
	}
	return nil
}

func (loopStore) Salvage(err error) error                              { return err }
func (loopStore) EachOccupancy(func(*capture.Occupancy)) error         { return nil }
func (loopStore) EachHardwareEvent(func(*capture.HardwareEvent)) error { return nil }
func (loopStore) EachCounterSample(func(*capture.CounterSample)) error { return nil }
func (loopStore) EachOtherSIMD(func(*capture.OtherSIMD)) error         { return nil }
func (loopStore) EachShaderData(func(*capture.ShaderData)) error       { return nil }
func (loopStore) Close() error                                         { return nil }

// A collector keeps events, and fails once it has more than its limit, if that is set.
type collector struct {
	event.Batch
	limit int
}

var errFull = errors.New("full")

func (c *collector) Receive(e *event.Event, args event.Args, arrows []event.Arrow) {
	c.Add(e, args, arrows)
}

func (c *collector) Progress(_, _ int64) error {
	if c.limit > 0 && len(c.Events) > c.limit {
		return errFull
	}
	return nil
}

const loopWaves, loopRounds = 8, 2000

func emitLoops(to *collector, budget *spill.Budget) (*event.Trace, error) {
	rec := event.NewRecorder(event.NewTrace(), to)
	rec.BeginInput(event.Input{Path: "loops"})
	c := &capture.Capture{Store: loopStore{rounds: loopRounds}, Tables: &event.ThreadTrace{Generation: 9, Family: capture.Vega}}
	for line, text := range []string{"; kernel", "global_load_dword", "s_waitcnt vmcnt(0)"} {
		c.Tables.Code = append(c.Tables.Code, event.CodeRow{Line: int64(line), Text: rec.Intern(text), IsLabel: line == 0})
	}
	for i := range loopWaves {
		c.Waves = append(c.Waves, capture.WaveRef{Unit: event.Unit{CU: event.NoUnit, SIMD: i % 2, Slot: i}, Begin: int64(i), End: 50_000})
	}
	return rec.Trace, Capture(&input.Env{Budget: budget}, c, rec)
}

func TestEveryInstructionHasItsPipeAndItsArrow(t *testing.T) {
	var got collector
	trace, err := emitLoops(&got, spill.NewBudget(1<<20, t.TempDir()))
	require.NoError(t, err)
	counts := map[string]int{}
	ends := map[uint64][]event.Arrow{}
	for i, e := range got.Events {
		if e.Kind != event.Counter {
			counts[fmt.Sprint(e.Kind, " ", trace.Tracks[e.Track].Pipe)]++
		}
		for _, a := range got.Arrows(i) {
			ends[a.ID] = append(ends[a.ID], a)
		}
	}
	const rounds = loopWaves * loopRounds
	assert.Equal(t, map[string]int{"instruction ": 2 * rounds, "other VMEM": rounds, "other IMMED": rounds, "wave_state ": rounds, "wave ": loopWaves}, counts)
	assert.Len(t, ends, rounds)
	for _, pair := range ends {
		require.Len(t, pair, 2)
		toWait, toLoad := pair[0], pair[1]
		require.Equal(t, []bool{true, false}, []bool{toWait.Out, toLoad.Out})
		require.Equal(t, []event.ArrowType{event.WaitArrow, event.WaitArrow}, []event.ArrowType{toWait.Type, toLoad.Type})
		require.Equal(t, "global_load_dword", trace.Strings[toLoad.Name])
		require.Equal(t, toLoad.End, toWait.Start)
	}
}

func TestCapturesSideBySideEqualOneAlone(t *testing.T) {
	var alone collector
	_, err := emitLoops(&alone, spill.NewBudget(64<<20, t.TempDir()))
	require.NoError(t, err)
	spilling := spill.NewBudget(1, t.TempDir())
	for range 3 {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			var got collector
			_, err := emitLoops(&got, spilling)
			require.NoError(t, err)
			require.True(t, slices.Equal(alone.Events, got.Events))
			for i := range got.Events {
				require.True(t, slices.Equal(alone.Args(i), got.Args(i)) && slices.Equal(alone.Arrows(i), got.Arrows(i)), i)
			}
		})
	}
}

func TestAFailedJobStopsTheSweep(t *testing.T) {
	got := collector{limit: 1}
	_, err := emitLoops(&got, spill.NewBudget(1<<20, t.TempDir()))
	require.ErrorIs(t, err, errFull)
	assert.Less(t, len(got.Events), 2*loopWaves*loopRounds)
}
