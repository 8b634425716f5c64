package golden

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/traceconvert/trace-convert/golden/internal/view"

	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/golden/internal/synth"
)

func matchesGolden(t *testing.T, name string, got []byte) {
	t.Helper()
	path := filepath.Join("testdata", "golden", name)
	if *update {
		require.NoError(t, os.WriteFile(path, got, 0o666))
	}
	require.Equal(t, string(contents(t, path)), string(got), "if the change is meant, run make golden")
}

func TestGoldenFiles(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"nvprof", "nsys", "rocpd", "att"} {
		t.Run(format, func(t *testing.T) {
			small := synth.Training{Steps: 1, Layers: 1}
			if format == "att" {
				small.Events = 1
			}
			input := filepath.Join(t.TempDir(), "synthetic")
			require.NoError(t, small.Generate(format, input))
			// The command writes the files, so that TRACE_CONVERT_PROGRAM can name another build.
			dir := t.TempDir()
			_, stderr, code := commandIn(t, dir, nil, input, "-o", "out.json", "-o", "out.pftrace")
			require.Zero(t, code, stderr)
			for _, path := range converted(t, input).paths {
				written := contents(t, filepath.Join(dir, filepath.Base(path)))
				matchesGolden(t, format+filepath.Ext(path), written)
				require.Equal(t, string(written), string(contents(t, path)), "the library and the command differ")
			}
		})
	}
}

func TestBundledExampleIsTheGeneratedRun(t *testing.T) {
	t.Parallel()
	want := converted(t, nvprofFile(t, synth.Training{Steps: 3, Layers: 4}.Run()))
	sameLines(t, want.SliceLines(), converted(t, "../examples/synthetic.nvvp").SliceLines(), "slices")
}

// Users keep their outputs, so these files are never rewritten.
func TestReleasedOutputsStillOpen(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"1.json.gz", "1.pftrace.gz"} {
		path := filepath.Join("testdata", "released", name)
		want, err := view.Read(path)
		require.NoError(t, err)
		got := converted(t, path)
		require.NotEmpty(t, got.Arrows)
		sameLines(t, want.SliceLines(), got.SliceLines(), name)
		got.Arrows = withoutCollectives(got.Arrows) // the release drew none, so they are derived on reading
		sameLines(t, want.ArrowLines(), got.ArrowLines(), name)
	}
}
