package golden

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/golden/internal/synth"
)

func TestGeneratedPyTorchConvertsToItsCounts(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "rank3.json")
	want, err := synth.PyTorch{Records: 3000, Layers: 4, Rank: 3, Ranks: 8, Seed: 1}.Write(path)
	require.NoError(t, err)
	require.InDelta(t, 3000, want.Records, 250)
	require.Len(t, want.Slices, 6)
	require.Len(t, want.Flows, 2)

	c := converted(t, path)
	categories := map[string]int{}
	for _, s := range c.Slices {
		categories[s.Category]++
	}
	for category, count := range want.Slices {
		assert.Equal(t, count, categories[category], category)
	}
	flows := map[string]int{}
	for _, arrow := range c.perfetto.Arrows {
		if arrow.From.Kind == "api" {
			flows["ac2g"]++
			assert.Equal(t, arrow.From.Int("correlation"), arrow.To.Int("correlation"))
		} else {
			flows["fwdbwd"]++
			assert.Equal(t, arrow.From.Int("Sequence number"), arrow.To.Int("Sequence number"))
		}
	}
	assert.Equal(t, want.Flows, flows)
	assert.Empty(t, c.input().Losses)
	assert.Greater(t, c.Origin, int64(synth.TorchBaseTime))
	assert.Contains(t, c.perfetto.OfKind("kernel")[0].Process, "Rank 3")
}
