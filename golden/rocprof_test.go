package golden

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/golden/internal/attdir"
	"github.com/traceconvert/trace-convert/golden/internal/synth"
	"github.com/traceconvert/trace-convert/golden/internal/view"
	"github.com/traceconvert/trace-convert/sources"
)

var amdForms = []string{"rocprof-json", "rocpd", "rocprof-csv"}

// generated writes a run in a format.
func generated(t *testing.T, format string, run synth.Run) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "synthetic")
	require.NoError(t, synth.Write(format, path, run))
	return path
}

// eachAMDForm runs a subtest on the records in each of rocprofv3's forms.
func eachAMDForm(t *testing.T, test func(t *testing.T, c *conversion), records ...synth.Record) {
	t.Helper()
	for _, form := range amdForms {
		t.Run(form, func(t *testing.T) { test(t, converted(t, generated(t, form, synth.Of(records...)))) })
	}
}

func allocation(start, address, bytes int64) synth.Record {
	return synth.Record{Type: synth.Allocation, Device: 1, Start: synth.Epoch + start, End: synth.Epoch + start + 5, Address: address, Bytes: bytes}
}

func TestTheThreeFormsGiveTheSameEvents(t *testing.T) {
	t.Parallel()
	counted := kernel("counted", 0, 3, 9)
	counted.Waves = 48
	run := synth.Of(append(slices.Collect(synth.Training{Steps: 2, Layers: 2}.Run().Records),
		counted, allocation(10, 0x100, 64), allocation(20, 0x200, 32), allocation(30, 0x100, 0))...)
	// CSV has neither the arguments of calls nor the sizes of copies.
	details := func(c *conversion, all bool) []string {
		return view.Lines(c.Slices, func(s *view.Slice) string {
			if !all && (s.Kind == "api" || s.Kind == "memcpy") {
				return s.Row + " " + s.String()
			}
			return s.Row + " " + s.Detail()
		})
	}
	want := converted(t, generated(t, amdForms[0], run))
	assert.Equal(t, "3+6 kernel counted | SQ_WAVES=48 | block=[32,2,1] | class=unclassified | device=0 | dispatch id=3 | grid=[2,3,4] | queue=2"+
		" | registers per thread=32 | scalar registers=16 | shared memory=4096 | stream=7", want.Named("kernel", "counted").Detail())
	assert.Equal(t, "{z=1, y=4, x=184}", want.Named("api", "hipLaunchKernel").Args["numBlocks"])
	assert.Equal(t, []string{"15 64", "25 96", "35 32"}, view.Lines(want.Counters, func(p view.Point) string { return fmt.Sprint(p.Time, " ", p.Value) }))
	assert.Len(t, withoutCollectives(want.Arrows), len(want.OfKind("kernel", "memcpy"))-1)
	for _, form := range amdForms[1:] {
		got := converted(t, generated(t, form, run))
		sameLines(t, details(want, form == "rocpd"), details(got, form == "rocpd"), form)
		sameLines(t, want.ArrowLines(), got.ArrowLines(), form)
		assert.Equal(t, want.Counters, got.Counters)
	}
	viewerAgrees(t, want)
}

func TestAMDKernelsKeepTheirTimesAndGPUs(t *testing.T) {
	t.Parallel()
	eachAMDForm(t, func(t *testing.T, c *conversion) {
		assert.Equal(t, []string{
			"GPU 0 Stream 7 #2 90+110 kernel c", "GPU 0 Stream 7 0+100 kernel a", "GPU 0 Stream 7 10+10 kernel b", "GPU 1 Stream 7 0+100 kernel d",
		}, view.Lines(c.Slices, func(s *view.Slice) string { return s.Row + " " + s.String() }))
	}, kernel("a", 1, 0, 100), kernel("b", 2, 10, 20), kernel("c", 3, 90, 200), onSecondGPU(kernel("d", 4, 0, 100)))
}

func TestROCTxRangesOwnTheirLaunches(t *testing.T) {
	t.Parallel()
	eachAMDForm(t, func(t *testing.T, c *conversion) {
		assert.Equal(t, []string{"0+50 range step", "5+40 range inner, \"quoted\"", "7+0 range mark"}, strs(c.OfKind("range")))
		assert.Len(t, c.OfKind("gpu_range"), 2)
		assert.Equal(t, []string{"10+20 api hipLaunchKernel -> 60+10 kernel k"}, c.ArrowLines(), "the id is the HSA call's")
	}, userRange("step", 0, 50), userRange(`inner, "quoted"`, 5, 45), synth.Record{Type: synth.Mark, Name: "mark", Thread: 1, Start: synth.Epoch + 7, End: synth.Epoch + 7},
		launch(1, 10, 30), call("hsa_signal_store_screlease", 2, 12, 14), kernel("k", 2, 60, 70))
}

func TestRowsByQueue(t *testing.T) {
	t.Parallel()
	for _, form := range amdForms {
		c := convertedWith(t, convert.Job{}, sources.Options{ByQueue: true}, generated(t, form, synth.Of(kernel("k", 1, 0, 5))))
		assert.Equal(t, "GPU 0 Queue 2", c.Slices[0].Row)
	}
}

