package analysis

import (
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
)

// A GPUTotal sums up the durations of one process's work on one GPU, by category.
type GPUTotal struct {
	Site                    Site
	Count                   int64
	Kernels, Graphs, Memory int64
	// Communication is a part of Kernels.
	Communication int64
}

// GPUTotals collects the total of each GPU, however the pass splits its rows.
type GPUTotals struct {
	sites       *Sites
	categorizer *categorizer
	bySite      []GPUTotal
}

// NewGPUTotals returns the collector of each GPU's total.
func NewGPUTotals(p *Pass) *GPUTotals {
	sites := NewSites(p.Trace, Split{Process: true, Device: true})
	g := &GPUTotals{sites: sites, categorizer: newCategorizer(p.Trace)}
	for _, site := range sites.list {
		g.bySite = append(g.bySite, GPUTotal{Site: site})
	}
	return g
}

// Add implements [Collector].
func (g *GPUTotals) Add(b *event.Batch) {
	for i := range b.Events {
		e := &b.Events[i]
		if isSelected(e) && !e.Flags.Has(event.Unclosed) {
			g.bySite[g.sites.ofTrack(e.Track)].add(e, g.categorizer.categoryOf(e))
		}
	}
}

func (t *GPUTotal) add(e *event.Event, category Category) {
	switch category {
	case Kernels:
		t.Kernels = addSaturating(t.Kernels, e.Duration())
		if e.Class == event.Communication {
			t.Communication = addSaturating(t.Communication, e.Duration())
		}
	case Graphs:
		t.Graphs = addSaturating(t.Graphs, e.Duration())
	case Memory:
		t.Memory = addSaturating(t.Memory, e.Duration())
	default:
		return
	}
	t.Count++
}

// Finish implements [Collector].
func (g *GPUTotals) Finish() {}

// Rows returns the GPUs that did any work, in the order of their first tracks.
func (g *GPUTotals) Rows() []GPUTotal {
	return slices.DeleteFunc(slices.Clone(g.bySite), func(t GPUTotal) bool { return t.Count == 0 || t.Site.Group == 0 })
}
