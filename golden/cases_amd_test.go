package golden

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/golden/internal/synth"
	"github.com/traceconvert/trace-convert/golden/internal/view"
	"github.com/traceconvert/trace-convert/sources"
)

const amdCases = "testdata/cases/"

// amdEdited returns a copy of a text case with some of it replaced.
func amdEdited(t *testing.T, name string, oldAndNew ...string) string {
	t.Helper()
	text := string(contents(t, amdCases+name))
	for pair := range slices.Chunk(oldAndNew, 2) {
		require.Contains(t, text, pair[0])
		text = strings.Replace(text, pair[0], pair[1], 1)
	}
	return writeFile(t, filepath.Join(t.TempDir(), filepath.Base(name)), text)
}

// rocpdEdited returns a copy of a database after some SQL, in which # is the tables' suffix.
func rocpdEdited(t *testing.T, name, statements string) string {
	t.Helper()
	path := amdEdited(t, "amd-records/"+name)
	require.NoError(t, synth.Exec(path, strings.ReplaceAll(statements, "#", "_00000028_0000_7000_8000_000000000000")))
	return path
}

// amdHealthy converts an input that must have no loss, flaw or warning.
func amdHealthy(t *testing.T, path string) *conversion {
	t.Helper()
	c := converted(t, path)
	assert.Empty(t, slices.Concat(c.input().Losses, c.input().Flaws))
	assert.Empty(t, c.input().Warnings)
	return c
}

func amdSalvaged(t *testing.T, path string) *conversion {
	t.Helper()
	return convertedWith(t, convert.Job{}, sources.Options{Salvage: true}, path)
}

func amdNames(list []*view.Slice) []string {
	return view.Lines(list, func(s *view.Slice) string { return s.Name })
}

func amdDetails(list []*view.Slice) []string {
	return view.Lines(list, func(s *view.Slice) string { return s.Row + " " + s.Detail() })
}

func amdPoints(c *conversion) []string {
	return view.Lines(c.Counters, func(p view.Point) string { return fmt.Sprint(p.Row, " ", p.Time, " ", p.Value) })
}

func TestAMDKernelsAreRenamedOnlyOnRequest(t *testing.T) {
	t.Parallel()
	assert.Equal(t, []string{"brew", "pour"}, amdNames(amdHealthy(t, amdCases+"amd-records/kernels-in-a-range.db").OfKind("kernel")))
	assert.Equal(t, []string{"step", "step"}, amdNames(amdHealthy(t, amdCases+"amd-records/renamed-on-request.db").OfKind("kernel")))
	for asked, want := range map[bool]string{true: "step", false: "brew"} {
		path := amdEdited(t, "amd-records/kfd.json", `"metadata"`, `"unused"`, `"external": 0`, `"external": 9`,
			`"strings": {`, `"strings": {"correlation_id": {"external": [{"key": 9, "value": "step"}]}, `,
			`}]}}]}`, fmt.Sprintf(`}]}, "metadata": {"config": {"kernel_rename": %t}}}]}`, asked))
		assert.Equal(t, []string{want}, amdNames(amdHealthy(t, path).OfKind("kernel")))
	}
}

func TestAMDOpenMPInstantsAreNamedByTheirTracks(t *testing.T) {
	t.Parallel()
	assert.Equal(t, []string{"omp_mutex_released", "omp_parallel", "omp_task_create"}, amdNames(amdHealthy(t, amdCases+"amd-records/ompt-instants.db").Slices))
}

func TestAMDDriverEvents(t *testing.T) {
	t.Parallel()
	want := []string{
		"GPU 0 Page faults 3000+1000 migration ROCPROFILER_KFD_PAGE_FAULT_READ_FAULT_MIGRATED | address=0x7f0000001000 | device=0",
		"GPU 0 Unified memory 0+2000 migration ROCPROFILER_KFD_PAGE_MIGRATE_PAGEFAULT_GPU | address=0x1000 | bytes=2097152 | device=0 | direction=HtoD" +
			" | memory bandwidth (GB/s)=1048.576",
	}
	assert.Equal(t, want, amdDetails(amdHealthy(t, amdCases+"amd-records/kfd.db").Slices))
	nested := rocpdEdited(t, "kfd.db", `update rocpd_event# set extdata = '{"kfd": {"index": 5, "data": ' || substr(extdata, 8) || '}'`)
	assert.Equal(t, want, amdDetails(amdHealthy(t, nested).Slices))

	migration := strings.NewReplacer(" 0+", " 1000+", "PAGEFAULT_GPU", "PREFETCH").Replace(want[1])
	assert.Equal(t, []string{migration}, amdDetails(amdHealthy(t, amdCases+"amd-records/kfd.json").OfKind("migration")))
}

