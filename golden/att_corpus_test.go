package golden

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/golden/internal/attdir"
	"github.com/traceconvert/trace-convert/golden/internal/view"
)

// eachThreadTrace runs a subtest for every decoded directory in the corpus.
func eachThreadTrace(t *testing.T, test func(t *testing.T, dir string)) {
	t.Helper()
	eachFile(t, "att", []string{"*/*/filenames.json"}, func(t *testing.T, path string) { test(t, filepath.Dir(path)) })
}

func readThreadTrace(t *testing.T, dir string) *attdir.Directory {
	t.Helper()
	d, err := attdir.Read(dir)
	require.NoError(t, err)
	return d
}

// rcvNumbers is what the viewer's own code computed for a directory.
type rcvNumbers struct {
	Hidden      [][4]int64          `json:"hidden_line_idle_stall_issue"`
	Utilization map[string][2]int64 `json:"utilization_tokens_cycles"`
	Offsets     map[int]int64       `json:"se_time_offset"`
	Flamegraph  map[string]struct{ Total, Hidden int64 }

	Occupancy, Dispatch, Counters []struct {
		Name string
		Max  float64
	}
}

func rcvNumbersOf(t *testing.T, dir string) (n rcvNumbers) {
	t.Helper()
	name := filepath.Base(filepath.Dir(dir))
	if _, dispatch, ok := strings.Cut(filepath.Base(dir), "_dispatch_"); ok {
		name += "-d" + dispatch
	} else if name == "synthetic" {
		name += "-" + filepath.Base(dir)
	}
	require.NoError(t, attdir.Load(shared(t, "corpus/att/expected/"+name+".json"), &n))
	return n
}

func hasOldLayout(d *attdir.Directory) bool { return len(d.Code) > 0 && len(d.Code[0].Totals) < 4 }

func TestInstructionTotalsEqualAMDs(t *testing.T) {
	t.Parallel()
	eachThreadTrace(t, func(t *testing.T, dir string) {
		d, rows := readThreadTrace(t, dir), report(t, "instructions", dir)
		require.Len(t, rows, len(d.Code))
		for i, want := range d.Code {
			got := numbers(t, rows[i], "hits", "latency", "stall", "idle", "issued", "stalled")
			require.Equal(t, fmt.Sprint(want.Line, want.Text, want.Source), fmt.Sprint(wholePart(t, rows[i]["line"]), rows[i]["instruction"], rows[i]["source"]))
			if !hasOldLayout(d) || strings.Contains(dir, "legacy") { // the early layout has zeros there
				require.Equal(t, want.Totals, got[:len(want.Totals)], want.Text)
			}
		}
		for _, path := range []string{filepath.Dir(dir) + "/stats_" + filepath.Base(dir) + ".csv", dir + "/att_output.csv"} {
			if text, err := os.ReadFile(path); err == nil {
				matchesStatsCSV(t, readCSV(t, strings.Replace(string(text), " Instruction, Hitcount, Latency", "Instruction,Hitcount,Latency", 1)), rows)
			}
		}
	})
}

func matchesStatsCSV(t *testing.T, want, got []map[string]string) {
	t.Helper()
	theirs, ours := []string{"Instruction", "Hitcount", "Latency", "Stall", "Idle"}, []string{"instruction", "hits", "latency", "stall", "idle"}
	if len(want) > 0 && want[0]["Stall"] == "" {
		theirs, ours = theirs[:3], ours[:3]
	}
	sameLines(t, cells(want, theirs...), cells(got, ours...), "against the stats CSV")
}

func TestThreadTraceViewsEqualRCVs(t *testing.T) {
	t.Parallel()
	eachThreadTrace(t, func(t *testing.T, dir string) {
		d, want, c := readThreadTrace(t, dir), rcvNumbersOf(t, dir), converted(t, dir)
		assert.Empty(t, slices.Concat(c.input().Losses, c.input().Flaws))
		matchesWaves(t, d, c)
		t.Run("viewer", func(t *testing.T) { viewerAgrees(t, c) })
		if hasOldLayout(d) { // RCV shows neither its code nor its occupancy
			return
		}
		for engine, offset := range want.Offsets {
			assert.Equal(t, offset, c.input().ThreadTrace.Offsets[engine], "the offset of SE%d", engine)
		}
		peaks := map[string]float64{}
		for _, p := range c.Counters {
			peaks[p.Row] = max(peaks[p.Row], p.Value)
		}
		for _, curve := range slices.Concat(want.Occupancy, want.Dispatch) {
			assert.Equal(t, curve.Max, peaks["Occupancy "+curve.Name], curve.Name)
		}
		for _, curve := range want.Counters {
			assert.InDelta(t, curve.Max, peaks["SQ "+curve.Name], 1e-4, curve.Name)
		}

		hidden, total := hiddenByLine(c), [3]int64{}
		if strings.Contains(dir, "gfx942-hip-bmm") { // where RCV wraps stalls at 16 bits
			for _, h := range hidden {
				total = [3]int64{total[0] + h[1], total[1] + h[2], total[2] + h[3]}
			}
			assert.Equal(t, [3]int64{3560, 202440, 5960}, total)
			return
		}
		assert.ElementsMatch(t, want.Hidden, hidden)
		if len(d.Waves) > 0 {
			assert.Equal(t, want.Utilization, utilization(t, dir, d))
		}
		matchesFlamegraph(t, dir, want)
	})
}

