package stats

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
)

// The samples are of examples/synthetic.nvvp, as stats once wrote them. They are never written again.
func TestEachSavedFormIsRead(t *testing.T) {
	const kernelTime = 5275927
	gpus := []gpuTime{
		{gpuIdentity: gpuIdentity{Rank: event.NoRank, Device: 0, Nth: 1}, Count: 78, Kernels: 2642741, Memory: 306218, Communication: 578915},
		{gpuIdentity: gpuIdentity{Rank: event.NoRank, Device: 1, Nth: 1}, Count: 75, Kernels: 2633186, Memory: 300115, Communication: 572732},
	}
	for name, want := range map[string]struct {
		totals    []int64
		selection selection
		gpus      []gpuTime
	}{
		"saved-671fa9f.json":        {totals: []int64{kernelTime}},
		"saved-with-selection.json": {totals: []int64{kernelTime}, selection: selection{flags: []string{"--exclude=api"}, isKnown: true}, gpus: gpus},
		"saved-runs.json":           {totals: []int64{kernelTime, kernelTime}, selection: selection{flags: []string{}, isKnown: true}, gpus: gpus},
	} {
		var b Baseline
		require.NoError(t, b.Load(filepath.Join("testdata", name)))
		assert.Equal(t, want.totals, kernelTotals(&b), name)
		for _, r := range b.runs {
			assert.Equal(t, want.selection, r.selection, name)
			assert.Equal(t, want.gpus, r.gpus, name)
			assert.Equal(t, want.gpus != nil, r.hasGPUTimes, name)
		}
	}
}
