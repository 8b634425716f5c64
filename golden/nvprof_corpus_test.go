package golden

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ianlancetaylor/demangle"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/golden/internal/view"
)

var nvprofCorpus = []string{"v*", "synthetic/*.nvvp"}

// readCSV returns the rows of CSV text by their columns' names.
func readCSV(t *testing.T, text string) []map[string]string {
	t.Helper()
	r := csv.NewReader(strings.NewReader(text))
	r.FieldsPerRecord, r.LazyQuotes = -1, true
	records, err := r.ReadAll()
	require.NoError(t, err)
	var rows []map[string]string
	for _, record := range records[min(1, len(records)):] {
		row := map[string]string{}
		for i, cell := range record[:min(len(record), len(records[0]))] {
			row[records[0][i]] = cell
		}
		rows = append(rows, row)
	}
	return rows
}

// nvprofListing returns the rows of a trace that nvprof printed, if it has times.
func nvprofListing(t *testing.T, path string) []map[string]string {
	t.Helper()
	text, err := os.ReadFile(path)
	if _, table, ok := strings.Cut(string(text), `"Start","Duration"`); ok && err == nil {
		return readCSV(t, "Start,Duration"+table)[1:] // past the units
	}
	return nil
}

func wholePart(t *testing.T, number string) int64 {
	t.Helper()
	whole, _, _ := strings.Cut(number, ".")
	n, err := strconv.ParseInt(whole, 10, 64)
	require.NoError(t, err)
	return n
}

// nvprofName returns what nvprof prints for one of our copies or memsets.
func nvprofName(s *view.Slice) string {
	switch s.Kind {
	case "memcpy":
		return "[CUDA memcpy " + s.Args["direction"] + "]"
	case "memset":
		return "[CUDA memset]"
	}
	return s.Name
}

// matchesListing compares slices with those rows of a listing that have a
// correlation id. Each listing has an origin of its own.
func matchesListing(t *testing.T, rows []map[string]string, got []*view.Slice) {
	t.Helper()
	rows = slices.DeleteFunc(slices.Clone(rows), func(row map[string]string) bool { return row["Correlation_ID"] == "" })
	origin := int64(math.MaxInt64)
	for _, row := range rows {
		origin = min(origin, wholePart(t, row["Start"]))
	}
	sameLines(t, view.Lines(rows, func(row map[string]string) string {
		return fmt.Sprintln(wholePart(t, row["Start"])-origin, wholePart(t, row["Duration"]), row["Correlation_ID"], demangle.Filter(row["Name"]))
	}), view.Lines(got, func(s *view.Slice) string {
		return fmt.Sprintln(s.Start-got[0].Start, s.Duration, s.Int("correlation"), nvprofName(s))
	}), "against nvprof")
}

func cudaCalls(timeline *view.Timeline) []*view.Slice {
	return slices.DeleteFunc(timeline.OfKind("api"), func(s *view.Slice) bool { return strings.HasPrefix(s.Name, "acc_") })
}

func TestNvprofCorpusMatchesNvprof(t *testing.T) {
	t.Parallel()
	eachFile(t, "nvprof", nvprofCorpus, func(t *testing.T, path string) {
		c := converted(t, path)
		expected := filepath.Join(filepath.Dir(path), "expected", filepath.Base(path))
		for _, timeline := range c.both() {
			work := timeline.OfKind("kernel", "memcpy", "memset")
			switch {
			case strings.Contains(path, "synthetic"):
				all := &view.Timeline{Slices: slices.Concat(work, cudaCalls(timeline))}
				matchesListing(t, nvprofListing(t, path+".trace.csv"), all.OfKind("kernel", "memcpy", "memset", "api"))
			case len(query(t, path, "select id from #METRIC")) == 0: // else nvprof prints no times
				matchesListing(t, nvprofListing(t, expected+".gpu-trace.csv"), work)
				matchesListing(t, nvprofListing(t, expected+".api-trace.csv"), cudaCalls(timeline))
			}
			matchesNvprofTables(t, path, timeline)
		}
		t.Run("viewer", func(t *testing.T) { viewerAgrees(t, c) })
		t.Run("again", func(t *testing.T) { survivesReading(t, c) })
	})
}

// union joins a query for each of the tables that the database has.
func union(t *testing.T, path, columns string, tables ...string) string {
	t.Helper()
	have := query(t, path, "select name from sqlite_master")
	parts := []string{"select " + columns + " from (select 0 as start, 0 as end, 0 as correlationId, 0 as globalPid, 0 as globalTid)"}
	for _, table := range tables {
		if slices.Contains(have, cupti(table)) {
			parts = append(parts, "select "+columns+" from "+table)
		}
	}
	return "(select * from (" + strings.Join(parts, " union all ") + ") where end != 0)"
}

func absolute(timeline *view.Timeline) func(*view.Slice) string {
	return func(s *view.Slice) string { return fmt.Sprint(timeline.Origin+s.Start, " ", timeline.Origin+s.End()) }
}

