package golden

import (
	"os/exec"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/golden/internal/synth"
)

// TestTheManualsQueryFindsTheSlowestRank runs the query on one file that holds four ranks.
func TestTheManualsQueryFindsTheSlowestRank(t *testing.T) {
	t.Parallel()
	duckdb, dir := needs(t, "duckdb"), t.TempDir()
	require.NoError(t, synth.Job{Ranks: 4, Steps: 10, Layers: 2, Slower: 0.3, Straggler: 2}.Write(dir+"/job"))
	succeeds(t, dir+"/job", "--out-dir", dir+"/tables", "--format", "parquet")
	query := regexp.MustCompile("(?s)```sql\n(.*?)```").FindSubmatch(contents(t, "../docs/statistics.md"))
	require.NotNil(t, query)
	run := exec.Command(duckdb, "-csv", "-c", string(query[1]))
	run.Dir = dir
	out, err := run.CombinedOutput()
	require.NoError(t, err, "%s", out)

	// A collective is longest on the ranks that wait, so look at the kernels that compute.
	checked := 0
	for _, row := range readCSV(t, string(out)) {
		if regexp.MustCompile(`(?i)nccl`).MatchString(row["name"]) {
			continue
		}
		spread, err := strconv.ParseFloat(row["spread"], 64)
		require.NoError(t, err)
		assert.Equal(t, "2", row["slowest"], row["name"])
		assert.InDelta(t, 1.3, spread, 0.05, row["name"])
		checked++
	}
	assert.Positive(t, checked)
}
