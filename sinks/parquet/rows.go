package parquet

import (
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sinks/internal/jsontext"
)

// schema declares the columns of the file. It has signed integers and flat columns only,
// which every engine reads alike. Queries depend on the names.
//
// No value of it is made, since the library would take each apart by reflection. A
// rowMaker adds the values of the columns, in this order.
type schema struct {
	File        string   `parquet:"file,dict"`
	Host        *string  `parquet:"host,dict"`
	Process     string   `parquet:"process,dict"`
	PID         int64    `parquet:"pid,dict"`
	Rank        *int64   `parquet:"rank,dict"`
	Track       string   `parquet:"track,dict"`
	Thread      *int64   `parquet:"thread,dict"`
	Device      *int64   `parquet:"device,dict"`
	Stream      *int64   `parquet:"stream,dict"`
	Origin      int64    `parquet:"origin_ns,dict"`
	Kind        string   `parquet:"kind,dict"`
	Name        string   `parquet:"name,dict"`
	Domain      *string  `parquet:"domain,dict"`
	Start       int64    `parquet:"start_ns"`
	Duration    int64    `parquet:"duration_ns"`
	Correlation *int64   `parquet:"correlation"`
	Delay       *int64   `parquet:"launch_delay_ns"`
	Bytes       *int64   `parquet:"bytes"`
	Value       *float64 `parquet:"value"`
	Unclosed    bool     `parquet:"unclosed"`
	Args        *string  `parquet:"args"`
	Class       *string  `parquet:"class,dict"`
	Step        *string  `parquet:"step,dict"`
	Range       *string  `parquet:"range,dict"`
	Operator    *string  `parquet:"operator,dict"`
	Module      *string  `parquet:"module,dict"`
	Family      *string  `parquet:"family,dict"`
	StepIndex   *int64   `parquet:"step_index,dict"`
}

// A rowMaker turns events into rows. Any number of goroutines may use it.
type rowMaker struct {
	trace      *event.Trace
	texts      [][]byte       // by string id
	escaped    []string       // the same, as JSON has them
	kindWords  [1 << 8][]byte // by kind
	classWords [1 << 8][]byte // by class
	// steps has the columns of each step, by id. That of a whole trace has none.
	steps []stepColumns
	// trackValues has, by track, the first columns, which depend on the track alone.
	trackValues [][]parquet.Value
}

// stepColumns are a step's name, and its place among those of its process, counted from 1.
type stepColumns struct {
	name  event.StringID
	index int64
}

func newRowMaker(t *event.Trace) *rowMaker {
	m := &rowMaker{trace: t, steps: columnsOfSteps(t), escaped: jsontext.EscapeAll(t.Strings)}
	for _, s := range t.Strings {
		m.texts = append(m.texts, []byte(s))
	}
	for _, kind := range event.Kinds() {
		m.kindWords[kind] = []byte(kind.String())
	}
	for _, class := range event.Classes() {
		m.classWords[class] = []byte(class.String())
	}
	for id := range t.Tracks {
		m.trackValues = append(m.trackValues, trackValues(t, event.TrackID(id)))
	}
	return m
}

func columnsOfSteps(t *event.Trace) []stepColumns {
	columns := make([]stepColumns, len(t.Steps)+1)
	counts := make([]int64, len(t.Processes))
	for i, step := range t.Steps {
		if !step.IsWholeTrace {
			process := t.Tracks[step.Track].Process
			counts[process]++
			columns[i+1] = stepColumns{name: step.Name, index: counts[process]}
		}
	}
	return columns
}

// trackValues returns the columns from file to origin_ns.
func trackValues(t *event.Trace, id event.TrackID) []parquet.Value {
	text := func(s string) parquet.Value { return parquet.ByteArrayValue([]byte(s)) }
	track := &t.Tracks[id]
	process := &t.Processes[track.Process]
	device := t.Groups[track.Group].Device

	var r rowBuffer
	r.required(text(strings.ToValidUTF8(process.Input.Path, "\uFFFD")))
	r.optional(process.Host != 0, text(t.Strings[process.Host]))
	r.required(text(t.ProcessName(track.Process)))
	r.required(parquet.Int64Value(process.PID))
	r.optional(process.Rank != event.NoRank, parquet.Int64Value(int64(process.Rank)))
	r.required(text(t.TrackName(id)))
	r.optional(track.Role == event.ThreadTrack, parquet.Int64Value(track.ID))
	r.optional(device != event.NoDevice, parquet.Int64Value(int64(device)))
	r.optional(track.Role == event.StreamTrack, parquet.Int64Value(track.ID))
	r.required(parquet.Int64Value(t.Origin - process.Input.Shift))
	return r.values
}

