package golden

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/golden/internal/synth"
	"github.com/traceconvert/trace-convert/golden/internal/view"
	"github.com/traceconvert/trace-convert/sinks/stats"
)

func TestStatsEqualNvprofs(t *testing.T) {
	t.Parallel()
	eachFile(t, "nvprof", []string{"v*"}, func(t *testing.T, path string) {
		text := string(contents(t, filepath.Dir(path)+"/expected/"+filepath.Base(path)+".summary.csv"))
		_, table, timed := strings.Cut(text, `"Type","Time(%)"`)
		if !timed {
			return // a run for metrics, or an empty one
		}
		table, _, _ = strings.Cut(table, "\n\n")
		theirs := map[string][]map[string]string{}
		for _, row := range readCSV(t, "Type,Percent"+table) {
			theirs[row["Type"]] = append(theirs[row["Type"]], row)
		}
		work := slices.Concat(report(t, "kernels", path), report(t, "memory", path))
		work = slices.DeleteFunc(work, func(row map[string]string) bool { return strings.HasPrefix(row["name"], "Unified") })
		sameLines(t, view.Lines(theirs["GPU activities"], func(row map[string]string) string { return fmt.Sprint(numbers(t, row, "Calls", "Time", "Min", "Max")) }),
			view.Lines(work, func(row map[string]string) string { return fmt.Sprint(numbers(t, row, ourFigures[:4]...)) }), "GPU work")
		// nvprof has a row for each version of a call.
		sameFigures(t, foldFigures(t, theirs["API calls"], column("Name"), "Calls", "Time", "Min", "Max"),
			foldFigures(t, report(t, "api", path), column("name"), ourFigures[:4]...), "calls")
	})
}

func statsOf(t require.TestingT, dir string, list records, name string) (rows []map[string]json.RawMessage) {
	sink, err := stats.Create(dir+"/stats.json", stats.Options{Reports: []string{name}, Format: "json"})
	require.NoError(t, err)
	defer sink.Close()
	_, err = convert.Run(context.Background(), convert.Job{Sources: []convert.Source{list}, Sinks: []convert.Sink{sink}})
	require.NoError(t, err)
	var file struct {
		Reports map[string][]map[string]json.RawMessage
	}
	require.NoError(t, json.Unmarshal(contents(t, dir+"/stats.json"), &file))
	return file.Reports[name]
}

// ticks counts the nanoseconds in which a condition holds.
func ticks(holds func(at int64) bool) (n int64) {
	for at := range int64(100) {
		if holds(at) {
			n++
		}
	}
	return n
}

func TestUnionsAndOverlapsByBruteForce(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		list := randomRecords(t)
		for i := range list {
			if list[i].Type == synth.Kernel {
				list[i].Name = rapid.SampledFrom([]string{"compute", "copy", "ncclKernel"}).Draw(t, "work")
				list[i].Type = cmp.Or(map[string]synth.Type{"copy": synth.Copy}[list[i].Name], synth.Kernel)
			}
		}
		for _, row := range statsOf(t, dir, list, "gpus") {
			runs := func(at int64, names ...string) bool {
				return slices.ContainsFunc(list, func(r synth.Record) bool {
					return slices.Contains(names, r.Name) && fmt.Sprint(r.Device) == string(row["device"]) && r.Start <= at && at < r.End
				})
			}
			for column, holds := range map[string]func(int64) bool{
				"busy_ns":                 func(at int64) bool { return runs(at, "compute", "copy", "ncclKernel") },
				"compute_ns":              func(at int64) bool { return runs(at, "compute") },
				"copy_ns":                 func(at int64) bool { return runs(at, "copy") },
				"copy_hidden_ns":          func(at int64) bool { return runs(at, "copy") && runs(at, "compute") },
				"communication_ns":        func(at int64) bool { return runs(at, "ncclKernel") },
				"communication_hidden_ns": func(at int64) bool { return runs(at, "ncclKernel") && runs(at, "compute") },
			} {
				require.Equal(t, fmt.Sprint(ticks(holds)), string(row[column]), column)
			}
		}
	})
}

func TestSelfTimeByBruteForce(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		list := randomRecords(t)
		for _, row := range statsOf(t, dir, list, "ranges") {
			place := slices.IndexFunc(list, func(r synth.Record) bool { return strconv.Quote(r.Name) == string(row["name"]) })
			outer, gpu := list[place], int64(0)
			inside := func(r synth.Record) bool {
				return r.Thread == outer.Thread && outer.Start <= r.Start && r.End <= outer.End
			}
			self := ticks(func(at int64) bool {
				for i, r := range list {
					isChild := r.Type == synth.Range && inside(r) && (i > place || r.End-r.Start < outer.End-outer.Start)
					if isChild && r.Start <= at && at < r.End {
						return false
					}
				}
				return outer.Start <= at && at < outer.End
			})
			for _, c := range list {
				for _, k := range list {
					if c.Type == synth.Call && inside(c) && k.Type == synth.Kernel && k.Correlation == c.Correlation {
						gpu += k.End - k.Start
					}
				}
			}
			require.Equal(t, fmt.Sprint(self, gpu), string(row["self_ns"])+" "+string(row["gpu_ns"]), outer.Name)
		}
	})
}

