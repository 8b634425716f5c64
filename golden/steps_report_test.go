package golden

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/golden/internal/synth"
)

var stepPartColumns = []string{"compute_ns", "exposed_communication_ns", "exposed_copy_ns", "idle_host_ns", "idle_queued_ns"}

// sumOfCells adds up some columns of all rows.
func sumOfCells(t *testing.T, rows []map[string]string, columns ...string) (sum int64) {
	t.Helper()
	for _, row := range rows {
		for _, n := range numbers(t, row, columns...) {
			sum += n
		}
	}
	return sum
}

func TestStepPartsOfRealTraces(t *testing.T) {
	t.Parallel()
	for file, want := range map[string]string{
		"kineto/a100-ddp-nccl-args.pt.trace.json.gz": "ProfilerStep#4 221861539 38506406 10163762 768753 161868996 10553622",
		"kineto/mi300-resnet-ddp.pt.trace.json.gz":   "ProfilerStep#16 18982928 6354816 11955460 590354 0 82298",
		"kineto/qwen-mi300.pt.trace.json.gz":         "ProfilerStep#6 33755369 29743178 0 760 2544635 1466796",
		"nsys/pytorch-train-nvtx.sqlite":             "iteration2 1023849307 635706183 0 12519904 374914724 708496",
	} {
		stdout, stderr, code := command(t, "stats", shared(t, "corpus/"+file), "--report", "steps", "--format", "csv")
		require.Zero(t, code, stderr)
		assert.Contains(t, cells(readCSV(t, stdout), append([]string{"name", "wall_ns"}, stepPartColumns...)...), want)
		assert.Equal(t, strings.HasPrefix(file, "nsys"), strings.Contains(stderr, "have no row: 29 of 96"), stderr)
	}
}

func TestIdleTimeInsideLaunchingCalls(t *testing.T) {
	t.Parallel()
	// Of this, 15,905 ns are before the first operation, and 6.65 ms between operations.
	rows := report(t, "steps", shared(t, "corpus/kineto/kineto-mi250-toy.pt.trace.json.gz"))
	assert.Equal(t, []string{"6667135"}, cells(rows, "idle_launch_ns"))
}

func TestStepsAgreeWithTraceLens(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"qwen-h100", "qwen-mi300", "sglang-decode-stacks", "vllm-decode-graph", "mi300-resnet-ddp"} {
		text, err := os.ReadFile(shared(t, "corpus/kineto/expected/"+name+".gpu_timeline.csv"))
		require.NoError(t, err)
		theirs := map[string]float64{}
		for _, row := range readCSV(t, string(text)) {
			milliseconds, err := strconv.ParseFloat(row["time ms"], 64)
			require.NoError(t, err)
			if row["is_recompute"] != "True" {
				theirs[row["type"]] = milliseconds * 1e6
			}
		}
		rows := report(t, "steps", shared(t, "corpus/kineto/"+name+".pt.trace.json.gz"))
		rounding := float64(sumOfCells(t, rows, "gpu_operations")) / 2 // TraceLens holds times as doubles
		if name == "mi300-resnet-ddp" {
			// It splits the rest of this trace into two timelines that overlap.
			assert.InDelta(t, theirs["total_time"], sumOfCells(t, rows, "wall_ns"), rounding, name)
			continue
		}
		assert.InDelta(t, theirs["busy_time"], sumOfCells(t, rows, stepPartColumns[:3]...), rounding, name)
		// It counts fills as computation, and only this trace has any.
		if name != "qwen-h100" {
			assert.InDelta(t, theirs["computation_time"], sumOfCells(t, rows, "compute_ns"), rounding, name)
			assert.InDelta(t, theirs["exposed_memcpy_time"], sumOfCells(t, rows, "exposed_copy_ns"), rounding, name)
		}
	}
}

func TestCausesOfGapsInRealTraces(t *testing.T) {
	t.Parallel()
	for file, want := range map[string]string{
		"kineto/sglang-decode-stacks.pt.trace.json.gz": "463295405 hipMemcpyWithStream",
		"nsys/pytorch-train-nvtx.sqlite":               "551882181 sem_timedwait",
	} {
		assert.Contains(t, cells(report(t, "gaps", shared(t, "corpus/"+file)), "duration_ns", "host_call"), want)
	}
}

func TestStepsAndSplitsOfEverySource(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"nvprof", "nsys", "rocpd", "rocprof-json", "rocprof-csv", "pytorch"} {
		input := t.TempDir() + "/input"
		require.NoError(t, synth.Training{Steps: 3, Layers: 2}.Generate(format, input))
		steps := report(t, "steps", input)
		require.GreaterOrEqual(t, len(steps), 3, format)
		for i := range steps {
			assert.Equal(t, sumOfCells(t, steps[i:i+1], "wall_ns"), sumOfCells(t, steps[i:i+1], stepPartColumns...), format)
		}
		wholeColumns := append([]string{"name", "nth", "device"}, stepPartColumns...)
		assert.Equal(t, cells(steps, wholeColumns...), cells(report(t, "steps", input, "--only", "kernel"), wholeColumns...), format)

		kernels := report(t, "kernels", input, "--by", "step,grid", "--by", "range")
		assert.Equal(t, sumOfCells(t, report(t, "kernels", input), "total_ns"), sumOfCells(t, kernels, "total_ns"), format)
		assert.Subset(t, cells(kernels, "step", "step_nth"), cells(steps, "name", "nth"), format)
		assert.NotContains(t, cells(kernels, "grid"), "", format)
		assert.NotContains(t, cells(kernels, "range"), "", format)

		for _, ending := range []string{".json", ".pftrace"} {
			succeeds(t, input, "-o", input+ending)
			assert.Equal(t, cells(steps, wholeColumns...), cells(report(t, "steps", input+ending), wholeColumns...), format+ending)
			again := report(t, "kernels", input+ending, "--by", "step,grid,range")
			assert.Equal(t, cells(kernels, "step", "grid", "range", "total_ns"), cells(again, "step", "grid", "range", "total_ns"), format+ending)
		}
	}
}

func TestAPartThatSplitsNothingIsNoted(t *testing.T) {
	t.Parallel()
	input := t.TempDir() + "/input"
	require.NoError(t, synth.Training{Steps: 2, Layers: 1}.Generate("nvprof", input))
	stdout, stderr, code := command(t, "stats", input, "--report", "gpus,api", "--by", "grid,rank", "--format", "csv")
	require.Zero(t, code, stderr)
	assert.NotContains(t, stdout, "grid")
	assert.Contains(t, stderr, "--by grid does not apply to gpus, api")
	assert.Contains(t, stderr, "--by rank splits nothing, as no row has a rank")
}