// matchesNvprofTables compares absolute times and arrows with SQL on the input.
func matchesNvprofTables(t *testing.T, path string, timeline *view.Timeline) {
	t.Helper()
	const columns = "start, end, correlationId"
	work := union(t, path, columns, "#KERNEL", "#CONCURRENT_KERNEL", "#CDP_KERNEL", "#MEMCPY", "#MEMCPY2", "#MEMSET", "#GRAPH_TRACE")
	calls := union(t, path, columns, "#RUNTIME", "#DRIVER")
	span := absolute(timeline)
	withID := func(s *view.Slice) string { return span(s) + " " + s.Args["correlation"] }

	sameLines(t, query(t, path, "select format('%d %d %d', start, end, correlationId) from "+work),
		view.Lines(timeline.OfKind("kernel", "memcpy", "memset", "graph"), withID), "operations")
	sameLines(t, query(t, path, "select format('%d %d %d %d %d', c.start, c.end, w.start, w.end, w.start - c.start) from "+
		calls+" c join "+work+" w using (correlationId)"),
		view.Lines(withoutCollectives(timeline.Arrows), func(a view.Arrow) string {
			return span(a.From) + " " + span(a.To) + " " + a.To.Args["launch delay (ns)"]
		}), "arrows")
	for kind, tables := range map[string][]string{
		"api":      {"#RUNTIME", "#DRIVER", "#OPENACC_DATA", "#OPENACC_LAUNCH", "#OPENACC_OTHER"},
		"sync":     {"#SYNCHRONIZATION"},
		"overhead": {"#OVERHEAD"},
	} {
		sameLines(t, query(t, path, "select start || ' ' || end from "+union(t, path, "start, end", tables...)),
			view.Lines(timeline.OfKind(kind), span), kind)
	}
	sameLines(t, query(t, path, "select start || ' ' || max(start, end) from #UNIFIED_MEMORY_COUNTER"),
		view.Lines(timeline.OfKind("migration"), span), "unified memory")
	sameLines(t, query(t, path, `select a.timestamp || ' ' || ifnull(b.timestamp, iif(a.flags & 2, 'open', a.timestamp))
		from #MARKER a left join #MARKER b on a.id = b.id and b.flags & 4 where not a.flags & 4`),
		view.Lines(timeline.OfKind("range"), func(s *view.Slice) string {
			if s.Args["never closed"] == "true" {
				return fmt.Sprint(timeline.Origin+s.Start, " open")
			}
			return span(s)
		}), "ranges")
}

func TestVisualProfilerFilesGiveTheirDatabases(t *testing.T) {
	t.Parallel()
	for wrapped, database := range map[string]string{
		"openacc": "v12-gui-openacc", "two-splits": "v14-gui-memory-allocs", "unified-memory": "v14-gui-unified-memory",
		"windows-small": "v12-gui-windows-small", "windows-streams": "v16-gui-windows-streams",
	} {
		t.Run(wrapped, func(t *testing.T) {
			want, got := converted(t, shared(t, "corpus/nvprof/"+database+".nvvp")), converted(t, shared(t, "corpus/nvprof/gui-xml/"+wrapped+".nvvp"))
			sameLines(t, want.SliceLines(), got.SliceLines(), "slices")
			sameLines(t, want.ArrowLines(), got.ArrowLines(), "arrows")
		})
	}
}

func TestWrongClocksInTheCorpus(t *testing.T) {
	t.Parallel()
	eachFile(t, "nvprof", []string{"v*"}, func(t *testing.T, path string) {
		name := filepath.Base(path)
		wrong := strings.HasPrefix(name, "v22-nccl-") || name == "v22-zero-timestamps.nvvp" || name == "v22-nvtx-unclosed.nvvp"
		_, stderr, _ := command(t, "info", path)
		require.Equal(t, wrong, strings.Contains(stderr, "clocks"), stderr)
	})
}

func TestMetricsMatchNvprof(t *testing.T) {
	t.Parallel()
	c := converted(t, shared(t, "corpus/nvprof/v11-analysis-source.nvvp"))
	_, table, _ := strings.Cut(string(contents(t, shared(t, "corpus/nvprof/expected/v11-analysis-source.nvvp.gpu-trace.csv"))), `"Device"`)
	rows := readCSV(t, "Device"+table)
	units, printed, compared := rows[0], rows[1], 0
	for key, got := range c.OfKind("kernel")[0].Args {
		name, _, _ := strings.Cut(key, " (")
		want, err := strconv.ParseFloat(printed[name], 64)
		if err != nil || strings.HasSuffix(units[name], "/s") { // levels are words, and rates are scaled
			continue
		}
		value, err := strconv.ParseFloat(got, 64)
		require.NoError(t, err, key)
		require.InDelta(t, want, value, 1e-6, key)
		compared++
	}
	require.Greater(t, compared, 50)
}
