package convert

import (
	"cmp"
	"slices"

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

// deliver passes the selected events to the sinks in order. The sinks work on one
// batch while the next is merged.
func (p *pipeline) deliver() error {
	p.progress.begin(deliverShare)
	d := delivery{pipeline: p, unnamed: p.trace.Intern("(unnamed)"), sums: make([]float64, len(p.trace.Tracks))}
	var err error
	if d.filter, err = p.newFilter(); err != nil {
		return err
	}
	d.withContext = d.filter != nil && slices.ContainsFunc(p.job.Sinks, wantsContext)
	if err := p.eachSink(func(s Sink) error { return s.Begin(p.trace) }); err != nil {
		return err
	}
	writer := parallel.NewOrdered(func(*batches) {}, d.write)
	for err == nil && !d.drained {
		err = cmp.Or(writer.Submit(d.fill), p.progress.step(d.popped, p.ordered.len))
	}
	if err := cmp.Or(err, writer.Close(), p.ordered.Close()); err != nil {
		return err
	}
	d.conclude()
	return p.eachSink(Sink.End)
}

func wantsContext(s Sink) bool {
	c, ok := s.(ContextSink)
	return ok && c.WantsContext()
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
	filter      *filter // nil if everything is selected
	withContext bool
	unnamed     event.StringID // viewers take an empty name for an error
	sums        []float64      // of the counters that come as changes, by track
	counts      [256]int64     // by kind
	silence     silence
	popped      int64
	drained     bool
}

// batches is one stretch of the stream, without and with the unselected events.
type batches struct{ selected, all event.Batch }

func (d *delivery) write(b *batches) error {
	return d.eachSink(func(s Sink) error {
		if d.withContext && wantsContext(s) {
			return s.Write(&b.all)
		}
		return s.Write(&b.selected)
	})
}

func (d *delivery) fill(b *batches) {
	b.selected.Reset()
	b.all.Reset()
	var it item
	for n, size := 0, 0; n < batchEvents && size < batchBytes; n, size = n+1, size+len(it.args) {
		if !d.ordered.pop(&it) || d.filter != nil && !d.withContext && d.filter.window.IsOver(it.Start-d.trace.Origin) {
			d.drained = true
			return
		}
		d.popped++
		if d.finish(&it); d.filter != nil {
			d.filter.mark(&it)
		}
		if d.withContext {
			b.all.Add(it.Event, it.args, it.arrows)
		}
		if !it.Flags.Has(event.Unselected) {
			d.count(&it)
			b.selected.Add(it.Event, it.args, it.arrows)
		}
	}
}

// finish gives an event the form that sinks are promised.
func (d *delivery) finish(it *item) {
	origin := d.trace.Origin
	it.Start, it.End, it.Name = it.Start-origin, it.End-origin, cmp.Or(it.Name, d.unnamed)
	for i := range it.arrows {
		a := &it.arrows[i]
		if a.Unclosed && a.End <= a.Start {
			a.End = d.extents[d.inputOf(a.Track)].end
		}
		a.Start, a.End, a.Name = a.Start-origin, a.End-origin, cmp.Or(a.Name, d.unnamed)
		a.ID = d.census.finalID(a.ID)
	}
	if it.Flags.Has(event.Delta) {
		d.sums[it.Track] += it.Value
		it.Value, it.Flags = d.sums[it.Track], it.Flags&^event.Delta
	}
	d.silence.note(it.Event)
}

func (d *delivery) count(it *item) {
	for i := range it.arrows {
		if a := &it.arrows[i]; a.Out && !a.Unselected {
			d.report.Arrows++
		}
	}
	if it.Flags.Has(event.Unclosed) {
		d.report.Unclosed++
	}
	if it.Kind.IsOperation() && event.Launcher(it.arrows) == nil {
		d.report.Unlaunched++
	}
	d.counts[it.Kind]++
}

// conclude fills in the report, and warns of what only shows at the end.
func (d *delivery) conclude() {
	for kind, n := range d.counts {
		if n > 0 {
			d.report.Events[event.Kind(kind)] = n
		}
	}
	if !d.clocksDoubted {
		d.silence.warn(d.trace)
	}
	if d.filter != nil && d.report.Total() == 0 && len(d.extents) > 0 {
		d.trace.Warnings = append(d.trace.Warnings, "the selection matches nothing; "+d.holdings())
	}
}

func (p *pipeline) inputOf(track event.TrackID) *event.Input {
	return p.trace.Processes[p.trace.Tracks[track].Process].Input
}
