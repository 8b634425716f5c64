package stats

import (
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/collective"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/analysis"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/verdict"
)

// verdictCollectors are the collectors that a verdict is made from. It shares them with the reports.
type verdictCollectors struct {
	trace       *event.Trace
	coverage    *analysis.Coverage
	steps       *analysis.Steps
	operators   *analysis.Operators
	durations   *analysis.Durations
	leads       *analysis.Leads
	collectives *analysis.Collectives
}

// prepareVerdict asks a pass for the collectors, before its first batch.
func prepareVerdict(p *analysis.Pass) *verdictCollectors {
	durations := analysis.Use(p, analysis.NewDurations)
	durations.Keep(analysis.Kernels)
	durations.Keep(analysis.Graphs)
	return &verdictCollectors{
		trace:       p.Trace,
		coverage:    analysis.Use(p, analysis.NewCoverage),
		steps:       analysis.Use(p, analysis.NewSteps),
		operators:   analysis.Use(p, analysis.NewOperators),
		durations:   durations,
		leads:       analysis.Use(p, analysis.NewLeads),
		collectives: analysis.Use(p, analysis.NewCollectives),
	}
}

// hasTimedSlices reports whether there is anything to judge. Thread traces count cycles, and have no verdict.
func (c *verdictCollectors) hasTimedSlices() bool {
	return c.coverage.Slices > 0 && c.trace.Clock() != event.CycleClock
}

// verdict returns the findings, once the pass has finished.
func (c *verdictCollectors) verdict() *verdict.Verdict {
	emptySteps, allSteps := c.steps.WithoutWork()
	straggler, stragglerName := c.collectives.Straggler()
	return &verdict.Verdict{
		Steps: c.stepFamilies(),
		Work:  c.work(),
		Ranks: verdict.Ranks{Finding: straggler, Name: stragglerName, HasSeveralClocks: len(c.trace.Inputs) > 1},
		Capture: verdict.Capture{
			Operations:     c.coverage.Operations,
			Unlaunched:     c.coverage.Unlaunched,
			UnlaunchedTime: c.coverage.UnlaunchedTime,
			ClocksDisagree: c.leads.ClocksDisagree(),
			EmptySteps:     emptySteps,
			AllSteps:       allSteps,
			TrailingSteps:  c.steps.Trailing(),
			StepTime:       c.steps.OwnedTime(),
			HasLosses:      slices.ContainsFunc(c.trace.Inputs, hasLosses),
			MayHaveLosses:  slices.ContainsFunc(c.trace.Inputs, mayHaveLosses),
			Ranks:          countRanks(c.trace),
			JobRanks:       straggler.WorldSize,
		},
	}
}

func hasLosses(in *event.Input) bool { return len(in.Losses) > 0 }

// mayHaveLosses reports whether an input has the warning of Nsight Systems that it may lack events.
func mayHaveLosses(in *event.Input) bool {
	return slices.Contains(in.Warnings, dialect.MayLackEvents)
}

// countRanks returns the number of ranks in a trace.
func countRanks(t *event.Trace) int {
	seen := map[int]bool{}
	for _, process := range t.Processes {
		if process.Rank != event.NoRank {
			seen[process.Rank] = true
		}
	}
	return len(seen)
}

// backingReports returns the names of the reports that have the figures of a verdict.
func backingReports(v *verdict.Verdict) []string {
	names := []string{stepsReport.name}
	if v.Ranks.Answer != collective.OneRank {
		names = append(names, ranksReport.name)
	}
	for _, consumer := range v.Work.Largest {
		names = append(names, consumer.Report)
	}
	return names
}
