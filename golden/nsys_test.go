package golden

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/golden/internal/synth"
	"github.com/traceconvert/trace-convert/golden/internal/view"
	"github.com/traceconvert/trace-convert/sources"
)

// nsysWith converts records after SQL, in which @ is the main thread and & the process.
func nsysWith(t *testing.T, sql string, records ...synth.Record) *conversion {
	t.Helper()
	path := generated(t, "nsys", synth.Of(records...))
	ids := strings.NewReplacer("@", fmt.Sprint(synth.GlobalID(4242, 1)), "&", fmt.Sprint(synth.GlobalID(4242, 0)))
	require.NoError(t, synth.Exec(path, cupti(ids.Replace(sql))))
	return converted(t, path)
}

func TestNsysAndNvprofGiveTheSameTimeline(t *testing.T) {
	t.Parallel()
	run := synth.Training{Steps: 2, Layers: 2}.Run()
	want, got := converted(t, nvprofFile(t, run)), converted(t, generated(t, "nsys", run))
	kinds := []string{"range", "gpu_range", "api", "kernel", "memcpy", "memset"}
	sameLines(t, strs(want.OfKind(kinds...)), strs(got.OfKind(kinds...)), "slices")
	sameLines(t, want.ArrowLines(), got.ArrowLines(), "arrows")
	assert.Equal(t, want.Origin, got.Origin)
}

func TestIDsBelongToTheirProcess(t *testing.T) {
	t.Parallel()
	a, b := synth.Of(launch(1, 0, 10), kernel("a", 1, 20, 30)), synth.Of(launch(1, 1, 11), onSecondGPU(kernel("b", 1, 20, 30)))
	b.PID++
	path := t.TempDir() + "/two.sqlite"
	require.NoError(t, synth.WriteNsys(path, a, b))
	require.NoError(t, synth.Exec(path, fmt.Sprintf("create table MPI_RANKS (globalTid, rank); insert into MPI_RANKS values (%d, 3)", synth.GlobalID(b.PID, 1))))
	c := converted(t, path)
	assert.Equal(t, []string{"0+10 api cudaLaunchKernel -> 20+10 kernel a", "1+10 api cudaLaunchKernel -> 20+10 kernel b"}, c.ArrowLines())
	assert.Contains(t, c.perfetto.Named("kernel", "b").Process, "Rank 3")
	assert.Equal(t, []string{"0 100.000", "1 100.000"}, cells(report(t, "gpus", path), "device", "busy_percent"))
}

func TestNVTXInAllItsForms(t *testing.T) {
	t.Parallel()
	c := nsysWith(t, `insert into NVTX_EVENTS (start, end, eventType, globalTid, domainId, text, endGlobalTid, category, int64Value) values
		(0, null, 75, @, 2, 'lib', null, null, null), (0, null, 33, @, 2, 'io', null, 5, null), (0, null, 39, @, 0, 'main loop', null, null, null),
		(1, 15, 60, @, 2, 'start and end', null, 5, -7), (2, 16, 60, @, 0, 'handed over', @ + 1, null, null),
		(3, null, 59, @, 0, 'open', null, null, null), (4, null, 34, @, 0, 'mark', null, null, null)`,
		launch(1, 5, 10), kernel("k", 1, 20, 30))
	assert.Equal(t, []string{
		"0+14 range start and end | category=io | domain=lib | payload=-7", "1+14 range handed over | ended on thread=2",
		"2+27 range open | never closed=true", "3+0 range mark",
	}, view.Lines(c.OfKind("range"), (*view.Slice).Detail))
	assert.Equal(t, []string{"19+10 gpu_range open", "19+10 gpu_range start and end"}, strs(c.OfKind("gpu_range")))
	assert.Contains(t, c.OfKind("api")[0].Row, "main loop")
}

