package golden

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/golden/internal/view"
)

var nsysCorpus = []string{"*.sqlite"}

// nvidias returns the rows of one of NVIDIA's reports, which has no file if it has no rows.
func nvidias(t *testing.T, path, report string) []map[string]string {
	t.Helper()
	text, _ := os.ReadFile(filepath.Dir(path) + "/expected/" + strings.TrimSuffix(filepath.Base(path), ".sqlite") + "_" + report + ".csv")
	return readCSV(t, string(text))
}

var unnamedDomain = regexp.MustCompile(`^domain \d+$`)

// nvidiasRangeName returns a range's name as nsys prints it. It leaves a domain without a
// name empty, where we give its number.
func nvidiasRangeName(domain, name string) string {
	return unnamedDomain.ReplaceAllString(domain, "") + ":" + name
}

func TestNsysCorpusMatchesItsTables(t *testing.T) {
	t.Parallel()
	eachFile(t, "nsys", nsysCorpus, func(t *testing.T, path string) {
		c, zero := converted(t, path), int64(0)
		if slices.Contains(query(t, path, "select name from sqlite_master"), "TARGET_INFO_SESSION_START_TIME") {
			zero = wholePart(t, query(t, path, "select utcEpochNs from TARGET_INFO_SESSION_START_TIME")[0])
		}
		span := func(s *view.Slice) string { return fmt.Sprint(c.Origin-zero+s.Start, " ", c.Origin-zero+s.End()) }
		work := union(t, path, "start, end, correlationId, globalPid", "#KERNEL", "#MEMCPY", "#MEMSET", "#GRAPH_TRACE")
		calls := union(t, path, "start, end, correlationId, globalTid", "#RUNTIME")
		operations := slices.DeleteFunc(c.OfKind("kernel", "memcpy", "memset", "graph", "migration"), func(s *view.Slice) bool { return strings.Contains(s.Name, "page fault") })
		sameLines(t, query(t, path, "select start || ' ' || end from "+work), view.Lines(operations, span), "operations")
		sameLines(t, query(t, path, "select format('%d %d %d %d', c.start, c.end, w.start, w.end) from "+calls+" c join "+work+
			" w on c.correlationId = w.correlationId and c.globalTid >> 24 = w.globalPid >> 24"),
			view.Lines(withoutCollectives(c.perfetto.Arrows), func(a view.Arrow) string {
				require.Equal(t, a.From.Process, a.To.Process)
				return span(a.From) + " " + span(a.To)
			}), "arrows")
		sameLines(t, query(t, path, "select start || ' ' || end from "+union(t, path, "start, end", "#RUNTIME", "OSRT_API")+" where end > start"),
			view.Lines(slices.DeleteFunc(c.OfKind("api"), func(s *view.Slice) bool {
				return s.Duration == 0 || s.Category != "os" && !strings.HasPrefix(s.Category, "cuda")
			}), span), "calls")
		sameLines(t, view.Lines(nvidias(t, path, "nvtx_gpu_proj_trace"), func(row map[string]string) string {
			start := wholePart(t, row["Projected Start (ns)"])
			return fmt.Sprint(start, " ", start+wholePart(t, row["Projected Duration (ns)"]), " ", row["Name"])
		}), view.Lines(c.OfKind("gpu_range"), func(s *view.Slice) string { return span(s) + " " + nvidiasRangeName(s.Args["domain"], s.Name) }), "projections")
		assert.Empty(t, slices.Concat(c.input().Losses, c.input().Flaws))
		t.Run("viewer", func(t *testing.T) { viewerAgrees(t, c) })
		t.Run("again", func(t *testing.T) { survivesReading(t, c) })
	})
}

// figures are a row's count, total, minimum and maximum, and then its mean, median and deviation.
type figures struct {
	whole  [4]int64
	spread [3]float64
	folded bool // from several rows, so the spread is not known
}

