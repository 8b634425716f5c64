package stats

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// runsOfKernel returns a run for each mean of the kernel k, which is missing where that is 0.
// A longer, steady kernel keeps the total within the limit.
func runsOfKernel(means ...float64) *Baseline {
	var b Baseline
	for _, mean := range means {
		kernels := []simulatedKernel{{name: "steady", mean: 2000}}
		if mean > 0 {
			kernels = append(kernels, simulatedKernel{name: "k", mean: mean})
		}
		b.runs = append(b.runs, simulatedRun(kernels...))
	}
	return &b
}

func TestSetsOfRuns(t *testing.T) {
	five := []float64{102, 98, 100, 101, 99}
	slower := []float64{108, 109, 110, 111, 112}
	failure := []string{"kernel k (+10.0%)"}
	for name, c := range map[string]struct {
		before, after []float64
		status, note  string
		failures      []string
	}{
		"the same runs":        {before: five, after: five},
		"slower":               {before: five, after: slower, status: "slower", failures: failure},
		"faster":               {before: slower, after: five, status: "faster"},
		"within the limit":     {before: five, after: []float64{103, 103, 104, 104, 105}, status: "slower"},
		"noisy runs":           {before: []float64{60, 80, 100, 120, 140}, after: []float64{70, 90, 110, 130, 150}, status: "noise"},
		"one slow run":         {before: five, after: []float64{99, 100, 101, 102, 190}, status: "noise"},
		"copies of two runs":   {before: []float64{100, 100, 100, 100}, after: []float64{110, 110, 110, 110}, status: "slower", failures: failure},
		"one against one":      {before: []float64{100}, after: []float64{110}, status: "slower", failures: failure},
		"one against five":     {before: []float64{100}, after: slower, status: "slower", failures: failure, note: "(1 against 5;"},
		"five against one":     {before: five, after: []float64{110}, status: "slower", failures: failure, note: "(5 against 1;"},
		"three against three":  {before: []float64{99, 100, 101}, after: slower[1:4], status: "slower", failures: failure, note: "(3 against 3;"},
		"too few and the same": {before: five[:2], after: five[:2], note: "(2 against 2;"},
		"one run lacks it":     {before: five, after: []float64{108, 109, 0, 111, 112}, status: "slower", failures: failure, note: "for the GPU time ("},
		"most runs lack it":    {before: five, after: []float64{0, 109, 0, 111, 0}, status: "slower", failures: failure, note: "kernel k"},
		"a cold run before":    {before: []float64{200, 99, 100, 100, 98}, after: slower, status: "slower", failures: failure, note: "1 more"},
	} {
		t.Run(name, func(t *testing.T) {
			d := Compare(runsOfKernel(c.before...), runsOfKernel(c.after...), 5)
			var status string
			for _, row := range d.changes {
				status += row.status()
			}
			assert.Equal(t, c.status, status)
			assert.Equal(t, c.failures, d.Failures())
			if c.note == "" {
				assert.Empty(t, d.runsNotes())
			} else {
				assert.Contains(t, strings.Join(d.notes(nil), "\n"), c.note)
			}
		})
	}
}

func TestTotalsAreJudgedBetweenRuns(t *testing.T) {
	noisy := Compare(runsOfKernel(6000, 8000, 10000, 12000, 14000), runsOfKernel(7000, 9000, 11000, 13000, 15000), 5)
	assert.Empty(t, noisy.Failures())
	added := Compare(runsOfKernel(0, 0, 0, 0, 0), runsOfKernel(198, 199, 200, 201, 202), 5)
	assert.Equal(t, []string{"total GPU time (+10.0%)"}, added.Failures())
	addedOnce := Compare(runsOfKernel(0, 0, 0, 0, 0), runsOfKernel(0, 0, 2000, 0, 0), 5)
	assert.Empty(t, addedOnce.Failures())
}
