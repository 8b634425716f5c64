package sources

import (
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/format"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// withoutProcesses returns read without the events of some processes, which are given by
// the order in which read adds them.
func withoutProcesses(read format.ReadFunc, omitted map[int]bool) format.ReadFunc {
	return func(env *input.Env, rec *event.Recorder) error {
		filter := &processFilter{to: rec, first: len(rec.Processes), omitted: omitted}
		filter.from = event.NewRecorder(rec.Trace, filter)
		err := read(env, filter.from)
		rec.Input = filter.from.Input
		return err
	}
}

// A processFilter passes events from one recorder to another of the same trace.
type processFilter struct {
	from, to *event.Recorder
	first    int // the id of the profile's first process
	omitted  map[int]bool
}

// Receive implements event.Receiver.
func (f *processFilter) Receive(e *event.Event, args event.Args, arrows []event.Arrow) {
	if f.omitted[int(f.to.Tracks[e.Track].Process)-f.first] {
		return
	}
	f.to.Input = f.from.Input
	f.to.Args = append(f.to.Args, args...)
	f.to.Arrows = append(f.to.Arrows, arrows...)
	f.to.Emit(*e)
}

// Progress implements event.Receiver.
func (f *processFilter) Progress(done, total int64) error { return f.to.Progress(done, total) }
