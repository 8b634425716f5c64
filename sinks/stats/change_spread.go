package stats

import (
	"math"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/classify"
)

// This file has the rules for single runs: whether a mean has moved by more than its calls vary.

// leastChangeWithoutSpread is the change of a mean, in percent, that counts as significant in a
// report that records no spread.
const leastChangeWithoutSpread = 5

// fewestForP95 is the count from which the 95th percentile is not just the longest call.
const fewestForP95 = 20

// isBeyondSpread applies the rules for single runs.
func (c *change) isBeyondSpread() bool {
	if c.report.comparison.lacksSpread {
		return math.Abs(c.meanGrowth()) > leastChangeWithoutSpread
	}
	if c.report.comparison.hasLongWaits && c.before.total != c.after.total && c.bulkMoved() {
		return true
	}
	return c.exceedsSpread() || c.familyMoved() || c.movedBesidesWarmUp() || c.movedApart() || c.longCallsMoved() ||
		departsFrom(c.before, c.after) || departsFrom(c.after, c.before)
}

// exceedsSpread reports whether the mean has moved by three standard errors, and by
// the samples' pooled deviation. A kernel that runs at many sizes has a wide
// deviation, so in place of the latter it is enough that its whole distribution moved.
func (c *change) exceedsSpread() bool {
	moved := math.Abs(c.after.mean() - c.before.mean())
	pooledDeviation := math.Hypot(c.before.deviation, c.after.deviation) / math.Sqrt2
	return c.exceedsStandardErrors() && (moved > pooledDeviation || c.distributionMoved())
}

func (c *change) exceedsStandardErrors() bool {
	before, after := c.before, c.after
	standardError := math.Sqrt(before.deviation*before.deviation/float64(before.count) + after.deviation*after.deviation/float64(after.count))
	return math.Abs(after.mean()-before.mean()) > 3*standardError
}

// movedBesidesWarmUp reports whether the calls have moved, if a side's longest, which stands alone
// and widens the deviation, is left out of both.
func (c *change) movedBesidesWarmUp() bool {
	const fewest, deviationsApart = 5, 10
	if min(c.before.count, c.after.count) < fewest || c.before.max == 0 || c.after.max == 0 || lackedByAny(c.before, c.after).lacksDeviation {
		return false
	}
	rest := change{before: c.before.withoutLongest(), after: c.after.withoutLongest()}
	standsAlone := func(f figures) bool { return f.max-f.mean() > deviationsApart*f.deviation }
	return (standsAlone(rest.before) || standsAlone(rest.after)) && rest.exceedsSpread() && c.followsMean(rest.before.mean(), rest.after.mean())
}

// movedApart reports whether all calls of one side are slower than the other's median. That
// holds whatever the deviation, which a warm-up on each of several GPUs widens.
func (c *change) movedApart() bool {
	const fewest = 20 // among which chance gives this less than once in a thousand
	before, after := c.before, c.after
	lacked := lackedByAny(before, after)
	areApart := after.min > before.median || before.min > after.median
	return min(before.count, after.count) >= fewest && !lacked.lacksMin && !lacked.lacksMedian && areApart && c.followsMean(before.median, after.median)
}

// withoutLongest returns the figures of all calls but the longest, which stays in max. There must be three or more.
func (f figures) withoutLongest() figures {
	n, distance := float64(f.count), f.max-f.mean()
	squares := float64((n-1)*f.deviation*f.deviation) - float64(n/(n-1)*distance*distance)
	f.deviation = math.Sqrt(max(squares, 0) / (n - 2))
	f.lacksP95 = f.lacksP95 || f.count < fewestForP95
	f.total -= int64(f.max)
	f.count--
	return f
}

// longCallsMoved reports whether a kernel that runs at many sizes has moved at the large ones.
// That says nothing of a kernel that communicates, whose long calls are waits for other ranks.
func (c *change) longCallsMoved() bool {
	if !c.report.comparison.hasFunctions || min(c.before.count, c.after.count) < fewestForP95 || lackedByAny(c.before, c.after).lacksP95 {
		return false
	}
	return c.exceedsStandardErrors() && c.followsMean(c.before.p95, c.after.p95) && classify.OfKernel(c.name) != event.Communication
}

// departsFrom reports whether several calls of a row lie far from those of a steady run. A slowdown
// of only some calls widens the row's own spread, which must not then explain it away. One or two
// such calls may be an accident, such as a preempted process.
func departsFrom(steady, other figures) bool {
	const fewestSteady, mostAccidents = 8, 2
	moved := other.mean() - steady.mean()
	if steady.count < fewestSteady || math.Abs(moved) <= 3*steady.deviation {
		return false
	}
	// If k calls moved alike and the rest not at all, this is k.
	n := float64(other.count)
	movedCalls := n * n * moved * moved / (float64((n-1)*other.deviation*other.deviation) + float64(n*moved*moved))
	return math.Round(movedCalls) > mostAccidents
}

// distributionMoved reports whether the minimum, the median and the 95th percentile
// have each moved by half as much as the mean has, in percent. One that a side lacks is passed over.
func (c *change) distributionMoved() bool {
	lacked := lackedByAny(c.before, c.after)
	return (lacked.lacksMin || c.followsMean(c.before.min, c.after.min)) && c.bulkMoved()
}

// bulkMoved is distributionMoved without the minimum, which is 0 for calls that may return at once.
func (c *change) bulkMoved() bool {
	lacked := lackedByAny(c.before, c.after)
	return (lacked.lacksMedian || c.followsMean(c.before.median, c.after.median)) && (lacked.lacksP95 || c.followsMean(c.before.p95, c.after.p95))
}

func (c *change) followsMean(before, after float64) bool {
	return follows(c.after.mean()/c.before.mean()-1, before, after)
}

// follows reports whether a figure has moved at least half as far as some growth, which is a fraction.
func follows(growth, before, after float64) bool {
	return before > 0 && growth != 0 && (after/before-1)/growth >= 0.5
}
