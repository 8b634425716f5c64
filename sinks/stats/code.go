package stats

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sinks/internal/listing"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
)

// A cost is the sum of some rows of code.
type cost struct {
	process                            event.ProcessID
	hits, latency, stall, idle         int64
	hiddenIdle, hiddenStall, hiddenRun int64
	samples, issued, stalled           int64
}

func (c *cost) add(r *listing.Row) *cost {
	idle, stall, issue := r.Hidden()
	*c = cost{
		r.Listing.Process, c.hits + r.Hits, c.latency + r.Latency, c.stall + r.Stall, c.idle + r.Idle,
		c.hiddenIdle + idle, c.hiddenStall + stall, c.hiddenRun + issue,
		c.samples + r.Samples(), c.issued + r.Issued, c.stalled + r.Stalled,
	}
	return c
}

func (c *cost) weight() int64 { return c.latency + c.idle + c.samples }

func (t *tally) codeRows() (rows []*listing.Row, total cost) {
	for _, l := range t.code.Listings() {
		rows = append(rows, l.Rows...)
	}
	for _, r := range rows {
		total.add(r)
	}
	return rows, total
}

// costColumns shows people the cycles or the samples, whichever the trace has.
func costColumns[Row any](t *tally, total cost, of func(Row) *cost) []table.Column[Row] {
	count := func(key, title string, applies int64, field func(*cost) int64) table.Column[Row] {
		if applies == 0 {
			title = ""
		}
		return table.Col(key, title, table.Count, func(r Row) table.Value { return table.Int(field(of(r))) })
	}
	return []table.Column[Row]{
		count("hits", "Hits", total.hits, func(c *cost) int64 { return c.hits }),
		count("latency", "Latency", total.hits, func(c *cost) int64 { return c.latency }),
		count("stall", "Stall", total.hits, func(c *cost) int64 { return c.stall }),
		count("idle", "Idle", total.hits, func(c *cost) int64 { return c.idle }),
		count("hidden_idle", "", 0, func(c *cost) int64 { return c.hiddenIdle }),
		count("hidden_stall", "", 0, func(c *cost) int64 { return c.hiddenStall }),
		count("hidden_issue", "", 0, func(c *cost) int64 { return c.hiddenRun }),
		count("hidden", "Hidden?", total.hits, func(c *cost) int64 { return c.hiddenIdle + c.hiddenStall + c.hiddenRun }),
		count("samples", "Samples", total.samples, func(c *cost) int64 { return c.samples }),
		count("issued", "Issued?", total.issued+total.stalled, func(c *cost) int64 { return c.issued }),
		count("stalled", "Stalled?", total.issued+total.stalled, func(c *cost) int64 { return c.stalled }),
		table.Col("percent", "Share", table.Share, func(r Row) table.Value { return table.Ratio(of(r).weight(), max(total.weight(), 1)) }),
		dispatchColumn(t.trace, func(r Row) event.ProcessID { return of(r).process }),
	}
}

// dispatchColumn names a row's process, which for a thread trace is one dispatch.
func dispatchColumn[Row any](t *event.Trace, of func(Row) event.ProcessID) table.Column[Row] {
	title := ""
	if len(t.Processes) > 1 {
		title = "Dispatch"
	}
	return table.Col("dispatch", title, table.Name, func(r Row) table.Value {
		in := t.Processes[of(r)].Input
		return table.String(filepath.Base(in.Path))
	})
}

// instructionsTable is in the order of the listing, unless it is ranked.
func (t *tally) instructionsTable(ranked bool) *table.Table {
	rows, total := t.codeRows()
	if ranked {
		rows = slices.DeleteFunc(rows, func(r *listing.Row) bool { return r.Cost() == 0 })
		slices.SortStableFunc(rows, func(a, b *listing.Row) int { return cmp.Compare(b.Cost(), a.Cost()) })
	}
	text := t.trace.Strings
	return table.New("", "Instructions", rows, slices.Concat([]table.Column[*listing.Row]{
		table.Col("line", "Line", table.Number, func(r *listing.Row) table.Value { return table.Int(r.Line) }),
		table.Col("instruction", "Instruction", table.Name, func(r *listing.Row) table.Value { return table.String(text[r.Text]) }),
		table.Col("source", "Source?", table.Name, func(r *listing.Row) table.Value { return table.String(text[r.Source]) }),
	}, costColumns(t, total, func(r *listing.Row) *cost { return new(cost).add(r) }), []table.Column[*listing.Row]{
		table.Col("code_object", "", table.Number, func(r *listing.Row) table.Value { return table.Int(r.CodeObject) }),
		table.Col("address", "", table.Number, func(r *listing.Row) table.Value { return table.Int(r.Address) }),
		table.Col("waits_for", "Waits for", table.Name, func(r *listing.Row) table.Value {
			lines := make([]string, len(r.WaitsFor))
			for i, line := range r.WaitsFor {
				lines[i] = strconv.FormatInt(line, 10)
			}
			return table.String(strings.Join(lines, " "))
		}),
	})...)
}

// A sourceLine bears the whole cost of each row that has it in its inline stack.
type sourceLine struct {
	source string
	cost
}

func (t *tally) linesTable(bool) *table.Table {
	type key struct {
		process event.ProcessID
		source  string
	}
	code, total := t.codeRows()
	var rows []*sourceLine
	lines := map[key]*sourceLine{}
	for _, r := range code {
		frames := r.Frames(t.trace)
		if len(frames) == 0 {
			frames = []string{"(no source)"}
		}
		for _, frame := range slices.Compact(slices.Sorted(slices.Values(frames))) {
			k := key{r.Listing.Process, frame}
			if lines[k] == nil && r.Cost() > 0 {
				lines[k] = &sourceLine{source: frame}
				rows = append(rows, lines[k])
			}
			if r.Cost() > 0 {
				lines[k].add(r)
			}
		}
	}
	slices.SortStableFunc(rows, func(a, b *sourceLine) int { return cmp.Compare(b.weight(), a.weight()) })
	source := table.Col("source", "Source", table.Name, func(l *sourceLine) table.Value { return table.String(l.source) })
	return table.New("", "Source lines", rows, slices.Insert(costColumns(t, total, func(l *sourceLine) *cost { return &l.cost }), 0, source)...)
}
