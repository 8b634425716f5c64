// Package att reads AMD's thread traces: the directories that rocprofv3 decodes
// them into, and raw files through the user's decoder library. Programs reach it
// through sources.Open.
package att

import (
	"cmp"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

const emptyHint = "no wave ran on the traced compute unit while tracing was on; " +
	"try another --att-target-cu, --att-simd-select or --att-shader-engine-mask, or a larger grid"

// A dispatch turns a capture into the events of one process.
type dispatch struct {
	*capture
	*event.Recorder
	env   *input.Env
	keys  keys
	rows  rows
	clock clock
	code  code
	// tracedCU is by shader engine, for the layouts whose waves don't say.
	tracedCU map[int]int
	traced   []tracedWave
}

// emit emits the capture as the recorder's current input.
func (c *capture) emit(env *input.Env, rec *event.Recorder) error {
	rec.Input.ThreadTrace, rec.Input.EmptyHint = c.tables, emptyHint
	slices.SortStableFunc(c.waves, func(a, b waveRef) int { return cmp.Or(compareUnits(a.Unit, b.Unit), cmp.Compare(a.begin, b.begin)) })
	d := &dispatch{capture: c, Recorder: rec, env: env, keys: newKeys(rec.Trace), code: newCode(rec.Trace, c.tables)}
	units, err := d.survey()
	if err != nil {
		return err
	}
	if err := d.setClock(units); err != nil {
		return err
	}
	d.rows = newRows(rec, env.ShaderClock == 0)
	if err := d.emitTracedWaves(); err != nil {
		return err
	}
	d.rows.orderGroups(units)
	for _, part := range []func() error{d.emitOccupancy, d.emitHardwareEvents, d.emitCounters, d.emitShaderData} {
		if err := part(); err != nil {
			return err
		}
	}
	if len(c.waves) == 0 && len(units) > 0 {
		rec.Input.Warn("the trace has the starts and ends of waves but no instructions: %s", emptyHint)
	}
	return nil
}

// slice gives e the times of a span of a shader engine's cycles.
func (d *dispatch) slice(e event.Event, engine int, start, end int64) event.Event {
	e.Start, e.End = d.clock(engine, start), d.clock(engine, end)
	return e
}

// emitSlice emits e over a span of cycles, which it states if they are not its times.
func (d *dispatch) emitSlice(e event.Event, engine int, start, end int64) {
	if d.env.ShaderClock != 0 && end > start && !e.Flags.Has(event.Unclosed) {
		d.Args.Int(d.keys.cycles, end-start)
	}
	d.Emit(d.slice(e, engine, start, end))
}

func (d *dispatch) emitValue(e event.Event, time int64, value float64) {
	e.Kind, e.Start, e.End, e.Value = event.Counter, time, time, value
	d.Emit(e)
}
