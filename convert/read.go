package convert

import (
	"cmp"
	"math"

	"github.com/traceconvert/trace-convert/convert/event"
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
	p.trace.Origin, p.trace.Span = p.census.span()
	p.warnOfEmptyInputs()
	return p.err()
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
	if it.Kind == event.Range && !it.Flags.Has(event.Mark|event.Unprojected) {
		p.outlineRange(it)
	}
	if it.Correlation != 0 {
		p.unlinked.push(it)
	} else {
		p.order(it)
	}
}

// closeUnclosed lets each slice with no end run to the end of its input.
func (p *pipeline) closeUnclosed() error {
	ends := map[*event.Input]int64{}
	for id, process := range p.trace.Processes {
		end, seen := ends[process.Input]
		if !seen {
			end = math.MinInt64
		}
		ends[process.Input] = max(end, p.census.processes[id].end)
	}
	for it := (item{}); p.unclosed.pop(&it); {
		it.End = ends[p.trace.Processes[it.process].Input]
		p.route(&it)
	}
	return p.unclosed.Close()
}

func (p *pipeline) warnOfEmptyInputs() {
	filled := map[*event.Input]bool{}
	for id, process := range p.trace.Processes {
		if p.census.processes[id].events > 0 {
			filled[process.Input] = true
		}
	}
	for _, in := range p.trace.Inputs {
		if !filled[in] {
			in.Warn("the profile holds no events; %s", cmp.Or(in.EmptyHint, "nothing was traced"))
		}
	}
}
