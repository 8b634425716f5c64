package stats

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// releasedStatistics loads reports in the first format, which has no time for each GPU.
func releasedStatistics(t *testing.T, reports ...string) *Baseline {
	t.Helper()
	b, err := loadText(t, `{"version":1,"reports":{`+strings.Join(reports, ",")+`}}`)
	require.NoError(t, err)
	return b
}

func kernelsNamed(time int, names ...string) string {
	var rows []string
	for _, name := range names {
		rows = append(rows, fmt.Sprintf(`{"name":%q,"count":1,"total_ns":%d}`, name, time))
	}
	return `"kernels":[` + strings.Join(rows, ",") + `]`
}

func TestKernelsArePairedByTheirFunction(t *testing.T) {
	for name, c := range map[string]struct{ before, after, failing []string }{
		"a parameter": {before: []string{"f(int)"}, after: []string{"f(long)"}, failing: []string{"f(long)"}},
		"a template":  {before: []string{"void a::f<1>(int)"}, after: []string{"void b::f<2>(int)"}, failing: []string{"void b::f<2>(int)"}},
		"two instances": {
			before: []string{"f<1>(int)", "f<2>(int)"}, after: []string{"f<2>(long)", "f<1>(long)"}, failing: []string{"f<1>(long)", "f<2>(long)"},
		},
		"not unique":       {before: []string{"f<1>()", "f<2>()"}, after: []string{"f<1>()", "f<3>()"}, failing: []string{"f<1>()"}},
		"another function": {before: []string{"f(int)"}, after: []string{"g(int)"}},
		"no functions":     {before: []string{"my kernel"}, after: []string{"your kernel"}},
	} {
		diff := Compare(releasedStatistics(t, kernelsNamed(100, c.before...)), releasedStatistics(t, kernelsNamed(120, c.after...)), 5)
		var failing []string
		for _, f := range diff.failures {
			if f.kind == slowerRow {
				failing = append(failing, f.name)
			}
		}
		assert.Equal(t, c.failing, failing, name)
	}
}

func TestNothingToCompareFailsOnlyUnderALimit(t *testing.T) {
	for _, empty := range []*Baseline{{}, releasedStatistics(t, `"kernels":[]`)} {
		assert.Equal(t, []string{"the inputs have nothing that can be compared"}, Compare(empty, empty, 5).Failures())
		assert.Empty(t, Compare(empty, empty, math.Inf(1)).Failures())
	}
}

func TestManyNoisyKernelsThatAllGrowFail(t *testing.T) {
	noisy := func(kernels, slower int) *Baseline {
		var rows []string
		for i := range kernels {
			total := 3000
			if i < slower {
				total = 4500
			}
			rows = append(rows, fmt.Sprintf(`{"name":"k%d","count":3,"total_ns":%d,"stddev_ns":1500}`, i, total))
		}
		return releasedStatistics(t, `"kernels":[`+strings.Join(rows, ",")+`]`)
	}
	assert.Equal(t, []string{"total GPU time (+45.0%)"}, Compare(noisy(10, 0), noisy(10, 9), 5).Failures())

	for _, diff := range []*Diff{Compare(noisy(10, 0), noisy(10, 8), 5), Compare(noisy(3, 0), noisy(3, 3), 5)} {
		assert.Empty(t, diff.Failures())
		assert.Contains(t, strings.Join(diff.notes(nil), " "), "within the spread of its kernels")
	}
}

func TestMissingWorkFails(t *testing.T) {
	const (
		copies = `"graphs":[],"memory":[{"name":"Memcpy HtoD","count":1,"total_ns":10}]`
		ranges = `"kernels":[],"ranges":[{"name":"step","count":1,"total_ns":10}]`
	)
	whole := releasedStatistics(t, kernelsNamed(100, "k"), copies)
	assert.Equal(t, []string{"AFTER has no kernels"}, Compare(whole, releasedStatistics(t, `"kernels":[]`, copies), 5).Failures())

	hostOnly := releasedStatistics(t, ranges)
	assert.Empty(t, Compare(hostOnly, hostOnly, 5).Failures())
	hostOnly.runs[0].selection = selection{flags: []string{"--device=9"}, isKnown: true}
	assert.Equal(t, []string{"nothing ran on the GPUs that --device selects"}, Compare(hostOnly, hostOnly, 5).Failures())

	failures := Compare(releasedStatistics(t, `"api":[]`), whole, 5).Failures()
	require.Len(t, failures, 1)
	assert.Contains(t, failures[0], "save it without --report")
}

