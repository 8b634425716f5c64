package golden

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/golden/internal/attdir"
	"github.com/traceconvert/trace-convert/golden/internal/view"
)

// rawCorpus lists the decoded directories that have raw files, and their traced waves.
var rawCorpus = map[string]int{
	"gfx942-ck-bmm/ui_output_agent_5600_dispatch_1":                     4,
	"gfx942-ck-bmm/ui_output_agent_5600_dispatch_2":                     4,
	"gfx942-hip-bmm/ui_output_agent_47531_dispatch_3":                   28,
	"tuning/gfx942-bmm-before/ui_output_agent_50768_dispatch_3":         8,
	"tuning/gfx942-bmm-after/ui_output_agent_13714_dispatch_3":          8,
	"gfx950-torch-multi/ui_output_agent_26423_dispatch_1":               32,
	"gfx950-torch-multi/ui_output_agent_26423_dispatch_2":               484,
	"gfx950-torch-multi/ui_output_agent_26423_dispatch_6":               4,
	"gfx950-triton-fp4-early/ui_output_agent_34975_dispatch_20":         12,
	"tuning/gfx950-triton-fp4-edited/ui_output_agent_19237_dispatch_20": 12,
	"empty-no-waves/ui_output_agent_46327_dispatch_3":                   0,
	"gfx1100-sqtt-gemm/ui_derived":                                      10,
	"gfx1200-sqtt-gemm/ui_derived":                                      16,
	"gfx1200-sqtt-handwritten/ui_derived":                               2,
}

// rawFilesOf returns a folder of links to the raw files of a decoded directory's dispatch.
func rawFilesOf(t *testing.T, decoded string) string {
	t.Helper()
	pattern := "*.att"
	if _, dispatch, ok := strings.Cut(filepath.Base(decoded), "_dispatch_"); ok {
		pattern = "*_" + dispatch + ".att"
	}
	files, _ := filepath.Glob(filepath.Join(decoded, "../raw", pattern))
	require.NotEmpty(t, files)
	dir := t.TempDir()
	for _, file := range files {
		file, err := filepath.Abs(file)
		require.NoError(t, err)
		require.NoError(t, os.Symlink(file, filepath.Join(dir, filepath.Base(file))))
	}
	return dir
}

func TestRawCorpusEqualsAMDsDecoding(t *testing.T) {
	t.Parallel()
	for name, waves := range rawCorpus {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			decoded := shared(t, "corpus/att/"+name)
			args := []string{rawFilesOf(t, decoded), "--att-code", decoded + "/code.json", "--strict"}
			out := toRCV(t, args...)
			want, got := readThreadTrace(t, decoded), readThreadTrace(t, out)
			sameOccupancy(t, want, got)
			require.Len(t, want.Waves, waves)
			require.Len(t, got.Waves, waves)
			if waves == 0 {
				return
			}
			if got.Manifest.Generation == 9 {
				for i := range want.Waves {
					sameGfx9Wave(t, listedWaveOf(want, i), listedWaveOf(got, i))
				}
			} else {
				sameRDNATrace(t, decoded, out)
			}
			sameTotals(t, report(t, "instructions", decoded), report(t, "instructions", args...), got.Manifest.Generation)
		})
	}
}

func TestRawCorpusIsAllListed(t *testing.T) {
	t.Parallel()
	root := shared(t, "corpus/att")
	var found []string
	for _, pattern := range []string{"/*/raw", "/*/*/raw"} {
		folders, _ := filepath.Glob(root + pattern)
		for _, raw := range folders {
			decoded, _ := filepath.Glob(filepath.Dir(raw) + "/ui_*")
			for _, dir := range decoded {
				found = append(found, strings.TrimPrefix(dir, root+"/"))
			}
		}
	}
	assert.ElementsMatch(t, slices.Collect(maps.Keys(rawCorpus)), found)
}

