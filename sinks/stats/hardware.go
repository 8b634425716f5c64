package stats

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/internal/sq"
	"github.com/traceconvert/trace-convert/sinks/internal/listing"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
)

// hardware sums up the pipes and the SQ counters of a thread trace.
type hardware struct {
	trace                                      *event.Trace
	keys                                       listing.Keys
	pipe, otherSIMD, counterSample, counterSum event.StringID
	pipes                                      map[event.TrackID]*pipe
	counters                                   map[counterKey]counterTotal
}

type pipe struct {
	track                  *event.Track
	count, cycles          int64
	first, busy, busyUntil int64 // in the trace's unit
}

type counterKey struct {
	process event.ProcessID
	name    string
}

type counterTotal struct{ sum, peak float64 }

func newHardware(t *event.Trace) *hardware {
	return &hardware{
		t, listing.NewKeys(t), t.Intern(dialect.Pipe), t.Intern(dialect.OtherSIMD), t.Intern(dialect.CounterSample), t.Intern(dialect.CounterSum),
		map[event.TrackID]*pipe{}, map[counterKey]counterTotal{},
	}
}

func (h *hardware) add(e *event.Event, args event.Args) {
	switch track := &h.trace.Tracks[e.Track]; {
	case e.Flags.Has(event.Unselected):
	case e.Domain == h.counterSample || e.Domain == h.counterSum:
		key := counterKey{track.Process, h.trace.Strings[e.Name]}
		total := h.counters[key]
		if e.Domain == h.counterSample {
			total.sum += e.Value
		} else {
			total.peak = max(total.peak, e.Value)
		}
		h.counters[key] = total
	case track.Unit != nil && (e.Domain == h.pipe || e.Domain == h.otherSIMD):
		p := h.pipes[e.Track]
		if p == nil {
			p = &pipe{track: track, first: e.Start}
			h.pipes[e.Track] = p
		}
		p.count, p.cycles = p.count+1, p.cycles+h.keys.Decode(e, args).Cycles
		p.busy, p.busyUntil = p.busy+max(e.End-max(e.Start, p.busyUntil), 0), max(p.busyUntil, e.End)
	}
}

// pipesTable measures each pipe against the time in which its shader engine issued.
func (t *tally) pipesTable(ranked bool) *table.Table {
	type engine struct {
		process event.ProcessID
		number  int
	}
	engineOf := func(p *pipe) engine { return engine{p.track.Process, p.track.Unit.Engine} }
	var rows []*pipe
	spans := map[engine][2]int64{}
	for _, id := range slices.Sorted(maps.Keys(t.hardware.pipes)) {
		p := t.hardware.pipes[id]
		span, seen := spans[engineOf(p)]
		if !seen {
			span[0] = p.first
		}
		rows, spans[engineOf(p)] = append(rows, p), [2]int64{min(span[0], p.first), max(span[1], p.busyUntil)}
	}
	slices.SortStableFunc(rows, func(a, b *pipe) int {
		if ranked {
			return cmp.Compare(b.cycles, a.cycles)
		}
		return cmp.Or(cmp.Compare(a.track.Process, b.track.Process), cmp.Compare(a.track.Unit.Engine, b.track.Unit.Engine), cmp.Compare(a.track.ID, b.track.ID))
	})
	return table.New("", "Pipes", rows,
		table.Col("se", "SE", table.Number, func(p *pipe) table.Value { return table.Int(int64(p.track.Unit.Engine)) }),
		table.Col("simd", "SIMD", table.Number, func(p *pipe) table.Value {
			if p.track.Unit.SIMD == event.NoUnit {
				return table.Value{}
			}
			return table.Int(int64(p.track.Unit.SIMD))
		}),
		table.Col("pipe", "Pipe", table.Text, func(p *pipe) table.Value {
			name := t.trace.Strings[p.track.Name]
			return table.String(name[strings.LastIndexByte(name, ' ')+1:])
		}),
		table.Col("count", "Instructions", table.Count, func(p *pipe) table.Value { return table.Int(p.count) }),
		table.Col("cycles", "Cycles", table.Count, func(p *pipe) table.Value { return table.Int(p.cycles) }),
		table.Col("busy_percent", "Busy", table.Share, func(p *pipe) table.Value { return table.Ratio(p.busy, spans[engineOf(p)][1]-spans[engineOf(p)][0]) }),
		dispatchColumn(t.trace, func(p *pipe) event.ProcessID { return p.track.Process }))
}

// A measure is a row of the summary.
type measure struct {
	process              event.ProcessID
	name                 string
	value, percent, peak table.Value
}

func (t *tally) summaryTable(bool) *table.Table {
	totals := make([]cost, len(t.trace.Processes))
	code, _ := t.codeRows()
	for _, r := range code {
		totals[r.Listing.Process].add(r)
	}
	var rows []measure
	for id, c := range totals {
		process := event.ProcessID(id)
		part := func(name string, value, whole int64) {
			if whole > 0 {
				rows = append(rows, measure{process: process, name: name, value: table.Int(value), percent: table.Ratio(value, whole)})
			}
		}
		part("idle", c.idle, c.latency+c.idle)
		part("stall", c.stall, c.latency+c.idle)
		part("issue", c.latency-c.stall, c.latency+c.idle)
		part("issued samples", c.issued, c.issued+c.stalled)
		part("stalled samples", c.stalled, c.issued+c.stalled)
		busy := t.hardware.counters[counterKey{process, sq.Busy}]
		for _, u := range sq.Utilizations {
			if counter, ok := t.hardware.counters[counterKey{process, u.Counter}]; ok && busy.sum > 0 {
				rows = append(rows, measure{
					process, u.Name + " utilization", table.Int(int64(counter.sum)), table.Float(u.Percent(counter.sum, busy.sum)), table.Float(u.Percent(counter.peak, busy.peak)),
				})
			}
		}
	}
	return table.New("", "Summary", rows,
		table.Col("name", "Measure", table.Text, func(m measure) table.Value { return table.String(m.name) }),
		table.Col("value", "Total", table.Count, func(m measure) table.Value { return m.value }),
		table.Col("percent", "Share", table.Share, func(m measure) table.Value { return m.percent }),
		table.Col("peak_percent", "Peak", table.Percent, func(m measure) table.Value { return m.peak }),
		dispatchColumn(t.trace, func(m measure) event.ProcessID { return m.process }))
}
