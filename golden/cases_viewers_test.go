package golden

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/golden/internal/view"
)

func viewerCase(name string) string { return "testdata/cases/" + name }

// andReadBack returns the conversion of a file, and those of its two outputs.
func andReadBack(t *testing.T, path string) []*conversion {
	t.Helper()
	c := converted(t, path)
	return []*conversion{c, converted(t, c.paths[0]), converted(t, c.paths[1])}
}

func cellsOfReport(t *testing.T, name, path string, columns ...string) []string {
	t.Helper()
	return view.Lines(report(t, name, path), func(row map[string]string) string {
		var cells []string
		for _, column := range columns {
			cells = append(cells, row[column])
		}
		return strings.Join(cells, " ")
	})
}

func TestMergedRanksStayApart(t *testing.T) {
	t.Parallel()
	path := viewerCase("identity/string-pids.json")
	for _, c := range andReadBack(t, path) {
		require.Len(t, c.report.Trace.Processes, 2)
		assert.EqualValues(t, 30_000, c.Named("kernel", "brew0").Int("launch delay (ns)"))
		assert.EqualValues(t, 15_000, c.Named("kernel", "brew1").Int("launch delay (ns)"))
		assert.Equal(t, "GPU 1 of [TP01] python", c.Named("kernel", "brew1").Process)
		assert.Empty(t, c.input().Flaws)
	}
	assert.Equal(t, []string{"serve0 4000", "serve1 4000"}, cellsOfReport(t, "ranges", path, "name", "gpu_ns"))
}

func TestPIDsOfTextAreProcesses(t *testing.T) {
	t.Parallel()
	c := converted(t, chromeOf(t, `[
		{"ph":"X","cat":"cuda_runtime","name":"a","pid":"left","tid":1,"ts":1,"dur":1},
		{"ph":"X","cat":"cuda_runtime","name":"b","pid":"right","tid":1,"ts":1,"dur":1}]`))
	assert.Equal(t, "left", c.Named("api", "a").Process)
	assert.Equal(t, "right", c.Named("api", "b").Process)
}

func TestOneFlowIDInTwoProcessesIsNoticed(t *testing.T) {
	t.Parallel()
	text := strings.NewReplacer(`"[TP00] 400"`, "400", `"[TP01] 401"`, "401", "[TP00] ", "", "[TP01] ", "").
		Replace(string(contents(t, viewerCase("identity/string-pids.json"))))
	assert.Len(t, converted(t, chromeOf(t, text)).input().Flaws, 1)
}

func TestAHostWithTheLabelOfAGPU(t *testing.T) {
	t.Parallel()
	path := viewerCase("identity/host-pid-1.json")
	c := converted(t, path)
	assert.Equal(t, "python", c.Named("range", "serve").Process)
	assert.Equal(t, "python", c.Named("api", "cudaLaunchKernel").Process)
	assert.Equal(t, "GPU 0 Stream 7", c.Named("kernel", "brew").Row)

	// Here that GPU is in use too, and its stream has the number of the thread.
	text := strings.NewReplacer(`"pid": 0, "tid": 7`, `"pid": 1, "tid": 7`, `"pid": 1, "tid": 1`, `"pid": 1, "tid": 7`, `"device": 0`, `"device": 1`).
		Replace(string(contents(t, path)))
	c = converted(t, chromeOf(t, text))
	assert.Equal(t, "python", c.Named("range", "serve").Process)
	assert.Equal(t, "GPU 1 Stream 7", c.Named("kernel", "brew").Row)
	assert.Len(t, c.Arrows, 1)

	// Here only operators were traced.
	text = strings.NewReplacer("cuda_runtime", "cpu_op", `"cat": "kernel"`, `"cat": "python_function"`).Replace(string(contents(t, path)))
	c = converted(t, chromeOf(t, text))
	assert.Len(t, c.report.Trace.Processes, 1)
	assert.Len(t, c.report.Trace.Groups, 1, "there is no GPU")
}

func TestOwnArrowsWinOverAReusedCorrelation(t *testing.T) {
	t.Parallel()
	for _, c := range andReadBack(t, viewerCase("identity/reused-correlation.json")) {
		assert.Equal(t, []string{
			"0+5000 api cudaLaunchKernel -> 10000+5000 kernel brew", "1000000+5000 api cudaLaunchKernel -> 1010000+5000 kernel pour",
		}, c.ArrowLines())
		assert.EqualValues(t, 10_000, c.Named("kernel", "brew").Int("launch delay (ns)"))
		assert.EqualValues(t, 10_000, c.Named("kernel", "pour").Int("launch delay (ns)"))
	}
}

