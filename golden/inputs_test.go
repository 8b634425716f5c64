package golden

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/golden/internal/synth"
	"github.com/traceconvert/trace-convert/golden/internal/view"
)

// nvprofFile writes a run as an nvprof database, and then runs any SQL on it.
// In that SQL, # stands for the tables' prefix.
func nvprofFile(t *testing.T, run synth.Run, statements ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "synthetic.nvvp")
	require.NoError(t, synth.WriteNvprof(path, run))
	for _, s := range statements {
		require.NoError(t, synth.Exec(path, cupti(s)))
	}
	return path
}

func cupti(sql string) string { return strings.ReplaceAll(sql, "#", "CUPTI_ACTIVITY_KIND_") }

// query returns the rows of a query that yields one column of text, sorted.
func query(t *testing.T, path, sql string) []string {
	t.Helper()
	db, err := synth.OpenDatabase(path, "immutable=1")
	require.NoError(t, err)
	defer db.Close()
	rows, err := db.Query(cupti(sql))
	require.NoError(t, err)
	defer rows.Close()
	lines := []string{}
	for rows.Next() {
		var line string
		require.NoError(t, rows.Scan(&line))
		lines = append(lines, line)
	}
	require.NoError(t, rows.Err())
	slices.Sort(lines)
	return lines
}

// The records below are timed from synth.Epoch.

func call(name string, id, start, end int64) synth.Record {
	return synth.Record{Type: synth.Call, Name: name, Thread: 1, Correlation: id, Start: synth.Epoch + start, End: synth.Epoch + end}
}

func launch(id, start, end int64) synth.Record { return call("cudaLaunchKernel", id, start, end) }

func kernel(name string, id, start, end int64) synth.Record {
	return synth.Record{
		Type: synth.Kernel, Name: name, Stream: 7, Correlation: id, Start: synth.Epoch + start, End: synth.Epoch + end,
		Grid: [3]int64{2, 3, 4}, Block: [3]int64{32, 2, 1},
	}
}

func userRange(name string, start, end int64) synth.Record {
	return synth.Record{Type: synth.Range, Name: name, Thread: 1, Start: synth.Epoch + start, End: synth.Epoch + end}
}

func onSecondGPU(r synth.Record) synth.Record {
	r.Device = 1
	return r
}

func onThread(thread int64, r synth.Record) synth.Record {
	r.Thread = thread
	return r
}

func strs(list []*view.Slice) []string { return view.Lines(list, (*view.Slice).String) }
