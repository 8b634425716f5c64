package stats

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
)

// negligibleShare is the share of its report, in percent, below which a row cannot fail.
const negligibleShare = 1

// A side is a row in one of the two runs. Its count is 0 if that run lacks it.
type side struct {
	count, total             int64
	spread, min, median, p95 float64
}

func (s side) mean() float64 { return float64(s.total) / float64(s.count) }

// A change is one row in both runs.
type change struct {
	report, name, domain string
	before, after        side
	share                float64 // of the report, in the run where it is larger
	isReal, fails        bool
}

func (c *change) inBoth() bool { return c.before.count > 0 && c.after.count > 0 }

// growth is that of the mean, in percent.
func (c *change) growth() float64 { return 100 * (c.after.mean()/c.before.mean() - 1) }

// exceedsSpread reports whether the mean has moved by more than chance would move
// it: by three standard errors, and by the samples' deviation. A kernel that runs
// at many sizes has a wide deviation, so it is also enough if its minimum, median
// and 95th percentile have each moved by half as much as the mean has, in percent.
func (c *change) exceedsSpread() bool {
	a, b := c.before, c.after
	moved, growth := math.Abs(b.mean()-a.mean()), b.mean()/a.mean()-1
	follows := func(before, after float64) bool { return before > 0 && (after/before-1)/growth >= 0.5 }
	return moved > 3*math.Sqrt(a.spread*a.spread/float64(a.count)+b.spread*b.spread/float64(b.count)) &&
		(moved > math.Hypot(a.spread, b.spread)/math.Sqrt2 || follows(a.min, b.min) && follows(a.median, b.median) && follows(a.p95, b.p95))
}

// realChange is the change of the total, without a change of the mean that is within the spread.
func (c *change) realChange() float64 {
	if c.inBoth() && !c.isReal {
		return float64(c.after.count-c.before.count) * c.before.mean()
	}
	return float64(c.after.total - c.before.total)
}

func (c *change) status() string {
	switch {
	case c.before.count == 0:
		return "new"
	case c.after.count == 0:
		return "vanished"
	case c.isReal && c.growth() > 0:
		return "slower"
	case c.isReal:
		return "faster"
	case c.before.count != c.after.count && c.report != totalReport:
		return "count"
	}
	return "noise"
}

// totalReport is the report of the row that sums up kernels, graphs, copies and fills.
const totalReport = "total"

// A Diff is how one run differs from another.
type Diff struct {
	total   change
	changes []*change
}

// Compare compares the reports that both runs have. A kernel, a range or the total
// GPU time fails if it grows by more than limit percent, which may be infinite.
func Compare(before, after *Baseline, limit float64) *Diff {
	d := &Diff{total: change{report: totalReport, name: "total GPU time", before: side{count: 1}, after: side{count: 1}}}
	var realChange float64
	for _, r := range reports {
		a, inBefore := before.reports[r.name]
		b, inAfter := after.reports[r.name]
		if !inBefore || !inAfter {
			continue
		}
		for _, c := range pair(r.name, a, b) {
			c.isReal = c.inBoth() && c.exceedsSpread()
			c.fails = (r.name == "kernels" || r.name == "ranges") && c.isReal && c.growth() > limit && c.share >= negligibleShare
			if r.name == "kernels" || r.name == "graphs" || r.name == "memory" {
				d.total.before.total += c.before.total
				d.total.after.total += c.after.total
				realChange += c.realChange()
			}
			if c.before.count != c.after.count || c.before.total != c.after.total {
				d.changes = append(d.changes, c)
			}
		}
	}
	d.total.isReal = math.Abs(realChange) > math.Abs(float64(d.total.after.total-d.total.before.total))/2
	d.total.fails = d.total.growth() > limit && 100*realChange/float64(d.total.before.total) > limit
	slices.SortStableFunc(d.changes, func(a, b *change) int {
		return cmp.Compare(math.Abs(float64(b.after.total-b.before.total)), math.Abs(float64(a.after.total-a.before.total)))
	})
	return d
}

