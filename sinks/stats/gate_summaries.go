package stats

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/human"
)

// migrationPrefix begins the names of the migrations in the report of copies and fills.
const migrationPrefix = "Unified "

// A summaryCaveat says that some runs are summaries.
type summaryCaveat struct {
	// first names the first of them.
	first string
	// shared has the kinds that all of them cover, and the sum of both sides' largest rounding.
	shared summaryScope
	// lacksSpread says that a row that can fail has a deviation on neither side.
	lacksSpread bool
}

func isSummary(from *run) bool { return from.summary != nil }

// findSummaries notes what the summaries among the runs allow to be compared.
func (g *gate) findSummaries() {
	all := allOf(g.runs)
	first := slices.IndexFunc(all, isSummary)
	if first < 0 {
		return
	}
	shared := summaryScope{kinds: slices.Clone(all[first].summary.kinds)}
	for _, side := range [][]*run{g.runs.before, g.runs.after} {
		var rounding int64
		for _, from := range side {
			if isSummary(from) {
				shared.kinds = slices.DeleteFunc(shared.kinds, func(k event.Kind) bool { return !slices.Contains(from.summary.kinds, k) })
				rounding = max(rounding, from.summary.rounding)
			}
		}
		shared.rounding += rounding
	}
	g.diff.caveats.summary = &summaryCaveat{first: g.nameOfRun(first), shared: shared}
}

func (g *gate) mixesSummariesAndTraces() bool {
	return g.diff.caveats.summary != nil && slices.ContainsFunc(allOf(g.runs), func(from *run) bool { return !isSummary(from) })
}

// withoutUncovered removes the migrations, if a summary lacks them. They share a report with copies.
func (g *gate) withoutUncovered(r *report, rows []*change) []*change {
	s := g.diff.caveats.summary
	if s == nil || r != memoryReport || slices.Contains(s.shared.kinds, event.Migration) {
		return rows
	}
	rows = slices.DeleteFunc(rows, func(c *change) bool { return strings.HasPrefix(c.name, migrationPrefix) })
	setShares(rows)
	return rows
}

// isBeyondSpread applies the rules for single runs to a row, as far as summaries allow. A change
// within their rounding is none. If one side has no deviation, it is taken to spread as the other
// does. If neither has, the limit alone decides.
func (g *gate) isBeyondSpread(c *change) bool {
	s := g.diff.caveats.summary
	if s == nil {
		return c.isBeyondSpread()
	}
	before, after := c.before, c.after
	if math.Abs(after.mean()-before.mean()) <= float64(s.shared.rounding)/float64(min(before.count, after.count)) {
		return false
	}
	switch {
	case before.lacksDeviation && after.lacksDeviation:
		s.lacksSpread = s.lacksSpread || c.report.comparison.isGPUTime
		return math.Abs(c.meanGrowth()) > min(leastChangeWithoutSpread, g.diff.limit)
	case before.lacksDeviation:
		before.deviation = after.deviation * before.mean() / max(after.mean(), 1)
	case after.lacksDeviation:
		after.deviation = before.deviation * after.mean() / max(before.mean(), 1)
	}
	completed := change{report: c.report, rowIdentity: c.rowIdentity, before: before, after: after}
	return completed.isBeyondSpread()
}

// notes returns the caveat as sentences.
func (s *summaryCaveat) notes(hasSeveralRuns bool) []string {
	if len(s.shared.kinds) == 0 {
		return []string{"The summaries cover different things, such as kernels and API calls."}
	}
	notes := []string{fmt.Sprintf("%s is a summary, so only %s are compared: no steps, ranges or single GPUs.", s.first, s.shared.contents())}
	if s.lacksSpread && !hasSeveralRuns {
		notes = append(notes, "Neither side has deviations, so a change cannot be told from noise; several runs a side would tell.")
	}
	if notable := int64(1000); s.shared.rounding > notable {
		notes = append(notes, "Totals are rounded, so a row's change of up to "+human.Nanoseconds(float64(s.shared.rounding))+" counts as none.")
	}
	return notes
}