// matchesWaves compares the times of every instruction and wave with the files'.
func matchesWaves(t *testing.T, d *attdir.Directory, c *conversion) {
	t.Helper()
	var want []string
	starts := 0
	for _, w := range d.Waves {
		for _, in := range w.Instructions {
			want = append(want, fmt.Sprint(in[0]+c.input().ThreadTrace.Offsets[w.Engine], in[2], in[3], in[4]))
		}
	}
	slices.Sort(want)
	sameLines(t, want, view.Lines(c.OfKind("instruction"), func(s *view.Slice) string {
		return fmt.Sprint(c.Origin+s.Start, s.Int("stall"), s.Duration, s.Int("line"))
	}), "instructions")
	for _, rows := range d.Occupancy {
		for _, row := range rows {
			starts += int(row[4])
		}
	}
	assert.Len(t, c.OfKind("wave"), max(starts, len(d.Waves)), "a traced wave is drawn once")
}

func hiddenByLine(c *conversion) [][4]int64 {
	lines := map[int64][4]int64{}
	for _, s := range c.OfKind("instruction") {
		line, h := s.Int("line"), lines[s.Int("line")]
		if h = [4]int64{line, h[1] + s.Int("hidden idle"), h[2] + s.Int("hidden stall"), h[3] + s.Int("hidden issue")}; h != [4]int64{line} {
			lines[line] = h
		}
	}
	return slices.Collect(maps.Values(lines))
}

// utilization folds our pipes of the lowest shader engine into RCV's rows.
func utilization(t *testing.T, dir string, d *attdir.Directory) map[string][2]int64 {
	t.Helper()
	rows := map[string][2]int64{}
	for _, row := range report(t, "pipes", dir, "--se", strconv.Itoa(d.Waves[0].Engine)) {
		name := row["pipe"]
		if d.Manifest.Family == "vega" {
			name = strings.NewReplacer("MFMA", "VALU", "LDS", "VMEM").Replace(name)
		}
		got, sum := numbers(t, row, "count", "cycles"), rows[name+row["simd"]]
		rows[name+row["simd"]] = [2]int64{sum[0] + got[0], sum[1] + got[1]}
	}
	return rows
}

func matchesFlamegraph(t *testing.T, dir string, want rcvNumbers) {
	t.Helper()
	var total, hidden int64
	for _, root := range want.Flamegraph {
		total, hidden = total+root.Total, hidden+root.Hidden
	}
	if sums := pprofSums(t, dir); len(want.Flamegraph) > 0 {
		assert.Equal(t, total, sums["cycles"]+sums["samples"])
		assert.Equal(t, hidden, sums["cycles"]-sums["not_hidden"])
	}
}

func TestThreadTraceSurvivesRCV(t *testing.T) {
	t.Parallel()
	eachThreadTrace(t, func(t *testing.T, dir string) {
		out := toRCV(t, dir)
		sameThreadTrace(t, readThreadTrace(t, dir), readThreadTrace(t, out))
		want, got := converted(t, dir), converted(t, out)
		sameLines(t, view.Lines(want.Slices, (*view.Slice).Detail), view.Lines(got.Slices, (*view.Slice).Detail), "slices")
		sameLines(t, want.ArrowLines(), got.ArrowLines(), "arrows")
		assert.Len(t, got.Counters, len(want.Counters))

		sources, _ := filepath.Glob(dir + "/source_*")
		copies, _ := filepath.Glob(out + "/source_*")
		content := func(path string) string { return string(contents(t, path)) }
		assert.Equal(t, view.Lines(sources, content), view.Lines(copies, content))
	})
}