// addRow adds the row of a batch's i-th event to r.
func (m *rowMaker) addRow(r *rowBuffer, b *event.Batch, i int) {
	const largestSize = 1 << 62
	e, args := &b.Events[i], b.Args(i)
	delay, hasDelay := launchDelay(e, b.Arrows(i))

	r.beginRow(m.trackValues[e.Track])
	r.required(parquet.ByteArrayValue(m.kindWords[e.Kind]))
	r.required(parquet.ByteArrayValue(m.texts[e.Name]))
	m.addName(r, e.Domain)
	r.required(parquet.Int64Value(e.Start))
	r.required(parquet.Int64Value(e.Duration()))
	r.optional(e.Correlation != 0, parquet.Int64Value(int64(e.Correlation)))
	r.optional(hasDelay, parquet.Int64Value(delay))
	r.optional(e.Flags.Has(event.Sized), parquet.Int64Value(int64(min(e.Value, largestSize))))
	r.optional(e.Kind == event.Counter, parquet.DoubleValue(e.Value))
	r.required(parquet.BooleanValue(e.Flags.Has(event.Unclosed)))

	argsStart := len(r.argsText)
	if len(args) > 0 {
		r.argsText = jsontext.AppendArgs(r.argsText, args, m.escaped)
	}
	r.optional(len(r.argsText) > argsStart, parquet.ByteArrayValue(r.argsText[argsStart:]))
	m.addContext(r, e, b.Owners[i])
	r.endRow()
}

// addContext adds the columns from class on.
func (m *rowMaker) addContext(r *rowBuffer, e *event.Event, owner event.Owner) {
	step := m.steps[owner.Step]
	var family event.StringID
	if e.Kind.IsRange() {
		family = m.trace.Family(e.Name)
	}
	r.optional(e.Class != 0, parquet.ByteArrayValue(m.classWords[e.Class]))
	m.addName(r, step.name)
	m.addName(r, owner.Range)
	m.addName(r, owner.Operator)
	m.addName(r, owner.Module)
	m.addName(r, family)
	r.optional(step.index != 0, parquet.Int64Value(step.index))
}

// addName adds a column that is null for the empty string.
func (m *rowMaker) addName(r *rowBuffer, name event.StringID) {
	r.optional(name != 0, parquet.ByteArrayValue(m.texts[name]))
}

// launchDelay returns the time from the start of an operation's call to its own.
func launchDelay(e *event.Event, arrows []event.Arrow) (delay int64, ok bool) {
	call := event.Launcher(arrows)
	if call == nil || !e.Kind.IsOperation() {
		return 0, false
	}
	return e.Start - call.Start, true
}

// A rowBuffer holds rows, and numbers the columns of the one that is being added.
type rowBuffer struct {
	rows     []parquet.Row
	values   []parquet.Value // of all rows
	argsText []byte          // that the values of the column args point into
	rowStart int             // the index in values of the current row's first
}

// reset empties the buffer and keeps its memory.
func (r *rowBuffer) reset() {
	*r = rowBuffer{rows: r.rows[:0], values: r.values[:0], argsText: r.argsText[:0]}
}

// beginRow starts a row with the values of its first columns.
func (r *rowBuffer) beginRow(first []parquet.Value) {
	r.rowStart = len(r.values)
	r.values = append(r.values, first...)
}

func (r *rowBuffer) endRow() { r.rows = append(r.rows, r.values[r.rowStart:]) }

// required adds the value of a column that is never null.
func (r *rowBuffer) required(v parquet.Value) { r.add(v, 0) }

// optional adds the value of a column, or null unless it is present.
func (r *rowBuffer) optional(present bool, v parquet.Value) {
	if present {
		r.add(v, 1)
	} else {
		r.add(parquet.Value{}, 0)
	}
}

func (r *rowBuffer) add(v parquet.Value, definitionLevel int) {
	column := len(r.values) - r.rowStart
	r.values = append(r.values, v.Level(0, definitionLevel, column))
}
