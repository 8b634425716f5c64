package stats

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/sinks/internal/table"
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
		"noisy runs":           {before: []float64{60, 80, 100, 120, 140}, after: []float64{70, 90, 110, 130, 150}, status: "noise", note: "between runs: kernel k."},
		"one slow run":         {before: five, after: []float64{99, 100, 101, 102, 190}, status: "noise"},
		"copies of two runs":   {before: []float64{100, 100, 100, 100}, after: []float64{110, 110, 110, 110}, status: "slower", failures: failure},
		"one against one":      {before: []float64{100}, after: []float64{110}, status: "slower", failures: failure},
		"one against five":     {before: []float64{100}, after: slower, status: "slower", failures: failure, note: "(1 against 5;"},
		"five against one":     {before: five, after: []float64{110}, status: "slower", failures: failure, note: "(5 against 1;"},
		"three against three":  {before: []float64{99, 100, 101}, after: slower[1:4], status: "slower", failures: failure, note: "(3 against 3;"},
		"too few and the same": {before: five[:2], after: five[:2], note: "(2 against 2;"},
		"one run lacks it":     {before: five, after: []float64{108, 109, 0, 111, 112}, status: "slower", failures: failure, note: "for the GPU time ("},
		"most runs lack it":    {before: five, after: []float64{0, 109, 0, 111, 0}, status: "slower", failures: failure, note: "kernel k"},
		"a cold run before":    {before: []float64{200, 99, 100, 100, 98}, after: slower, status: "slower", failures: failure, note: "for kernel k and 1 more"},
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

func TestStepsAndGPUsAreJudgedBetweenRuns(t *testing.T) {
	waitInStep := func(from *run, value int64) {
		b := table.NewBuilder([]int64{value})
		b.AddString(familyColumn, func(int64) string { return "lap" })
		b.AddInt(stepGPUTimeColumn, func(int64) int64 { return 1 })
		b.AddInt(stepIdleHostColumn, func(wait int64) int64 { return wait })
		from.tables[stepsReport] = b.Table()
	}
	workOnSecondGPU := func(from *run, value int64) {
		from.hasGPUTimes = true
		from.gpus = []gpuTime{{gpuIdentity: gpuIdentity{Device: 0}, Kernels: 100}, {gpuIdentity: gpuIdentity{Device: 1}, Kernels: value}}
	}
	for kind, set := range map[failureKind]func(*run, int64){slowerStep: waitInStep, slowerGPU: workOnSecondGPU} {
		runsOf := func(values ...int64) *Baseline {
			b := runsOfKernel(make([]float64, len(values))...)
			for i, value := range values {
				set(b.runs[i], value)
			}
			return b
		}
		assert.Empty(t, Compare(runsOf(60, 80, 100, 120, 140), runsOf(70, 90, 110, 130, 150), 5).Failures())
		for _, before := range []*Baseline{runsOf(98, 99, 100, 101, 102), runsOf(100)} {
			d := Compare(before, runsOf(108, 109, 110, 111, 112), 5)
			if assert.Len(t, d.failures, 1) {
				assert.Equal(t, kind, d.failures[0].kind)
				assert.InDelta(t, 10, d.failures[0].growth, 1e-9)
			}
		}
	}
}

func TestRunsColumns(t *testing.T) {
	for want, after := range map[string][]float64{
		"before_runs,after_runs,change_low_percent,change_high_percent,p_value\n5,5,7.000,13.000,0.008\n": {108, 109, 110, 111, 112},
		"before_runs,after_runs,change_low_percent,change_high_percent,p_value\n5,2,,,\n":                 {0, 109, 0, 111, 0},
	} {
		b := table.NewBuilder(Compare(runsOfKernel(98, 99, 100, 101, 102), runsOfKernel(after...), 5).changes)
		addRunsColumns(b)
		var out strings.Builder
		doc := table.Document{Tables: []*table.Table{b.Table()}}
		require.NoError(t, doc.Print(&out, "csv"))
		assert.Equal(t, want, out.String())
	}
}
