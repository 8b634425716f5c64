package golden

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/golden/internal/view"
	"github.com/traceconvert/trace-convert/sources"
)

func TestPerfettoCases(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		file      string
		isDamaged bool
		slices    int
		samples   []float64
		loss      string
	}{
		{file: "recognition/compressed.pftrace", slices: 1},
		{file: "recognition/descriptors-first.pftrace", slices: 1},
		{file: "recognition/early-damage.pftrace", isDamaged: true, slices: 100, loss: "unreadable remainders"},
		{file: "recognition/endless-length.pftrace.gz", isDamaged: true, slices: 1000, loss: "unreadable remainders"},
		{file: "silent-loss/nul-tail.pftrace", isDamaged: true, slices: 500, loss: "unreadable remainders"},
		{file: "silent-loss/extra-counters.pftrace", slices: 3, samples: []float64{10, 20, 30}},
		{file: "silent-loss/other-packets.pftrace", slices: 1, loss: "GPU frequency packets: 1"},
		{file: "silent-loss/buffer-full.pftrace", slices: 1, loss: "did not fit the profiler's buffer: 500"},
		{file: "silent-loss/packets-dropped.pftrace", slices: 2, loss: "packets that the profiler dropped: 1"},
		{file: "fidelity/incremental-counter.pftrace", samples: []float64{100, 50, 110, 55}},
		{file: "impossible-times/wrapped-counter.pftrace", slices: 1, samples: []float64{4096, 0}, loss: "has wrapped: 1"},
	} {
		t.Run(c.file, func(t *testing.T) {
			path, out := "testdata/cases/"+c.file, t.TempDir()+"/out.json"
			got := convertedWith(t, convert.Job{}, sources.Options{Salvage: c.isDamaged}, path)
			require.Len(t, got.Slices, c.slices)
			var samples []float64
			for _, p := range got.Counters {
				samples = append(samples, p.Value)
			}
			require.Equal(t, c.samples, samples)

			_, stderr, code := command(t, path, "-o", out, "--strict", fmt.Sprint("--salvage=", c.isDamaged))
			require.Equal(t, map[bool]int{true: 0, false: 3}[c.loss == ""], code, stderr)
			require.Contains(t, stderr, c.loss)
			if c.isDamaged {
				_, stderr, code = command(t, path, "-o", out)
				require.Equal(t, 1, code)
				require.Contains(t, stderr, "damaged in the packet at byte")
			}
		})
	}
}

func TestPerfettoNestedValue(t *testing.T) {
	t.Parallel()
	c := converted(t, "testdata/cases/fidelity/nested-value.pftrace")
	require.Contains(t, string(contents(t, c.paths[0])), `"order":{"cups":5}`)
}

func TestPerfettoCommandLine(t *testing.T) {
	t.Parallel()
	c := converted(t, "testdata/cases/privacy/command-line.pftrace")
	require.Equal(t, "pot", c.Slices[0].Process)
	for _, path := range c.paths {
		require.NotContains(t, string(contents(t, path)), "TRACE_CONVERT_CANARY")
	}
}

// lengthOf returns the time from a timeline's origin to its last event.
func lengthOf(timeline *view.Timeline) (length int64) {
	for _, s := range timeline.Slices {
		length = max(length, s.Start+s.Duration)
	}
	for _, p := range timeline.Counters {
		length = max(length, p.Time)
	}
	return length
}

func TestPerfettoWrappedCounter(t *testing.T) {
	t.Parallel()
	require.EqualValues(t, 1000, lengthOf(converted(t, "testdata/cases/impossible-times/wrapped-counter.pftrace").Timeline))

	// The figures are those of Perfetto v55.
	c := converted(t, shared(t, "corpus/rocprof/pftrace/counter-before-zero_results.pftrace"))
	require.Len(t, c.Slices, 867)
	require.Len(t, c.Counters, 62)
	require.EqualValues(t, 9_033_682_930, lengthOf(c.Timeline))
	require.Len(t, c.input().Losses, 1)
	require.EqualValues(t, 2, c.input().Losses[0].Count)
}

// TestPerfettoLostBlock zeroes a block of real traces. Salvage must keep what lies behind
// it, and give no slice a time that it did not have.
func TestPerfettoLostBlock(t *testing.T) {
	t.Parallel()
	times := func(c *conversion) []string {
		return view.Lines(c.Slices, func(s *view.Slice) string { return fmt.Sprint(c.Origin+s.Start, "+", s.Duration) })
	}
	eachFile(t, "rocprof", []string{"pftrace/gfx1035-*", "rocprof-sys/*/*.proto"}, func(t *testing.T, path string) {
		const blockSize = 512
		whole, data := converted(t, path), contents(t, path)
		require.Empty(t, whole.input().Losses)
		require.Empty(t, whole.input().Flaws)
		for _, at := range []int{0, len(data) / 9, len(data) / 5, len(data) / 2} {
			damaged := slices.Concat(data[:at], make([]byte, blockSize), data[at+blockSize:])
			file := writeFile(t, filepath.Join(t.TempDir(), "damaged"), string(damaged))
			kept := convertedWith(t, convert.Job{}, sources.Options{Salvage: true}, file)
			require.NotEmpty(t, slices.Concat(kept.input().Losses, kept.input().Flaws), "at byte %d", at)
			require.Subset(t, times(whole), times(kept), "at byte %d", at)
			require.Greater(t, len(kept.Slices), len(whole.Slices)*3/4, "at byte %d", at)
		}
	})
}
