package golden

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// A gateJob describes a PyTorch trace in which every step launches one kernel on each GPU.
// Times are in microseconds.
type gateJob struct {
	gpus, firstGPU   int
	steps, firstStep int
	hasNoStepRanges  bool
	kernel           string
	kernelTime       int
	// lastGPUExtra lengthens the kernels of the last GPU, and warmUp the first step.
	stepTime, lastGPUExtra, warmUp int
	// leftOver is the time of a kernel that was launched before the capture.
	leftOver int
}

func (j gateJob) write(t *testing.T) string {
	t.Helper()
	var events []string
	add := func(category, name string, pid, start, length int, args string) {
		events = append(events, fmt.Sprintf(`{"ph":"X","cat":%q,"name":%q,"pid":%d,"tid":7,"ts":%d,"dur":%d,"args":{%s}}`, category, name, pid, start, length, args))
	}
	const host = 100
	if j.leftOver > 0 {
		add("kernel", "left_over", 0, 0, j.leftOver, `"device":0,"stream":7,"correlation":9999`)
	}
	start := j.leftOver + 10
	for step := range j.steps {
		length := j.stepTime
		if step == 0 {
			length += j.warmUp
		}
		if !j.hasNoStepRanges {
			add("user_annotation", fmt.Sprintf("ProfilerStep#%d", j.firstStep+step), host, start, length, "")
		}
		for i := range j.gpus {
			launch := start + length - 500 + 10*i
			correlation := fmt.Sprintf(`"correlation":%d`, 1+step*j.gpus+i)
			time := j.kernelTime
			if i == j.gpus-1 {
				time += j.lastGPUExtra
			}
			add("cpu_op", "aten::mm", host, launch, 8, "")
			add("cuda_runtime", "cudaLaunchKernel", host, launch+1, 5, correlation)
			add("kernel", j.kernel, j.firstGPU+i, launch+10, time, fmt.Sprintf(`"device":%d,"stream":7,%s`, j.firstGPU+i, correlation))
		}
		start += length
	}
	add("user_annotation", "train", host, j.leftOver+5, start-j.leftOver, "")
	return writeFile(t, filepath.Join(t.TempDir(), "job.json"), `{"schemaVersion":1,"deviceProperties":[],"traceEvents":[`+strings.Join(events, ",\n")+`]}`)
}

var usualJob = gateJob{gpus: 4, steps: 4, firstStep: 1, kernel: "jacobi(double*, int)", kernelTime: 100, stepTime: 10000}

func TestTheGateJudgesJobs(t *testing.T) {
	t.Parallel()
	same := func(*gateJob) {}
	for name, c := range map[string]struct {
		// both changes the usual job on both sides, and after changes it further.
		both, after func(*gateJob)
		flags       string
		// failure is empty if the gate passes.
		failure, output string
	}{
		"the same":          {both: same, after: same},
		"no GPU work":       {both: same, after: func(j *gateJob) { j.gpus = 0 }, failure: "AFTER has no GPU work"},
		"a missing GPU":     {both: same, after: func(j *gateJob) { j.gpus = 3 }, failure: "GPU 3 is missing from AFTER"},
		"other devices":     {both: same, after: func(j *gateJob) { j.firstGPU = 2 }},
		"one slow GPU":      {both: same, after: func(j *gateJob) { j.lastGPUExtra = 19 }, failure: "compute time of GPU 3 (+19.0%)"},
		"more left over":    {both: func(j *gateJob) { j.gpus = 1 }, after: func(j *gateJob) { j.leftOver = 300 }},
		"most work outside": {both: same, after: func(j *gateJob) { j.leftOver = 3000 }, failure: "GPU time outside steps"},
		"a longer capture":  {both: same, after: func(j *gateJob) { j.steps = 9 }},
		"a shorter capture": {both: func(j *gateJob) { j.warmUp = 90000 }, after: func(j *gateJob) { j.steps = 3 }},
		"another signature": {
			both: same, after: func(j *gateJob) { j.kernel, j.kernelTime = "jacobi(double*, long)", 120 },
			failure: "kernel jacobi(double*, long) (+20.0%)",
		},
		"a renumbered slower step": {
			both: func(j *gateJob) { j.steps, j.firstStep = 1, 6 }, after: func(j *gateJob) { j.firstStep, j.stepTime = 7, 15000 },
			failure: "median step ProfilerStep (+5",
		},
		"slower steps after a warm-up": {
			both: func(j *gateJob) { j.warmUp = 900000 }, after: func(j *gateJob) { j.steps, j.stepTime = 7, 12000 },
			failure: "median step ProfilerStep (+20.0%)",
		},
		"fewer steps of other, slower kernels": {
			both: same, after: func(j *gateJob) { j.steps, j.kernel, j.kernelTime = 2, "Cijk", 130 },
			flags: "--report operators --format csv", failure: "GPU time per step (+30.0%)", output: "operators,aten::mm,,slower,",
		},
		"rows that splitting leaves unpaired": {
			both: same, after: func(j *gateJob) { j.firstStep, j.kernelTime = 11, 120 },
			flags: "--by step", failure: "kernel jacobi(double*, int) (+20.0%)",
		},
		"less work without steps": {
			both: func(j *gateJob) { j.hasNoStepRanges = true }, after: func(j *gateJob) { j.steps = 3 },
			output: "different work: 16 GPU operations before and 12 after",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			before := usualJob
			c.both(&before)
			after := before
			c.after(&after)
			args := append([]string{"diff", before.write(t), after.write(t), "--fail-above", "5%"}, strings.Fields(c.flags)...)
			stdout, stderr, code := commandIn(t, t.TempDir(), nil, args...)
			assert.Contains(t, stdout, c.output)
			if c.failure == "" {
				assert.Zero(t, code, stderr)
				return
			}
			assert.Equal(t, 3, code)
			assert.Contains(t, stderr, c.failure)
		})
	}
}

func TestOperatorsCompareAcrossVendors(t *testing.T) {
	t.Parallel()
	changes := succeeds(t, "diff", shared(t, "corpus/kineto/qwen-h100.pt.trace.json.gz"), shared(t, "corpus/kineto/qwen-mi300.pt.trace.json.gz"),
		"--report", "operators", "--format", "csv")
	assert.Contains(t, changes, "operators,aten::mm,,slower,,1994938,")
	assert.Contains(t, changes, "operators,aten::mul,,faster,,-2211613,")
}
