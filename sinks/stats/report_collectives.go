package stats

import (
	"cmp"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/analysis"
)

// collectivesReport divides the time of communication kernels into waiting and transfer, by
// operation, process group and size.
var collectivesReport = &report{
	name:         "collectives",
	title:        "Collectives",
	overviewRows: 3,
	prepare: func(p *analysis.Pass) tableMaker {
		collectives := analysis.Use(p, analysis.NewCollectives)
		return func(bool) *table.Table { return collectivesTable(collectives.Rows()) }
	},
	footnote: collectivesFootnote,
}

// ranksReport says how often each rank came last to a collective, and how long it waited for others.
var ranksReport = &report{
	name:         "ranks",
	title:        "Ranks",
	overviewRows: 8,
	overviewRole: backsVerdict,
	prepare: func(p *analysis.Pass) tableMaker {
		collectives := analysis.Use(p, analysis.NewCollectives)
		return func(ranked bool) *table.Table { return ranksTable(p.Trace, collectives.Ranks(), ranked) }
	},
}

func isMatched(r *analysis.CollectiveRow) bool { return r.Matched }

func collectivesFootnote(p *analysis.Pass, _ *table.Table) string {
	rows := analysis.Use(p, analysis.NewCollectives).Rows()
	if !slices.ContainsFunc(rows, isMatched) {
		return ""
	}
	footnote := "Collectives: Total and Wait add up all ranks, while Transfer counts each collective once."
	if slices.ContainsFunc(rows, func(r *analysis.CollectiveRow) bool { return !r.Matched }) {
		footnote += " A row without Wait has no matching peers, so its Transfer is its Total."
	}
	return footnote
}

func collectivesTable(rows []*analysis.CollectiveRow) *table.Table {
	lacksSizes := !slices.ContainsFunc(rows, func(r *analysis.CollectiveRow) bool { return r.Bytes > 0 })
	lacksGroups := !slices.ContainsFunc(rows, func(r *analysis.CollectiveRow) bool { return r.Group != "" })
	lacksMatches := !slices.ContainsFunc(rows, isMatched)
	b := table.NewBuilder(rows)
	b.AddString(table.Column{Key: "name", Title: "Operation", Unit: table.Name}, func(r *analysis.CollectiveRow) string { return r.Operation })
	b.AddInt(countColumn, func(r *analysis.CollectiveRow) int64 { return r.Count })
	b.Add(table.Column{Key: "ranks", Title: "Ranks", Unit: table.Count},
		func(r *analysis.CollectiveRow) table.Value { return intIf(r.Ranks > 0, int64(r.Ranks)) })
	b.Add(table.Column{Key: "bytes", Title: "Size", Unit: table.Bytes, DataOnly: lacksSizes},
		func(r *analysis.CollectiveRow) table.Value { return intIf(r.Bytes > 0, r.Bytes) })
	b.AddInt(totalColumn, func(r *analysis.CollectiveRow) int64 { return r.Total })
	b.Add(table.Column{Key: "wait_ns", Title: "Wait", Unit: table.Time, DataOnly: lacksMatches},
		func(r *analysis.CollectiveRow) table.Value { return intIf(r.Matched, r.Wait) })
	b.AddInt(table.Column{Key: "transfer_ns", Title: "Transfer", Unit: table.Time, DataOnly: lacksMatches},
		func(r *analysis.CollectiveRow) int64 { return r.Transfer })
	b.AddFloat(table.Column{Key: "bus_gb_s", Title: "Bus bandwidth", Unit: table.Rate, DataOnly: lacksSizes}, (*analysis.CollectiveRow).BusBandwidth)
	b.AddString(table.Column{Key: "group", Title: "Group", Unit: table.Name, Optional: true, DataOnly: lacksGroups},
		func(r *analysis.CollectiveRow) string { return r.Group })
	b.AddString(table.Column{Key: "group_ranks", Title: "Members", Unit: table.Name, DataOnly: true},
		func(r *analysis.CollectiveRow) string { return r.GroupRanks })
	b.Add(table.Column{Key: "matched", Title: "Matched", Unit: table.Flag, DataOnly: true},
		func(r *analysis.CollectiveRow) table.Value { return table.Bool(r.Matched) })
	return b.Table()
}

func ranksTable(t *event.Trace, rows []*analysis.RankRow, ranked bool) *table.Table {
	if ranked {
		slices.SortStableFunc(rows, func(a, b *analysis.RankRow) int { return cmp.Compare(b.WaitedFor, a.WaitedFor) })
	}
	b := table.NewBuilder(rows)
	b.AddString(table.Column{Key: "name", Title: "Rank", Unit: table.Name}, func(r *analysis.RankRow) string { return r.Name })
	b.AddInt(table.Column{Key: "collectives", Title: "Collectives", Unit: table.Count}, func(r *analysis.RankRow) int64 { return r.Collectives })
	b.AddInt(table.Column{Key: "came_last", Title: "Came last", Unit: table.Count}, func(r *analysis.RankRow) int64 { return r.CameLast })
	b.AddInt(table.Column{Key: "wait_ns", Title: "Waited", Unit: table.Time}, func(r *analysis.RankRow) int64 { return r.Wait })
	b.AddInt(table.Column{Key: "unmatched", Title: "Unmatched", Unit: table.Count}, func(r *analysis.RankRow) int64 { return r.Unmatched })
	b.AddInt(table.Column{Key: "others_wait_ns", Title: "Others waited", Unit: table.Time}, func(r *analysis.RankRow) int64 { return r.WaitedFor })
	b.AddInt(table.Column{Key: "total_ns", Title: "Total", Unit: table.Time, Optional: true}, func(r *analysis.RankRow) int64 { return r.Total })
	b.AddString(table.Column{Key: "process", Title: "Process", Unit: table.Name, DataOnly: true},
		func(r *analysis.RankRow) string { return t.ProcessName(r.Process) })
	b.Add(dataOnly(rankColumn), func(r *analysis.RankRow) table.Value { return rankCell(t.Processes[r.Process].Rank) })
	b.Add(dataOnly(deviceColumn), func(r *analysis.RankRow) table.Value { return deviceCell(t, r.Group) })
	return b.Table()
}
