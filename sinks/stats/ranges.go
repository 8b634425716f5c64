package stats

import (
	"math"
	"slices"
	"sort"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/enclose"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
)

var rangeColumns = []table.Column[*row]{
	domainColumn("domain", "Domain"),
	table.Col("self_ns", "Self", table.Time, func(r *row) table.Value { return table.Int(r.self) }),
	table.Col("gpu_ns", "GPU time", table.Time, func(r *row) table.Value { return table.Int(r.gpuTime) }),
	table.Col("gpu_operations", "GPU ops", table.Count, func(r *row) table.Value { return table.Int(r.operations) }),
}

// A rangeTally counts each range once its children and its launches are known.
type rangeTally struct {
	sites   *sites
	rows    *durations
	sweep   *enclose.Sweep[*openRange]
	threads []nesting // by track
	work    []enclose.Work
}

type openRange struct {
	event.Event
	covered, coveredUntil int64 // by the ranges within it
	crosses               bool  // it began within a range, and ends after it
}

func newRangeTally(t *event.Trace, s *sites, rows *durations) *rangeTally {
	r := &rangeTally{sites: s, rows: rows, threads: make([]nesting, len(t.Tracks))}
	r.sweep = enclose.NewSweep(t, r.count)
	return r
}

func (r *rangeTally) add(e *event.Event, arrows []event.Arrow) {
	if enclose.Encloses(e) {
		open := &openRange{Event: *e, coveredUntil: math.MinInt64}
		r.threads[e.Track].add(open)
		r.sweep.Open(e.Track, e.Start, e.End, open)
	} else if e.Kind == event.Range && !e.Flags.Has(event.Mark) {
		r.count(&openRange{Event: *e}, nil)
	}
	r.work = enclose.Launched(r.work[:0], arrows, r.sites.ofTrack)
	for _, w := range r.work {
		r.sweep.Credit(e.Track, e.Start, e.End, w)
	}
}

func (r *rangeTally) finish() { r.sweep.Finish() }

// count adds a range to the row of each site at which it launched work.
func (r *rangeTally) count(open *openRange, work []enclose.Work) {
	if open.Flags.Has(event.Unselected) {
		return
	}
	if len(work) == 0 {
		work = []enclose.Work{{Site: r.sites.ofTrack(open.Track)}}
	}
	for _, w := range work {
		row := r.rows.row(rowKey{open.Name, open.Domain, w.Site})
		if row.add(&open.Event); !open.Flags.Has(event.Unclosed) {
			row.self += open.Duration() - open.covered
			row.gpuTime, row.operations = row.gpuTime+w.Busy, row.operations+w.Operations
		}
	}
}

// A nesting works out self times: what is left of a range without the ranges that
// lie wholly within it on its thread.
type nesting struct {
	open     []*openRange // latest end first
	crossing int
}

func (n *nesting) add(r *openRange) {
	for last := len(n.open) - 1; last >= 0 && n.open[last].End <= r.Start; last-- {
		if n.open[last].crosses {
			n.crossing--
		}
		n.open = n.open[:last]
	}
	around := sort.Search(len(n.open), func(i int) bool { return n.open[i].End < r.End })
	// Unless ranges cross, the innermost already covers this one for all the others.
	parents := n.open[:around]
	if n.crossing == 0 {
		parents = parents[max(around-1, 0):]
	}
	for _, parent := range parents {
		parent.covered += max(r.End-max(r.Start, parent.coveredUntil), 0)
		parent.coveredUntil = max(parent.coveredUntil, r.End)
	}
	if r.crosses = around < len(n.open); r.crosses {
		n.crossing++
	}
	n.open = slices.Insert(n.open, around, r)
}