func TestAMDNoticesOfDroppedEventsAreLosses(t *testing.T) {
	t.Parallel()
	const asNotice = `update rocpd_string# set string = 'KFD_EVENT_DROPPED_EVENTS' where id = 6; update rocpd_event# set extdata = '{"kfd": {"count": 17}}' where id = 2;`
	for _, path := range []string{
		amdEdited(t, "amd-records/kfd.json", `"kfd": [`, `"kfd": [{"operation": 0, "timestamp": 4000000000500, "pid": 40, "count": 17}, `),
		rocpdEdited(t, "kfd.db", asNotice),
		rocpdEdited(t, "kfd.db", asNotice+`delete from rocpd_region# where id = 2; create table rocpd_sample# (id integer primary key, track_id, timestamp, event_id);
			insert into rocpd_sample# values (1, 1, 4000000004000, 2)`),
	} {
		c := converted(t, path)
		assert.Equal(t, []event.Tally{{What: "events that the GPU driver says it dropped", Count: 17}}, c.input().Losses)
		assert.Len(t, c.OfKind("migration"), 1)
		assert.Empty(t, c.Counters)
	}
}

func TestAMDCountersOverTime(t *testing.T) {
	t.Parallel()
	want := []string{"GPU 0 SQ_WAVES 1000 21", "GPU 0 SQ_WAVES 2000 41", "GPU 0 SQ_WAVES 3000 61"}
	assert.Equal(t, want, amdPoints(amdHealthy(t, amdCases+"amd-records/streaming-counters.db")))

	byUnit := rocpdEdited(t, "streaming-counters.db", `update rocpd_pmc_event# set id = id + 10 where xcc = 1; update rocpd_info_pmc# set agent_id = null`)
	assert.Equal(t, want, amdPoints(amdHealthy(t, byUnit)))

	c := converted(t, rocpdEdited(t, "streaming-counters.db", `delete from rocpd_sample# where id = 2`))
	assert.Equal(t, []string{want[0], want[2]}, amdPoints(c))
	assert.Equal(t, []event.Tally{{What: "counter values whose sample is not listed", Count: 2}}, c.input().Losses)

	var cores []string
	for core := range 3 {
		for _, time := range []int{0, 1000} {
			cores = append(cores, fmt.Sprintf("cpu_frequency [0] Core [%d] (MHz) %d %d", core, time, 1000*(core+1)))
		}
	}
	assert.Equal(t, cores, amdPoints(amdHealthy(t, amdCases+"amd-records/per-core-counters.db")))
}

func TestAMDAgentsOfCSVByEitherIndex(t *testing.T) {
	t.Parallel()
	cards := func(c *conversion) []string {
		return view.Lines(c.OfKind("kernel"), func(s *view.Slice) string {
			i := slices.IndexFunc(c.report.Trace.Groups[1:], func(g event.Group) bool { return int64(g.Device) == s.Int("device") })
			return s.Name + " " + s.Args["device"] + " " + c.report.Trace.Strings[c.report.Trace.Groups[1+i].Model]
		})
	}
	withAgents := func(oldAndNew ...string) string {
		dir := filepath.Dir(amdEdited(t, "identity/absolute-agents/40_kernel_trace.csv", oldAndNew...))
		writeFile(t, dir+"/40_agent_info.csv", string(contents(t, amdCases+"identity/absolute-agents/40_agent_info.csv")))
		return dir
	}
	want := []string{"brew0 0 card0", "brew1 1 card1"}
	assert.Equal(t, want, cards(amdHealthy(t, amdCases+"identity/absolute-agents")))
	assert.Equal(t, want, cards(amdHealthy(t, withAgents("Agent 2", "Agent 1", "Agent 3", "Agent 2"))))

	c := converted(t, withAgents("Agent 3", "Agent 2"))
	assert.Equal(t, []string{"brew0 1 card1", "brew1 1 card1"}, cards(c))
	assert.Contains(t, strings.Join(c.input().Warnings, ""), "--agent-index absolute")
}

