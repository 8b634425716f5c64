package stats

import (
	"cmp"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/analysis"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/verdict"
)

// namedConsumers is the number of the consumers of GPU time that the verdict names.
const namedConsumers = 3

// work says what the GPUs' time went to. It goes by operator if operators launched at least half
// of it, and by class if they launched less. A trace without operators goes by kernel, unless its
// time is spread over many kernels that have a class.
func (c *verdictCollectors) work() verdict.Work {
	total := c.coverage.GPUTime
	w := verdict.Work{Total: total, ByOperators: total - c.operators.UnownedTime(), HasOperators: len(c.operators.Rows()) > 0}
	kernels := c.largestKernels()
	var namedTime int64
	for _, kernel := range kernels {
		namedTime += kernel.Time
	}
	isSpread := namedTime < total/2 && c.coverage.KernelTime[event.Unclassified] < total/2
	switch {
	case w.HasOperators && w.ByOperators >= total-w.ByOperators:
		w.Grouping, w.Largest = verdict.ByOperator, c.largestOperators()
	case w.HasOperators || isSpread:
		w.Grouping, w.Largest = verdict.ByClass, c.largestClasses()
	default:
		w.Grouping, w.Largest = verdict.ByKernel, kernels
	}
	return w
}

// largestOperators takes the collectives out of the operators that launched them, and counts them as one.
func (c *verdictCollectors) largestOperators() []verdict.Consumer {
	consumers := []verdict.Consumer{c.communication()}
	for _, r := range c.operators.Rows() {
		consumers = append(consumers, verdict.Consumer{Name: r.Name, Time: r.GPUSelfTime - r.CommunicationSelfTime, Report: operatorsReport.name})
	}
	return largestConsumers(consumers)
}

func (c *verdictCollectors) communication() verdict.Consumer {
	return verdict.Consumer{Name: "collectives", Time: c.coverage.KernelTime[event.Communication], Report: classesReport.name}
}

func (c *verdictCollectors) largestClasses() []verdict.Consumer {
	consumers := []verdict.Consumer{
		c.communication(),
		{Name: "graphs", Time: c.coverage.GraphTime, Report: graphsReport.name},
		{Name: "copies and fills", Time: c.coverage.CopyTime, Report: memoryReport.name},
	}
	for _, class := range event.Classes() {
		if class != event.Communication {
			consumers = append(consumers, verdict.Consumer{Name: class.String(), Time: c.coverage.KernelTime[class], Report: classesReport.name})
		}
	}
	return largestConsumers(consumers)
}

// largestKernels takes graphs, copies and fills for kernels too.
func (c *verdictCollectors) largestKernels() []verdict.Consumer {
	consumers := []verdict.Consumer{{Name: "copies and fills", Time: c.coverage.CopyTime, Report: memoryReport.name}}
	add := func(category analysis.Category, r *report) {
		for _, row := range c.durations.Rows(category) {
			consumers = append(consumers, verdict.Consumer{Name: c.trace.Strings[row.Name], Time: row.Total, Report: r.name})
		}
	}
	add(analysis.Kernels, kernelsReport)
	add(analysis.Graphs, graphsReport)
	return largestConsumers(consumers)
}

// largestConsumers sums up those of one name, which --by has split, and returns the largest.
func largestConsumers(parts []verdict.Consumer) []verdict.Consumer {
	slices.SortFunc(parts, func(a, b verdict.Consumer) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Report, b.Report))
	})
	var sums []verdict.Consumer
	for _, part := range parts {
		last := len(sums) - 1
		switch {
		case last >= 0 && sums[last].Name == part.Name && sums[last].Report == part.Report:
			sums[last].Time += part.Time
		case part.Time > 0:
			sums = append(sums, part)
		}
	}
	slices.SortStableFunc(sums, func(a, b verdict.Consumer) int { return cmp.Compare(b.Time, a.Time) })
	return slices.Clone(sums[:min(len(sums), namedConsumers)])
}