func TestMergedRocpdKeepsItsProcessesApart(t *testing.T) {
	t.Parallel()
	a, b := synth.Of(launch(1, 0, 10), kernel("a", 1, 20, 30)), synth.Of(launch(1, 1, 11), kernel("b", 1, 21, 31))
	b.PID++
	path := t.TempDir() + "/merged.db"
	require.NoError(t, synth.WriteRocpd(path, a, b))
	assert.Equal(t, []string{"0+10 api hipLaunchKernel -> 20+10 kernel a", "1+10 api hipLaunchKernel -> 21+10 kernel b"}, converted(t, path).ArrowLines())
}

func TestSystemsProfilerDatabase(t *testing.T) {
	t.Parallel()
	path := generated(t, "rocpd", synth.Of(launch(1, 0, 100)))
	require.NoError(t, synth.Exec(path, strings.NewReplacer("$", fmt.Sprint(synth.Epoch), "#", "_4242").Replace(`
		insert into rocpd_string# (id, string) values (90, 'host'), (91, 'solve'), (92, 'timer_sampling'), (93, 'amd_smi');
		insert into rocpd_event# (id, category_id, stack_id) values (90, 90, 0), (91, 92, 0), (92, 93, 0);
		insert into rocpd_region# (tid, start, end, name_id, event_id) values (1, $+1, $+50, 91, 90), (1, $+40, $+120, 91, 91);
		insert into rocpd_info_pmc# (id, name, symbol, units, agent_id) values (8, 'device_power', 'Power', 'W', 2);
		insert into rocpd_track# (id, name_id) values (1, 93);
		insert into rocpd_sample# (track_id, timestamp, event_id) values (1, $+60, 92), (1, $+60, 92);
		insert into rocpd_pmc_event# (event_id, pmc_id, value) values (92, 8, 310.5)`)))
	c := converted(t, path)
	assert.Equal(t, []string{"0+100 api hipLaunchKernel", "1+49 other solve", "40+80 sample solve"}, c.SliceLines())
	assert.NotEqual(t, c.OfKind("api")[0].Row, c.OfKind("sample")[0].Row)
	assert.Equal(t, []view.Point{{Row: "GPU 1 device_power (W)", Time: 60, Value: 310.5}}, c.Counters)
}

// reshaped rewrites a JSON file with sorted keys and indentation.
func reshaped(t *testing.T, path string) string {
	t.Helper()
	text := jsontext.Value(contents(t, path))
	require.NoError(t, text.Format(jsontext.ReorderRawObjects(true), jsontext.WithIndent("  ")))
	return writeFile(t, t.TempDir()+"/reshaped.json", string(text))
}

func TestJSONInAnyShape(t *testing.T) {
	t.Parallel()
	path := generated(t, "rocprof-json", synth.Training{Steps: 1, Layers: 1}.Run())
	want := view.Lines(converted(t, path).Slices, (*view.Slice).Detail)
	text := string(contents(t, reshaped(t, path)))
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"sorted": text, "marked": "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), "UTF-16": wide,
		"a key twice, as in 6.2": strings.ReplaceAll(text, `"kernel_id"`, `"group_segment_size": 4096, "kernel_id"`),
	} {
		sameLines(t, want, view.Lines(converted(t, writeFile(t, t.TempDir()+"/in", text)).Slices, (*view.Slice).Detail), name)
	}
}

func TestCSVAsSpreadsheetsSaveIt(t *testing.T) {
	t.Parallel()
	dir := generated(t, "rocprof-csv", synth.Of(kernel("k", 1, 0, 5), kernel("l", 2, 7, 9)))
	file := dir + "/4242_kernel_trace.csv"
	want, text := converted(t, file).SliceLines(), string(contents(t, file))
	for name, text := range map[string]string{
		"semicolons": strings.ReplaceAll(text, ",", ";"), "tabs": strings.ReplaceAll(text, ",", "\t"), "no quotes": strings.ReplaceAll(text, `"`, ""),
		"blank rows": "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n\r\n,,,\r\n"), "a title": "My kernels\n\n" + text,
	} {
		assert.Equal(t, want, converted(t, writeFile(t, file, text)).SliceLines(), name)
	}
	_, stderr, code := command(t, "info", writeFile(t, file, strings.Replace(text, fmt.Sprint(synth.Epoch), "1.75E+18", 1)))
	assert.Equal(t, 1, code)
	assert.Regexp(t, `4242_kernel_trace.csv: .*line 2.*1\.75E\+18`, stderr)
}

func TestCountersAloneGiveKernels(t *testing.T) {
	t.Parallel()
	k := kernel("k", 1, 0, 5)
	k.Waves = 9
	dir := generated(t, "rocprof-csv", synth.Of(k))
	require.NoError(t, os.Remove(dir+"/4242_kernel_trace.csv"))
	c := converted(t, dir)
	assert.Equal(t, []string{"0+5 kernel k"}, c.SliceLines())
	assert.Equal(t, "9", c.Slices[0].Args["SQ_WAVES"])
}

