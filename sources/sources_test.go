package sources

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/parallel"
	"github.com/traceconvert/trace-convert/internal/spill"
)

// An eventCounter is a Receiver that only counts.
type eventCounter struct{ events int }

func (c *eventCounter) Receive(*event.Event, event.Args, []event.Arrow) { c.events++ }
func (c *eventCounter) Progress(_, _ int64) error                       { return nil }

func TestInputsAreReadSideBySide(t *testing.T) {
	dir := writeFiles(t, map[string]string{
		"a.json":              chromeTrace,
		"b.db.gz":             gzipped(t, database(t, "StringTable")),
		"40_kernel_trace.csv": kernelsCSV,
		"41_kernel_trace.csv": kernelsCSV,
		"agent_info.csv":      agentsCSV, // of both sets
	})
	scratch := t.TempDir()
	inputs := openSource(t, dir, Options{TempDir: scratch}).Inputs(spill.NewBudget(1<<20, scratch))
	require.Len(t, inputs, 4)

	counters := make([]eventCounter, len(inputs))
	traces := make([]*event.Trace, len(inputs))
	require.NoError(t, parallel.Each(t.Context(), len(inputs), len(inputs), func(_ context.Context, i int) error {
		traces[i] = event.NewTrace()
		return inputs[i](event.NewRecorder(traces[i], &counters[i]))
	}))

	require.Equal(t, []eventCounter{{events: 1}, {events: 0}, {events: 1}, {events: 1}}, counters)
	for i, name := range []string{"a.json", "b.db.gz", "40_*.csv", "41_*.csv"} {
		require.Len(t, traces[i].Inputs, 1)
		require.Equal(t, filepath.Join(dir, name), traces[i].Inputs[0].Path)
		require.Equal(t, i == 0, len(traces[i].Notes) > 0, "only the first input has the notes")
	}
	requireEmptyDir(t, scratch)
}

func TestOnlyAFileOnDiskHasSiblings(t *testing.T) {
	dir := writeFiles(t, map[string]string{"40_kernel_trace.csv": kernelsCSV, "40_agent_info.csv": agentsCSV, "41_kernel_trace.csv": kernelsCSV})
	path := filepath.Join(dir, "40_kernel_trace.csv")
	require.Equal(t, []string{"reading " + path + " together with 40_agent_info.csv"}, openSource(t, path, Options{}).notes)

	scratch := t.TempDir()
	s, err := OpenReader(t.Context(), path, strings.NewReader(kernelsCSV), Options{TempDir: scratch})
	require.NoError(t, err)
	var counter eventCounter
	trace := event.NewTrace()
	require.NoError(t, s.Read(event.NewRecorder(trace, &counter)))
	require.Equal(t, 1, counter.events)
	require.Equal(t, []string{path}, trace.Inputs[0].Files)
	require.NoError(t, s.Close())
	requireEmptyDir(t, scratch)
}
