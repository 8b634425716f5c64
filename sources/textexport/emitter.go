package textexport

import (
	"math"
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/symbol"
	"github.com/traceconvert/trace-convert/sources/internal/csvscan"
	"github.com/traceconvert/trace-convert/sources/internal/cuda"
)

// An emitter makes events of the records that both tools print.
type emitter struct {
	*cuda.Emitter
	precision   precision
	kernelNames textMemo[event.StringID]
	calls       textMemo[event.Event]
	labels      textMemo[label]
	devices     textMemo[device]
	ids         textMemo[identifier]
	copyNames   map[[3]event.StringID]event.StringID
}

func newEmitter(rec *event.Recorder) *emitter {
	e := &emitter{Emitter: cuda.NewEmitter(rec, nil), copyNames: map[[3]event.StringID]event.StringID{}}
	e.kernelNames = newTextMemo(func(name string) event.StringID { return e.Intern(symbol.Readable(name)) })
	e.calls = newTextMemo(e.describeCall)
	e.labels = newTextMemo(e.parseLabel)
	e.devices = newTextMemo(e.parseDevice)
	e.ids = newTextMemo(e.parseIdentifier)
	return e
}

// A device is a cell such as "Tesla T4 (0)". Its number is event.NoDevice if it names no GPU.
type device struct {
	number int
	model  event.StringID
}

func (e *emitter) parseDevice(text string) device {
	text, _, _ = strings.Cut(text, "), ") // the first of two
	text = strings.TrimSuffix(text, ")")
	open := strings.LastIndexByte(text, '(')
	number, err := strconv.ParseUint(text[open+1:], 10, 16)
	if err != nil {
		return device{number: event.NoDevice}
	}
	return device{number: int(number), model: e.Intern(strings.TrimSpace(text[:max(open, 0)]))}
}

// An identifier is a context's or a stream's. nvprof prints the name of one that has a name,
// in place of its number, so that one is given a number that CUDA does not use.
type identifier struct {
	number int64
	name   event.StringID
}

func (e *emitter) parseIdentifier(text string) identifier {
	const firstInvented = 1_000_000
	number, err := strconv.ParseFloat(text, 64) // a spreadsheet may have written 7.00 or 7E+00
	isNumber := err == nil && number >= 0 && number <= math.MaxUint32 && number == math.Trunc(number)
	if isNumber || text == "" || text == "None" {
		return identifier{number: int64(number)}
	}
	return identifier{number: firstInvented + int64(len(e.ids.values)), name: e.Intern(text)}
}

// describeCall tells the library by the name, since the tables do not state it.
func (e *emitter) describeCall(name string) event.Event {
	return event.Event{Kind: event.API, Name: e.Intern(cuda.PlainCallName(name)), Domain: e.Intern(cuda.LibraryOfCall(name))}
}

func (e *emitter) emitCall(thread event.TrackID, r *record) {
	call := e.calls.get(r.name)
	call.Track, call.Correlation = thread, uint64(max(r.correlation, 0))
	if r.result > 0 {
		e.Args.Int(e.Keys.ReturnValue, r.result)
	}
	e.emitAfterPrevious(call, r)
}

// emitAfterPrevious records an event of a track whose events follow one another.
func (e *emitter) emitAfterPrevious(ev event.Event, r *record) {
	if r.start == csvscan.Absent || r.duration == csvscan.Absent {
		e.Drop(ev.Kind.String() + " records with no timestamps")
		return
	}
	ev.Start = e.precision.place(ev.Track, r.start, r.duration)
	ev.End = ev.Start + r.duration
	if ev.Kind.IsOperation() {
		e.precision.addOperation(r.duration)
	}
	e.Emit(ev)
}

// group returns the GPU that a record names.
func (e *emitter) group(p event.ProcessID, d device) event.GroupID {
	id := e.GPU(p, d.number)
	if d.model != 0 {
		e.Groups[id].Model = d.model
	}
	return id
}

// rowOn returns a named row of a record's GPU, or of the process if it names none.
func (e *emitter) rowOn(p event.ProcessID, r *record, role event.Role, name string) event.TrackID {
	if d := e.devices.get(r.device); d.number != event.NoDevice {
		return e.GroupTrack(e.group(p, d), role, name)
	}
	return e.ProcessTrack(p, role, name)
}

// A textMemo remembers a function's result for each text, and allocates only for a new one.
type textMemo[V any] struct {
	compute func(string) V
	values  map[string]V
}

func newTextMemo[V any](compute func(string) V) textMemo[V] {
	return textMemo[V]{compute: compute, values: map[string]V{}}
}

func (m textMemo[V]) get(text []byte) V {
	v, isKnown := m.values[string(text)]
	if !isKnown {
		v = m.compute(string(text))
		m.values[string(text)] = v
	}
	return v
}
