package stats

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
)

// The kinds of work whose overlap matters.
const (
	anyWork = iota
	computing
	copying
	communicating
	filling
	workKinds
)

// A usage is the union of the operations of a device. They come by start, so all
// that began before now can be summed up by the latest end of each kind.
type usage struct {
	site         uint32
	operations   int64
	first, now   int64
	until        [workKinds]int64
	busy, hidden [workKinds]int64 // hidden is the part during which a kernel computes
	gaps         []gap            // the longest, longest first
	cause        gapCause         // of the gap that is open now
}

func (u *usage) advance(to int64) {
	for kind, until := range u.until {
		if end := min(until, to); end > u.now {
			u.busy[kind] += end - u.now
			u.hidden[kind] += max(min(end, u.until[computing]), u.now) - u.now
		}
	}
	u.now = to
}

func (u *usage) span() int64 { return u.until[anyWork] - u.first }

// A gpuTally sweeps over the operations of all devices.
type gpuTally struct {
	trace  *event.Trace
	sites  *sites
	bySite []*usage
	usages []*usage
	hosts  []host // by process
	kinds  []int8 // of a kernel, by name; 0 until it is known
}

func newGPUTally(t *event.Trace, by string) *gpuTally {
	s := newSites(t, cmp.Or(by, "device"))
	return &gpuTally{trace: t, sites: s, bySite: make([]*usage, len(s.list)), hosts: make([]host, len(t.Processes))}
}

func (g *gpuTally) add(e *event.Event, arrows []event.Arrow) {
	track := &g.trace.Tracks[e.Track]
	host := &g.hosts[track.Process]
	if track.Role == event.ThreadTrack && track.Unit == nil {
		host.note(e, len(arrows) > 0)
	}
	if !e.Kind.IsOperation() || track.Group == 0 || e.Flags.Has(event.Unselected) {
		return
	}
	site := g.sites.ofTrack(e.Track)
	u := g.bySite[site]
	if u == nil {
		u = &usage{site: site, first: e.Start, now: e.Start}
		g.bySite[site], g.usages, host.usages = u, append(g.usages, u), append(host.usages, u)
	} else if e.Start > u.until[anyWork] {
		u.endGap(e.Start, host)
	}
	u.advance(e.Start)
	kind := g.kindOf(e)
	u.operations, u.until[anyWork], u.until[kind] = u.operations+1, max(u.until[anyWork], e.End), max(u.until[kind], e.End)
}

func (g *gpuTally) kindOf(e *event.Event) int8 {
	switch e.Kind {
	case event.Memcpy:
		return copying
	case event.Memset:
		return filling
	}
	if g.kinds == nil {
		g.kinds = make([]int8, len(g.trace.Strings))
	}
	if g.kinds[e.Name] == 0 {
		g.kinds[e.Name] = computing
		// The parameters of a compute kernel can mention these libraries too.
		name, _, _ := strings.Cut(strings.ToLower(g.trace.Strings[e.Name]), "<")
		name, _, _ = strings.Cut(strings.ReplaceAll(name, "(anonymous namespace)", ""), "(")
		if strings.Contains(name, "nccl") || strings.Contains(name, "rccl") || strings.Contains(name, "msccl") {
			g.kinds[e.Name] = communicating
		}
	}
	return g.kinds[e.Name]
}

func (g *gpuTally) finish() {
	for _, u := range g.usages {
		u.advance(math.MaxInt64)
	}
	slices.SortFunc(g.usages, func(a, b *usage) int {
		x, y := g.sites.list[a.site], g.sites.list[b.site]
		return cmp.Or(cmp.Compare(x.process, y.process), cmp.Compare(g.trace.Groups[x.group].Device, g.trace.Groups[y.group].Device), cmp.Compare(a.site, b.site))
	})
}

func (g *gpuTally) name(u *usage) table.Value {
	if at := g.sites.list[u.site]; at.group != 0 {
		return table.String(g.trace.GroupName(at.group))
	}
	return table.String("all GPUs")
}

func (t *tally) gpusTable(ranked bool) *table.Table {
	g := t.gpus
	rows := slices.Clone(g.usages)
	if ranked && g.sites.by == "stream" {
		slices.SortStableFunc(rows, func(a, b *usage) int { return cmp.Compare(b.busy[anyWork], a.busy[anyWork]) })
	}
	columns := []table.Column[*usage]{
		table.Col("name", "Device", table.Name, g.name),
		table.Col("count", "Ops?", table.Count, func(u *usage) table.Value { return table.Int(u.operations) }),
		table.Col("span_ns", "", table.Time, func(u *usage) table.Value { return table.Int(u.span()) }),
		table.Col("busy_ns", "Busy", table.Time, func(u *usage) table.Value { return table.Int(u.busy[anyWork]) }),
		table.Col("busy_percent", "Share", table.Share, func(u *usage) table.Value { return table.Ratio(u.busy[anyWork], u.span()) }),
		table.Col("idle_ns", "Idle", table.Time, func(u *usage) table.Value { return table.Int(u.span() - u.busy[anyWork]) }),
		table.Col("compute_ns", "Compute?", table.Time, func(u *usage) table.Value { return table.Int(u.busy[computing]) }),
	}
	for _, c := range []struct {
		kind       int
		key, title string
	}{{copying, "copy", "Copies"}, {communicating, "communication", "Collectives"}} {
		hidden := "Hidden"
		if !slices.ContainsFunc(rows, func(u *usage) bool { return u.busy[c.kind] > 0 }) {
			c.title, hidden = "", ""
		}
		columns = append(columns,
			table.Col(c.key+"_ns", c.title, table.Time, func(u *usage) table.Value { return table.Int(u.busy[c.kind]) }),
			table.Col(c.key+"_hidden_ns", "", table.Time, func(u *usage) table.Value { return table.Int(u.hidden[c.kind]) }),
			table.Col(c.key+"_hidden_percent", hidden, table.Percent, func(u *usage) table.Value { return table.Ratio(u.hidden[c.kind], u.busy[c.kind]) }))
	}
	for _, c := range g.gapColumns() {
		columns = append(columns, table.Col("longest_gap_"+strings.TrimPrefix(c.Key, "duration_"), "", c.Unit, func(u *usage) table.Value {
			if len(u.gaps) == 0 {
				return table.Value{}
			}
			return c.Cell(u.gaps[0])
		}))
	}
	return table.New("", "GPUs", rows, append(columns, untitledDevice(siteColumns(g.sites, func(u *usage) uint32 { return u.site }))...)...)
}

// untitledDevice keeps the device's number from people, in tables that have its name.
func untitledDevice[Row any](columns []table.Column[Row]) []table.Column[Row] {
	for i := range columns {
		if columns[i].Key == "device" {
			columns[i].Title = ""
		}
	}
	return columns
}
