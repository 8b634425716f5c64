package stats

import "math"

// figures are the numbers of a row in one run. The count is 0 if the run lacks the row.
type figures struct {
	count, total                int64
	min, median, p95, deviation float64
}

func (f figures) mean() float64 { return float64(f.total) / float64(f.count) }

// merge adds a row of the same name. Only the counts and totals can be summed; the
// other figures are those of the later row.
func (f *figures) merge(other figures) {
	other.count += f.count
	other.total += f.total
	*f = other
}

// A change is one row in both runs.
type change struct {
	report *report
	rowIdentity
	// family is empty unless the row is of ranges. members are the rows of a change that sums up a family.
	family  string
	members []*change

	before, after figures
	// share is the row's part of its report in percent, in the run where that is larger.
	share float64
	// isSignificant says that the mean has moved by more than chance would move it.
	isSignificant bool
	fails         bool
}

func (c *change) differs() bool {
	return c.before.count != c.after.count || c.before.total != c.after.total
}

func (c *change) isInBothRuns() bool { return c.before.count > 0 && c.after.count > 0 }

func (c *change) totalChange() int64 { return c.after.total - c.before.total }

// meanGrowth returns the growth of the mean, in percent.
func (c *change) meanGrowth() float64 { return 100 * (c.after.mean()/c.before.mean() - 1) }

// exceedsSpread reports whether the mean has moved by three standard errors, and by
// the samples' pooled deviation. A kernel that runs at many sizes has a wide
// deviation, so in place of the latter it is enough that its whole distribution moved.
func (c *change) exceedsSpread() bool {
	before, after := c.before, c.after
	moved := math.Abs(after.mean() - before.mean())
	standardError := math.Sqrt(before.deviation*before.deviation/float64(before.count) + after.deviation*after.deviation/float64(after.count))
	pooledDeviation := math.Hypot(before.deviation, after.deviation) / math.Sqrt2
	return moved > 3*standardError && (moved > pooledDeviation || c.distributionMoved())
}

// distributionMoved reports whether the minimum, the median and the 95th percentile
// have each moved by half as much as the mean has, in percent.
func (c *change) distributionMoved() bool {
	growth := c.after.mean()/c.before.mean() - 1
	follows := func(before, after float64) bool { return before > 0 && (after/before-1)/growth >= 0.5 }
	return follows(c.before.min, c.after.min) && follows(c.before.median, c.after.median) && follows(c.before.p95, c.after.p95)
}

// significantChange returns the change of the total, less a change of the mean that
// is within the spread.
func (c *change) significantChange() float64 {
	if c.isInBothRuns() && !c.isSignificant {
		return float64(c.after.count-c.before.count) * c.before.mean()
	}
	return float64(c.totalChange())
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