func TestGraphsAtBothLevels(t *testing.T) {
	t.Parallel()
	c := nsysWith(t, "", call("cudaGraphLaunch", 1, 0, 10), kernel("a", 1, 3000, 6776), kernel("b", 1, 5000, 7000))
	assert.Len(t, c.Arrows, 2)
	viewerAgrees(t, c)

	c = nsysWith(t, `drop table #KERNEL; create table #GRAPH_TRACE (start, end, deviceId, contextId, streamId, correlationId, globalPid, graphId);
		insert into #GRAPH_TRACE values (20, 30, 0, 1, 7, 1, &, 4)`, call("cudaGraphLaunch", 1, 0, 10))
	assert.Equal(t, []string{"0+10 api cudaGraphLaunch -> 20+10 graph Graph 4"}, c.ArrowLines())
	assert.Contains(t, strings.Join(slices.Concat(c.report.Trace.Notes, c.input().Warnings), " "), "--cuda-graph-trace=node")
}

func TestNsysLibrariesAndCounters(t *testing.T) {
	t.Parallel()
	c := nsysWith(t, `insert into StringIds values (90, 'cublasSgemm_v2'), (91, 'cudnnConvolutionForward'), (92, 'MPI_Waitall'), (93, 'poll');
		create table CUBLAS_EVENTS as select 0 as start, 5 as end, @ as globalTid, 90 as nameId;
		create table CUDNN_EVENTS as select 6 as start, 7 as end, @ as globalTid, 91 as nameId;
		create table OSRT_API as select 8 as start, 9 as end, @ as globalTid, 93 as nameId;
		create table MPI_START_WAIT_EVENTS (start, end, globalTid, textId, requestHandle); insert into MPI_START_WAIT_EVENTS values (10, 12, @, 92, 1), (10, 12, @, 92, 2);
		create table TARGET_INFO_GPU_METRICS as select 1 as typeId, 3 as metricId, 'SMs Active' as metricName;
		create table GPU_METRICS as select 20 as timestamp, 1 as typeId, 3 as metricId, 75 as value;
		create table CUDA_GPU_MEMORY_USAGE_EVENTS (start, globalPid, deviceId, address, bytes, memKind, memoryOperationType);
		insert into CUDA_GPU_MEMORY_USAGE_EVENTS values (30, &, 0, 1, 100, 2, 0), (31, &, 0, 2, 50, 2, 0), (32, &, 0, 1, 100, 2, 1)`)
	assert.Equal(t, []string{"cublas 0", "cudnn 6", "mpi 10", "os 8"}, view.Lines(c.OfKind("api"), func(s *view.Slice) string { return fmt.Sprint(s.Category, " ", s.Start) }))
	const inUse = "GPU 0 Device memory in use (bytes)"
	assert.Equal(t, []view.Point{
		{Row: "GPU 1 SMs Active", Time: 20, Value: 75}, {Row: inUse, Time: 30, Value: 100}, {Row: inUse, Time: 31, Value: 150}, {Row: inUse, Time: 32, Value: 50},
	}, c.Counters)
}

func TestRangesAcrossThreads(t *testing.T) {
	t.Parallel()
	own := onThread(2, userRange("own", 40, 60))
	path := generated(t, "nsys", synth.Of(userRange("backward", 0, 100), own,
		onThread(2, launch(1, 10, 20)), kernel("a", 1, 200, 210), onThread(2, launch(2, 45, 50)), kernel("b", 2, 220, 230)))
	assert.Equal(t, []string{"220+10 gpu_range own"}, strs(converted(t, path).OfKind("gpu_range")))
	across := convertedWith(t, convert.Job{AcrossThreads: true}, sources.Options{}, path)
	assert.Equal(t, []string{"200+10 gpu_range backward", "220+10 gpu_range own"}, strs(across.OfKind("gpu_range")))
	assert.Equal(t, []string{"backward 10", "own 10"}, cells(report(t, "ranges", path, "--project", "process"), "name", "gpu_ns"))
}

func TestNsysPageFaults(t *testing.T) {
	t.Parallel()
	c := nsysWith(t, `create table CUDA_UM_GPU_PAGE_FAULT_EVENTS as select 0 as start, 5 as end, & as globalPid, 1 as deviceId, 16 as address, 3 as numberOfPageFaults;
		create table CUDA_UM_CPU_PAGE_FAULT_EVENTS as select 7 as start, & as globalPid, 32 as address`)
	assert.Equal(t, []string{"GPU 1 Page faults: 0+5 migration GPU page faults 0x10", "Page faults: 7+0 migration CPU page fault 0x20"},
		view.Lines(c.Slices, func(s *view.Slice) string { return s.Row + ": " + s.String() + " " + s.Args["address"] }))
}
