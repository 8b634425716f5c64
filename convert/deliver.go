package convert

import (
	"cmp"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/parallel"
)

// A batch ends at whichever of these it reaches first.
const (
	batchEvents = 2048
	batchBytes  = 1 << 20
)

// order queues an event that has all its arrows.
func (p *pipeline) order(it *item) {
	if len(it.arrows) > 0 && it.Kind.CanLaunch() {
		p.outlineCall(it)
	}
	p.ordered.push(it)
}

// deliver passes the events to the sinks in order. The sinks work on one batch
// while the next is merged.
func (p *pipeline) deliver() error {
	p.progress.begin(deliverShare)
	d := delivery{pipeline: p, unnamed: p.trace.Intern("(unnamed)"), sums: make([]float64, len(p.trace.Tracks))}
	if err := p.eachSink(func(s Sink) error { return s.Begin(p.trace) }); err != nil {
		return err
	}
	writer := parallel.NewOrdered(func(*event.Batch) {}, func(b *event.Batch) error {
		return p.eachSink(func(s Sink) error { return s.Write(b) })
	})
	var err error
	for err == nil && !d.drained {
		err = cmp.Or(writer.Submit(d.fill), p.progress.step(d.delivered, p.ordered.len))
	}
	if err := cmp.Or(err, writer.Close(), p.ordered.Close()); err != nil {
		return err
	}
	for kind, n := range d.counts {
		if n > 0 {
			p.report.Events[event.Kind(kind)] = n
		}
	}
	return p.eachSink(Sink.End)
}

func (p *pipeline) eachSink(do func(Sink) error) error {
	for _, sink := range p.job.Sinks {
		if err := do(sink); err != nil {
			return err
		}
	}
	return nil
}

type delivery struct {
	*pipeline
	unnamed   event.StringID // viewers take an empty name for an error
	sums      []float64      // of the counters that come as changes, by track
	counts    [256]int64     // by kind
	delivered int64
	drained   bool
}

func (d *delivery) fill(b *event.Batch) {
	b.Reset()
	var it item
	for size := 0; len(b.Events) < batchEvents && size < batchBytes; size += len(it.args) {
		if !d.ordered.pop(&it) {
			d.drained = true
			break
		}
		d.finish(&it)
		b.Add(it.Event, it.args, it.arrows)
	}
	d.delivered += int64(len(b.Events))
}

// finish gives an event the form that sinks are promised, and counts it.
func (d *delivery) finish(it *item) {
	origin := d.trace.Origin
	it.Start, it.End, it.Name = it.Start-origin, it.End-origin, cmp.Or(it.Name, d.unnamed)
	for i := range it.arrows {
		a := &it.arrows[i]
		a.Start, a.End, a.Name = a.Start-origin, a.End-origin, cmp.Or(a.Name, d.unnamed)
		a.ID = d.census.finalID(a.ID)
		if a.Out {
			d.report.Arrows++
		}
	}
	if it.Flags.Has(event.Delta) {
		d.sums[it.Track] += it.Value
		it.Value, it.Flags = d.sums[it.Track], it.Flags&^event.Delta
	}
	if it.Flags.Has(event.Unclosed) {
		d.report.Unclosed++
	}
	if it.Kind.IsOperation() && event.Launcher(it.arrows) == nil {
		d.report.Unlaunched++
	}
	d.counts[it.Kind]++
}