// sameOccupancy compares every record. Kernels are numbered across a whole run by rocprofv3,
// and for each dispatch by us, so their ids must only correspond.
func sameOccupancy(t *testing.T, want, got *attdir.Directory) {
	t.Helper()
	const time, kernel = 0, 5
	lines := func(d *attdir.Directory) (all []string) {
		firstSeen := map[int64]int{}
		for _, engine := range slices.Sorted(maps.Keys(d.Occupancy)) {
			rows := slices.Clone(d.Occupancy[engine])
			for i, row := range rows {
				rows[i] = slices.Clone(row)
				if hasOldLayout(want) {
					rows[i][time] &^= 7
				}
			}
			slices.SortFunc(rows, slices.Compare)
			for _, row := range rows {
				if _, isSeen := firstSeen[row[kernel]]; !isSeen {
					firstSeen[row[kernel]] = len(firstSeen)
				}
				all = append(all, fmt.Sprint(engine, row[:kernel], firstSeen[row[kernel]]))
			}
		}
		return all
	}
	require.NotEmpty(t, lines(want))
	sameLines(t, lines(want), lines(got), "occupancy")
}

// sameRDNATrace compares all that is drawn but the dispatches, which AMD's directories lack.
func sameRDNATrace(t *testing.T, decoded, ours string) {
	t.Helper()
	want, got := readThreadTrace(t, decoded), readThreadTrace(t, ours)
	sameThreadTrace(t, want, got)
	assert.Equal(t, want.Realtime, got.Realtime)
	details := func(dir string) []string {
		c := converted(t, dir)
		drawn := slices.DeleteFunc(c.Slices, func(s *view.Slice) bool { return s.Name == "dispatch" })
		require.NotEmpty(t, drawn)
		return view.Lines(drawn, func(s *view.Slice) string {
			absolute := *s
			absolute.Start += c.Origin
			return absolute.Detail()
		})
	}
	sameLines(t, details(decoded), details(ours), "slices")
}

// A listedWave is a wave whose instructions have their rows of the listing.
type listedWave struct {
	attdir.Wave
	executions []execution
}

type execution struct {
	time, class, stall, duration int64
	place, text                  string
}

func (x execution) end() int64 { return x.time + x.duration }

// isRedefined reports whether AMD's decoder has changed an instruction's record since
// version 0.1.6, which decoded the gfx9 traces of the corpus.
func isRedefined(text string) bool { return text == "s_barrier" || text == "s_endpgm" }

func listedWaveOf(d *attdir.Directory, index int) listedWave {
	rows := map[int64]attdir.CodeRow{}
	for _, row := range d.Code {
		rows[row.Line] = row
	}
	w := listedWave{Wave: d.Waves[index]}
	for _, in := range w.Instructions {
		row := rows[in[4]]
		w.executions = append(w.executions, execution{
			time: in[0], class: in[1], stall: in[2], duration: in[3], place: fmt.Sprint(row.CodeObject, row.Address, row.Source), text: row.Text,
		})
	}
	return w
}

// sameGfx9Wave compares a wave of decoder 0.1.6 with one in today's form. That ends 4 cycles
// later, has two records for a barrier, and leaves the time before s_endpgm out of its record.
func sameGfx9Wave(t *testing.T, old, now listedWave) {
	t.Helper()
	const immediate, message = 9, 11
	require.Equal(t, fmt.Sprint(old.Engine, old.SIMD, old.Slot, old.Begin, old.End+4), fmt.Sprint(now.Engine, now.SIMD, now.Slot, now.Begin, now.End))
	require.NotEmpty(t, old.executions)
	var redefined [][2]int64 // spans of cycles
	rest := now.executions
	for i, want := range old.executions {
		require.NotEmpty(t, rest, "instruction %d is missing", i)
		first, last := rest[0], rest[0]
		rest = rest[1:]
		if !isRedefined(want.text) {
			if want != first { // the call alone would take most of the test's time
				require.Equal(t, want, first, "instruction %d", i)
			}
			continue
		}
		require.EqualValues(t, message, first.class)
		if want.text == "s_barrier" {
			require.NotEmpty(t, rest)
			last, rest = rest[0], rest[1:]
			require.EqualValues(t, immediate, last.class)
		}
		require.Equal(t, []string{want.place, want.place}, []string{first.place, last.place})
		require.InDelta(t, want.end(), last.end(), 4, "the end of instruction %d", i)
		redefined = append(redefined, [2]int64{min(want.time, first.time), max(want.end(), last.end())})
	}
	require.Empty(t, rest)
	require.Equal(t, "s_endpgm", old.executions[len(old.executions)-1].text)
	redefined[len(redefined)-1][1] = now.End
	states := statesOutside(old.Wave, redefined)
	require.NotEmpty(t, states)
	require.Equal(t, states, statesOutside(now.Wave, redefined))
}

