package golden

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/golden/internal/synth"
)

// The lists in this file are those of release 671fa9f. Users' scripts depend on them, so
// nothing may be taken out or moved.

// releasedJobFlags are the flags that every verb takes, with each word that they accept.
var releasedJobFlags = []string{
	"--quiet", "-q", "--strict",
	"--align clock", "--align start", "--align range:step", "--align-gpu",
	"--att-decoder lib", "--clock 2100", "--clock auto", "--group-by stream", "--group-by queue", "--project thread", "--project process", "--salvage",
	"--memory 512MiB", "--memory 2G", "--temp-dir .",
	"--device 0,1", "--pid 1,2", "--shader-engine 0,1", "--se 0", "--simd 0,1",
	"--start 1.5s", "--start 10%", "--end 200ms", "--min-duration 5us", "--match ^k", "--range step", "--range step --nth -1",
	"--only " + releasedKinds, "--exclude " + releasedKinds,
}

const releasedKinds = "range,gpu_range,other,api,sync,overhead,graph,kernel,memcpy,memset,migration,wave,wave_state,instruction,sample,counter"

var releasedOutputFlags = []string{
	"--output out.json", "-o out.pftrace", "-o out.json.gz -o out.pftrace.gz -o out.rcv -o out.parquet -o out.pprof", "--split 1s",
	"--format chrome", "--format perfetto", "--format rcv", "--format parquet", "--format pprof",
}

var releasedTableFlags = []string{"--format table", "--format csv", "--format json", "--format markdown", "--top 3"}

// releasedVerbs has command lines in which FLAGS stands for one entry of flags. The file
// "absent" does not exist, so a line that is accepted fails on that and starts nothing.
var releasedVerbs = []struct {
	line  string
	flags []string
}{
	{line: "absent FLAGS", flags: slices.Concat(releasedOutputFlags, []string{"--out-dir out"})},
	{line: "stats absent FLAGS", flags: slices.Concat(releasedTableFlags, []string{
		"--by process", "--by device", "--by stream", "--output out.csv", "-o out.json",
		"--report gpus,gaps,kernels,graphs,memory,api,ranges,launches,mpi,os,directives,other,summary,instructions,lines,pipes",
	})},
	{line: "diff absent absent FLAGS", flags: slices.Concat(releasedTableFlags, []string{"--fail-above 5%", "--report kernels,graphs,memory,api,ranges,instructions"})},
	{line: "info absent FLAGS"},
	{line: "open absent FLAGS", flags: []string{"--no-browser", "--port 0", "--ui http://localhost:10000"}},
}

func TestReleasedFlagsAreAccepted(t *testing.T) {
	t.Parallel()
	for _, verb := range releasedVerbs {
		t.Run(verb.line, func(t *testing.T) {
			t.Parallel()
			run := func(flags string) (stderr string, code int) {
				_, stderr, code = commandIn(t, t.TempDir(), nil, strings.Fields(strings.Replace(verb.line, "FLAGS", flags, 1))...)
				return stderr, code
			}
			for _, flags := range slices.Concat(releasedJobFlags, verb.flags) {
				stderr, code := run(flags)
				assert.Equal(t, 1, code, "%s: %s", flags, stderr)
				assert.Contains(t, stderr, "absent: no such file", flags)
			}
			// The lines above prove something only if flags are checked before the input is.
			for _, flags := range []string{"--no-such-flag", "--only nothing", "--align nothing", "--memory nothing"} {
				stderr, code := run(flags)
				assert.Equal(t, 2, code, "%s: %s", flags, stderr)
			}
		})
	}
}

func TestReleasedFlagsOfRecordAreAccepted(t *testing.T) {
	t.Parallel()
	lines := []string{
		"--dry-run --with nsys", "record --dry-run --with nvprof", "record --dry-run --with rocsys profile", "record --dry-run --att --with rocprofv3",
	}
	for _, flags := range slices.Concat(releasedJobFlags, releasedOutputFlags) {
		lines = append(lines, "record --dry-run "+flags+" --with rocprofv3")
	}
	for _, line := range lines {
		stdout, stderr, code := commandIn(t, t.TempDir(), nil, strings.Fields(line+" -- ./app")...)
		assert.Zero(t, code, "%s: %s", line, stderr)
		assert.Contains(t, stdout, "./app", line)
	}
}

func TestReleasedCommandsWithoutInput(t *testing.T) {
	t.Parallel()
	lines := []string{"--version", "-v", "help", "h", "print-manual man", "print-manual bash", "print-manual zsh", "print-manual fish"}
	for _, verb := range []string{"", "stats", "diff", "info", "open", "record"} {
		lines = append(lines, verb+" --help", verb+" -h", "help "+verb)
	}
	for _, line := range lines {
		assert.Contains(t, succeeds(t, strings.Fields(line)...), "trace-convert", line)
	}
}