// foldFigures reads these seven columns of each row, and joins the rows of one name.
func foldFigures(t *testing.T, rows []map[string]string, name func(map[string]string) string, columns ...string) map[string]figures {
	t.Helper()
	all := map[string]figures{}
	for _, row := range rows {
		f := figures{whole: [4]int64(numbers(t, row, columns[:4]...))}
		for i, column := range columns[4:] {
			f.spread[i], _ = strconv.ParseFloat(row[column], 64)
		}
		if g, seen := all[name(row)]; seen {
			a, b := f.whole, g.whole
			f = figures{whole: [4]int64{a[0] + b[0], a[1] + b[1], min(a[2], b[2]), max(a[3], b[3])}, folded: true}
		}
		all[name(row)] = f
	}
	return all
}

var ourFigures = []string{"count", "total_ns", "min_ns", "max_ns", "mean_ns", "median_ns", "stddev_ns"}

func sameFigures(t *testing.T, want, got map[string]figures, what string) {
	t.Helper()
	require.Equal(t, slices.Sorted(maps.Keys(want)), slices.Sorted(maps.Keys(got)), what)
	for name, w := range want {
		g := got[name]
		assert.Equal(t, w.whole, g.whole, "%s: %s", what, name)
		if !w.folded && !g.folded {
			assert.InDeltaSlice(t, w.spread[:], g.spread[:], 0.11, "%s: %s", what, name)
		}
	}
}

func column(name string) func(map[string]string) string {
	return func(row map[string]string) string { return row[name] }
}

func TestStatsEqualNVIDIAs(t *testing.T) {
	t.Parallel()
	suffix := regexp.MustCompile(`(_v\d+|_ptsz|_ptds)+$`)
	short := strings.NewReplacer("[CUDA memcpy Unified", "Unified", "[CUDA mem", "Mem", "]", "", "Host", "H", "Device", "D", "Peer", "P", "Array", "A", "-to-", "to")
	eachFile(t, "nsys", nsysCorpus, func(t *testing.T, path string) {
		compare := func(theirs, count string, name func(map[string]string) string, ours []map[string]string, ourName func(map[string]string) string) {
			want := foldFigures(t, nvidias(t, path, theirs), name, count, "Total Time (ns)", "Min (ns)", "Max (ns)", "Avg (ns)", "Med (ns)", "StdDev (ns)")
			sameFigures(t, want, foldFigures(t, ours, ourName, ourFigures...), theirs)
		}
		compare("cuda_gpu_kern_sum", "Instances", column("Name"), report(t, "kernels", path), column("name"))
		compare("osrt_sum", "Num Calls", column("Name"), report(t, "os", path), column("name"))
		compare("cuda_api_sum", "Num Calls", func(row map[string]string) string { return suffix.ReplaceAllString(row["Name"], "") },
			slices.DeleteFunc(report(t, "api", path), func(row map[string]string) bool { return !strings.HasPrefix(row["library"], "cuda") }), column("name"))
		compare("cuda_gpu_mem_time_sum", "Count", func(row map[string]string) string { return short.Replace(row["Operation"]) }, report(t, "memory", path), column("name"))
		compare("mpi_event_sum", "Instances", column("Name"), report(t, "mpi", path), column("name"))
		ranges := report(t, "ranges", path)
		switch {
		case strings.HasPrefix(filepath.Base(path), "emit-nvtx-"):
			// The corpus has no nvtx_sum for these, since nearly every range has a name of its own.
			sameLines(t, query(t, path, rangeSums), cells(ranges, "domain", "name", "count", "total_ns", "min_ns", "max_ns"), "ranges")
		case !slices.ContainsFunc(ranges, func(row map[string]string) bool { return row["unclosed"] != "0" }):
			compare("nvtx_sum", "Instances", column("Range"), ranges, func(row map[string]string) string { return nvidiasRangeName(row["domain"], row["name"]) })
		}
	})
}

// rangeSums sums up the ranges of a database that has only closed ones, in unnamed domains.
const rangeSums = `select format('%s %s %d %d %d %d', iif(domainId = 0, '', 'domain ' || domainId), ifnull(text, value),
		count(*), sum(end - start), min(end - start), max(end - start))
	from NVTX_EVENTS left join StringIds on id = textId group by domainId, ifnull(text, value)`
