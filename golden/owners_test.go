package golden

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/pprof/profile"
	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// An ownedRow has the columns of Parquet that say what an event is part of.
type ownedRow struct {
	Kind     string `parquet:"kind"`
	Name     string `parquet:"name"`
	Duration int64  `parquet:"duration_ns"`
	Class    string `parquet:"class,optional"`
	Step     string `parquet:"step,optional"`
	Range    string `parquet:"range,optional"`
	Operator string `parquet:"operator,optional"`
}

func ownedOperations(t *testing.T, args ...string) []ownedRow {
	t.Helper()
	data := []byte(succeeds(t, append(args, "--format", "parquet", "-o", "-")...))
	rows, err := parquet.Read[ownedRow](bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	return slices.DeleteFunc(rows, func(r ownedRow) bool {
		return !slices.Contains([]string{"kernel", "memcpy", "memset", "graph"}, r.Kind)
	})
}

func TestParquetNamesTheOwnersOfRealWork(t *testing.T) {
	t.Parallel()
	// The selection leaves out every owner.
	rows := ownedOperations(t, shared(t, "corpus/kineto/a100-ddp-nccl-args.pt.trace.json.gz"), "--only", "kernel,memcpy,memset")
	var step, operations, operator int64
	for _, r := range rows {
		if r.Step == "ProfilerStep#4" {
			step += r.Duration
			operations++
		}
		if r.Operator == "aten::convolution_backward" {
			operator += r.Duration
			assert.Equal(t, "## backward ##", r.Range, "a range of another thread")
		}
	}
	assert.Equal(t, []int64{51_381_015, 1258, 39_529_069}, []int64{step, operations, operator})
}

func TestFlameGraphOfRealOperators(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		path, operator string
		want           int64
	}{
		{path: "corpus/kineto/qwen-mi300.pt.trace.json.gz", operator: "aten::mm", want: 8_663_617},
		{path: "corpus/nsys/emit-nvtx-nccl-before.sqlite", operator: "flash_attn::_flash_attn_forward", want: 256_586_234},
	} {
		var self int64
		for _, sample := range toPprof(t, shared(t, c.path)).Sample {
			isOperator := func(l *profile.Location) bool { return l.Line[0].Function.Name == c.operator }
			if slices.IndexFunc(sample.Location, isOperator) == 2 { // after the operation and its call
				self += sample.Value[0]
			}
		}
		assert.Equal(t, c.want, self, c.path)
	}
}

// launchesOfOneKernel has a kernel whose name says nothing, launched by two operators and by none.
const launchesOfOneKernel = `{"traceEvents": [
{"ph":"X","cat":"user_annotation","name":"turn","pid":1,"tid":1,"ts":0,"dur":25},
{"ph":"X","cat":"cpu_op","name":"aten::mm","pid":1,"tid":1,"ts":1,"dur":8},
{"ph":"X","cat":"cpu_op","name":"aten::conv2d","pid":1,"tid":1,"ts":11,"dur":8},
{"ph":"X","cat":"cuda_runtime","name":"cudaLaunchKernel","pid":1,"tid":1,"ts":2,"dur":1,"args":{"correlation":1}},
{"ph":"X","cat":"cuda_runtime","name":"cudaLaunchKernel","pid":1,"tid":1,"ts":12,"dur":1,"args":{"correlation":2}},
{"ph":"X","cat":"cuda_runtime","name":"cudaLaunchKernel","pid":1,"tid":1,"ts":30,"dur":1,"args":{"correlation":3}},
{"ph":"X","cat":"kernel","name":"mystery","pid":0,"tid":7,"ts":40,"dur":1,"args":{"correlation":1,"device":0,"stream":7}},
{"ph":"X","cat":"kernel","name":"mystery","pid":0,"tid":7,"ts":50,"dur":2,"args":{"correlation":2,"device":0,"stream":7}},
{"ph":"X","cat":"kernel","name":"mystery","pid":0,"tid":7,"ts":60,"dur":3,"args":{"correlation":3,"device":0,"stream":7}}]}`

func TestEachLaunchHasItsOwnClassAndStep(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "in.json")
	require.NoError(t, os.WriteFile(path, []byte(launchesOfOneKernel), 0o600))

	assert.Equal(t, []ownedRow{
		{Kind: "kernel", Name: "mystery", Duration: 1000, Class: "gemm", Step: "turn", Range: "turn", Operator: "aten::mm"},
		{Kind: "kernel", Name: "mystery", Duration: 2000, Class: "convolution", Step: "turn", Range: "turn", Operator: "aten::conv2d"},
		{Kind: "kernel", Name: "mystery", Duration: 3000, Class: "unclassified"},
	}, ownedOperations(t, path, "--step", "turn"))

	// A flame graph judges a kernel at its call, and a timeline wants no context.
	assert.Equal(t, []string{"turn > aten::mm > cudaLaunchKernel > mystery = 1000"}, stacks(toPprof(t, path, "--only", "gemm")))
	timeline := succeeds(t, path, "--only", "gemm", "--format", "chrome", "-o", "-")
	assert.Equal(t, 1, bytes.Count([]byte(timeline), []byte(`"mystery"`)))

	stdout, stderr, code := command(t, "stats", path, "--step", "epoch")
	assert.Equal(t, 1, code)
	assert.Empty(t, stdout)
	assert.Contains(t, stderr, `no range or family matches "epoch"`)
}
