package stats

import (
	"encoding/json"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/analysis"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/verdict"
)

// verdictCollectors are the collectors that a verdict is made from. It shares them with the reports.
type verdictCollectors struct {
	trace     *event.Trace
	coverage  *analysis.Coverage
	steps     *analysis.Steps
	operators *analysis.Operators
	durations *analysis.Durations
}

// prepareVerdict asks a pass for the collectors, before its first batch.
func prepareVerdict(p *analysis.Pass) *verdictCollectors {
	durations := analysis.Use(p, analysis.NewDurations)
	durations.Keep(analysis.Kernels)
	durations.Keep(analysis.Graphs)
	return &verdictCollectors{
		trace:     p.Trace,
		coverage:  analysis.Use(p, analysis.NewCoverage),
		steps:     analysis.Use(p, analysis.NewSteps),
		operators: analysis.Use(p, analysis.NewOperators),
		durations: durations,
	}
}

// hasTimedSlices reports whether there is anything to judge. Thread traces count cycles, and have no verdict.
func (c *verdictCollectors) hasTimedSlices() bool {
	return c.coverage.Slices > 0 && c.trace.Clock() != event.CycleClock
}

// verdict returns the findings, once the pass has finished.
func (c *verdictCollectors) verdict() *verdict.Verdict {
	ranks, jobRanks := countRanks(c.trace)
	return &verdict.Verdict{
		Steps: stepsVerdict(c.trace, c.steps.Families()),
		Work:  c.work(),
		Capture: verdict.Capture{
			Operations:     c.coverage.Operations,
			Unlaunched:     c.coverage.Unlaunched,
			UnlaunchedTime: c.coverage.UnlaunchedTime,
			Ranks:          ranks,
			JobRanks:       jobRanks,
		},
	}
}

// countRanks returns the number of ranks in a trace, and the size of their job if PyTorch states it.
func countRanks(t *event.Trace) (ranks, jobRanks int) {
	seen := map[int]bool{}
	for _, process := range t.Processes {
		if process.Rank != event.NoRank {
			seen[process.Rank] = true
		}
	}
	for _, input := range t.Inputs {
		for _, member := range input.Members {
			var info struct {
				WorldSize int `json:"world_size"`
			}
			if member.Key == "distributedInfo" && json.Unmarshal(member.Value, &info) == nil {
				jobRanks = max(jobRanks, info.WorldSize)
			}
		}
	}
	return len(seen), jobRanks
}

// backingReports returns the names of the reports that have the figures of a verdict.
func backingReports(v *verdict.Verdict) []string {
	names := []string{stepsReport.name}
	for _, consumer := range v.Work.Largest {
		names = append(names, consumer.Report)
	}
	return names
}
