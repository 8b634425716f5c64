package golden

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/golden/internal/synth"
)

const screenLines = 60

// verdictOf returns the lines that a screen opens with, and checks the size of both.
func verdictOf(t *testing.T, screen string) string {
	t.Helper()
	verdict, _, _ := strings.Cut(screen, "\n\n")
	assert.LessOrEqual(t, strings.Count(verdict, "\n")+1, 5)
	assert.LessOrEqual(t, strings.Count(screen, "\n"), screenLines)
	return verdict
}

func TestVerdictsOfRealTraces(t *testing.T) {
	t.Parallel()
	for path, wants := range map[string][]string{
		"kineto/a100-ddp-nccl-args.pt.trace.json.gz": {
			"3 steps of 222 ms. The GPU computes for 17% of a step, and waits for the host for 77%.\n" +
				"Most GPU time: collectives 28%, aten::convolution_backward 24%, aten::cudnn_batch_norm_backward 12%.",
		},
		"kineto/mi300-resnet-ddp.pt.trace.json.gz":     {"only communicates for 63%", "32% of the GPU time has no launch", "only 1 of the job's 8 ranks"},
		"kineto/kineto-mi250-toy.pt.trace.json.gz":     {"waits for the host for 97%", "Too few steps"},
		"kineto/sglang-decode-stacks.pt.trace.json.gz": {"by class: gemm 59%", "Operators launched 1%"},
		"kineto/vllm-decode-graph.pt.trace.json.gz":    {"spans 10.7 ms. The GPU computes for 99% of that span."},
		"kineto/multi-rank-dlrm":                       {"rank 7 came last to 5 of its 8 collectives"},
		"nvprof/v22-nccl-mpi-rank0.nvvp":               {"The clocks of GPU and host disagree"},
		"rocprof/csv/mi350x-flash-stats":               {"No launches are recorded"},
	} {
		verdict := verdictOf(t, succeeds(t, "stats", shared(t, "corpus/"+path)))
		for _, want := range wants {
			assert.Contains(t, verdict, want, path)
		}
	}
}

func TestTheScreenOfManyRanksIsShort(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "ranks")
	require.NoError(t, synth.Training{Steps: 3, Layers: 1, Ranks: 200}.Generate("pytorch", dir))
	screen := succeeds(t, "stats", dir)
	assert.Contains(t, verdictOf(t, screen), "in 200 processes")
	assert.Regexp(t, `\nGPUs, most idle first \(top \d+ of 200\)\n`, screen)
	assert.Regexp(t, `\nRanks \(top \d+ of 200\)\n`, screen)
	assert.Regexp(t, `\nLeft out for room: --report [a-z,]+\n$`, screen)
}

func TestATraceWithSlicesHasSomethingToReport(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "browser.json")
	require.NoError(t, os.WriteFile(path, []byte(`[{"ph":"X","name":"Paint","cat":"blink","pid":1,"tid":1,"ts":1,"dur":5}]`), 0o600))
	assert.Regexp(t, `(?s)^There is no GPU work to sum up\.\n\nOther slices\n.*Paint`, succeeds(t, "stats", path))
	assert.Contains(t, succeeds(t, "stats", "../examples/synthetic.nvvp", "--only", "gpu_range"), "only a timeline shows")
}

func TestOnlyPeopleWhoNameNoReportGetTheVerdict(t *testing.T) {
	t.Parallel()
	const example, opening = "../examples/synthetic.nvvp", "3 steps of "
	assert.True(t, strings.HasPrefix(succeeds(t, "stats", example, "--format", "markdown"), opening))
	assert.Equal(t, verdictOf(t, succeeds(t, "stats", example)), verdictOf(t, succeeds(t, "stats", example, "--by", "stream")))
	for _, flag := range []string{"--format=csv", "--format=json", "--report=kernels"} {
		assert.NotContains(t, succeeds(t, "stats", example, flag), opening, flag)
	}
}

func TestTheScreenKeepsTheNumbersOfRanges(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "server.json")
	name := strings.Repeat("execute_model_", 20) + "(bs=32)"
	require.NoError(t, os.WriteFile(path, []byte(`[{"ph":"X","name":"`+name+`","cat":"user_annotation","pid":1,"tid":1,"ts":1,"dur":5}]`), 0o600))
	assert.Regexp(t, `execute_model_\w*…=32\)\n`, succeeds(t, "stats", path))
}
