package stats

import (
	"math"
	"slices"

	"github.com/traceconvert/trace-convert/internal/runs"
)

// figures are the numbers of a row in one run. The count is 0 if the run lacks the row.
type figures struct {
	count, total int64
	// max is 0 if it is not known.
	min, median, p95, max, deviation float64
	lackedFigures
}

// lackedFigures says which figures of a row are unknown, as some of a summary's are.
type lackedFigures struct{ lacksMin, lacksMedian, lacksP95, lacksDeviation bool }

// lackedByAny returns the figures that any of some rows lacks.
func lackedByAny(rows ...figures) (lacked lackedFigures) {
	for _, row := range rows {
		lacked.lacksMin = lacked.lacksMin || row.lacksMin
		lacked.lacksMedian = lacked.lacksMedian || row.lacksMedian
		lacked.lacksP95 = lacked.lacksP95 || row.lacksP95
		lacked.lacksDeviation = lacked.lacksDeviation || row.lacksDeviation
	}
	return lacked
}

func (f figures) mean() float64 { return float64(f.total) / float64(f.count) }

// medianFigures returns the medians over those runs that have a row. The total is the median
// mean times the median count, so that the mean is the median of the means.
func medianFigures(ofRuns []figures) figures {
	present := slices.DeleteFunc(slices.Clone(ofRuns), func(f figures) bool { return f.count == 0 })
	if len(present) == 0 {
		return figures{}
	}
	if len(present) == 1 {
		return present[0]
	}
	count := math.Round(medianOf(present, func(f figures) float64 { return float64(f.count) }))
	return figures{
		count:     int64(count),
		total:     int64(math.Round(count * medianOf(present, figures.mean))),
		min:       medianOf(present, func(f figures) float64 { return f.min }),
		median:    medianOf(present, func(f figures) float64 { return f.median }),
		p95:       medianOf(present, func(f figures) float64 { return f.p95 }),
		max:       medianOf(present, func(f figures) float64 { return f.max }),
		deviation: medianOf(present, func(f figures) float64 { return f.deviation }),

		lackedFigures: lackedByAny(present...),
	}
}

func medianOf[T any](items []T, value func(T) float64) float64 {
	values := make([]float64, len(items))
	for i, item := range items {
		values[i] = value(item)
	}
	return runs.Median(values)
}

// A change is one row on both sides.
type change struct {
	report *report
	rowIdentity
	// family is what joins the row to others: the family of a range, or the function of a renamed
	// kernel. members are the rows that a change sums up.
	family  string
	members []*change
	// instruction is zero unless the row is one.
	instruction instructionPlace

	// ofRuns has the figures of every run, also of those that lack the row. before and after
	// are their medians.
	ofRuns        sides[[]figures]
	before, after figures
	// share is the row's part of its report in percent, on the side where that is larger.
	share float64
	// judgement is that of the mean.
	judgement
	fails bool
}

// means returns the row's mean in each run that has the row.
func (c *change) means() measure {
	meansOf := func(ofRuns []figures) (means []float64) {
		for _, f := range ofRuns {
			if f.count > 0 {
				means = append(means, f.mean())
			}
		}
		return means
	}
	return measure{before: meansOf(c.ofRuns.before), after: meansOf(c.ofRuns.after)}
}

func (c *change) differs() bool {
	if row := c.instruction.row; row != nil && row.Cycles.Change() != 0 {
		return true
	}
	return c.before.count != c.after.count || c.before.total != c.after.total
}

func (c *change) isInBothRuns() bool { return c.before.count > 0 && c.after.count > 0 }

func (c *change) totalChange() int64 { return c.after.total - c.before.total }

// meanGrowth returns the growth of the mean, in percent.
func (c *change) meanGrowth() float64 { return 100 * (c.after.mean()/c.before.mean() - 1) }

// noise returns the part of the total's change that is a change of the mean within the spread.
func (c *change) noise() float64 {
	if !c.isInBothRuns() || c.isSignificant {
		return 0
	}
	return float64(c.after.total) - float64(float64(c.after.count)*c.before.mean())
}

func (c *change) status() string {
	switch {
	case c.before.count == 0:
		return "new"
	case c.after.count == 0:
		return "vanished"
	case c.isSignificant && c.meanGrowth() > 0:
		return "slower"
	case c.isSignificant:
		return "faster"
	case c.before.count != c.after.count:
		return "count"
	}
	return "noise"
}