const releasedDurationColumns = "name,count,total_ns,percent,mean_ns,median_ns,min_ns,max_ns,stddev_ns,p95_ns"

// releasedReports has the columns of each report. Those of --by follow them. splitBy is the
// --by that a report has without the flag, and "never" if it ignores the flag.
var releasedReports = []struct{ name, splitBy, columns string }{
	{name: "gpus", splitBy: "device", columns: "name,count,span_ns,busy_ns,busy_percent,idle_ns,compute_ns,copy_ns,copy_hidden_ns,copy_hidden_percent," +
		"communication_ns,communication_hidden_ns,communication_hidden_percent," +
		"longest_gap_ns,longest_gap_start_ns,longest_gap_host_call_ns,longest_gap_host_call,longest_gap_host_range"},
	{name: "gaps", splitBy: "device", columns: "name,duration_ns,start_ns,host_call_ns,host_call,host_range"},
	{name: "kernels", columns: releasedDurationColumns + ",unclosed"},
	{name: "graphs", columns: releasedDurationColumns + ",unclosed"},
	{name: "memory", columns: releasedDurationColumns + ",bytes,bandwidth_gb_s,unclosed"},
	{name: "api", columns: releasedDurationColumns + ",library,unclosed"},
	{name: "ranges", columns: releasedDurationColumns + ",domain,self_ns,gpu_ns,gpu_operations,unclosed"},
	{name: "launches", columns: "name,count,call_total_ns,call_mean_ns,call_median_ns,call_min_ns,call_max_ns,call_p95_ns," +
		"delay_mean_ns,delay_median_ns,delay_min_ns,delay_max_ns,delay_p95_ns,queue_count,queue_mean_ns,queue_median_ns,queue_min_ns,queue_max_ns,queue_p95_ns"},
	{name: "mpi", columns: releasedDurationColumns + ",bytes,bandwidth_gb_s,unclosed"},
	{name: "os", columns: releasedDurationColumns + ",unclosed"},
	{name: "directives", columns: releasedDurationColumns + ",library,unclosed"},
	{name: "other", columns: releasedDurationColumns + ",category,unclosed"},
	{name: "summary", splitBy: "never", columns: "name,value,percent,peak_percent,dispatch"},
	{name: "instructions", splitBy: "never", columns: "line,instruction,source,hits,latency,stall,idle,hidden_idle,hidden_stall,hidden_issue,hidden," +
		"samples,issued,stalled,percent,dispatch,code_object,address,waits_for"},
	{name: "lines", splitBy: "never", columns: "source,hits,latency,stall,idle,hidden_idle,hidden_stall,hidden_issue,hidden,samples,issued,stalled,percent,dispatch"},
	{name: "pipes", splitBy: "never", columns: "se,simd,pipe,count,cycles,busy_percent,dispatch"},
}

var releasedByColumns = map[string]string{"": "", "process": ",process,pid", "device": ",process,pid,device", "stream": ",process,pid,device,stream"}

const (
	releasedDiffColumns = "report,name,domain,status,check,change_ns,change_percent,before_mean_ns,after_mean_ns,before_count,after_count,before_total_ns,after_total_ns"

	releasedParquetColumns = "file,host,process,pid,rank,track,thread,device,stream,origin_ns,kind,name,domain,start_ns,duration_ns," +
		"correlation,launch_delay_ns,bytes,value,unclosed,args"
)

// beginsWithColumns checks that the first line of a CSV text starts with these columns.
func beginsWithColumns(t *testing.T, want, text, what string) {
	t.Helper()
	header, _, _ := strings.Cut(text, "\n")
	wanted, got := strings.Split(want, ","), strings.Split(header, ",")
	assert.Equal(t, wanted, got[:min(len(wanted), len(got))], what)
}

func TestReleasedColumnsComeFirst(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"nvprof", "att"} {
		input := t.TempDir() + "/input"
		require.NoError(t, synth.Training{Events: 200, Layers: 1}.Generate(format, input))
		for _, report := range releasedReports {
			for by := range releasedByColumns {
				args, splitBy := []string{"stats", input, "--report", report.name, "--format", "csv"}, report.splitBy
				if by != "" {
					args = append(args, "--by", by)
					if splitBy != "never" {
						splitBy = by
					}
				}
				beginsWithColumns(t, report.columns+releasedByColumns[splitBy], succeeds(t, args...), strings.Join(args, " "))
			}
		}
		beginsWithColumns(t, releasedDiffColumns, succeeds(t, "diff", input, input, "--format", "csv"), "diff")

		data := []byte(succeeds(t, input, "--format", "parquet", "-o", "-"))
		file, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)))
		require.NoError(t, err)
		var names []string
		for _, field := range file.Schema().Fields() {
			names = append(names, field.Name())
		}
		beginsWithColumns(t, releasedParquetColumns, strings.Join(names, ","), "Parquet")
	}
}
