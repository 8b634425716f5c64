package golden

import (
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/golden/internal/synth"
)

var counterColumns = []string{"name", "counter", "count", "mean", "min", "max", "total", "unusable"}

func TestCountersReportOfEachAMDForm(t *testing.T) {
	t.Parallel()
	first, second := kernel("k", 1, 0, 5), onSecondGPU(kernel("k", 2, 10, 15))
	first.Waves, second.Waves = 1<<53-1, 1<<53-2 // no double holds their sum
	run := synth.Of(first, second, kernel("uncounted", 3, 20, 25))
	for _, form := range amdForms {
		path := generated(t, form, run)
		assert.Equal(t, []string{"k SQ_WAVES 2 9007199254740990.500 9007199254740990 9007199254740991 18014398509481981 0"},
			cells(report(t, "counters", path), counterColumns...), form)
		assert.Equal(t, []string{"0 9007199254740991", "1 9007199254740990"}, cells(report(t, "counters", path, "--by", "device"), "device", "total"), form)
		assert.Equal(t, []string{"9007199254740990"}, cells(report(t, "counters", path, "--device", "1"), "total"), form)
		assert.Contains(t, succeeds(t, "stats", path), "--report counters", form)
	}
	plain := generated(t, "rocpd", synth.Of(kernel("k", 1, 0, 5)))
	assert.NotContains(t, succeeds(t, "stats", plain), "--report counters")
	assert.Empty(t, report(t, "counters", plain))
}

func TestCountersReportOfNvprof(t *testing.T) {
	t.Parallel()
	path := nvprofFile(t, synth.Of(kernel("k", 1, 0, 10), kernel("k", 2, 20, 50)), `insert into #METRIC (id, value, correlationId, flags) values
		(1290, x'ffffffffffffffff', 1, 0), (1290, x'0300000000000000', 2, 0),
		(1219, x'6400000000000000', 1, 0), (1219, x'c800000000000000', 2, 0),
		(1222, x'0000000000004940', 1, 0), (1222, x'0000000000000000', 2, 2),
		(999999, x'0100000000000000', 1, 0);
		create table #EVENT (id, value, correlationId); insert into #EVENT values (7, 5, 1), (7, 6, 2)`)
	assert.Equal(t, []string{
		"k event 7 2 5.5 5 6 11 0",
		"k gld_efficiency (%) 1 50 50 50  1",
		"k gld_throughput (B/s) 2 175 100 200  0",
		"k inst_executed 2 9223372036854775809 3 18446744073709551615 18446744073709551618 0",
		"k metric 999999 (raw bits) 0     1",
	}, cells(report(t, "counters", path), counterColumns...))
}

func realNumber(t *testing.T, text string) float64 {
	t.Helper()
	number, err := strconv.ParseFloat(text, 64)
	require.NoError(t, err)
	return number
}

// nvprofFigure matches a figure of nvprof's summary, such as 7, 1.5%, 2.5GB/s or Low (1).
var nvprofFigure = regexp.MustCompile(`([\d.]+(?:e[-+]\d+)?)([KMG]?)`)

