package convert

import (
	"cmp"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/enclose"
)

// read takes in the events of every source.
func (p *pipeline) read() error {
	rec := event.NewRecorder(p.trace, intake{p})
	share := readShare / float64(len(p.job.Sources))
	for _, source := range p.job.Sources {
		p.progress.begin(share)
		if err := source.Read(rec); err != nil {
			return err
		}
	}
	p.census.grow(p.trace)
	p.extents = p.census.extents(p.trace)
	p.warnOfEmptyInputs()
	return cmp.Or(p.err(), checkUnits(p.trace))
}

// intake is the pipeline as sources see it.
type intake struct{ *pipeline }

func (in intake) Receive(e *event.Event, args event.Args, arrows []event.Arrow) {
	it := item{e, in.trace.Tracks[e.Track].Process, args, arrows}
	in.census.count(in.trace, &it)
	if e.Flags.Has(event.Unclosed) && e.End == e.Start {
		in.unclosed.push(&it)
	} else {
		in.route(&it)
	}
}

func (in intake) Progress(done, total int64) error {
	return cmp.Or(in.err(), in.progress.step(done, total))
}

// route sends an event to the first stage that it needs.
func (p *pipeline) route(it *item) {
	if enclose.Encloses(it.Event) {
		p.outlineRange(it)
	} else if it.Kind == event.Range {
		p.landmarks.note(it.Name, it.Track, extent{it.Start, it.End}, nil)
	}
	if it.Correlation != 0 {
		p.unlinked.push(it)
	} else {
		p.order(it)
	}
}

// closeUnclosed lets each slice with no end run to the end of its input.
func (p *pipeline) closeUnclosed() error {
	for it := (item{}); p.unclosed.pop(&it); {
		it.End = p.extents[p.trace.Processes[it.process].Input].end
		p.route(&it)
	}
	return p.unclosed.Close()
}

func (p *pipeline) warnOfEmptyInputs() {
	for _, in := range p.trace.Inputs {
		if _, filled := p.extents[in]; !filled && in.ThreadTrace.Samples() == 0 {
			in.Warn("the profile holds no events; %s", cmp.Or(in.EmptyHint, "nothing was traced"))
		}
	}
}
