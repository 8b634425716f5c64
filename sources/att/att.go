// Package att reads AMD's thread traces: the directories that rocprofv3 decodes
// them into, and raw files through the user's decoder library. Programs reach it
// through sources.Open.
package att

import (
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// A capture is the thread trace of one dispatch, decoded or raw. Its times are the
// cycles of each shader engine.
type capture struct {
	store
	tables *event.ThreadTrace
	waves  []waveRef
}

// A store holds the records of a capture, which need not fit in memory. Each of
// its lists can be gone through more than once.
type store interface {
	// loadWave may run for several waves at once. After an error, w has what was readable.
	loadWave(ref *waveRef, w *wave) error
	// broken returns an error of loadWave for the user or, when salvaging, notes it.
	broken(err error) error

	eachOccupancy(func(*occupancy)) error
	eachHardwareEvent(func(*hardwareEvent)) error
	eachSample(func(*sample)) error
	eachOtherSIMD(func(*otherSIMD)) error
	eachShaderData(func(*shaderData)) error
}

// A waveRef says where a traced wave is. Its CU is not known until it is loaded.
type waveRef struct {
	event.Unit
	begin, end   int64
	file         string
	offset, size int64 // in the spool of a raw trace
}

// A wave is the execution of one wave of a traced compute unit.
type wave struct {
	cu           int
	begin, end   int64
	instructions []instruction
	states       []state
	// waits is the decoder's list of which lines each executed wait retired.
	waits []listedWait
}

// An instruction first tries to issue at time, issues after stall, and ends after duration.
type instruction struct{ time, class, stall, duration, line int64 }

type state struct{ state, cycles int64 }

// An occupancy record is the start or the end of a wave, on any compute unit.
type occupancy struct {
	event.Unit
	time, kernel int64
	start        bool
	more         []byte // any further columns, as a JSON array
}

type hardwareEvent struct {
	engine int
	time   int64
	name   string
	record []byte // as JSON
}

// A sample has what one bank of a compute unit's counters counted in one interval.
type sample struct {
	engine, cu int
	time, bank int64
	values     [4]int64
}

// An otherSIMD is a memory instruction of the SIMD that is paired with the traced one.
type otherSIMD struct {
	engine                     int
	time, duration, class, wgp int64
}

// A shaderData is a value that a wave wrote into the trace.
type shaderData struct {
	event.Unit
	time, value, flags int64
}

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

// keys are the names of arguments and domains.
type keys struct {
	wave, line, class, stall, idle, address, source, cycles event.StringID
	hidden                                                  [3]event.StringID
	pipe                                                    event.StringID
	classes, states                                         words
}

func newKeys(t *event.Trace) keys {
	k := t.Intern
	return keys{
		k(dialect.Wave), k(dialect.Line), k(dialect.Type), k(dialect.Stall), k(dialect.Idle), k(dialect.Address), k(dialect.Source), k(dialect.Cycles),
		[3]event.StringID{k(dialect.HiddenIdle), k(dialect.HiddenStall), k(dialect.HiddenIssue)},
		k(dialect.Pipe),
		newWords(t, dialect.InstructionTypes), newWords(t, dialect.WaveStates),
	}
}

// words are the interned names of the decoder's numbers.
type words struct {
	trace *event.Trace
	ids   []event.StringID
}

func newWords(t *event.Trace, names []string) words {
	w := words{trace: t}
	for _, name := range names {
		w.ids = append(w.ids, t.Intern(name))
	}
	return w
}

func (w words) of(n int64) event.StringID {
	if n >= 0 && n < int64(len(w.ids)) {
		return w.ids[n]
	}
	return w.trace.Intern(dialect.Word(nil, n))
}