func TestALaunchThatSharesItsStart(t *testing.T) {
	t.Parallel()
	c := converted(t, chromeOf(t, `[
		{"ph":"X","cat":"cuda_runtime","name":"cudaGetDevice","pid":9,"tid":9,"ts":1,"dur":0,"args":{"correlation":3}},
		{"ph":"X","cat":"cuda_runtime","name":"cudaPeekAtLastError","pid":9,"tid":9,"ts":1,"dur":0,"args":{"correlation":4}},
		{"ph":"X","cat":"cuda_runtime","name":"cudaLaunchKernel","pid":9,"tid":9,"ts":1,"dur":3,"args":{"correlation":5}},
		{"ph":"s","cat":"ac2g","name":"ac2g","id":5,"pid":9,"tid":9,"ts":1},
		{"ph":"X","cat":"kernel","name":"brew","pid":0,"tid":7,"ts":9,"dur":1,"args":{"correlation":5}},
		{"ph":"f","bp":"e","cat":"ac2g","name":"ac2g","id":5,"pid":0,"tid":7,"ts":9}]`))
	assert.Equal(t, []string{"0+3000 api cudaLaunchKernel -> 8000+1000 kernel brew"}, c.ArrowLines())
	assert.EqualValues(t, 5, c.Arrows[0].ID)
}

func TestAnAgentAsText(t *testing.T) {
	t.Parallel()
	path := viewerCase("identity/agent-as-text.pftrace")
	assert.Equal(t, []string{"5000"}, cellsOfReport(t, "gpus", path, "busy_ns"))
	assert.Equal(t, "Agent 4 Stream 1", converted(t, path).Named("kernel", "brew").Row)
}

func TestRealKernelsOnStreamTracks(t *testing.T) {
	t.Parallel()
	kernels := converted(t, shared(t, "corpus/rocprof/pftrace/stream-tracks_results.pftrace")).OfKind("kernel")
	require.Len(t, kernels, 15)
	for _, kernel := range kernels {
		assert.Equal(t, "Agent 4 Stream "+kernel.Args["stream_ID"], kernel.Row)
	}
}

func TestADeviceThatIsNotListed(t *testing.T) {
	t.Parallel()
	path := viewerCase("identity/device-9.json")
	for _, c := range andReadBack(t, path) {
		assert.Len(t, c.report.Trace.Groups, 2)
		assert.Equal(t, "GPU 9 (Kettle 300)", c.Named("kernel", "brew").Process)
	}
	unlike := strings.Replace(string(contents(t, path)), `"numSms": 304}`, `"numSms": 304}, {"id": 1, "name": "Pot"}`, 1)
	assert.Equal(t, "GPU 9", converted(t, chromeOf(t, unlike)).Named("kernel", "brew").Process)
}

func TestRealDeviceThatIsNotListed(t *testing.T) {
	t.Parallel()
	c := converted(t, shared(t, "corpus/kineto/sglang-decode-stacks.pt.trace.json.gz"))
	assert.Equal(t, "GPU 9 (AMD Instinct MI300X)", c.OfKind("kernel")[0].Process)
}

func TestMergedGPUsKeepTheirModels(t *testing.T) {
	t.Parallel()
	text := string(contents(t, viewerCase("identity/device-9.json")))
	other := strings.NewReplacer("Kettle 300", "Pot", "brew", "pour").Replace(text)
	again := converted(t, converted(t, chromeOf(t, text), chromeOf(t, other)).paths[0])
	assert.Contains(t, again.Named("kernel", "brew").Process, "GPU 9 (Kettle 300)")
	assert.Contains(t, again.Named("kernel", "pour").Process, "GPU 9 (Pot)")
}

func TestPyTorchKeepsWhatItStates(t *testing.T) {
	t.Parallel()
	all := andReadBack(t, viewerCase("fidelity/pytorch.json"))
	for _, c := range all {
		for _, timeline := range c.both() {
			assert.True(t, timeline.Named("other", "[memory]").Instant)
			assert.Equal(t, "357.815", timeline.OfKind("memcpy")[0].Args["memory bandwidth (GB/s)"])
		}
		assert.Equal(t, 1, strings.Count(string(contents(t, c.paths[0])), "memory bandwidth"))
	}
	for _, c := range all[:2] {
		text := string(contents(t, c.paths[0]))
		assert.Equal(t, 2, strings.Count(text, `"cat":"fwdbwd","name":"fwdbwd"`))
		assert.Equal(t, 2, strings.Count(text, `"id":5,"cat":"ac2g","name":"ac2g"`))
		assert.Contains(t, text, `"distributedInfo": {"backend": "nccl", "rank": 1, "world_size": 2, `+
			`"pg_config": [{"pg_name": "0", "pg_size": 2, "ranks": [0, 1]}], "nccl_version": "2.27.7"}`)
	}
	viewerAgrees(t, all[0])
}

