package golden

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/golden/internal/synth"
	"github.com/traceconvert/trace-convert/golden/internal/view"
	"github.com/traceconvert/trace-convert/sinks"
)

func timeOf(t require.TestingT, ns int64) convert.Time {
	parsed, err := convert.ParseTime(fmt.Sprint(ns, "ns"))
	require.NoError(t, err)
	return parsed
}

func overlaps(s *view.Slice, start, end int64) bool {
	if s.Duration == 0 {
		return start <= s.Start && s.Start <= end
	}
	return s.Start < end && s.End() > start
}

func TestAWindowIsTheFullOutputFiltered(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		list, start := randomRecords(t), rapid.Int64Range(0, 60).Draw(t, "start")
		end := start + rapid.Int64Range(1, 30).Draw(t, "length")
		want := runInto(t, dir, convert.Job{Sources: []convert.Source{list}}).perfetto
		want.Slices = slices.DeleteFunc(want.Slices, func(s *view.Slice) bool { return !overlaps(s, start, end) })
		want.Arrows = slices.DeleteFunc(want.Arrows, func(a view.Arrow) bool { return !overlaps(a.From, start, end) || !overlaps(a.To, start, end) })
		got := runInto(t, dir, convert.Job{Sources: []convert.Source{list}, Select: convert.Selection{Start: timeOf(t, start), End: timeOf(t, end)}}).perfetto
		require.Equal(t, view.Lines(want.Slices, (*view.Slice).Detail), view.Lines(got.Slices, (*view.Slice).Detail))
		require.Equal(t, want.ArrowLines(), got.ArrowLines())
	})
}

func TestPiecesTogetherHoldEveryEvent(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		dir, err := os.MkdirTemp(root, "")
		require.NoError(t, err)
		var paths, all []string
		ending := rapid.SampledFrom([]string{".json", ".pftrace"}).Draw(t, "format")
		sink, err := sinks.Create(dir+"/piece"+ending, sinks.Options{
			Split: timeOf(t, rapid.Int64Range(3, 50).Draw(t, "length")), Committed: func(path string) { paths = append(paths, path) },
		})
		require.NoError(t, err)
		defer sink.Close()
		whole := runInto(t, dir, convert.Job{Sources: []convert.Source{randomRecords(t)}, Sinks: []convert.Sink{sink}})
		for _, path := range paths {
			piece, err := view.Read(path) // which fails on an arrow that dangles
			require.NoError(t, err)
			all = append(all, piece.SliceLines()...)
		}
		require.Equal(t, slices.Compact(whole.SliceLines()), slices.Compact(slices.Sorted(slices.Values(all))))
	})
}

// selected returns the timeline that the command writes.
func selected(t *testing.T, args ...string) *view.Timeline {
	t.Helper()
	timeline, err := view.Read(writeFile(t, t.TempDir()+"/out", succeeds(t, append(args, "-o", "-", "--format", "perfetto")...)))
	require.NoError(t, err)
	return timeline
}

func TestSelectionFlags(t *testing.T) {
	t.Parallel()
	input := nvprofFile(t, synth.Of(
		userRange("step", 0, 200), launch(1, 100, 110), kernel("first", 1, 250, 300),
		userRange("step", 400, 500), launch(2, 410, 412), onSecondGPU(kernel("second", 2, 900, 1100))))
	for flags, want := range map[string]string{
		"--range step":                          "cudaLaunchKernel first step step",
		"--range step --nth -1 --only kernel":   "second",
		"--start 50% --exclude gpu_range":       "second",
		"--end 0.2us --only api,kernel":         "cudaLaunchKernel",
		"--match ^s --exclude range,gpu_range":  "second",
		"--device 1 --only kernel --only api":   "cudaLaunchKernel cudaLaunchKernel second",
		"--min-duration 150ns --pid 4242":       "second step step",
		"--pid 1":                               "",
		"--start 300ns --end 400ns --only api,": "usage",
	} {
		args := append(strings.Fields(flags), input)
		if want == "usage" {
			_, _, code := command(t, args...)
			assert.Equal(t, 2, code)
			continue
		}
		assert.Equal(t, want, strings.Join(view.Lines(selected(t, args...).Slices, func(s *view.Slice) string { return s.Name }), " "), flags)
	}
	alone := selected(t, input, "--match", "second")
	assert.Equal(t, "900+200 kernel second 490", alone.Slices[0].String()+" "+alone.Slices[0].Args["launch delay (ns)"])
	assert.Equal(t, []string{"second"}, cells(report(t, "kernels", input, "--start", "500ns"), "name"))
	_, stderr, _ := command(t, "info", input, "--match", "nothing")
	assert.Regexp(t, "the selection matches nothing; .*kernel .2.", stderr)
}