func TestSlowerMPICallsAreListedAndPass(t *testing.T) {
	withCalls := func(scale int) *Baseline {
		// The deviation is that of a first call which waits for a late rank.
		return releasedStatistics(t, kernelsNamed(100, "k"), fmt.Sprintf(
			`"mpi":[{"name":"MPI_Sendrecv","count":100,"total_ns":%d,"min_ns":0,"median_ns":%d,"p95_ns":%d,"stddev_ns":%d}]`,
			10000*scale, 10*scale, 20*scale, 900*scale))
	}
	diff := Compare(withCalls(1), withCalls(3), 5)
	require.Len(t, diff.changes, 1)
	assert.Equal(t, "slower", diff.changes[0].status())
	assert.Empty(t, diff.Failures())

	notes := Compare(releasedStatistics(t, kernelsNamed(100, "k")), withCalls(1), 5).notes([]string{"mpi"})
	require.Len(t, notes, 1)
	assert.Regexp(t, `^Not compared, because .*saved.json was saved without them: mpi\.$`, notes[0])
}

func TestReleasedStatisticsAreJudgedByGPU(t *testing.T) {
	withGPUs := func(times ...int) *Baseline {
		var rows []string
		for device, time := range times {
			rows = append(rows, fmt.Sprintf(`{"name":"GPU","count":1,"busy_ns":%d,"compute_ns":%[1]d,"copy_ns":0,"device":%d}`, time, device))
		}
		return releasedStatistics(t, kernelsNamed(100, "k"), `"gpus":[`+strings.Join(rows, ",")+`]`)
	}
	assert.Empty(t, Compare(withGPUs(100, 100), withGPUs(101, 104), 5).Failures())
	assert.Equal(t, []string{"compute time of GPU 1 (+19.0%)"}, Compare(withGPUs(100, 100), withGPUs(100, 119), 5).Failures())
	assert.Equal(t, []string{"GPU 1 is missing from AFTER (1 of 2 GPUs have work)"}, Compare(withGPUs(100, 100), withGPUs(100), 5).Failures())
}

func TestAGraphIsJudgedAsAKernelIs(t *testing.T) {
	withGraph := func(time int) *Baseline {
		return releasedStatistics(t, kernelsNamed(1000, "k"), fmt.Sprintf(`"graphs":[{"name":"Graph 1","count":1,"total_ns":%d}]`, time))
	}
	assert.Equal(t, []string{"graph Graph 1 (+20.0%)"}, Compare(withGraph(100), withGraph(120), 5).Failures())
}

func TestAPassOnSomeOfTheGPUWorkSaysSo(t *testing.T) {
	kernelsOnly := releasedStatistics(t, kernelsNamed(100, "k"))
	whole := releasedStatistics(t, kernelsNamed(100, "k"), `"graphs":[],"memory":[]`)
	lines := strings.Join(Compare(kernelsOnly, kernelsOnly, 5).verdictLines(nil), "\n")
	assert.Contains(t, lines, "Passed at 5%, but only in the reports that were saved.")
	assert.Contains(t, lines, "GPU time in the saved reports: 100 ns before")
	assert.Contains(t, lines, "was saved without them: graphs, memory.")
	for _, before := range []*Baseline{kernelsOnly, whole} {
		assert.Equal(t, []string{"Passed at 5%: none of the checked times is clearly over 5% longer.", "Total GPU time: 100 ns before, 100 ns after (+0.0%)."},
			Compare(before, whole, 5).verdictLines(nil))
	}
}