// statesOutside returns each stretch of one state, as that and two cycles, less some spans.
func statesOutside(w attdir.Wave, spans [][2]int64) (stretches [][3]int64) {
	add := func(state, from, to int64) {
		switch last := len(stretches) - 1; {
		case from >= to:
		case last >= 0 && stretches[last][0] == state && stretches[last][2] == from:
			stretches[last][2] = to
		default:
			stretches = append(stretches, [3]int64{state, from, to})
		}
	}
	end := w.Begin
	for _, s := range w.Timeline {
		from := end
		end += s[1]
		for len(spans) > 0 && spans[0][0] < end {
			add(s[0], from, spans[0][0])
			from = max(from, spans[0][1])
			if spans[0][1] > end {
				break
			}
			spans = spans[1:]
		}
		add(s[0], from, end)
	}
	return stretches
}

// sameTotals compares the rows of the report "instructions" that were executed.
func sameTotals(t *testing.T, want, got []map[string]string, generation int) {
	t.Helper()
	neverRan := func(row map[string]string) bool { return row["hits"] == "0" }
	want, got = slices.DeleteFunc(want, neverRan), slices.DeleteFunc(got, neverRan)
	require.NotEmpty(t, want)
	require.Len(t, got, len(want))
	for i, row := range want {
		require.Equal(t, row["instruction"]+row["address"], got[i]["instruction"]+got[i]["address"])
		columns := []string{"hits", "latency", "stall", "idle"}
		if generation > 9 {
			columns = append(columns, "hidden_idle", "hidden_stall", "hidden_issue")
		} else if isRedefined(row["instruction"]) {
			columns = columns[:1]
		}
		totals := numbers(t, row, columns...)
		if generation == 9 && row["instruction"] == "s_barrier" {
			totals[0] *= 2
		}
		require.Equal(t, totals, numbers(t, got[i], columns...), "%s at %s", row["instruction"], row["address"])
	}
}

func TestRawCorpusDispatches(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{
		"gfx942-hip-bmm/ui_output_agent_47531_dispatch_3":           `"vgprs":64,"lds_granules":4,"thread_dim_x":256`, // nothing names the chip
		"gfx950-torch-multi/ui_output_agent_26423_dispatch_2":       `"vgprs":24,"lds_size":0,"thread_dim_x":256`,
		"gfx950-triton-fp4-early/ui_output_agent_34975_dispatch_20": `"vgprs":128,"lds_size":163840,"thread_dim_x":256`,
	} {
		decoded := shared(t, "corpus/att/"+name)
		raw := filepath.Dir(decoded) + "/raw"
		if strings.Contains(name, "multi") {
			raw = rawFilesOf(t, decoded)
		}
		assert.Contains(t, string(contents(t, toRCV(t, raw, "--att-code", decoded)+"/occupancy.json")), want, name)
	}
}