func TestFiguresOfAFewKernels(t *testing.T) {
	t.Parallel()
	open := userRange("r", 0, 0)
	open.End = 0
	path := nvprofFile(t, synth.Of(open, userRange("r", 1, 9), launch(1, 2, 6), call("cudaMalloc", 2, 15, 95),
		kernel("k", 1, 10, 11), kernel("k", 0, 100, 102), kernel("k", 0, 102, 107), onSecondGPU(kernel("k", 0, 0, 12))))
	assert.Equal(t, "name,count,total_ns,percent,mean_ns,median_ns,min_ns,max_ns,stddev_ns,p95_ns,unclosed\nk,4,20,100.000,5.0,3.5,1,12,5.0,12,0\n",
		succeeds(t, "stats", path, "--report", "kernels", "--format", "csv"))
	assert.Equal(t, []string{"0 8", "1 12"}, cells(report(t, "kernels", path, "--by", "device"), "device", "total_ns"))
	assert.Equal(t, []string{"1 8 1"}, cells(report(t, "ranges", path), "count", "total_ns", "unclosed"))
	assert.Equal(t, []string{"1 4 8 4"}, cells(report(t, "launches", path), "count", "call_total_ns", "delay_min_ns", "queue_min_ns"))
	assert.Equal(t, []string{"89 11 cudaMalloc r"}, cells(report(t, "gaps", path), "duration_ns", "start_ns", "host_call", "host_range"))
	assert.Equal(t, []string{"k = 19", "r > r > cudaLaunchKernel > k = 1"}, stacks(toPprof(t, path)))
}

func TestNamesStayTextInReports(t *testing.T) {
	t.Parallel()
	path := nvprofFile(t, synth.Of(kernel("=cmd|' /C calc'!A0", 0, 0, 5), kernel("a\x1b[2J\nb", 0, 5, 7)))
	assert.Equal(t, "'=cmd|' /C calc'!A0", report(t, "kernels", path)[0]["name"])
	assert.NotContains(t, succeeds(t, "stats", path), "\x1b")
	markdown := strings.Split(strings.TrimSpace(succeeds(t, "stats", path, "--report", "kernels", "--format", "markdown")), "\n")
	rows := markdown[len(markdown)-4:]
	for _, line := range rows {
		assert.Equal(t, strings.Count(rows[0], "|"), strings.Count(strings.ReplaceAll(line, `\|`, ""), "|"), line)
	}
}

func TestDuckDBReproducesTheKernelReport(t *testing.T) {
	t.Parallel()
	duckdb, dir := needs(t, "duckdb"), t.TempDir()
	var inputs []string
	for rank, format := range []string{"nvprof", "nsys", "rocpd"} {
		inputs = append(inputs, generated(t, format, synth.Training{Events: 5000, Layers: 3, Seed: uint64(rank)}.Run()))
		succeeds(t, inputs[rank], "-o", fmt.Sprintf("%s/rank%d.parquet", dir, rank))
	}
	run := exec.Command(duckdb, "-csv", "-c", `select name, count(*) as count, sum(duration_ns) as total_ns, min(duration_ns) as min_ns, max(duration_ns) as max_ns,
		avg(duration_ns) as mean_ns, median(duration_ns) as median_ns, stddev_samp(duration_ns) as stddev_ns
		from '*.parquet' where kind = 'kernel' and json_valid(args) group by name`)
	run.Dir = dir
	out, err := run.CombinedOutput()
	require.NoError(t, err, "%s", out)
	sameFigures(t, foldFigures(t, report(t, "kernels", inputs...), column("name"), ourFigures...), foldFigures(t, readCSV(t, string(out)), column("name"), ourFigures...), "kernels")
}

func TestPprofReproducesTheTotals(t *testing.T) {
	t.Parallel()
	input, path := nvprofFile(t, synth.Training{Steps: 3, Layers: 2}.Run()), t.TempDir()+"/run.pprof"
	succeeds(t, input, "-o", path)
	out, err := exec.Command("go", "tool", "pprof", "-top", "-unit=ns", "-nodefraction=0", path).CombinedOutput()
	require.NoError(t, err, "%s", out)
	for _, row := range report(t, "kernels", input) {
		assert.Regexp(t, `(?m)^ *`+row["total_ns"]+`ns .* `+regexp.QuoteMeta(row["name"])+`$`, string(out))
	}
	for _, row := range report(t, "ranges", input) {
		if row["gpu_ns"] != "0" {
			assert.Regexp(t, `(?m) `+row["gpu_ns"]+`ns +\S+% +`+row["name"]+`$`, string(out))
		}
	}
}
