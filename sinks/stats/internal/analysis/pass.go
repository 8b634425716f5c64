// Package analysis sums up the events of a trace. Each collector gathers one kind
// of figure from the batches, and returns typed rows. Nothing here prints.
package analysis

import (
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/collective"
)

// A Collector gathers figures from the events of a trace.
type Collector interface {
	// Add takes the next batch. Events come by start, and include those with the
	// flag Unselected, which count nowhere but may explain others.
	Add(*event.Batch)
	// Finish is called once, after the last batch. The results are ready after it.
	Finish()
}

// A Pass is one reading of a trace, by the collectors that were asked for.
type Pass struct {
	Trace *event.Trace
	// Matching has the collectives. If it is nil, all communication kernels count as unmatched.
	Matching *collective.Matching
	// Sites says how rows are split by where their events ran. EventSites also splits them by
	// range, step and grid, for the collectors that count single events.
	Sites, EventSites *Sites
	KernelNames       KernelNames
	// ByFamily says that [Ranges] has a row for each family, and not for each name.
	ByFamily bool

	collectors []Collector
}

// NewPass returns a pass that has no collectors yet.
func NewPass(t *event.Trace, split Split) *Pass {
	return &Pass{Trace: t, Sites: NewSites(t, split.ofTracks()), EventSites: NewSites(t, split), KernelNames: newKernelNames(t)}
}

// Use returns the pass's collector of type C, and creates it if this is its first
// use. So reports that need the same figures share the work. It must be called
// before the first batch.
func Use[C Collector](p *Pass, create func(*Pass) C) C {
	for _, c := range p.collectors {
		if existing, ok := c.(C); ok {
			return existing
		}
	}
	created := create(p)
	p.collectors = append(p.collectors, created)
	return created
}

// Add gives a batch to every collector.
func (p *Pass) Add(b *event.Batch) {
	for _, c := range p.collectors {
		c.Add(b)
	}
}

// Finish finishes every collector. One that uses another finishes after it.
func (p *Pass) Finish() {
	for _, c := range p.collectors {
		c.Finish()
	}
}

func isSelected(e *event.Event) bool { return !e.Flags.Has(event.Unselected) }
