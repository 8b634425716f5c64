package golden

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/golden/internal/synth"
	"github.com/traceconvert/trace-convert/golden/internal/view"
)

func nvprofOf(t *testing.T, records ...synth.Record) *conversion {
	t.Helper()
	return converted(t, nvprofFile(t, synth.Of(records...)))
}

// nvprofWith converts one launch and its kernel, after SQL in which $ is their start.
func nvprofWith(t *testing.T, sql string) *conversion {
	t.Helper()
	run := synth.Of(launch(1, 0, 10), kernel("k", 1, 20, 30))
	return converted(t, nvprofFile(t, run, strings.ReplaceAll(sql, "$", fmt.Sprint(synth.Epoch))))
}

func TestKernelArguments(t *testing.T) {
	t.Parallel()
	c := nvprofOf(t, launch(5, 0, 10), onSecondGPU(kernel("_Z3addPiS_", 5, 25, 30)))
	for _, timeline := range c.both() {
		k := timeline.OfKind("kernel")[0]
		assert.Equal(t, "25+5 kernel add(int*, int*) | block=[32,2,1] | class=unclassified | context=2 | correlation=5 | device=1 | grid=[2,3,4]"+
			" | launch delay (ns)=25 | registers per thread=32 | shared memory=4096 | stream=7", k.Detail())
		assert.Equal(t, "GPU 1 Stream 7", k.Row)
		assert.EqualValues(t, synth.Epoch, timeline.Origin)
		assert.EqualValues(t, 5, timeline.Arrows[0].ID)
	}
	assert.Equal(t, "GPU 1 (Synthetic GPU)", c.OfKind("kernel")[0].Process)
}

func TestEmptyProfileSaysWhy(t *testing.T) {
	t.Parallel()
	c := nvprofOf(t)
	assert.Empty(t, c.Slices)
	assert.Contains(t, c.input().Warnings[0], "--profile-child-processes")
	viewerAgrees(t, c)
}

func TestKernelsOfAMetricRun(t *testing.T) {
	t.Parallel()
	c := nvprofWith(t, `insert into #KERNEL select * from #CONCURRENT_KERNEL; delete from #CONCURRENT_KERNEL; delete from #RUNTIME;
		insert into #METRIC (id, value, correlationId, flags) values
			(1205, x'000000000000e03f', 1, 0), (1216, x'0001000000000000', 1, 0), (1214, x'00', 1, 2), (7, x'ff', 1, 0), (1205, x'00', 9, 0)`)
	k := c.OfKind("kernel")[0]
	assert.Equal(t, "0.5", k.Args["achieved_occupancy"])
	assert.Equal(t, "256", k.Args["dram_read_throughput (B/s)"])
	assert.Equal(t, "invalid", k.Args["tex_cache_hit_rate (%)"])
	assert.Equal(t, "0xff", k.Args["metric 7 (raw bits)"])
	assert.Contains(t, c.input().Undrawn, event.Tally{What: "metrics of kernels that are not in the profile", Count: 1})
}

func TestKernelWithoutACall(t *testing.T) {
	t.Parallel()
	c := nvprofOf(t, launch(1, 0, 10), kernel("orphan", 956, 20, 30))
	assert.Equal(t, []string{"20+10 kernel orphan"}, strs(c.OfKind("kernel")))
	assert.Empty(t, c.Arrows)
	assert.Empty(t, c.input().Losses)
	assert.EqualValues(t, 1, c.report.Unlaunched)
}

func TestAnyCallCanLaunch(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"cudaLaunch", "cudaLaunchKernel", "cudaLaunchKernelExC", "cuLaunchKernel"} {
		c := nvprofOf(t, call(name, 1, 0, 10), kernel("k", 1, 20, 30))
		assert.Equal(t, []string{"0+10 api " + name + " -> 20+10 kernel k"}, c.ArrowLines())
	}
}

func TestOneCallStartsManyKernels(t *testing.T) {
	t.Parallel()
	c := nvprofOf(t, call("cudaLaunchCooperativeKernelMultiDevice", 3, 0, 10), kernel("a", 3, 20, 30), onSecondGPU(kernel("b", 3, 21, 30)),
		launch(4, 11, 12), kernel("c", 4, 40, 50))
	for _, timeline := range c.both() {
		assert.Equal(t, []string{"3 0 a", "4 11 c", "7 0 b"},
			view.Lines(timeline.Arrows, func(a view.Arrow) string { return fmt.Sprint(a.ID, a.From.Start, " ", a.To.Name) }))
	}
}

