package stats

import "github.com/traceconvert/trace-convert/internal/runs"

// A measure is one figure, such as a kernel's mean or the total GPU time, in each run that has it.
type measure sides[[]float64]

func (m measure) medians() (before, after float64) {
	return runs.Median(m.before), runs.Median(m.after)
}

// growth returns the growth of the median, in percent.
func (m measure) growth() float64 { return percentGrowth(m.medians()) }

// percentGrowth divides last, so that a growth of just the limit is not above it.
// The conversions round a product that is passed in, as x86 does and Arm would not.
func percentGrowth(before, after float64) float64 {
	return 100 * (float64(after) - float64(before)) / before
}

// A judgement is what the gate makes of a measure.
type judgement struct {
	// isSignificant says that it has moved by more than chance would move it.
	isSignificant bool
	// exceedsLimit says that it is significant, and has grown by more than the limit.
	exceedsLimit bool
	// betweenRuns has the numbers of runs, the interval and the p-value.
	betweenRuns runs.Comparison
}

// judge decides every measure that the gate looks at, by its variation between runs. Where the runs
// are too few to tell, isBeyondSpread decides: the answer of the rules for single runs, which look
// at the spread within a run.
func (m measure) judge(isBeyondSpread bool, limit float64) judgement {
	c := runs.Compare(m.before, m.after)
	if c.Verdict == runs.TooFew {
		return judgement{isSignificant: isBeyondSpread, exceedsLimit: isBeyondSpread && m.growth() > limit, betweenRuns: c}
	}
	// Sets can differ while their medians are equal, and are then neither slower nor faster.
	isSignificant := c.Verdict == runs.Differs && c.Before != c.After
	return judgement{isSignificant: isSignificant, exceedsLimit: c.Exceeds(limit), betweenRuns: c}
}

// lacksRuns reports whether the measure was on both sides, and was judged as in single runs.
func (j *judgement) lacksRuns() bool {
	c := j.betweenRuns
	return c.Verdict == runs.TooFew && c.RunsBefore > 0 && c.RunsAfter > 0
}
