package stats

import (
	"cmp"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
)

type rowKey struct {
	name, domain event.StringID
	site         uint32
}

// A row is the events of one name.
type row struct {
	rowKey
	samples
	report *durations

	bytes, sizedTime int64 // of the events that state a size
	hasBytes         bool
	unclosed         int64 // these count nowhere else
	// Of ranges only.
	self, gpuTime, operations int64
}

func (r *row) add(e *event.Event) {
	if e.Flags.Has(event.Unclosed) {
		r.unclosed++
		return
	}
	if r.samples.add(e.Duration()); e.Flags.Has(event.Sized) {
		r.bytes, r.sizedTime, r.hasBytes = addSaturating(r.bytes, int64(min(e.Value, 1<<62))), r.sizedTime+e.Duration(), true
	}
}

// durations is the rows of one report.
type durations struct {
	trace *event.Trace
	rows  []*row
	total int64
	// Most names have one row, which is found without hashing.
	first []*row // by name
	more  map[rowKey]*row
}

func newDurations(t *event.Trace) *durations { return &durations{trace: t, more: map[rowKey]*row{}} }

func (d *durations) row(key rowKey) *row {
	if int(key.name) >= len(d.first) {
		d.first = append(d.first, make([]*row, int(key.name)+1-len(d.first))...)
	}
	r := d.first[key.name]
	if r != nil && r.rowKey != key {
		r = d.more[key]
	}
	if r == nil {
		r = &row{rowKey: key, report: d}
		if d.rows = append(d.rows, r); d.first[key.name] == nil {
			d.first[key.name] = r
		} else {
			d.more[key] = r
		}
	}
	return r
}

func (r *row) text(id event.StringID) table.Value { return table.String(r.report.trace.Strings[id]) }

// durationColumns come first in every such report. Scripts depend on their order.
var durationColumns = []table.Column[*row]{
	table.Col("name", "Name", table.Name, func(r *row) table.Value { return r.text(r.name) }),
	table.Col("count", "Count", table.Count, func(r *row) table.Value { return table.Int(r.count) }),
	table.Col("total_ns", "Total", table.Time, func(r *row) table.Value { return table.Int(r.total) }),
	table.Col("percent", "Share", table.Share, func(r *row) table.Value { return table.Ratio(r.total, max(r.report.total, 1)) }),
	table.Col("mean_ns", "Mean", table.MeanTime, (*row).mean),
	table.Col("median_ns", "Median?", table.MeanTime, (*row).median),
	table.Col("min_ns", "Min?", table.Time, (*row).least),
	table.Col("max_ns", "Max?", table.Time, (*row).most),
	table.Col("stddev_ns", "", table.MeanTime, (*row).deviation),
	table.Col("p95_ns", "P95?", table.Time, (*row).p95),
}

var bytesColumns = []table.Column[*row]{
	table.Col("bytes", "Bytes", table.Bytes, func(r *row) table.Value {
		if !r.hasBytes {
			return table.Value{}
		}
		return table.Int(r.bytes)
	}),
	table.Col("bandwidth_gb_s", "Bandwidth", table.Rate, func(r *row) table.Value { return table.Float(float64(r.bytes) / float64(r.sizedTime)) }),
}

func domainColumn(key, title string) table.Column[*row] {
	return table.Col(key, title, table.Name, func(r *row) table.Value { return r.text(r.domain) })
}

// durationsOf returns the maker of a category's table, with further columns.
func durationsOf(c category, title string, more ...table.Column[*row]) func(*tally, bool) *table.Table {
	return func(t *tally, _ bool) *table.Table {
		d, text := t.durations[c], t.trace.Strings
		slices.SortFunc(d.rows, func(a, b *row) int {
			if a.total != b.total {
				return cmp.Compare(b.total, a.total)
			}
			return cmp.Or(cmp.Compare(text[a.name], text[b.name]), cmp.Compare(text[a.domain], text[b.domain]), cmp.Compare(a.site, b.site))
		})
		unclosed := table.Col("unclosed", "", table.Count, func(r *row) table.Value { return table.Int(r.unclosed) })
		for _, r := range d.rows {
			if d.total = addSaturating(d.total, r.total); r.unclosed > 0 {
				unclosed.Title = "Unclosed"
			}
		}
		columns := slices.Concat(durationColumns, more, []table.Column[*row]{unclosed}, siteColumns(t.sites, func(r *row) uint32 { return r.site }))
		return table.New("", title, d.rows, columns...)
	}
}