func TestMissingTablesAreOrdinary(t *testing.T) {
	t.Parallel()
	c := nvprofWith(t, "drop table #CONCURRENT_KERNEL; drop table #DEVICE; drop table #NAME; drop table #MARKER")
	assert.Equal(t, []string{"0+10 api cudaLaunchKernel"}, c.SliceLines())
	assert.Equal(t, "Process 4242", c.Slices[0].Process)
	assert.Empty(t, c.input().Losses)
}

func TestColumnsAreFoundByName(t *testing.T) {
	t.Parallel()
	c := nvprofWith(t, `drop table #MEMSET; create table #MEMSET (newColumn, correlationId, END, bytes, Start);
		insert into #MEMSET values (9, 1, $+50, 64, $+40)`)
	assert.Equal(t, "40+10 memset Memset (Unknown)", c.OfKind("memset")[0].String())
	assert.Equal(t, "6.4", c.OfKind("memset")[0].Args["memory bandwidth (GB/s)"])
}

func TestDamagedRowsAreCounted(t *testing.T) {
	t.Parallel()
	c := nvprofWith(t, `insert into #CONCURRENT_KERNEL (start, end) values (0, 0), (0, 0), ($+9, $+8), ('soon', $), (-1<<62, $);
		create table #FUTURE (start, end); insert into #FUTURE values (1, 2), (3, 4);
		create table #UNTIMED (a); insert into #UNTIMED values (1);
		drop table #MEMCPY; create table #MEMCPY (start); insert into #MEMCPY values (1)`)
	assert.Equal(t, []string{"0+10 api cudaLaunchKernel", "20+10 kernel k"}, c.SliceLines(), "untimed rows must not move the origin")
	assert.Equal(t, []event.Tally{
		{What: "kernel records with no timestamps", Count: 3},
		{What: "kernel records that end before they start", Count: 1},
		{What: "kernel records with times out of range", Count: 1},
		{What: "rows of table CUPTI_ACTIVITY_KIND_MEMCPY, which has no column End", Count: 1},
		{What: "rows of the unknown table CUPTI_ACTIVITY_KIND_FUTURE", Count: 2},
	}, c.input().Losses)
	assert.Contains(t, c.input().Undrawn, event.Tally{What: "CUPTI_ACTIVITY_KIND_UNTIMED", Count: 1})
}

func TestRowIDsWithGaps(t *testing.T) {
	t.Parallel()
	c := nvprofWith(t, `insert into #RUNTIME (_id_, cbid, start, end) values
		(-9223372036854775808, 17, $+1, $+2), (5000, 17, $+3, $+4), (9223372036854775807, 17, $+5, $+6)`)
	assert.Len(t, c.OfKind("api"), 4)
}

func TestCalls(t *testing.T) {
	t.Parallel()
	failed := onThread(2621071376, call("cudaEventQuery", 1, 0, 10))
	failed.Result = 600
	wait := synth.Record{Type: synth.Wait, Correlation: 2, Stream: 7, Start: synth.Epoch + 21, End: synth.Epoch + 29}
	c := converted(t, nvprofFile(t, synth.Of(failed, call("cudaStreamSynchronize", 2, 20, 30), wait, call("cuLaunchKernel", 3, 40, 50)),
		"update #DRIVER set cbid = 9999"))
	calls := c.OfKind("api")
	assert.Equal(t, "600", calls[0].Args["return value"])
	assert.Equal(t, "Thread 2621071376", calls[0].Row, "thread ids are unsigned")
	assert.NotContains(t, calls[1].Args, "return value")
	assert.Equal(t, "cuda_driver CUDA driver call 9999", calls[2].Category+" "+calls[2].Name)
	assert.Equal(t, calls[1].Lane, c.OfKind("sync")[0].Lane, "a wait is on the thread of its call")
	assert.NotContains(t, c.OfKind("sync")[0].Args, "stream")
	assert.Empty(t, c.Arrows)
}