func TestAMDFilesJoinedByHandKeepTheirProcesses(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeFile(t, dir+"/all_hip_api_trace.csv", "Domain,Function,Process_Id,Thread_Id,Correlation_Id,Start_Timestamp,End_Timestamp\n"+
		"HIP_RUNTIME_API,hipLaunchKernel,40,40,1,100,110\nHIP_RUNTIME_API,hipLaunchKernel,50,51,1,101,111\n")
	writeFile(t, dir+"/all_kernel_trace.csv", "Kind,Agent_Id,Thread_Id,Kernel_Name,Correlation_Id,Start_Timestamp,End_Timestamp\n"+
		"KERNEL_DISPATCH,GPU 0,51,pour,1,121,131\nKERNEL_DISPATCH,GPU 0,40,brew,1,120,130\n")
	assert.Equal(t, []string{"0+10 api hipLaunchKernel -> 20+10 kernel brew", "1+10 api hipLaunchKernel -> 21+10 kernel pour"}, amdHealthy(t, dir).ArrowLines())

	_, stderr, code := command(t, "info", rocpdEdited(t, "kfd.db", `insert into rocpd_metadata# (tag, value) values ('guid', 'another')`))
	assert.Equal(t, 1, code)
	assert.Contains(t, stderr, "their ids clash")
}

func TestAMDQuotesInFreeText(t *testing.T) {
	t.Parallel()
	const name = `pair ("x","y")`
	c := converted(t, amdCases+"malformed-json/quotes_marker_api_trace.csv")
	assert.Equal(t, []string{"next", name}, amdNames(c.Slices))
	assert.Equal(t, []event.Tally{{What: "rows with unescaped quotes in a name", Count: 1}}, c.input().Flaws)

	c = converted(t, amdEdited(t, "silent-loss/total-row_kernel_trace.csv", "brew", name))
	assert.Equal(t, []string{name, "pour"}, amdNames(c.Slices))

	c = converted(t, writeFile(t, t.TempDir()+"/in.csv", "Sample_Timestamp,Exec_Mask,Dispatch_Id,Instruction,Instruction_Comment,Correlation_Id\n"+
		`100,1,1,"v_mov_b32 v0, v1","`+name+`",1`+"\n"))
	assert.Equal(t, name, c.Named("sample", "v_mov_b32 v0, v1").Args["source"])
}

func TestAMDDamagedCSVIsNoticedAndSalvaged(t *testing.T) {
	t.Parallel()
	const path = amdCases + "silent-loss/nul-block_hip_api_trace.csv"
	_, stderr, code := command(t, "info", path)
	assert.Equal(t, 1, code)
	assert.Regexp(t, "line 57 has NUL bytes.*--salvage", stderr)

	c := amdSalvaged(t, path)
	assert.Equal(t, slices.Repeat([]string{"hipLaunchKernel"}, 143), amdNames(c.Slices))
	assert.Equal(t, []event.Tally{{What: "damaged lines of CSV, of one record or more", Count: 1}}, c.input().Losses)
}

func TestAMDCSVCutWithinALineIsNoticed(t *testing.T) {
	t.Parallel()
	const header = `"Kind","Agent_Id","Kernel_Name","Start_Timestamp","End_Timestamp"`
	for _, text := range []string{
		header + "\n" + `"KERNEL_DISPATCH",1,"brew",4000,4005`,
		header + `,"Grid_Size_Z"` + "\n" + `"KERNEL_DISPATCH",1,"brew",4000,4005,1`,
	} {
		dir := t.TempDir()
		for length := len(header) - 1; length < len(text); length++ {
			if text[length-1] == '\n' {
				continue
			}
			source, err := sources.Open(t.Context(), writeFile(t, dir+"/in.csv", text[:length]), sources.Options{})
			if err == nil {
				_, err = convert.Run(t.Context(), convert.Job{Sources: []convert.Source{source}})
				source.Close()
			}
			require.Error(t, err, text[:length])
		}
		assert.Len(t, amdHealthy(t, writeFile(t, dir+"/in.csv", text)).Slices, 1)
	}
}

func TestAMDRowsOfTotalsAreNoRecords(t *testing.T) {
	t.Parallel()
	const name = "silent-loss/total-row_kernel_trace.csv"
	for _, path := range []string{amdCases + name, amdEdited(t, name, `"Total",,,,,,,,`, `,,2,0,80,3,3,"Sum",3`)} {
		c := amdHealthy(t, path)
		assert.Equal(t, []string{"brew", "pour"}, amdNames(c.Slices))
		assert.Equal(t, []event.Tally{{What: "rows of totals", Count: 1}}, c.input().Undrawn)
	}
	c := converted(t, amdEdited(t, name, "Total", "Gesamt"))
	assert.Equal(t, []string{"brew", "pour"}, amdNames(c.Slices))
	assert.Len(t, c.input().Losses, 1)
}

