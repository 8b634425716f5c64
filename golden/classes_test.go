package golden

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/golden/internal/view"
)

// classesTrace has a slice of each host class, and kernels that get their classes in each way.
func classesTrace(t *testing.T) string {
	t.Helper()
	var events []string
	add := func(category, name string, tid, start, duration int, args string) {
		events = append(events, fmt.Sprintf(`{"ph":"X","cat":%q,"name":%q,"pid":1,"tid":%d,"ts":%d,"dur":%d,"args":{%s}}`, category, name, tid, start, duration, args))
	}
	add("python_function", "train.py(1): step", 1, 0, 90, "")
	add("python_function", "nn.Module: Linear_0", 1, 1, 9, "")
	add("cpu_op", "aten::mm", 1, 2, 5, "")
	add("cpu_op", "MmBackward0", 1, 70, 5, "")
	for i, k := range []struct{ name, args string }{
		{name: "tuned"},
		{name: "_Z7softmaxPf"},
		{name: "softmax(float*)"},
		{name: "exchange", args: `,"Collective name":"allreduce"`},
		{name: "halo"},
		{name: "sgemm", args: `,"class":"mine"`},
	} {
		correlation := fmt.Sprintf(`"correlation":%d`, i+1)
		add("cuda_runtime", "cudaLaunchKernel", 1, 3+10*i, 1, correlation)
		add("kernel", k.name, 7, 100+10*i, i+1, correlation+`,"device":0,"stream":7`+k.args)
	}
	events = append(events,
		`{"ph":"s","cat":"fwdbwd","name":"fwdbwd","id":1,"pid":1,"tid":1,"ts":2}`,
		`{"ph":"f","bp":"e","cat":"fwdbwd","name":"fwdbwd","id":1,"pid":1,"tid":1,"ts":70}`)
	return chromeOf(t, `{"traceEvents":[`+strings.Join(events, ",\n")+`]}`)
}

// classedTimeline converts with some flags, and lists the slices that state a class.
func classedTimeline(t *testing.T, output string, args ...string) (timeline *view.Timeline, classes []string) {
	t.Helper()
	succeeds(t, append(args, "-o", output)...)
	timeline, err := view.Read(output)
	require.NoError(t, err)
	for _, s := range timeline.Slices {
		if class, ok := s.Args["class"]; ok {
			classes = append(classes, s.Name+": "+strings.Trim(class, `"`))
		}
	}
	return timeline, classes
}

func TestTimelinesStateClassesAndReadThemBack(t *testing.T) {
	t.Parallel()
	want := []string{
		"train.py(1): step: python", "nn.Module: Linear_0: module", "aten::mm: operator", "MmBackward0: operator",
		"tuned: gemm", "_Z7softmaxPf: normalization", "softmax(float*): normalization",
		"exchange: communication", "halo: communication", "sgemm: mine",
	}
	for _, ending := range []string{".json", ".pftrace"} {
		dir := t.TempDir()
		first, second := filepath.Join(dir, "first"+ending), filepath.Join(dir, "second.json")
		_, classes := classedTimeline(t, first, classesTrace(t), "--communication", "^halo$")
		assert.ElementsMatch(t, want, classes)
		_, classes = classedTimeline(t, second, first)
		assert.ElementsMatch(t, want, classes)
		assert.Equal(t, len(want), strings.Count(string(contents(t, second)), `"class":`))

		// Without the operators, only the argument can tell the class of the first kernel.
		kernels := filepath.Join(dir, "kernels"+ending)
		succeeds(t, first, "--only", "kernel", "-o", kernels)
		assert.Equal(t, cells(report(t, "classes", first), "name", "total_ns"), cells(report(t, "classes", kernels), "name", "total_ns"))
	}
}

func TestSelectionByClass(t *testing.T) {
	t.Parallel()
	input := classesTrace(t)
	for _, c := range []struct {
		flags          string
		slices, arrows int
	}{
		{flags: "--exclude python", slices: 15, arrows: 7},
		{flags: "--exclude python,module,operator", slices: 12, arrows: 6},
		{flags: "--only operator", slices: 2, arrows: 1},
		{flags: "--only api,gemm", slices: 8, arrows: 2},
		{flags: "--only kernel,gemm", slices: 6},
		{flags: "--only kernel --exclude communication", slices: 5},
		{flags: "--exclude unclassified,communication", slices: 14, arrows: 5},
		{flags: "--only operator,gemm --exclude other", slices: 2},
	} {
		output := filepath.Join(t.TempDir(), "out.json")
		timeline, _ := classedTimeline(t, output, append(strings.Fields(c.flags), input)...)
		assert.Len(t, timeline.Slices, c.slices, c.flags)
		text := string(contents(t, output))
		assert.Equal(t, []int{c.arrows, c.arrows}, []int{strings.Count(text, `"ph":"s"`), strings.Count(text, `"ph":"f"`)}, c.flags)
	}
	for _, flags := range [][]string{{"--only", "gem"}, {"--communication", "("}, {"--communication", ""}} {
		_, stderr, code := command(t, slices.Concat([]string{"stats", input}, flags)...)
		assert.Equal(t, 2, code)
		assert.Contains(t, stderr, flags[0])
	}
}

func TestClassesReportAndDemangledKernels(t *testing.T) {
	t.Parallel()
	input := classesTrace(t)
	assert.Equal(t, []string{"communication 1 4000", "gemm 2 7000", "normalization 2 5000", "unclassified 1 5000"},
		cells(report(t, "classes", input), "name", "count", "total_ns"))
	assert.Contains(t, cells(report(t, "kernels", input), "name", "count", "total_ns"), "softmax(float*) 2 5000")
	assert.Contains(t, cells(report(t, "launches", input), "name", "count"), "softmax(float*) 2")

	baseline := writeFile(t, filepath.Join(t.TempDir(), "saved.json"), `{"format":"trace-convert stats","version":1,"reports":{"kernels":[
		{"name":"_Z7softmaxPf","count":1,"total_ns":2000},{"name":"softmax(float*)","count":1,"total_ns":3000}]}}`)
	changes := succeeds(t, "diff", baseline, input, "--format", "csv")
	assert.Contains(t, changes, "sgemm")
	assert.NotContains(t, changes, "softmax")
}

func TestPyTorchCorpusIsMostlyClassified(t *testing.T) {
	t.Parallel()
	eachFile(t, "kineto", []string{"*.json", "*.json.gz", "multi-rank-dlrm/*.json.gz"}, func(t *testing.T, path string) {
		var total, unclassified int64
		for _, row := range report(t, "classes", path) {
			time := numbers(t, row, "total_ns")[0]
			total += time
			if row["name"] == "unclassified" {
				unclassified += time
			}
		}
		require.Positive(t, total)
		assert.Less(t, 100*unclassified, 15*total)
	})
}
