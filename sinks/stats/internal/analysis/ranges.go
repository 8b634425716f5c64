package analysis

import (
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/classify"
	"github.com/traceconvert/trace-convert/internal/enclose"
)

// A RangeRow sums up the ranges that have one key.
type RangeRow struct {
	DurationRow
	Family event.StringID
	// Self is their time outside the ranges within them.
	Self int64
	// GPUTime and Operations sum up the work that they launched, their children's included.
	GPUTime, Operations int64
}

// Ranges collects ranges by domain, and by name or by family. It counts each once its
// children and its launches are known.
type Ranges struct {
	trace         *event.Trace
	sites         *Sites
	byFamily      bool
	repeatsRanges bool
	index         rowIndex[RangeRow]
	sweep         *enclose.Sweep[*openRange]
	nestings      []nesting      // by track
	spare         []*openRange   // records of counted ranges, to be used again
	launched      []enclose.Work // the work of the current call
}

// NewRanges returns the collector of ranges.
func NewRanges(p *Pass) *Ranges {
	r := &Ranges{trace: p.Trace, sites: p.Sites, byFamily: p.ByFamily, nestings: make([]nesting, len(p.Trace.Tracks))}
	r.sweep = enclose.NewSweep(p.Trace, r.close)
	return r
}

// Add implements [Collector].
func (r *Ranges) Add(b *event.Batch) {
	for i := range b.Events {
		e := &b.Events[i]
		if !e.Kind.CanLaunch() {
			continue
		}
		if enclose.Encloses(e) {
			r.open(e)
		} else if e.Kind == event.Range && !e.Flags.Has(event.Mark) {
			r.count(e, e.Duration(), nil)
		}
		r.launched = enclose.Launched(r.launched[:0], b.Arrows(i), r.sites.ofTrack)
		for _, work := range r.launched {
			r.sweep.Credit(e.Track, e.Start, e.End, work)
		}
	}
}

func (r *Ranges) open(e *event.Event) {
	record := r.newRecord()
	*record = openRange{Event: *e}
	r.nestings[e.Track].add(record)
	r.sweep.OpenRange(e, record)
}

func (r *Ranges) newRecord() *openRange {
	last := len(r.spare) - 1
	if last < 0 {
		return &openRange{}
	}
	record := r.spare[last]
	r.spare = r.spare[:last]
	return record
}

// close counts a range. The sweep calls it once events start after the range's end.
func (r *Ranges) close(record *openRange, launched []enclose.Work) {
	r.count(&record.Event, record.selfTime(), launched)
	// The nesting must let go of the record before it is used again.
	r.nestings[record.Track].dropEndedBy(record.End)
	r.spare = append(r.spare, record)
}

// count adds a range to the row of each site at which it launched work, or else to
// the row of its own site.
func (r *Ranges) count(e *event.Event, selfTime int64, launched []enclose.Work) {
	if !isSelected(e) {
		return
	}
	if len(launched) == 0 {
		launched = []enclose.Work{{Site: r.sites.ofTrack(e.Track)}}
	}
	r.repeatsRanges = r.repeatsRanges || len(launched) > 1
	for _, work := range launched {
		row := r.rowOf(e, work.Site)
		row.addEvent(e)
		if !e.Flags.Has(event.Unclosed) {
			row.Self += selfTime
			row.GPUTime += work.Busy
			row.Operations += work.Operations
		}
	}
}

// rowOf returns a range's row at a site. The row of a family keeps the name of its ranges, number
// and all, for as long as they have just one.
func (r *Ranges) rowOf(e *event.Event, site SiteID) *RangeRow {
	family := r.trace.Family(e.Name)
	key := Key{Name: e.Name, Domain: e.Domain, Site: site}
	if r.byFamily {
		key.Name = family
	}
	row, isNew := r.index.get(key)
	switch {
	case isNew:
		row.Key, row.Family = key, family
		if name := r.trace.Strings[e.Name]; name == classify.OperatorName(name) {
			row.Name = e.Name
		}
	case row.Name != e.Name:
		row.Name = family
	}
	return row
}

// Finish implements [Collector].
func (r *Ranges) Finish() {
	r.sweep.Finish()
	slices.SortFunc(r.index.rows, func(a, b *RangeRow) int {
		return compareDurationRows(r.trace, &a.DurationRow, &b.DurationRow)
	})
}

// Rows returns the rows, the largest total first.
func (r *Ranges) Rows() []*RangeRow { return r.index.rows }

// RepeatsRanges reports whether some range counts in several rows.
func (r *Ranges) RepeatsRanges() bool { return r.repeatsRanges }
