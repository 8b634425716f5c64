package stats

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/traceconvert/trace-convert/sinks/internal/table"
)

var simulationTrials = flag.Int("trials", 1000, "the trials of each kind of noise in TestSimulatedGate")

// A simulatedKernel is a kernel's launches in one run. They vary by only 1%, so that the rules
// for single runs would take the noise between runs for a change.
type simulatedKernel struct {
	name string
	mean float64
}

func simulatedRun(kernels ...simulatedKernel) *run {
	const launches = 100
	b := table.NewBuilder(kernels)
	b.AddString(nameColumn, func(k simulatedKernel) string { return k.name })
	b.AddInt(countColumn, func(simulatedKernel) int64 { return launches })
	b.AddInt(totalColumn, func(k simulatedKernel) int64 { return int64(launches * k.mean) })
	b.AddFloat(deviationColumn, func(k simulatedKernel) float64 { return k.mean / 100 })
	return &run{name: "simulated", tables: map[*report]*table.Table{kernelsReport: b.Table()}}
}

// A runNoise has the standard deviations, as fractions, of a factor that all kernels of a run
// share, and of one that each has alone.
type runNoise struct{ shared, independent float64 }

// fiveRuns simulates 30 kernels. The first has 9% of the time, and each of the others over 3%, so
// that all of them can raise an alarm, and a slower first one is not found by the total.
func (n runNoise) fiveRuns(random *rand.Rand, firstKernelFactor float64) *Baseline {
	var b Baseline
	for range 5 {
		shared := n.shared * random.NormFloat64()
		kernels := make([]simulatedKernel, 30)
		for i := range kernels {
			kernels[i] = simulatedKernel{name: fmt.Sprint("k", i), mean: 1e6 * (1 + shared + n.independent*random.NormFloat64())}
		}
		kernels[0].mean *= 3 * firstKernelFactor
		b.runs = append(b.runs, simulatedRun(kernels...))
	}
	return &b
}

// TestSimulatedGate measures the rates that the manual gives, with -v -trials 5000.
func TestSimulatedGate(t *testing.T) {
	for name, noise := range map[string]runNoise{
		"shared":      {shared: 0.02},
		"independent": {independent: 0.02},
		"half each":   {shared: 0.02 / math.Sqrt2, independent: 0.02 / math.Sqrt2},
	} {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 1))
			var falseAlarms, caught float64
			for range *simulationTrials {
				before := noise.fiveRuns(random, 1)
				if len(Compare(before, noise.fiveRuns(random, 1), 5).Failures()) > 0 {
					falseAlarms++
				}
				slower := Compare(before, noise.fiveRuns(random, 1.1), 5)
				if slices.ContainsFunc(slower.failures, func(f failure) bool { return f.name == "k0" }) {
					caught++
				}
			}
			trials := float64(*simulationTrials)
			t.Logf("%.0f trials: %.2f%% false alarms, %.2f%% caught", trials, 100*falseAlarms/trials, 100*caught/trials)
			assert.LessOrEqual(t, falseAlarms/trials, 0.01)
			assert.GreaterOrEqual(t, caught/trials, 0.95)
		})
	}
}