// rareRecords has what the generator does not write. Kinds are numbered as in no release.
const rareRecords = `{"rocprofiler-sdk-tool":[{"metadata":{"pid":7},
	"agents":[{"id":{"handle":5},"type":2,"gpu_index":3,"name":"gfx90a"}],
	"strings":{"buffer_records":[{"kind":"MARKER_CORE_API","operations":["roctxRangePushA"]},{"kind":"SCRATCH_MEMORY","operations":["SCRATCH_MEMORY_ALLOC","SCRATCH_MEMORY_FREE"]},
			{"kind":"HIP_RUNTIME_API","operations":["hipGraphLaunch"]},{"kind":"RCCL_API","operations":["ncclAllReduce"]},{"kind":"ROCSHMEM_API","operations":["rocshmem_put"]}],
		"marker_api":[{"key":1,"value":"phase"}],"correlation_id":{"external":[{"key":9,"value":"renamed"}]},
		"pc_sample_instructions":["s_nop 0"],"pc_sample_comments":["a.hip:3"]},
	"code_objects":[{"code_object_id":2,"agent_id":{"handle":5}}],"kernel_symbols":[{"size":1,"kernel_id":1,"formatted_kernel_name":"k"}],
	"buffer_records":{
		"kernel_dispatch":[
			{"correlation_id":{"internal":2,"external":9},"start_timestamp":130,"end_timestamp":140,"graph_exec_id":4,"graph_node_id":1,"dispatch_info":{"agent_id":{"handle":5},"queue_id":{"handle":1},"kernel_id":1}},
			{"correlation_id":{"internal":2,"external":0},"start_timestamp":140,"end_timestamp":150,"dispatch_info":{"agent_id":{"handle":5},"queue_id":{"handle":1},"kernel_id":1}}],
		"hip_api":[{"kind":2,"operation":0,"thread_id":7,"correlation_id":{"internal":2},"start_timestamp":110,"end_timestamp":120}],
		"marker_api":[{"kind":0,"operation":0,"thread_id":7,"correlation_id":{"internal":1},"start_timestamp":100,"end_timestamp":125}],
		"rccl_api":[{"kind":3,"operation":0,"thread_id":8,"start_timestamp":101,"end_timestamp":102}],
		"rocshmem_api":[{"kind":4,"operation":0,"thread_id":8,"start_timestamp":103,"end_timestamp":104}],
		"scratch_memory":[{"kind":1,"operation":0,"agent_id":{"handle":5},"queue_id":{"handle":1},"allocation_size":64,"start_timestamp":126,"end_timestamp":127},
			{"kind":1,"operation":1,"agent_id":{"handle":5},"queue_id":{"handle":1},"start_timestamp":151,"end_timestamp":152}],
		"pc_sample_host_trap":[{"record":{"pc":{"code_object_id":2,"code_object_offset":8},"exec_mask":18446744073709551615,"timestamp":135},"inst_index":0}]}}]}`

func TestRareRecordsOfJSON(t *testing.T) {
	t.Parallel()
	path := writeFile(t, t.TempDir()+"/in", rareRecords)
	c := converted(t, path)
	assert.Empty(t, slices.Concat(c.input().Losses, c.input().Flaws))
	assert.Equal(t, []string{"10+10 api hipGraphLaunch -> 30+10 kernel renamed", "10+10 api hipGraphLaunch -> 40+10 kernel k"}, c.ArrowLines())
	assert.Equal(t, []string{"0+25 range phase", "30+20 gpu_range phase", "35+0 sample s_nop 0"}, strs(c.OfKind("range", "gpu_range", "sample")))
	renamed := c.Named("kernel", "renamed")
	assert.Equal(t, "GPU 3 Queue 1 4", renamed.Row+" "+renamed.Args["graph id"])
	assert.Equal(t, "rccl", c.Named("api", "ncclAllReduce").Category)
	assert.Contains(t, strings.Join(c.SliceLines(), " "), "rocshmem_put")
	assert.Equal(t, []string{"27 64", "52 0"}, view.Lines(c.Counters, func(p view.Point) string { return fmt.Sprint(p.Time, " ", p.Value) }))
	assert.Equal(t, []attdir.CodeRow{{Text: "s_nop 0", Source: "a.hip:3", Line: 1, CodeObject: 2, Address: 8, Totals: []int64{0, 0, 0, 0, 1, 0}, Stalls: make([]int64, 10)}},
		readThreadTrace(t, toRCV(t, path)).Code)
}

func TestHugeIDsStillGiveDistinctArrows(t *testing.T) {
	t.Parallel()
	const id = math.MaxInt64
	eachAMDForm(t, func(t *testing.T, c *conversion) {
		assert.Equal(t, []string{"1 c", "5 a", "6 b"}, view.Lines(c.Arrows, func(a view.Arrow) string { return fmt.Sprint(a.ID, " ", a.To.Name) }))
	}, launch(id, 0, 5), kernel("a", id, 10, 11), kernel("b", id, 12, 13), launch(1, 6, 7), kernel("c", 1, 14, 15))
}