func TestAMDTimedRecordsOfUnknownKindsAreLosses(t *testing.T) {
	t.Parallel()
	const name, records = "amd-records/kfd.json", `[{"timestamp": 5}, {"start_timestamp": 6, "end_timestamp": 7}]`
	for _, path := range []string{
		amdEdited(t, name, `"kfd": [`, `"future": `+records+`, "kfd": [`),
		amdEdited(t, name, `"agents"`, `"callback_records": {"future": `+records+`}, "agents"`),
		amdEdited(t, name, `"agents"`, `"future_records": {"future": `+records+`, "untimed": [{"id": 1}]}, "agents"`),
		amdEdited(t, name, `}]}}]}`, `}]}, "buffer_records": {"hip_api": `+records+`}}]}`),
		amdEdited(t, name, `}]}}]}`, `}]}}], "future": `+records+`}`),
		rocpdEdited(t, "kfd.db", `create table rocpd_future# (start, "end"); insert into rocpd_future# values (1, 2), (3, 4)`),
	} {
		losses := converted(t, path).input().Losses
		require.Len(t, losses, 1)
		assert.EqualValues(t, 2, losses[0].Count, losses[0].What)
	}
}

func TestAMDProcessesAreNamedWithoutArguments(t *testing.T) {
	t.Parallel()
	for _, path := range []string{
		amdCases + "privacy/argument-ends-in-py_results.json",
		rocpdEdited(t, "kernels-in-a-range.db", `update rocpd_info_process# set command = './pot --key TRACE_CONVERT_CANARY.py'`),
	} {
		c := amdHealthy(t, path)
		assert.Equal(t, "pot", c.report.Trace.Strings[c.report.Trace.Processes[len(c.report.Trace.Processes)-1].Name])
		assert.NotContains(t, strings.Join(c.report.Trace.Strings, " "), "TRACE_CONVERT_CANARY")
	}
}

func TestAMDImpossibleTimesAreLosses(t *testing.T) {
	t.Parallel()
	const name, wrapped = "impossible-times/start-zero_kernel_trace.csv", "18446744073709546616"
	check := func(path string, want ...string) {
		c := converted(t, path)
		assert.Equal(t, want, strs(c.OfKind("kernel", "migration")))
		require.Len(t, c.input().Losses, 1)
		assert.EqualValues(t, 1, c.input().Losses[0].Count)
	}
	for _, times := range []string{"0,4000000030000", wrapped + ",4000000030000", "4000000030000," + wrapped, wrapped + "," + wrapped, "18446744073709551615,5"} {
		check(amdEdited(t, name, "3,0,4000000030000", "3,"+times), "0+6000 kernel brew", "10000+8000 kernel brew")
	}
	for _, start := range []string{"0", wrapped} {
		check(amdEdited(t, "amd-records/kfd.json", "4000000001000", start), "0+5000 kernel brew")
	}
	for _, start := range []string{"0", "-5000", wrapped} {
		check(rocpdEdited(t, "kernels-in-a-range.db", "update rocpd_kernel_dispatch# set start = "+start+" where id = 2"), "1000+500 kernel brew")
	}
}

func TestAMDCSVOfAnUnknownKindIsALoss(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"Kind,Operation,Start_Timestamp,End_Timestamp\nKFD_QUEUE,EVICT,4000000000100,4000000000200\n",
		"Dispatch_Id,Kernel_Name,Counter_Name,Counter_Value,Timestamp\n1,brew,SQ_WAVES,4,4000000000100\n",
	} {
		dir := filepath.Dir(amdEdited(t, "silent-loss/total-row_kernel_trace.csv"))
		writeFile(t, dir+"/total-row_future.csv", text)
		_, stderr, code := command(t, dir, "--strict", "-o", t.TempDir()+"/out.json")
		assert.Equal(t, 3, code)
		assert.Contains(t, stderr, "rows of total-row_future.csv, whose kind of record is unknown: 1")
	}
}

func TestAMDJSONIsRepairedAndSalvaged(t *testing.T) {
	t.Parallel()
	const name = "amd-records/kfd.json"
	c := converted(t, amdEdited(t, name, `"brew"`, `"br"e"w"`))
	assert.Equal(t, []string{`br"e"w`}, amdNames(c.OfKind("kernel")))
	assert.Len(t, c.input().Flaws, 1)

	damaged := amdEdited(t, name, `"kfd": [`, `"kfd": [{"size": 96, "operation": 0, "timestamp" 5 6 7}, `)
	_, _, code := command(t, "info", damaged)
	assert.Equal(t, 1, code)
	c = amdSalvaged(t, damaged)
	assert.Len(t, c.OfKind("kernel", "migration"), 2)
	assert.Len(t, c.input().Losses, 1)
}

func TestAMDCountersWithLongNames(t *testing.T) {
	t.Parallel()
	_, stderr, code := command(t, amdCases+"cost/long-names_counter_collection.csv.zst", "--strict", "-o", t.TempDir()+"/out.pftrace")
	assert.Equal(t, 0, code)
	assert.Contains(t, stderr, "2,000 events")
}
