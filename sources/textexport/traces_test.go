package textexport_test

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources"
)

const (
	nvprofText = `it said "hello, there
==7== Profiling application: ./brew
==7== Profiling result:
"Start","Duration","Grid X","Grid Y","Grid Z","Device","Context","Stream","Name","Correlation_ID"
s,ms,,,,,,,,
1.000001,0.001600,2,1,1,"T4 (1)","1","7","a(int, int)",5
1.000002,0.002000,2,1,1,"T4 (1)","1","7","b(void)",6
`
	gpuText    = "Start (us),Duration (us),CorrId,GrdX,GrdY,GrdZ,Device,Strm,Name\n9.001,2.500,4,1,1,1,T4 (0),7,k\n"
	callsText  = "Start (ns),Duration (ns),Name,Result,CorrID,Pid,Tid\n5000,900,cudaLaunchKernel,0,4,30,31\n"
	launchText = "API Start (ns),API Dur (ns),Kernel Start (ns),Kernel Dur (ns),PID,TID,DevId,API Function,GridXYZ,BlockXYZ,Kernel Name\n" +
		"5000,900,9001,2500,30,31,0,cudaLaunchKernel,  1 1 1,  32 1 1,k\n"
)

// A recording is what a source has emitted.
type recording struct {
	*event.Trace
	byKind map[event.Kind][]event.Event
}

func (r *recording) Receive(e *event.Event, _ event.Args, _ []event.Arrow) {
	r.byKind[e.Kind] = append(r.byKind[e.Kind], *e)
}

func (*recording) Progress(_, _ int64) error { return nil }

func (r *recording) totals(kind event.Kind) (countAndTime [2]int64) {
	for _, e := range r.byKind[kind] {
		countAndTime[0]++
		countAndTime[1] += e.Duration()
	}
	return countAndTime
}

func record(t *testing.T, path string, opts sources.Options) (*recording, error) {
	t.Helper()
	source, err := sources.Open(t.Context(), path, opts)
	if err != nil {
		return nil, err
	}
	defer func() { require.NoError(t, source.Close()) }()
	r := &recording{Trace: event.NewTrace(), byKind: map[event.Kind][]event.Event{}}
	return r, source.Read(event.NewRecorder(r.Trace, r))
}

func mustRecord(t *testing.T, path string) *recording {
	t.Helper()
	r, err := record(t, path, sources.Options{})
	require.NoError(t, err, path)
	return r
}

