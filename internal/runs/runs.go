// Package runs judges a figure, such as a kernel's mean time, by how it varies between runs.
// As benchstat does, it summarizes each set of runs by its median, and compares two sets with
// the Mann-Whitney U test, which assumes no distribution.
//
// A set holds one value for each run. A run that lacks a row has no mean, so it is left out of
// a set of means; it has a total and a count of 0, so it stays in a set of those.
package runs

import (
	"cmp"
	"slices"

	"golang.org/x/perf/benchmath"
)

// alpha is the p-value up to which two sets of runs differ. Intervals have the confidence 1 - alpha.
const alpha = 0.05

// A Verdict is what the variation between runs says about a change.
type Verdict int

const (
	// TooFew means that there are too few runs to tell: no outcome of the test could be
	// significant (it takes 4 runs against 4, 3 against 5, or 2 against 8), or a single outlier
	// hides a clear gap between the others. It does not mean that nothing changed: the caller has
	// to judge the medians in another way.
	TooFew Verdict = iota
	// Noise means that the change is within the variation between runs.
	Noise
	// Differs means that the change is beyond the variation between runs.
	Differs
)

// A Comparison is how a figure differs between two sets of runs.
type Comparison struct {
	// RunsBefore and RunsAfter are the sizes of the sets.
	RunsBefore, RunsAfter int
	// Before and After are their medians. That of an empty set is 0.
	Before, After float64
	Verdict       Verdict

	// IsTested says that the sets are large enough for the test. If not, the fields below are 0.
	IsTested bool
	// P is the two-sided p-value.
	P float64
	// Shift is the median difference between a run after and a run before (the Hodges-Lehmann
	// estimate), and Low and High bound its 95% confidence interval. All are in the figure's unit.
	Shift, Low, High float64
}

// Compare compares two sets of runs, which it does not modify. Their order does not matter.
func Compare(before, after []float64) Comparison {
	c := Comparison{
		RunsBefore: len(before),
		RunsAfter:  len(after),
		Before:     Median(before),
		After:      Median(after),
		IsTested:   Enough(len(before), len(after)),
	}
	if !c.IsTested {
		return c
	}
	before, after = sorted(before), sorted(after)
	differences := pairDifferences(before, after)
	outside := differencesOutsideInterval(len(before), len(after))
	c.Shift = Median(differences)
	c.Low, c.High = differences[outside], differences[len(differences)-1-outside]
	c.P = pValue(before, after)
	switch {
	case c.P <= alpha:
		c.Verdict = Differs
	case outlierHidesGap(before, after) || outlierHidesGap(after, before):
		c.Verdict = TooFew
	default:
		c.Verdict = Noise
	}
	return c
}

// Percent returns a difference, such as Low or High, in percent of the median before.
// If that median is 0, any difference but 0 is infinite.
func (c Comparison) Percent(difference float64) float64 {
	if difference == 0 {
		return 0
	}
	return 100 * difference / c.Before
}

// Growth returns the growth of the median, in percent.
func (c Comparison) Growth() float64 { return c.Percent(c.After - c.Before) }

// Exceeds reports whether the figure differs and has grown by more than limit percent.
// It is false if the verdict is TooFew, which the caller must handle first.
//
// Shift has to be above the limit too, because it varies less than the difference of two medians:
// among dozens of kernels, one of those is too often above the limit by chance.
func (c Comparison) Exceeds(limit float64) bool {
	return c.Verdict == Differs && c.Growth() > limit && c.Percent(c.Shift) > limit
}

// Enough reports whether the test can find a difference between sets of these sizes.
// One run is never enough, since it says nothing of how its side varies.
func Enough(before, after int) bool {
	if min(before, after) < 2 {
		return false
	}
	// Of all the orders of the runs, two keep the sets wholly apart.
	orders := 1.0
	for i := 1; i <= before; i++ {
		orders *= float64(after+i) / float64(i)
	}
	return 2/orders <= alpha
}

// Median returns the median of values, or 0 if there are none.
func Median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	values = sorted(values)
	return float64((values[(len(values)-1)/2] + values[len(values)/2]) / 2)
}

func sorted(values []float64) []float64 {
	values = slices.Clone(values)
	slices.Sort(values)
	return values
}

// pairDifferences returns the difference of every run after from every run before, in order.
func pairDifferences(before, after []float64) []float64 {
	differences := make([]float64, 0, len(before)*len(after))
	for _, b := range before {
		for _, a := range after {
			differences = append(differences, a-b)
		}
	}
	slices.Sort(differences)
	return differences
}

// pValue returns the two-sided p-value of the U test.
func pValue(first, second []float64) float64 {
	// benchmath doubles the lower tail of its first sample's U. With ties the two tails are
	// not alike, so the set that ranks lower has to come first.
	lead := 0
	for _, f := range first {
		for _, s := range second {
			lead += cmp.Compare(f, s)
		}
	}
	if lead > 0 {
		first, second = second, first
	}
	thresholds := &benchmath.Thresholds{CompareAlpha: alpha}
	result := benchmath.AssumeNothing.Compare(benchmath.NewSample(first, thresholds), benchmath.NewSample(second, thresholds))
	return min(result.P, 1)
}

// outlierHidesGap reports whether, but for one run, the sorted set low lies below the sorted set
// high by more than either spreads. One cold run among five is enough to blind a test of ranks
// to a slowdown of any size.
func outlierHidesGap(low, high []float64) bool {
	return isClearlyBelow(low[:len(low)-1], high) || isClearlyBelow(low, high[1:])
}

func isClearlyBelow(low, high []float64) bool {
	lowEnd, highEnd := low[len(low)-1], high[len(high)-1]
	return high[0]-lowEnd > max(lowEnd-low[0], highEnd-high[0])
}
