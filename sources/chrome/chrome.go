// Package chrome reads Chrome trace JSON: our own, that of the producers in one table
// (PyTorch, JAX, TensorFlow, ONNX Runtime and more) and any other. Programs reach it through sources.Open.
package chrome

import (
	"io"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/internal/spill"
	"github.com/traceconvert/trace-convert/sources/internal/gpu"
	"github.com/traceconvert/trace-convert/sources/internal/input"
	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
	"github.com/traceconvert/trace-convert/sources/internal/rebuild"
)

// readTrace emits the events of a trace.
func readTrace(f *input.File, rec *event.Recorder) error {
	rec.BeginInput(event.Input{Path: f.Name, Format: "Chrome trace JSON", EmptyHint: "its list of events has no slices and no counters"})
	file, err := f.Reader()
	if err != nil {
		return err
	}
	defer file.Close()
	rec.Input.KeepsTimes = isOurs(f.Head)
	r := newReader(rec, file, f.Budget)
	r.position = file.Position
	r.s.Repair(f.Salvage)
	return r.read(func(err error) error { return f.Broken(rec.Input, err) })
}

// A reader reads one trace. Its records are parsed on all cores, and taken in order.
type reader struct {
	*event.Recorder
	s        *jsonscan.Scanner
	position func() (done, total int64)
	records  jsonscan.ArrayReader[batch]
	timeline *rebuild.Timeline
	rows     *rowTable
	budget   *spill.Budget
	latest   int64 // the highest time so far

	rank      int
	host      string
	gpus      map[int]event.Group
	baseTimes map[*producer]int64

	exactKeys []exactKeyIDs
	// ourFlow is the category that our own files give an arrow that has none.
	ourFlow event.StringID

	part rebuild.Part // the one being made
	flow [1]rebuild.Flow
}

func newReader(rec *event.Recorder, text io.Reader, budget *spill.Budget) *reader {
	r := &reader{
		Recorder:  rec,
		s:         jsonscan.New(text),
		timeline:  rebuild.New(rec, budget),
		rows:      newRowTable(rec.Trace),
		rank:      event.NoRank,
		budget:    budget,
		baseTimes: map[*producer]int64{},
		exactKeys: internExactKeys(rec.Trace),
		ourFlow:   rec.Intern(dialect.PlainFlow),
	}
	known := r.timeline.KnownArgs()
	r.records.Parse = func(s *jsonscan.Scanner, b *batch) { b.parseRecord(s, known) }
	r.records.Take = r.takeBatch
	r.records.RecordKey = "ph"
	return r
}

// read reads the text and emits its events. salvage returns nil for a fault of the
// text that is to be passed over.
func (r *reader) read(salvage func(error) error) error {
	defer r.timeline.Close()
	if r.s.Peek() == '[' {
		r.records.MayBeUnclosed = true // as the format allows a bare array to be
		r.records.Read(r.s)
	} else {
		r.members()
		for r.s.ResumeAtMember(traceKeys...) {
			r.members()
		}
	}
	r.s.Account(r.Input)
	if err := salvage(r.s.End()); err != nil {
		return err
	}
	r.timeline.Offset = r.baseTime()
	if gpu.IsUnixTime(r.timeline.Offset + r.latest) {
		r.Input.Clock = event.UnixClock
	}
	for _, o := range r.rows.owners {
		o.Rank, o.Host, o.GPUs = r.rank, r.host, r.gpus
	}
	r.Input.Base = r.timeline.Offset
	r.addTranslators()
	return r.timeline.Emit(r.rows.list)
}

func (r *reader) takeBatch(b *batch) error {
	for i := range b.records {
		e := &b.records[i]
		args := b.args[e.argsStart:e.argsEnd]
		if e.hasPending {
			args = b.strings.resolveRecord(r.Recorder, e, args)
		}
		r.take(e, args)
	}
	b.reset()
	return r.Progress(r.position())
}
