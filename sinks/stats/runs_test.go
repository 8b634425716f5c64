package stats

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
)

// printRuns prints runs that are all named a, each of one kernel that runs for some times.
func printRuns(t *testing.T, opts Options, durations ...[]int64) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "runs")
	runs, err := CreateRuns(path, opts)
	require.NoError(t, err)
	defer runs.Close()
	for _, ofRun := range durations {
		sink := runs.Sink("a")
		runKernels(t, sink, ofRun...)
		require.NoError(t, sink.Commit())
	}
	assert.NoFileExists(t, path)
	require.NoError(t, runs.Commit())
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func TestEachRunHasTheRowsThatItHasAlone(t *testing.T) {
	opts := Options{Format: "csv", Reports: []string{"kernels"}, By: "device"}
	first := strings.Split(printKernels(t, opts, 10, 11, 14), "\n")
	second := strings.Split(printKernels(t, opts, 30), "\n")
	opts.By = "file,device"
	assert.Equal(t, first[0]+",file\n"+first[1]+",a\n"+second[1]+",a (2)\n", printRuns(t, opts, []int64{10, 11, 14}, []int64{30}))

	_, err := CreateWriter(&strings.Builder{}, opts)
	require.ErrorIs(t, err, ErrOption)
}

func TestSavedRunsAreReadBackEvenIfOneIsEmpty(t *testing.T) {
	b, err := loadText(t, printRuns(t, Options{Format: "json"}, []int64{10, 11}, nil, []int64{30}))
	require.NoError(t, err)
	assert.Equal(t, []int64{21, 0, 30}, kernelTotals(b))
	gpu := gpuIdentity{Rank: event.NoRank, Device: 0, Nth: 1}
	assert.Equal(t, []gpuTime{{gpuIdentity: gpu, Count: 2, Kernels: 21}}, b.runs[0].gpus)
	assert.Empty(t, b.runs[1].gpus)
	assert.True(t, b.runs[1].hasGPUTimes)
	assert.Equal(t, "a (3)", b.runs[2].name)
	assert.Empty(t, b.runs[2].by)
}
