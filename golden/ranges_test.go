package golden

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/traceconvert/trace-convert/golden/internal/synth"
)

// threadedSteps has three steps of PyTorch's. Each launches "main N" itself and "back N" from
// within a range on another thread, and both run during the next step.
func threadedSteps(t *testing.T) string {
	t.Helper()
	var events []string
	add := func(category, name string, tid, start, duration int, args string) {
		events = append(events, fmt.Sprintf(`{"ph":"X","cat":%q,"name":%q,"pid":1,"tid":%d,"ts":%d,"dur":%d,"args":{%s}}`, category, name, tid, start, duration, args))
	}
	for step := 1; step <= 3; step++ {
		start := 100 * step
		add("user_annotation", fmt.Sprint("ProfilerStep#", step), 1, start, 50, `"External id":1`)
		add("user_annotation", "reduce", 2, start+19, 5, `"External id":2`)
		for i, name := range []string{"main", "back"} {
			correlation := fmt.Sprintf(`"correlation":%d`, start+i)
			add("cuda_runtime", "cudaLaunchKernel", 1+i, start+10+10*i, 1, correlation)
			add("kernel", fmt.Sprint(name, " ", step), 7, start+110+10*i, 1, correlation+`,"device":0,"stream":7`)
		}
	}
	return chromeOf(t, `{"traceEvents":[`+strings.Join(events, ",\n")+`]}`)
}

func TestPyTorchRangesSpanThreads(t *testing.T) {
	t.Parallel()
	torch := threadedSteps(t)
	nsys := generated(t, "nsys", synth.Of(userRange("backward", 0, 100), onThread(2, launch(1, 10, 20)), kernel("a", 1, 200, 210)))
	owned := func(args ...string) []string { return cells(report(t, "ranges", args...), "family", "gpu_operations") }
	want := []string{"ProfilerStep 2", "ProfilerStep 2", "ProfilerStep 2", "backward 0", "reduce 3"}
	assert.Equal(t, want, owned(nsys, torch))
	for _, ending := range []string{".json", ".pftrace"} {
		merged := t.TempDir() + "/merged" + ending
		succeeds(t, nsys, torch, "-o", merged)
		assert.Equal(t, want, owned(merged), ending)
	}
	for _, scope := range []string{"thread", "process"} {
		assert.Equal(t, []string{"ProfilerStep 1", "ProfilerStep 1", "ProfilerStep 1", "reduce 3"}, owned(torch, "--project", scope), scope)
	}
}

func TestOwnedKeepsWhatARangeLaunched(t *testing.T) {
	t.Parallel()
	torch := threadedSteps(t)
	kernels := func(args ...string) []string {
		return cells(report(t, "kernels", append(args, torch, "--range", "ProfilerStep", "--nth", "2")...), "name")
	}
	assert.Equal(t, []string{"back 1", "back 2", "main 1", "main 2"}, kernels())
	assert.Equal(t, []string{"back 2", "main 2"}, kernels("--owned"))
	assert.Equal(t, []string{"main 2"}, kernels("--owned", "--project", "thread"))

	output := t.TempDir() + "/step.json"
	succeeds(t, torch, "--range", "ProfilerStep#2", "--owned", "-o", output)
	text := string(contents(t, output))
	for part, want := range map[string]int{`"ph":"s"`: 2, `"ph":"f"`: 2, `"user_annotation"`: 2, `"gpu_user_annotation"`: 2} {
		assert.Equal(t, want, strings.Count(text, part), part)
	}
}

func TestNthAllLeavesOutWhatLiesBetween(t *testing.T) {
	t.Parallel()
	path := generated(t, "nsys", synth.Of(
		userRange("lap 1", 0, 30), launch(1, 10, 20), kernel("first", 1, 40, 50),
		launch(2, 60, 70), kernel("between", 2, 80, 90),
		launch(3, 91, 95), kernel("meanwhile", 3, 105, 110),
		userRange("lap 2", 100, 130), launch(4, 110, 120), kernel("second", 4, 140, 150)))
	all := []string{path, "--range", "lap", "--nth", "all"}
	assert.Equal(t, []string{"first", "meanwhile", "second"}, cells(report(t, "kernels", all...), "name"))
	assert.Equal(t, []string{"first", "second"}, cells(report(t, "kernels", append(all, "--owned")...), "name"))
}

func TestAlignByFamily(t *testing.T) {
	t.Parallel()
	early := generated(t, "nsys", synth.Of(userRange("setup", 0, 5), userRange("lap 1", 10, 30)))
	late := generated(t, "nsys", synth.Of(userRange("load", 0, 5), userRange("lap 8", 500, 530)))
	rows := report(t, "ranges", early, late, "--align", "range:lap", "--range", "lap 1")
	assert.Equal(t, []string{"lap 1 lap", "lap 8 lap"}, cells(rows, "name", "family"))
}

func TestRangesOfRealTraces(t *testing.T) {
	t.Parallel()
	rows := report(t, "ranges", shared(t, "corpus/kineto/a100-ddp-nccl-args.pt.trace.json.gz"))
	assert.Subset(t, cells(rows, "name", "gpu_ns", "gpu_operations"), []string{"ProfilerStep#4 51381015 1258", "## backward ## 124339538 2391"})

	step := []string{shared(t, "corpus/kineto/mi300-resnet-ddp.pt.trace.json.gz"), "--range", "ProfilerStep#16"}
	assert.Equal(t, []string{"1977"}, cells(report(t, "gpus", step...), "count"))
	assert.Equal(t, []string{"895"}, cells(report(t, "gpus", append(step, "--owned")...), "count"))

	emitted := shared(t, "corpus/nsys/emit-nvtx-nccl-before.sqlite")
	assert.Len(t, report(t, "ranges", emitted), 18499)
	screen := succeeds(t, "stats", emitted, "--report", "ranges")
	assert.Less(t, strings.Count(screen, "\n"), 100)
	assert.Regexp(t, `1,995 .* 18.1 µs .* aten::to\b`, screen)
}