func TestRanges(t *testing.T) {
	t.Parallel()
	open := userRange("open", 5, 0)
	open.End = 0
	styled := userRange("styled", 0, 50)
	styled.Domain = "lib"
	mark := synth.Record{Type: synth.Mark, Name: "mark", Thread: 2, Start: synth.Epoch + 7}
	c := converted(t, nvprofFile(t, synth.Of(styled, open, userRange("handed over", 8, 45), mark, launch(1, 10, 20), kernel("k", 1, 60, 90)),
		`insert into #MARKER_DATA (flags, id, payloadKind, payload, color, category) values (2, 1, 4, x'feffffffffffffff', -10496, 3);
		update #MARKER set objectId = x'921000000200000000000000' where id = 3 and flags = 4;
		update #MARKER set _id_ = -_id_;
		insert into #MARKER (flags, timestamp, id) values (4, 1, 99)`))
	for _, timeline := range c.both() {
		assert.Equal(t, []string{
			"0+50 range styled | category=3 | color=0xffffd700 | domain=lib | payload=-2",
			"5+85 range open | never closed=true",
			"7+0 range mark",
			"8+37 range handed over | ended on thread=2",
		}, view.Lines(timeline.OfKind("range"), (*view.Slice).Detail))
		assert.Equal(t, []string{"60+30 gpu_range open", "60+30 gpu_range styled"}, strs(timeline.OfKind("gpu_range")))
	}
	assert.Equal(t, []event.Tally{{What: "range ends with no start", Count: 1}}, c.input().Losses)
}

func TestUnifiedMemory(t *testing.T) {
	t.Parallel()
	c := nvprofWith(t, `insert into #UNIFIED_MEMORY_COUNTER (counterKind, value, start, end, address, srcId, dstId, flags) values
		(1, 4096, $+100, $+108, 16, 0, 1, 2), (3, 48879, $+200, 0, 32, 0, 0, 0), (4, 3, $+300, $+350, 48, 1, 0, 2), (4, 1, $+310, $+360, 48, 1, 0, 1)`)
	assert.Equal(t, []string{
		"GPU 1 Page faults #2: 310+50 migration GPU page faults | access=read | address=0x30 | fault groups=1",
		"GPU 1 Page faults: 300+50 migration GPU page faults | access=write | address=0x30 | fault groups=3",
		"GPU 1 Unified memory: 100+8 migration Unified HtoD | address=0x10 | bytes=4096 | cause=page fault | memory bandwidth (GB/s)=512",
		"Page faults: 200+0 migration CPU page fault | address=0x20 | program counter=0xbeef",
	}, view.Lines(c.OfKind("migration"), func(s *view.Slice) string { return s.Row + ": " + s.Detail() }))
}

func TestAllocationsAndEnvironment(t *testing.T) {
	t.Parallel()
	c := nvprofWith(t, `insert into #MEMORY (memoryKind, bytes, start, end) values (3, 50, $+200, 0), (3, 100, $+100, $+300);
		insert into #ENVIRONMENT (deviceId, timestamp, environmentKind, data) values (1, $+400, 3, x'bcb1000070110100')`)
	assert.Equal(t, []string{"100+200 other Allocation (Device)", "200+0 other Allocation (Device)"}, strs(c.OfKind("other")))
	const inUse = "GPU 0 Device memory in use (bytes)"
	for _, timeline := range c.both() {
		assert.Equal(t, []view.Point{
			{Row: inUse, Time: 100, Value: 100}, {Row: inUse, Time: 200, Value: 150}, {Row: inUse, Time: 300, Value: 50},
			{Row: "GPU 1 Power (W)", Time: 400, Value: 45.5}, {Row: "GPU 1 Power limit (W)", Time: 400, Value: 70},
		}, timeline.Counters)
	}
}

func TestClockWarning(t *testing.T) {
	t.Parallel()
	const late = 11e9
	c := nvprofOf(t, launch(1, 0, 10), kernel("prompt", 1, 20, 30), launch(2, 11, 12), kernel("queued", 2, late, late+1),
		launch(3, 0, 10), onSecondGPU(kernel("late", 3, late, late+5)))
	require.Len(t, c.input().Warnings, 1)
	assert.Contains(t, c.input().Warnings[0], "the clocks of GPU 1 (Synthetic GPU) and the host disagree")
	assert.Equal(t, "11000000000+5 kernel late", c.Named("kernel", "late").String())
	assert.Len(t, c.Arrows, 3)
}

func TestProjectionsWithTheSameWorkKeepTheirNesting(t *testing.T) {
	t.Parallel()
	c := nvprofOf(t, userRange("inner", 1, 20), userRange("outer", 0, 30), launch(1, 5, 10), kernel("k", 1, 40, 50))
	projected := c.OfKind("gpu_range")
	assert.Equal(t, "outer inner", projected[0].Name+" "+projected[1].Name)
}
