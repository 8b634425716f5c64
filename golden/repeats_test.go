package golden

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/golden/internal/synth"
)

func TestAProfileThatIsReachedTwiceIsReadOnce(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "csv")
	require.NoError(t, synth.Training{Steps: 1, Layers: 1}.Generate("rocprof-csv", dir))
	want := converted(t, dir).report.Total()
	members, err := filepath.Glob(dir + "/*.csv")
	require.NoError(t, err)
	require.Greater(t, len(members), 2)

	require.Equal(t, want, converted(t, members...).report.Total(), "each file of a set")
	require.Equal(t, want, converted(t, members[0], dir).report.Total(), "a file and its folder")
	require.Equal(t, 2*want, converted(t, dir, dir).report.Total(), "one argument twice")

	for _, path := range members {
		writeFile(t, path+".gz", string(packers["gzip"](contents(t, path))))
	}
	require.Equal(t, want, converted(t, dir).report.Total(), "files beside their packed copies")
}

func TestAFolderOfOurTwoTimelinesIsReadOnce(t *testing.T) {
	t.Parallel()
	first := converted(t, "../examples/synthetic.nvvp")
	require.Len(t, first.paths, 2)
	require.Equal(t, first.report.Total(), converted(t, filepath.Dir(first.paths[0])).report.Total())
}

func TestAForcedReaderThatFindsNothingFails(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "results.json")
	require.NoError(t, synth.Training{Steps: 1, Layers: 1}.Generate("rocprof-json", path))
	_, stderr, code := command(t, "info", "--from", "chrome", path)
	require.Equal(t, 1, code)
	require.Contains(t, stderr, "read as chrome, it holds no events")
}

func TestSalvageKeepsAVisualProfilerFileUpToItsNULs(t *testing.T) {
	t.Parallel()
	path := nvprofFile(t, synth.Training{Events: 5000, Layers: 4}.Run())
	whole := converted(t, path).report.Total()
	wrapped := packers["visual"](contents(t, path))
	copy(wrapped[len(wrapped)*9/10:], bytes.Repeat([]byte{0}, 512))
	require.NoError(t, os.WriteFile(path, wrapped, 0o666))

	kept := salvaged(t, path)
	require.NotEmpty(t, kept.input().Losses)
	require.Greater(t, kept.report.Total(), whole/2)
}