func TestEachRawDispatchFindsItsListing(t *testing.T) {
	t.Parallel()
	set := shared(t, "corpus/att/gfx942-ck-bmm")
	hits := func(args ...string) []string {
		rows := slices.DeleteFunc(report(t, "instructions", args...), func(row map[string]string) bool {
			return row["hits"] == "0" || isRedefined(row["instruction"])
		})
		require.NotEmpty(t, rows)
		return cells(rows, "instruction", "address", "hits", "latency")
	}
	want := hits(set)
	first, second := set+"/ui_output_agent_5600_dispatch_1", set+"/ui_output_agent_5600_dispatch_2/code.json"
	sameLines(t, want, hits(set+"/raw", "--strict", "--att-code", set), "from the folder")
	sameLines(t, want, hits(set+"/raw", "--strict", "--att-code", first, "--att-code", second), "from each")

	_, stderr, code := command(t, "info", set+"/raw")
	assert.Zero(t, code)
	assert.Contains(t, stderr, "try --att-code "+first)
}

func TestCodeOfAnotherRunTripsStrict(t *testing.T) {
	t.Parallel()
	raw := shared(t, "corpus/att/tuning/gfx942-bmm-before/raw")
	for _, other := range []string{"tuning/gfx942-bmm-after", "gfx950-torch-multi", "gfx1200-sqtt-gemm"} {
		_, stderr, code := command(t, "stats", raw, "--strict", "--att-code", shared(t, "corpus/att/"+other))
		assert.Equal(t, 3, code, other)
		assert.Regexp(t, "do not fit the code|which is not in .*code.json", stderr, other)
	}
}

func TestRenamedRawFilesAreFoundInAFolder(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"gfx1100-sqtt-gemm", "gfx1200-sqtt-gemm", "gfx950-triton-fp4-early"} {
		set := shared(t, "corpus/att/"+name)
		files, _ := filepath.Glob(set + "/raw/*.att")
		numbered, unnumbered := t.TempDir(), t.TempDir()
		for i, file := range files {
			writeFile(t, fmt.Sprintf("%s/run_se%d.bin", numbered, i), string(contents(t, file)))
			writeFile(t, fmt.Sprintf("%s/%c", unnumbered, 'a'+i), string(contents(t, file)))
		}
		want := report(t, "instructions", set+"/raw", "--att-code", set)
		require.NotEmpty(t, want)
		columns := []string{"instruction", "hits", "latency", "idle", "hidden"}
		sameLines(t, cells(want, columns...), cells(report(t, "instructions", numbered, "--att-code", set), columns...), name)
		hits := func(rows []map[string]string) (sum int64) {
			for _, row := range rows {
				sum += numbers(t, row, "hits")[0]
			}
			return sum
		}
		assert.Equal(t, hits(want), hits(report(t, "instructions", unnumbered, "--att-code", set)), name)
	}
}

func TestRawTraceWithoutCodeHasItsTotals(t *testing.T) {
	t.Parallel()
	set := shared(t, "corpus/att/gfx1200-sqtt-gemm")
	want := report(t, "summary", set)
	require.NotEmpty(t, want)
	assert.Equal(t, cells(want, "name", "value"), cells(report(t, "summary", set+"/raw"), "name", "value"))
	instruction := converted(t, set+"/raw").OfKind("instruction")[0]
	assert.Equal(t, "SMEM", instruction.Name)
	assert.NotContains(t, instruction.Args, "address")
}

func TestCutRawFilesTripStrict(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"gfx942-ck-bmm/raw/28_5600_shader_engine_0_2.att", "gfx1200-sqtt-gemm/raw/0_0_shader_engine_0_1.att"} {
		path := shared(t, "corpus/att/"+name)
		whole := contents(t, path)
		for _, size := range []int{0, 8, len(whole) / 2} {
			dir := t.TempDir()
			writeFile(t, dir+"/a_se0.att", string(whole))
			writeFile(t, dir+"/a_se1.att", string(whole[:size]))
			_, stderr, code := command(t, "info", dir, "--strict", "--att-code", filepath.Dir(filepath.Dir(path)))
			assert.Equal(t, 3, code, "%s at %d", name, size)
			assert.Regexp(t, `empty \(a_se1.att|cut short \(a_se1.att|a_se1.att does \(it is cut short`, stderr)
		}
	}
}
