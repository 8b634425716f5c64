package stats

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	moremath "github.com/aclements/go-moremath/stats"
	"github.com/stretchr/testify/assert"
)

// callsOf returns times that repeat a pattern, within 1%. The first ones are given.
func callsOf(count int, pattern []float64, first ...float64) []float64 {
	times := make([]float64, count)
	for i := range times {
		times[i] = pattern[i%len(pattern)] * float64(99+i%7%3)
		if i < len(first) {
			times[i] = first[i] * 100
		}
	}
	return times
}

// kernelWith returns saved statistics of one kernel that took these times.
func kernelWith(t *testing.T, name string, times []float64) *Baseline {
	t.Helper()
	times = slices.Sorted(slices.Values(times))
	sample, last := moremath.Sample{Xs: times}, len(times)-1
	return releasedStatistics(t, fmt.Sprintf(
		`"kernels":[{"name":%q,"count":%d,"total_ns":%.0f,"min_ns":%.0f,"median_ns":%.1f,"p95_ns":%.0f,"max_ns":%.0f,"stddev_ns":%.1f}]`,
		name, len(times), sample.Sum(), times[0], times[last/2], times[(95*len(times)+99)/100-1], times[last], sample.StdDev()))
}

func TestWhichChangesOfOneRunAreNoise(t *testing.T) {
	usual, slower := []float64{10}, []float64{15}
	spikes := func(count int) []float64 { return slices.Repeat([]float64{300}, count) }
	sizes, slowerSizes, slowerLargest := []float64{1, 2, 4, 8, 100}, []float64{1.5, 3, 6, 12, 150}, []float64{1, 2, 4, 8, 200}
	for name, c := range map[string]struct {
		kernel        string
		before, after []float64
		status        string
	}{
		"four of ten":            {before: callsOf(10, usual), after: callsOf(10, usual, spikes(4)...), status: "slower"},
		"three of twelve":        {before: callsOf(10, usual), after: callsOf(12, usual, spikes(3)...), status: "slower"},
		"one in fifty":           {before: callsOf(1000, usual), after: callsOf(1000, usual, spikes(20)...), status: "slower"},
		"mended":                 {before: callsOf(10, usual, spikes(4)...), after: callsOf(10, usual), status: "faster"},
		"two accidents":          {before: callsOf(10, usual), after: callsOf(10, usual, spikes(2)...), status: "noise"},
		"it always happened":     {before: callsOf(10, usual, spikes(2)...), after: callsOf(10, usual, spikes(4)...), status: "noise"},
		"too few to seem steady": {before: callsOf(4, usual), after: callsOf(10, usual, spikes(4)...), status: "count"},

		"after a warm-up":               {before: callsOf(6, usual, 200), after: callsOf(6, slower, 200), status: "slower"},
		"after a warm-up on four GPUs":  {before: callsOf(40, usual, spikes(4)...), after: callsOf(40, slower, spikes(4)...), status: "slower"},
		"many sizes after a warm-up":    {before: callsOf(500, sizes, 9000), after: callsOf(500, slowerSizes, 9000), status: "slower"},
		"only the warm-up":              {before: callsOf(100, usual, 200), after: callsOf(100, usual, 900), status: "noise"},
		"a small shift and an accident": {before: callsOf(100, usual), after: callsOf(100, []float64{10.3}, 900), status: "noise"},

		"the largest size": {before: callsOf(1000, sizes), after: callsOf(1000, slowerLargest), status: "slower"},
		"longer waits":     {kernel: "ncclDevKernel_AllReduce", before: callsOf(1000, sizes), after: callsOf(1000, slowerLargest), status: "noise"},
	} {
		row := Compare(kernelWith(t, c.kernel, c.before), kernelWith(t, c.kernel, c.after), 5).changes[0]
		assert.Equal(t, c.status, row.status(), name)
		assert.Equal(t, c.status == "slower", row.fails, name)
	}
}

func TestFiguresWithoutTheLongestCall(t *testing.T) {
	all := figures{count: 4, total: 106, max: 100, deviation: math.Sqrt((1 + 4 + 9 + 10000 - 106*106/4.0) / 3)}
	rest := all.withoutLongest()
	assert.Equal(t, 2.0, rest.mean())
	assert.InDelta(t, 1, rest.deviation, 1e-9)
}

// stepsWith returns saved statistics of steps that each run one kernel for so long.
func stepsWith(t *testing.T, times []float64) *Baseline {
	t.Helper()
	var rows []string
	for i, time := range times {
		rows = append(rows, fmt.Sprintf(`{"name":"step","family":"step","nth":%d,"%s":1,"%s":%.0f,"%s":%[4]f,"%s":%[4]f}`,
			i+1, stepOperationsColumn.Key, stepWallColumn.Key, time, stepGPUTimeColumn.Key, stepComputeColumn.Key))
	}
	kernels := fmt.Sprintf(`"kernels":[{"name":"k%d","count":%[1]d,"total_ns":%.0f}]`, len(times), moremath.Sample{Xs: times}.Sum())
	return releasedStatistics(t, kernels, `"steps":[`+strings.ReplaceAll(strings.Join(rows, ","), ".000000", "")+`]`)
}

func TestUnequalNumbersOfUnequalSteps(t *testing.T) {
	turns, longTurns := []float64{10, 30}, []float64{30, 10}
	for name, c := range map[string]struct {
		before, after []float64
		fails         bool
	}{
		"one short step less":   {before: callsOf(101, turns), after: callsOf(100, turns)},
		"one long step more":    {before: callsOf(100, longTurns), after: callsOf(101, longTurns)},
		"a warm-up in each":     {before: callsOf(50, turns, 900), after: callsOf(5, turns, 900)},
		"the long ones slower":  {before: callsOf(100, turns), after: callsOf(101, []float64{10, 45}), fails: true},
		"both kinds are slower": {before: callsOf(100, turns), after: callsOf(101, []float64{12, 36}), fails: true},
	} {
		failures := Compare(stepsWith(t, c.before), stepsWith(t, c.after), 5).Failures()
		assert.Equal(t, c.fails, len(failures) > 0, "%s: %v", name, failures)
	}
}
