package golden

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/golden/internal/synth"
)

// sumOfRowsWith adds up a column over the rows that have a value in another.
func sumOfRowsWith(t *testing.T, rows []map[string]string, key, value, column string) (sum float64) {
	t.Helper()
	found := false
	for _, row := range rows {
		if row[key] == value {
			found = true
			sum += parsedCell(t, row, column)
		}
	}
	require.True(t, found, "no row has the %s %s", key, value)
	return sum
}

func parsedCell(t *testing.T, row map[string]string, column string) float64 {
	t.Helper()
	number, err := strconv.ParseFloat(row[column], 64)
	require.NoError(t, err, "%s of %v", column, row)
	return number
}

func TestOperatorsOfRealTraces(t *testing.T) {
	t.Parallel()
	for file, want := range map[string][]string{
		"kineto/qwen-mi300.pt.trace.json.gz":         {"aten::mm 8663617", "aten::mul 4541288"},
		"kineto/qwen-h100.pt.trace.json.gz":          {"aten::mm 6668679", "aten::mul 6752901"},
		"kineto/a100-ddp-nccl-args.pt.trace.json.gz": {"aten::convolution_backward 39529069"},
		"nsys/emit-nvtx-nccl-before.sqlite":          {"flash_attn::_flash_attn_forward 256586234"},
	} {
		assert.Subset(t, cells(report(t, "operators", shared(t, "corpus/"+file)), "name", "gpu_self_ns"), want, file)
	}
}

// traceLensTraces are those whose operators follow from the file alone.
var traceLensTraces = []string{"qwen-h100", "qwen-mi300", "mi300-resnet-ddp"}

func traceLensSheet(t *testing.T, trace, sheet string) []map[string]string {
	t.Helper()
	text, err := os.ReadFile(shared(t, "corpus/kineto/expected/"+trace+"."+sheet+".csv"))
	require.NoError(t, err)
	rows := readCSV(t, string(text))
	require.NotEmpty(t, rows)
	return rows
}

// A traceLensDifference says why an operator's row is not that of TraceLens.
type traceLensDifference struct {
	// callsWithoutOwnWork launch nothing themselves, so TraceLens leaves them out.
	callsWithoutOwnWork float64
	// childrenOfThose is the GPU time, in ns, that only such calls have within them.
	childrenOfThose float64
	// hasFillsWithoutFlow says that the trace ties its fills to their calls by the correlation
	// id alone. TraceLens also needs a flow.
	hasFillsWithoutFlow bool
}

var traceLensDifferences = map[string]traceLensDifference{
	"qwen-h100 aten::arange":                      {callsWithoutOwnWork: 1},
	"qwen-mi300 aten::arange":                     {callsWithoutOwnWork: 1},
	"mi300-resnet-ddp aten::copy_":                {callsWithoutOwnWork: 24},
	"mi300-resnet-ddp aten::div":                  {callsWithoutOwnWork: 3},
	"mi300-resnet-ddp aten::mse_loss_backward":    {callsWithoutOwnWork: 3, childrenOfThose: 14_396},
	"mi300-resnet-ddp aten::convolution_backward": {hasFillsWithoutFlow: true},
	"mi300-resnet-ddp aten::miopen_convolution":   {hasFillsWithoutFlow: true},
}

func TestOperatorsEqualThoseOfTraceLens(t *testing.T) {
	t.Parallel()
	for _, trace := range traceLensTraces {
		path := shared(t, "corpus/kineto/"+trace+".pt.trace.json.gz")
		theirs := traceLensSheet(t, trace, "ops_summary")
		ours := report(t, "operators", path)
		withoutFills := report(t, "operators", path, "--exclude", "memset")
		var compared []string
		for _, row := range ours {
			if row["gpu_self_ns"] == row["communication_self_ns"] {
				continue // TraceLens lists neither these nor communication
			}
			name := row["name"]
			compared = append(compared, name)
			difference := traceLensDifferences[trace+" "+name]
			if difference.hasFillsWithoutFlow {
				row = withoutFills[slices.IndexFunc(withoutFills, func(r map[string]string) bool { return r["name"] == name })]
			}
			their := func(column string) float64 { return sumOfRowsWith(t, theirs, "name", name, column) }
			// TraceLens holds times as doubles.
			rounding := parsedCell(t, row, "gpu_operations") / 2
			assert.InDelta(t, their("Count")+difference.callsWithoutOwnWork, parsedCell(t, row, "count"), 0, "%s %s", trace, name)
			assert.InDelta(t, 1e6*their("total_direct_kernel_time_ms"), parsedCell(t, row, "gpu_self_ns"), rounding, "%s %s", trace, name)
			assert.InDelta(t, 1e6*their("total_subtree_kernel_time_ms")+difference.childrenOfThose, parsedCell(t, row, "gpu_ns"), rounding, "%s %s", trace, name)
		}
		assert.ElementsMatch(t, slices.Compact(cells(theirs, "name")), compared, trace)
	}
}

func TestMatrixProductsEqualThoseOfTraceLens(t *testing.T) {
	t.Parallel()
	for _, trace := range traceLensTraces {
		theirs := traceLensSheet(t, trace, "GEMM")
		ours := report(t, "operators", shared(t, "corpus/kineto/"+trace+".pt.trace.json.gz"), "--by", "shape")
		ours = slices.DeleteFunc(ours, func(row map[string]string) bool { return row["tflop_s"] == "" })
		require.Equal(t, cells(theirs, "name", "Input Dims_first", "name_count"), cells(ours, "name", "shape", "count"), trace)
		for _, row := range ours {
			their := func(column string) float64 { return sumOfRowsWith(t, theirs, "Input Dims_first", row["shape"], column) }
			assert.InDelta(t, 1e3*their("Kernel Time (µs)_sum"), parsedCell(t, row, "gpu_ns"), parsedCell(t, row, "gpu_operations")/2, "%s %v", trace, row)
			assert.InDelta(t, their("TFLOPS/s_mean"), parsedCell(t, row, "tflop_s"), 0.01, "%s %v", trace, row)
		}
	}
}

