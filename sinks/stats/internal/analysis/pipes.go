package analysis

import (
	"cmp"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sinks/internal/listing"
)

// A Pipe sums up the instructions that one pipe of a SIMD issued.
type Pipe struct {
	Track                *event.Track
	Instructions, Cycles int64
	// Busy is the union of the instructions. EngineSpan is the time from the first to
	// the last instruction of the pipe's shader engine. Both are in the trace's unit.
	Busy, EngineSpan int64

	start, end int64
}

// Pipes collects the use of each pipe in a thread trace.
type Pipes struct {
	trace   *event.Trace
	keys    listing.Keys
	domains pipeDomains
	byTrack []*Pipe
	rows    []*Pipe
}

// NewPipes returns the collector of pipes.
func NewPipes(p *Pass) *Pipes {
	t := p.Trace
	return &Pipes{trace: t, keys: listing.NewKeys(t), domains: newPipeDomains(t), byTrack: make([]*Pipe, len(t.Tracks))}
}

// Add implements [Collector].
func (p *Pipes) Add(b *event.Batch) {
	for i := range b.Events {
		e := &b.Events[i]
		if !p.domains.has(e.Domain) || !isSelected(e) {
			continue
		}
		track := &p.trace.Tracks[e.Track]
		if track.Unit == nil {
			continue
		}
		pipe := p.byTrack[e.Track]
		if pipe == nil {
			pipe = &Pipe{Track: track, start: e.Start}
			p.byTrack[e.Track] = pipe
		}
		pipe.Instructions++
		pipe.Cycles += p.keys.Decode(e, b.Args(i)).Cycles
		pipe.Busy += max(e.End-max(e.Start, pipe.end), 0)
		pipe.end = max(pipe.end, e.End)
	}
}

// Finish implements [Collector].
func (p *Pipes) Finish() {
	type engineKey struct {
		process event.ProcessID
		number  int
	}
	byEngine := map[engineKey][]*Pipe{}
	for _, pipe := range p.byTrack {
		if pipe != nil {
			key := engineKey{process: pipe.Track.Process, number: pipe.Track.Unit.Engine}
			byEngine[key] = append(byEngine[key], pipe)
			p.rows = append(p.rows, pipe)
		}
	}
	for _, pipes := range byEngine {
		setEngineSpan(pipes)
	}
}

// setEngineSpan gives the pipes of one shader engine the span of them all.
func setEngineSpan(pipes []*Pipe) {
	start, end := pipes[0].start, pipes[0].end
	for _, pipe := range pipes {
		start = min(start, pipe.start)
		end = max(end, pipe.end)
	}
	for _, pipe := range pipes {
		pipe.EngineSpan = end - start
	}
}

// Rows returns the pipes that issued something, in the order of the hardware.
func (p *Pipes) Rows() []*Pipe {
	return slices.SortedStableFunc(slices.Values(p.rows), func(a, b *Pipe) int {
		return cmp.Or(
			cmp.Compare(a.Track.Process, b.Track.Process),
			cmp.Compare(a.Track.Unit.Engine, b.Track.Unit.Engine),
			cmp.Compare(a.Track.ID, b.Track.ID),
		)
	})
}

// Busiest returns the same pipes, the most cycles first.
func (p *Pipes) Busiest() []*Pipe {
	return slices.SortedStableFunc(slices.Values(p.rows), func(a, b *Pipe) int { return cmp.Compare(b.Cycles, a.Cycles) })
}