func folderOf(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func fileOf(t *testing.T, text string) string {
	t.Helper()
	return filepath.Join(folderOf(t, map[string]string{"log": text}), "log")
}

func TestRoundedStartsDoNotOverlap(t *testing.T) {
	semicolons := strings.NewReplacer(", ", ", ", ",", ";", "1.", "1,", "0.", "0,").Replace(nvprofText)
	for name, text := range map[string]string{
		"as written":  nvprofText,
		"long output": strings.Repeat("step 1, loss 2\n", 100_000) + nvprofText,
		"Windows":     "\xef\xbb\xbf" + strings.ReplaceAll(nvprofText, "\n", "\r\n"),
		"semicolons":  semicolons,
		"exponents":   strings.NewReplacer("0.001600", "1.6E-03", "0.002000", "0.002", ",5\n", ",5.0\n").Replace(nvprofText),
	} {
		r := mustRecord(t, fileOf(t, text))
		var times []int64
		for _, e := range r.byKind[event.Kernel] {
			times = append(times, e.Start, e.End)
		}
		require.Equal(t, []int64{1_000_001_000, 1_000_002_600, 1_000_002_600, 1_000_004_600}, times, name)
		require.Contains(t, r.Inputs[0].Format, "rounds starts to", name)
	}
}

func TestProcessesOfOneFile(t *testing.T) {
	r := mustRecord(t, fileOf(t, nvprofText+strings.ReplaceAll(strings.SplitN(nvprofText, "\n", 2)[1], "==7", "==8")))
	require.Len(t, r.Processes, 2)
	require.EqualValues(t, 8, r.Processes[1].PID)
	require.Equal(t, [2]int64{4, 7200}, r.totals(event.Kernel))
}

func TestReportsOfOneRunMakeOneProcess(t *testing.T) {
	for name, files := range map[string]map[string]string{
		"files":              {"r_cuda_gpu_trace.csv": gpuText, "r_cuda_api_trace.csv": callsText},
		"old names":          {"r_gputrace.csv": gpuText, "r_cudaapitrace.csv": callsText, "r_kernexectrace.csv": launchText},
		"one file":           {"out": gpuText + "\n" + callsText},
		"launches":           {"out": launchText},
		"launches and calls": {"out": launchText + "\n" + callsText},
	} {
		r := mustRecord(t, folderOf(t, files))
		require.Len(t, r.Processes, 1, name)
		require.Equal(t, [2]int64{1, 2500}, r.totals(event.Kernel), name)
		require.Equal(t, [2]int64{1, 900}, r.totals(event.API), name)
		require.NotZero(t, r.byKind[event.API][0].Correlation, name)
		require.Equal(t, r.byKind[event.API][0].Correlation, r.byKind[event.Kernel][0].Correlation, name)
	}
}

func TestGraphsWithoutWorkGiveAWarning(t *testing.T) {
	const graph = "7000,900,cudaGraphLaunch_v10000,0,5,30,31\n"
	for name, test := range map[string]struct {
		text     string
		isWarned bool
	}{
		"as a whole":    {text: gpuText + "\n" + callsText + graph, isWarned: true},
		"with launches": {text: launchText + "\n" + callsText + graph, isWarned: true},
		"by node":       {text: gpuText + "20.000,2.500,5,1,1,1,T4 (0),7,k\n\n" + callsText + graph},
		"failed":        {text: gpuText + "\n" + callsText + strings.Replace(graph, ",0,", ",1,", 1)},
		"only calls":    {text: callsText + graph},
	} {
		warnings := strings.Join(mustRecord(t, fileOf(t, test.text)).Inputs[0].Warnings, "\n")
		require.Equal(t, test.isWarned, strings.Contains(warnings, "omits graphs that were traced as a whole"), name)
	}
}

func TestTimesInMilliseconds(t *testing.T) {
	r := mustRecord(t, fileOf(t, strings.NewReplacer("(us)", "(ms)", "9.001,2.500", "9.0012,0.0025").Replace(gpuText)))
	require.Equal(t, [2]int64{1, 2500}, r.totals(event.Kernel))
	require.EqualValues(t, 9_001_200, r.byKind[event.Kernel][0].Start)
	require.Contains(t, r.Inputs[0].Format, "100 ns")
}

func TestCompressedExports(t *testing.T) {
	for _, text := range []string{nvprofText, gpuText + "\n" + callsText} {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, err := w.Write([]byte(text))
		require.NoError(t, err)
		require.NoError(t, w.Close())
		want := mustRecord(t, fileOf(t, text)).byKind
		require.NotEmpty(t, want[event.Kernel])
		require.Equal(t, want, mustRecord(t, fileOf(t, packed.String())).byKind)
	}
}

func TestFaultsNameTheirCause(t *testing.T) {
	for want, text := range map[string]string{
		"row of units":        strings.Replace(nvprofText, "s,ms,,,,,,,,\n", "", 1),
		"cut short":           nvprofText[:len(nvprofText)-30],
		"thousands separator": strings.Replace(nvprofText, "1.000001", "1.000.001", 1),
		"has rounded":         strings.Replace(callsText, "5000", "5.1E+09", 1),
		"has no times":        "\"Device\",\"Context\",\"Stream\",\"Kernel\",\"ipc\"\n",
		"aligned columns":     "==7== Profiling result:\n   Start  Duration  Name\n1.2ms  7.1350us  k(int, int, int, int)\n",
	} {
		_, err := record(t, fileOf(t, text), sources.Options{})
		require.ErrorContains(t, err, want)
	}
}

func TestARenamedColumnIsNamed(t *testing.T) {
	for column, text := range map[string]string{
		`"strm"`:        strings.Replace(gpuText, "Strm", "Stream", 1),
		`"start"`:       strings.Replace(gpuText, "Start", "Begin", 1),
		`"corrid"`:      strings.Replace(callsText, "CorrID", "Corr Id", 1),
		`"kernel_name"`: strings.Replace(launchText, "Kernel Name", "Kernel", 1),
	} {
		_, err := record(t, fileOf(t, text), sources.Options{})
		require.ErrorContains(t, err, "log: a trace of nsys stats without the column "+column)
	}
	for _, other := range []string{"Start,Duration,Name,Pid,Tid\n1,2,a,3,4\n", "Start (ns),Duration (ns),Name\n1,2,a\n"} {
		_, err := record(t, fileOf(t, other), sources.Options{})
		require.ErrorContains(t, err, "not a profile")
	}
}

func TestAReportWithARenamedColumnIsALossBesideOthers(t *testing.T) {
	edited := strings.Replace(gpuText, "Strm", "Stream", 1)
	for name, files := range map[string]map[string]string{
		"files":    {"r_cuda_gpu_trace.csv": edited, "r_cuda_api_trace.csv": callsText},
		"one file": {"out": callsText + "\n" + edited},
	} {
		r := mustRecord(t, folderOf(t, files))
		require.Equal(t, [2]int64{1, 900}, r.totals(event.API), name)
		require.Len(t, r.Inputs[0].Losses, 1, name)
		require.Contains(t, r.Inputs[0].Losses[0].What, `without the column "strm"`, name)
	}
}

func TestStreamsKeepTheirNumbersAfterASpreadsheet(t *testing.T) {
	for _, cell := range []string{"7", "7.0", "7.00", "7E+00"} {
		r := mustRecord(t, fileOf(t, strings.Replace(gpuText, ",7,", ","+cell+",", 1)))
		require.EqualValues(t, 7, r.Tracks[r.byKind[event.Kernel][0].Track].ID, cell)
	}
}

func corpusFolder(t *testing.T) string {
	t.Helper()
	dir, _ := filepath.Abs(filepath.Join(cmp.Or(os.Getenv("TRACE_CONVERT_SHARED"), "../../../shared"), "corpus"))
	if _, err := os.Stat(filepath.Join(dir, "text")); err != nil {
		t.Skip("needs the corpus; set TRACE_CONVERT_SHARED")
	}
	return dir
}

func TestCorpusTraces(t *testing.T) {
	type totals = map[event.Kind][2]int64
	for name, want := range map[string]totals{
		"nvprof/cfd-unified-memory.gpu-trace":       {event.Kernel: {14_003, 402_140_420}, event.Memcpy: {2005, 19_555_853}, event.Memset: {1, 1312}},
		"nvprof/p2p-program-output.gpu-trace":       {event.Kernel: {}, event.Memcpy: {54, 628_870_931}},
		"nvprof/v16-nccl-4gpu.gpu-trace":            {event.Kernel: {24, 622_776_453}, event.Memcpy: {124, 202_273}, event.Memset: {172, 1_563_126}},
		"nvprof/v11-pytorch-nvtx.gpu-and-api-trace": {event.Kernel: {99, 77_734_000}, event.Memcpy: {23, 5_825_000}, event.Memset: {10, 28_000}},
		"nvprof/v11-minimal.gpu-and-api-trace":      {event.Kernel: {1, 7135}, event.Memcpy: {2, 5024}, event.API: {111, 121_465_597}},
		"nvprof/v11-minimal.api-trace":              {event.API: {111, 121_465_597}},
		"nsys/mpi-2gpu-overlap_cuda_gpu_trace":      {event.Kernel: {2000, 79_176_576}, event.Memcpy: {4004, 702_158_845}, event.Memset: {4, 38_272}},
		"nsys/unified-memory-2024.5_cuda_gpu_trace": {event.Kernel: {1, 1_869_578}, event.Migration: {102, 1_072_292}},
		"nsys/graph-level-2025.5_cuda_gpu_trace":    {event.Kernel: {3, 3840}, event.Memcpy: {1, 864}, event.API: {33, 360_073}},
		"nsys/openacc-2024.6_stdout":                {event.Kernel: {1, 14_063_616}, event.Memcpy: {5, 19_040}},
		"nsys/julia-2023_cuda_gpu_trace":            {event.Kernel: {1, 13_935_631}},
		"nsys/nbody_nvtx_pushpop_trace":             {event.Range: {131, 1_592_922_291}},
	} {
		r := mustRecord(t, filepath.Join(corpusFolder(t), "text", name+".csv"))
		require.Empty(t, r.Inputs[0].Losses, name)
		for kind, totals := range want {
			require.Equal(t, totals, r.totals(kind), "%s %v", name, kind)
		}
	}
}

func TestCorpusTracesHaveAllTheirOtherRows(t *testing.T) {
	for name, want := range map[string]map[string]int{
		"v11-pytorch-nvtx.gpu-and-api-trace": {"calls": 2149, "ranges": 118, "marks": 2},
		"cfd-unified-memory.gpu-trace":       {"migrations": 160, "GPU page faults": 20, "CPU page fault": 49},
	} {
		r := mustRecord(t, filepath.Join(corpusFolder(t), "text", "nvprof", name+".csv"))
		got := map[string]int{}
		for _, e := range slices.Concat(r.byKind[event.API], r.byKind[event.Range], r.byKind[event.Migration]) {
			switch {
			case e.Kind == event.API:
				got["calls"]++
			case e.Flags.Has(event.Mark):
				got["marks"]++
			case e.Kind == event.Range:
				got["ranges"]++
			case e.Flags.Has(event.Sized):
				got["migrations"]++
			default:
				got[r.Strings[e.Name]]++
			}
		}
		require.Equal(t, want, got, name)
	}
}

func TestCorpusExportsEqualTheirDatabases(t *testing.T) {
	pairs := 0
	for _, pattern := range []string{"text/*/*gpu*trace.csv", "text/*/*stdout.csv", "nvprof/expected/*.gpu-trace.csv"} {
		exports, _ := filepath.Glob(filepath.Join(corpusFolder(t), pattern))
		for _, export := range exports {
			stem, _, _ := strings.Cut(strings.ReplaceAll(filepath.Base(export), ".gpu-", "_"), "_")
			databases, _ := filepath.Glob(filepath.Join(corpusFolder(t), "n*", stem+"*"))
			text, err := os.ReadFile(export)
			require.NoError(t, err)
			if len(databases) != 1 || !strings.Contains(string(text), "Duration") {
				continue
			}
			pairs++
			t.Run(filepath.Base(export), func(t *testing.T) { compareWithDatabase(t, export, databases[0]) })
		}
	}
	require.GreaterOrEqual(t, pairs, 28)
}

func compareWithDatabase(t *testing.T, export, database string) {
	t.Helper()
	durations := func(r *recording) (all []int64) {
		for _, e := range r.byKind[event.Kernel] {
			all = append(all, e.Duration())
		}
		return slices.Sorted(slices.Values(all))
	}
	printed, want := mustRecord(t, export), durations(mustRecord(t, database))
	var halfStep float64
	if strings.Contains(printed.Inputs[0].Format, "durations to") {
		halfStep = 500
	}
	require.Len(t, durations(printed), len(want))
	require.InDeltaSlice(t, want, durations(printed), halfStep)

	dir, name := t.TempDir(), "a"
	if len(want) == 1 { // one duration is too little evidence without the name
		name = "b.csv"
	}
	require.NoError(t, os.Symlink(export, filepath.Join(dir, name)))
	require.NoError(t, os.Symlink(database, filepath.Join(dir, "b")))
	require.Len(t, durations(mustRecord(t, dir)), len(want), "side by side, and under other names")
}

func FuzzTraces(f *testing.F) {
	for _, seed := range []string{nvprofText, gpuText + "\n" + callsText, launchText} {
		f.Add(seed, false)
	}
	f.Fuzz(func(t *testing.T, text string, salvage bool) {
		r, err := record(t, fileOf(t, text), sources.Options{Salvage: salvage})
		if err != nil {
			return
		}
		for _, e := range r.byKind[event.Kernel] {
			require.LessOrEqual(t, e.Start, e.End)
			require.Less(t, int(e.Track), len(r.Tracks))
		}
	})
}
