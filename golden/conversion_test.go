package golden

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/golden/internal/view"
	"github.com/traceconvert/trace-convert/sinks"
	"github.com/traceconvert/trace-convert/sources"
)

// A conversion is one run into both timeline formats. It reads as the JSON one.
type conversion struct {
	*view.Timeline
	perfetto *view.Timeline
	paths    [2]string // JSON, Perfetto
	report   *convert.Report
}

func (c *conversion) both() []*view.Timeline { return []*view.Timeline{c.Timeline, c.perfetto} }

func (c *conversion) input() *event.Input { return c.report.Trace.Inputs[0] }

// canary stands for the process environment in every real and generated profile.
const canary = "never-export-the-environment"

// converted converts files, and checks what must hold for any output.
func converted(t *testing.T, inputs ...string) *conversion {
	t.Helper()
	return convertedWith(t, convert.Job{}, sources.Options{}, inputs...)
}

func convertedWith(t *testing.T, job convert.Job, opts sources.Options, inputs ...string) *conversion {
	t.Helper()
	for _, path := range inputs {
		source, err := sources.Open(t.Context(), path, opts)
		require.NoError(t, err)
		defer source.Close()
		job.Sources = append(job.Sources, source)
	}
	return runInto(t, t.TempDir(), job)
}

func runInto(t require.TestingT, dir string, job convert.Job) *conversion {
	c := &conversion{paths: [2]string{filepath.Join(dir, "out.json"), filepath.Join(dir, "out.pftrace")}}
	for _, path := range c.paths {
		sink, err := sinks.Create(path, sinks.Options{})
		require.NoError(t, err)
		defer sink.Close()
		job.Sinks = append(job.Sinks, sink)
	}
	var err error
	c.report, err = convert.Run(context.Background(), job)
	require.NoError(t, err)
	c.Timeline, err = view.Read(c.paths[0])
	require.NoError(t, err)
	c.perfetto, err = view.Read(c.paths[1])
	require.NoError(t, err)

	sameLines(t, c.SliceLines(), c.perfetto.SliceLines(), "the formats' slices")
	require.Equal(t, c.Origin, c.perfetto.Origin)
	require.EqualValues(t, c.report.Total(), len(c.Slices)+len(c.Counters))
	require.Len(t, c.perfetto.Arrows, int(c.report.Arrows))
	require.Len(t, c.perfetto.Counters, len(c.Counters))
	for i, timeline := range c.both() {
		a, b := timeline.Crossing()
		require.Nil(t, a, "%v crosses %v on one lane", a, b)
		require.False(t, bytes.Contains(contents(t, c.paths[i]), []byte(canary)), "the environment is in the output")
	}
	return c
}

// sameLines is require.Equal for long sorted lists: it shows the first difference only.
func sameLines(t require.TestingT, want, got []string, what string) {
	for i := range min(len(want), len(got)) {
		if want[i] != got[i] {
			require.Equal(t, want[i], got[i], "%s, line %d of %d and %d", what, i, len(want), len(got))
		}
	}
	n := min(len(want), len(got))
	require.Empty(t, want[n:min(n+3, len(want))], "%s: %d lines are missing", what, len(want)-n)
	require.Empty(t, got[n:min(n+3, len(got))], "%s: %d lines are extra", what, len(got)-n)
}

func contents(t require.TestingT, path string) []byte {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}