// generatedTraining writes three steps of a model with two blocks.
func generatedTraining(t *testing.T, rank int) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rank"+strconv.Itoa(rank)+".json")
	_, err := synth.PyTorch{Steps: 3, Layers: 2, Rank: rank, Ranks: 2, Seed: 1}.Write(path)
	require.NoError(t, err)
	return path
}

func TestModulesOwnTheKernelsOfBothPasses(t *testing.T) {
	t.Parallel()
	path := generatedTraining(t, 0)
	modules := report(t, "modules", path)
	// A block launches 6 kernels forward and 9 backward.
	assert.Equal(t, []string{"nn.Module: Block_0 3 45", "nn.Module: Block_1 3 45"}, cells(modules, "name", "count", "gpu_operations"))

	var want, got float64
	for _, kernel := range report(t, "kernels", path, "--match", "synthetic_gemm|vectorized_elementwise") {
		want += parsedCell(t, kernel, "total_ns")
	}
	for _, module := range modules {
		got += parsedCell(t, module, "gpu_self_ns")
	}
	assert.InDelta(t, want, got, 0)
}

func TestOperatorsAndModulesSurviveOurTimelines(t *testing.T) {
	t.Parallel()
	path := generatedTraining(t, 0)
	operators := report(t, "operators", path, "--by", "shape")
	modules := report(t, "modules", path)
	require.NotEmpty(t, operators[0]["shape"])
	for _, name := range []string{"out.pftrace", "out.json"} {
		timeline := filepath.Join(t.TempDir(), name)
		succeeds(t, path, "-o", timeline)
		assert.Equal(t, operators, report(t, "operators", timeline, "--by", "shape"), name)
		assert.Equal(t, modules, report(t, "modules", timeline), name)
	}
}

func TestOperatorsOfMergedRanksSplitAndSelect(t *testing.T) {
	t.Parallel()
	first, second := generatedTraining(t, 0), generatedTraining(t, 1)
	figures := []string{"name", "count", "total_ns", "gpu_self_ns", "gpu_ns", "gpu_operations"}
	for _, name := range []string{"operators", "modules"} {
		apart := append(report(t, name, first), report(t, name, second)...)
		assert.Equal(t, cells(apart, figures...), cells(report(t, name, first, second, "--by", "rank"), figures...), name)
	}

	all := cells(report(t, "operators", first), figures...)
	assert.Equal(t, all, cells(report(t, "operators", first, "--exclude", "python"), figures...))
	assert.Equal(t, all, cells(report(t, "operators", first, "--only", "operator"), figures...))
	products := slices.DeleteFunc(all, func(line string) bool { return !strings.HasPrefix(line, "aten::mm ") })
	require.Len(t, products, 1)
	assert.Equal(t, products, cells(report(t, "operators", first, "--match", "aten::mm"), figures...))
}

func TestOperatorsKnowTheirCommunication(t *testing.T) {
	t.Parallel()
	path := generatedTraining(t, 0)
	collectives := report(t, "kernels", path, "--match", "nccl")
	require.Len(t, collectives, 1)
	operators := slices.DeleteFunc(report(t, "operators", path), func(row map[string]string) bool { return row["communication_self_ns"] == "0" })
	assert.Equal(t, []string{"c10d::allreduce_ " + collectives[0]["total_ns"]}, cells(operators, "name", "communication_self_ns"))
}

func TestOperatorsOfEmitNVTXFromEveryProfiler(t *testing.T) {
	t.Parallel()
	const sizes = ", sizes = [[100, 200], [200, 300]], input_op_ids = [(0,-1), (0,-1)]"
	var list []synth.Record
	for i := range int64(2) {
		start := synth.Epoch + 10_000*i
		id := ", op_id = " + strconv.FormatInt(i+1, 10)
		list = append(list,
			synth.Record{Type: synth.Range, Name: "aten::matmul, seq = 7" + id + sizes, Thread: 1, Start: start, End: start + 900},
			synth.Record{Type: synth.Range, Name: "aten::mm" + id + sizes, Thread: 1, Start: start + 100, End: start + 800},
			synth.Record{Type: synth.Call, Name: "cudaLaunchKernel", Thread: 1, Correlation: i + 1, Start: start + 200, End: start + 300},
			synth.Record{Type: synth.Kernel, Name: "_Z4gemmv", Stream: 7, Correlation: i + 1, Start: start + 1000, End: start + 5000},
		)
	}
	for _, format := range []string{"nvprof", "nsys", "rocpd", "rocprof-json", "rocprof-csv"} {
		path := filepath.Join(t.TempDir(), format)
		require.NoError(t, synth.Write(format, path, synth.Of(list...)))
		assert.Equal(t, []string{
			"aten::matmul 2 1800 0 8000 2 [[100, 200], [200, 300]] ",
			"aten::mm 2 1400 8000 8000 2 [[100, 200], [200, 300]] 3.000",
		}, cells(report(t, "operators", path, "--by", "shape"), "name", "count", "total_ns", "gpu_self_ns", "gpu_ns", "gpu_operations", "shape", "tflop_s"), format)
	}
}