func TestCountersEqualNvprofsSummary(t *testing.T) {
	t.Parallel()
	scales := map[string]float64{"": 1, "K": 1 << 10, "M": 1 << 20, "G": 1 << 30}
	for file, figures := range map[string]int{"v11-analysis-12-kernels.nvprof": 504, "v11-analysis-source.nvvp": 88, "v9-analysis-pcsampling.out": 87} {
		ours := map[string]map[string]string{}
		for _, row := range report(t, "counters", shared(t, "corpus/nvprof/"+file)) {
			counter, _, _ := strings.Cut(row["counter"], " (")
			ours[row["name"]+" "+counter] = row
		}
		meanTimes := map[string]float64{}
		for _, row := range report(t, "kernels", shared(t, "corpus/nvprof/"+file)) {
			meanTimes[row["name"]] = realNumber(t, row["mean_ns"])
		}
		_, table, _ := strings.Cut(string(contents(t, shared(t, "corpus/nvprof/expected/"+file+".summary.csv"))), `"Device"`)
		table, _, _ = strings.Cut(table, "\n====")
		compared := 0
		for _, theirs := range readCSV(t, "Device"+table) {
			if theirs["Min"] == "" { // a metric of each multiprocessor
				continue
			}
			key := strings.Replace(theirs["Kernel"], "(void)", "()", 1) + " " + theirs["Metric Name"]
			row := ours[key]
			require.NotNil(t, row, key)
			assert.Equal(t, theirs["Invocations"], row["count"], key)
			for ourColumn, theirColumn := range map[string]string{"min": "Min", "max": "Max", "mean": "Avg"} {
				figure := nvprofFigure.FindStringSubmatch(theirs[theirColumn])
				require.NotNil(t, figure, key)
				got := realNumber(t, row[ourColumn]) / scales[figure[2]]
				tolerance := 2e-6
				switch {
				case ourColumn == "mean" && strings.HasSuffix(theirs[theirColumn], "B/s"):
					// nvprof rounds each run's bytes down, and then their rate.
					tolerance += (1e9/meanTimes[row["name"]] + 1) / scales[figure[2]]
				case !strings.Contains(figure[1], "."):
					got = math.Floor(got) // nvprof rounds the mean of integers down
				}
				assert.InDelta(t, realNumber(t, figure[1]), got, tolerance, "%s of %s", ourColumn, key)
			}
			compared++
		}
		assert.Equal(t, figures, compared, file)
	}
}

func TestCountersAccountForEveryRowOfNvprof(t *testing.T) {
	t.Parallel()
	for _, file := range []string{"v8-analysis-metrics.nvprof", "v9-analysis-pcsampling.out", "v11-analysis-12-kernels.nvprof", "v11-analysis-source.nvvp"} {
		path := shared(t, "corpus/nvprof/"+file)
		var values int64
		for _, row := range report(t, "counters", path) {
			values += wholePart(t, row["count"]) + wholePart(t, row["unusable"])
		}
		require.Positive(t, values, file)
		stored := query(t, path, "select (select count(*) from #METRIC) + (select count(*) from #METRIC_INSTANCE)")
		assert.Equal(t, []string{fmt.Sprint(values)}, stored, file)
	}
}

func TestCountersEqualAMDsRows(t *testing.T) {
	t.Parallel()
	for folder, pattern := range map[string]string{"mi250x-counters": "*/*/*", "gfx950-lds-counters": "*", "gfx1151-llm": "*"} {
		dir := shared(t, "corpus/rocprof/csv/"+folder)
		files, err := filepath.Glob(filepath.Join(dir, pattern+"counter_collection.csv"))
		require.NoError(t, err)
		theirs := map[string][]float64{}
		for _, file := range files {
			for _, row := range readCSV(t, string(contents(t, file))) {
				key := row["Kernel_Name"] + " " + row["Counter_Name"]
				theirs[key] = append(theirs[key], realNumber(t, row["Counter_Value"]))
			}
		}
		ours := report(t, "counters", dir)
		require.NotEmpty(t, ours, folder)
		require.Len(t, ours, len(theirs), folder)
		totals := 0
		for _, row := range ours {
			key := row["name"] + " " + row["counter"]
			values := theirs[key]
			require.Equal(t, fmt.Sprint(len(values)), row["count"], key)
			var sum float64
			for _, value := range values {
				sum += value
			}
			want := map[string]float64{"min": slices.Min(values), "max": slices.Max(values), "mean": sum / float64(len(values))}
			if row["total"] != "" {
				want["total"] = sum
				totals++
			}
			for column, figure := range want {
				assert.InDelta(t, figure, realNumber(t, row[column]), figure*1e-12, "%s of %s", column, key)
			}
		}
		assert.Positive(t, totals, folder)
	}
}

func TestCountersWithoutTimestampsAreExplained(t *testing.T) {
	t.Parallel()
	stdout, stderr, _ := command(t, "stats", "--report", "counters", shared(t, "corpus/rocprof/csv/amd-doc-samples-2024/counter_collection.csv"))
	assert.Contains(t, stdout, "none of a selected kernel that has timestamps")
	assert.Contains(t, stderr, "kernel records with no timestamps: 7")
}