// pair matches the rows of one report by name.
func pair(report string, before, after []savedRow) (list []*change) {
	byName := map[[2]string]*change{}
	for run, rows := range [][]savedRow{before, after} {
		var total float64
		for _, r := range rows {
			total += float64(*r.Total)
		}
		for _, r := range rows {
			key := [2]string{r.Name, r.Domain + r.Library}
			c := byName[key]
			if c == nil {
				c = &change{report: report, name: r.Name, domain: r.Domain}
				byName[key], list = c, append(list, c)
			}
			s := [2]*side{&c.before, &c.after}[run]
			*s = side{s.count + *r.Count, s.total + *r.Total, r.Spread, r.Min, r.Median, r.P95}
			c.share = max(c.share, 100*float64(s.total)/max(total, 1))
		}
	}
	return list
}

// Failures describes each row that grew too much.
func (d *Diff) Failures() (list []string) {
	for _, c := range append(slices.Clone(d.changes), &d.total) {
		if c.fails {
			list = append(list, fmt.Sprintf("%s%s (%+.1f%%)", map[string]string{"kernels": "kernel ", "ranges": "range "}[c.report], c.name, c.growth()))
		}
	}
	return list
}

// Print writes the rows that differ, the largest change of a total first. Of the
// options it heeds Reports, Format, Top and TerminalWidth.
func (d *Diff) Print(w io.Writer, opts Options) error {
	if err := opts.Check(); err != nil {
		return err
	}
	rows := slices.DeleteFunc(slices.Clone(d.changes), func(c *change) bool { return len(opts.Reports) > 0 && !slices.Contains(opts.Reports, c.report) })
	t := table.New("diff", "Changes", rows, changeColumns...)
	if opts.Top > 0 {
		t.Shown = min(t.Rows, opts.Top)
	}
	doc, total := opts.document(), &d.total
	doc.Tables, doc.Cycles = []*table.Table{t}, slices.ContainsFunc(rows, func(c *change) bool { return c.report == "instructions" })
	doc.Header = fmt.Sprintf(`"format":"trace-convert diff","version":%d,"before_gpu_ns":%d,"after_gpu_ns":%d,"fails":%t`,
		formatVersion, total.before.total, total.after.total, len(d.Failures()) > 0)
	if total.before.total > 0 {
		doc.Summary = fmt.Sprintf("Total GPU time: %s before, %s after (%+.1f%%)",
			human.Nanoseconds(total.before.mean()), human.Nanoseconds(total.after.mean()), total.growth())
	}
	return doc.Print(w, opts.Format)
}

var changeColumns = []table.Column[*change]{
	table.Col("report", "Report", table.Text, func(c *change) table.Value { return table.String(c.report) }),
	table.Col("name", "Name", table.Name, func(c *change) table.Value { return table.String(c.name) }),
	table.Col("domain", "Domain", table.Name, func(c *change) table.Value { return table.String(c.domain) }),
	table.Col("status", "Status", table.Text, func(c *change) table.Value { return table.String(c.status()) }),
	table.Col("check", "Check", table.Text, func(c *change) table.Value { return table.String(map[bool]string{true: "FAIL"}[c.fails]) }),
	table.Col("change_ns", "Total change", table.Time, func(c *change) table.Value { return table.Int(c.after.total - c.before.total) }),
	table.Col("change_percent", "Mean change", table.Change, func(c *change) table.Value { return table.Float(c.growth()) }),
	table.Col("before_mean_ns", "Mean before?", table.MeanTime, func(c *change) table.Value { return table.Float(c.before.mean()) }),
	table.Col("after_mean_ns", "Mean after?", table.MeanTime, func(c *change) table.Value { return table.Float(c.after.mean()) }),
	table.Col("before_count", "Count before?", table.Count, func(c *change) table.Value { return table.Int(c.before.count) }),
	table.Col("after_count", "Count after?", table.Count, func(c *change) table.Value { return table.Int(c.after.count) }),
	table.Col("before_total_ns", "", table.Time, func(c *change) table.Value { return table.Int(c.before.total) }),
	table.Col("after_total_ns", "", table.Time, func(c *change) table.Value { return table.Int(c.after.total) }),
}
