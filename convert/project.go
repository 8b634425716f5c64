package convert

import (
	"cmp"
	"math"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/enclose"
	"github.com/traceconvert/trace-convert/internal/spill"
)

// An outline is as much of a range, or of a call's work on one GPU, as
// projection needs.
type outline struct {
	start, end int64
	thread     event.TrackID
	label      rangeLabel   // of a range
	work       enclose.Work // of a call
}

type rangeLabel struct{ name, domain event.StringID }

func (o *outline) isCall() bool { return o.work.Operations > 0 }

// outlineKey orders by start, ranges before calls, and then longest first.
func outlineKey(o *outline) spill.Key {
	key := spill.Key{Hi: spill.Signed(o.start), Lo: math.MaxInt64 - uint64(o.end-o.start)}
	if o.isCall() {
		key.Lo |= 1 << 63
	}
	return key
}

func (p *pipeline) outlineRange(it *item) {
	p.nesting.Put(outline{start: it.Start, end: it.End, thread: it.Track, label: rangeLabel{it.Name, it.Domain}})
}

func (p *pipeline) outlineCall(it *item) {
	// A call with arrows of its own can come before its thread's ranges are read.
	if !p.census.tracks[it.Track].hasRanges && !p.census.hasArrows {
		return
	}
	var gpus [4]enclose.Work
	for _, w := range enclose.Launched(gpus[:0], p.trace, it.arrows) {
		p.nesting.Put(outline{start: it.Start, end: it.End, thread: it.Track, work: w})
	}
}

// project adds, for each range and each GPU on which it launched work, a slice
// from the first start to the last end of that work.
func (p *pipeline) project() error {
	p.progress.begin(projectShare)
	threads := make([]enclose.Thread[rangeLabel], len(p.trace.Tracks))
	emit := p.projector()
	for n := 0; ; n++ {
		o, _ := p.nesting.Next()
		if o == nil {
			break
		}
		thread := &threads[o.thread]
		thread.Close(o.start, emit)
		if o.isCall() {
			thread.Credit(o.end, o.work)
		} else {
			thread.Open(o.label, o.end)
		}
		if n%progressInterval == 0 {
			if err := cmp.Or(p.err(), p.progress.step(0, 1)); err != nil {
				return err
			}
		}
	}
	for i := range threads {
		threads[i].Close(math.MaxInt64, emit)
	}
	return p.nesting.Close()
}

// projector returns the function that emits the projections of a closed range.
func (p *pipeline) projector() func(rangeLabel, []enclose.Work) {
	var (
		operations = p.trace.Intern("operations")
		busy       = p.trace.Intern("gpu time (ns)")
		rows       = map[event.GroupID]event.TrackID{}
		projected  = item{Event: &event.Event{Kind: event.GPURange}}
	)
	return func(label rangeLabel, work []enclose.Work) {
		for _, w := range work {
			process := p.trace.Groups[w.GPU].Process
			if w.GPU == 0 || p.census.processes[process].projected {
				continue
			}
			row, ok := rows[w.GPU]
			if !ok {
				row = p.trace.GroupTrack(w.GPU, event.RangesTrack, "Ranges")
				rows[w.GPU] = row
			}
			e := projected.Event
			e.Start, e.End, e.Track, e.Name, e.Domain = w.Start, w.End, row, label.name, label.domain
			projected.process, projected.args = process, projected.args[:0]
			projected.args.Int(operations, w.Operations)
			projected.args.Int(busy, w.Busy)
			p.ordered.push(&projected)
		}
	}
}