func TestArrowsBetweenInstants(t *testing.T) {
	t.Parallel()
	c := converted(t, chromeOf(t, `[
		{"ph":"X","name":"outer","pid":1,"tid":1,"ts":1,"dur":9},
		{"ph":"i","name":"send","pid":1,"tid":1,"ts":2},{"ph":"s","cat":"mail","name":"mail","id":1,"pid":1,"tid":1,"ts":2},
		{"ph":"i","name":"receive","pid":1,"tid":2,"ts":3},{"ph":"f","bp":"e","cat":"mail","name":"mail","id":1,"pid":1,"tid":2,"ts":3}]`))
	assert.Equal(t, []string{"1000+0 other send -> 2000+0 other receive"}, c.ArrowLines())
	viewerAgrees(t, c)
}

func TestTimedMembersAreCounted(t *testing.T) {
	t.Parallel()
	_, stderr, code := command(t, viewerCase("silent-loss/system-trace.json"), "--strict", "-o", t.TempDir()+"/out.json")
	assert.Equal(t, 3, code)
	assert.Contains(t, stderr, "systemTraceEvents")

	const slice = `{"ph":"X","name":"a","pid":1,"tid":1,"ts":1,"dur":1}`
	for rest, want := range map[string][]event.Tally{
		`],"systemTraceEvents":"# tracer: nop\n"`:           nil,
		`],"systemTraceEvents":"# tracer: nop\n a\n b\n"`:   {{What: "records in systemTraceEvents", Count: 2}},
		`],"systemTraceEvents":{"name":"ETW"}`:              {{What: "records in systemTraceEvents", Count: 1}},
		`],"WARNING":["x", "] Dropped 7 activity records"]`: {{What: "records that the profiler says it dropped", Count: 7}},
		`,{"ph":"C","name":"c","pid":1,"ts":1}]`:            {{What: "counter events with no value", Count: 1}},
	} {
		assert.Equal(t, want, converted(t, chromeOf(t, `{"traceEvents":[`+slice+rest+"}")).input().Losses, rest)
	}
}

func TestCategoriesThatAreAlsoOurWords(t *testing.T) {
	t.Parallel()
	path := viewerCase("silent-loss/category-pipe.json")
	for _, word := range []string{"pipe", "instruction", "sample", "graph", "gpu_range", "wave"} {
		input := chromeOf(t, strings.Replace(string(contents(t, path)), `"pipe"`, fmt.Sprintf("%q", word), 1))
		c := converted(t, input)
		assert.Equal(t, word, c.Named("other", "forward_step").Category)
		for _, file := range []string{input, c.paths[0], c.paths[1]} {
			assert.Equal(t, []string{"forward_step", "load"}, cellsOfReport(t, "other", file, "name"), word)
		}
	}
}

func TestCommandLinesInChromeTraces(t *testing.T) {
	t.Parallel()
	const secret = "TRACE_CONVERT_CANARY"
	const line = "python train.py --token " + secret
	text := string(contents(t, viewerCase("privacy/command-line.json")))
	copies := strings.Replace(text, "[\n", `[
		{"ph":"M","name":"thread_name","pid":40,"tid":40,"args":{"name":"main: `+line+`"}},
		{"ph":"M","name":"process_labels","pid":40,"args":{"labels":"GPU `+line+`"}},
		{"ph":"X","name":"a","pid":"/bin/pot `+secret+`","tid":"pot -k `+secret+`","ts":1,"dur":1},`, 1)
	copies = strings.Replace(copies, "{", `{"metadata":{"argv":"`+line+`"},`, 1)
	released := strings.NewReplacer(`{"traceEvents"`, `{"generator":"trace-convert","traceEvents"`, line, "Rank 3: "+line+" [a.json]").Replace(text)
	for input, want := range map[string]string{text: "python train.py", copies: "python train.py", released: "Rank 3: python train.py [a.json]"} {
		path := chromeOf(t, input)
		for _, c := range andReadBack(t, path) {
			assert.Equal(t, want, c.Named("other", "steep").Process)
			assert.NotContains(t, string(contents(t, c.paths[0]))+string(contents(t, c.paths[1])), secret)
		}
		for _, words := range [][]string{{"info", path}, {"stats", path, "--by", "process"}} {
			stdout, stderr, code := command(t, words...)
			assert.Zero(t, code, stderr)
			assert.NotContains(t, stdout+stderr, secret)
		}
	}
}
