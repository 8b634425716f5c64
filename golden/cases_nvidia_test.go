package golden

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/golden/internal/synth"
	"github.com/traceconvert/trace-convert/sources"
)

// everythingWritten returns all outputs, reports and messages for an input, unpacked.
func everythingWritten(t *testing.T, input string) string {
	t.Helper()
	dir := t.TempDir()
	table := filepath.Join(dir, "a.parquet")
	toAll := []string{input, "-o", table}
	outputs := []string{"a.json", "a.pftrace", "a.pprof"}
	for _, name := range outputs {
		toAll = append(toAll, "-o", filepath.Join(dir, name))
	}
	var all strings.Builder
	for _, args := range [][]string{toAll, {"info", input}, {"stats", input, "--by", "process"}} {
		stdout, stderr, code := command(t, args...)
		require.Zero(t, code, stderr)
		all.WriteString(stdout + stderr)
	}
	for _, name := range outputs {
		content := contents(t, filepath.Join(dir, name))
		if packed, err := gzip.NewReader(bytes.NewReader(content)); err == nil {
			content, err = io.ReadAll(packed)
			require.NoError(t, err)
		}
		all.Write(content)
	}
	type textColumns struct {
		Process string `parquet:"process,optional"`
		Track   string `parquet:"track,optional"`
		Name    string `parquet:"name,optional"`
		Args    string `parquet:"args,optional"`
	}
	rows, err := parquet.ReadFile[textColumns](table)
	require.NoError(t, err)
	for _, row := range rows {
		all.WriteString("parquet: " + row.Process + row.Track + row.Name + row.Args)
	}
	return all.String()
}

func TestNvprofKeepsNoArguments(t *testing.T) {
	t.Parallel()
	written := everythingWritten(t, "testdata/cases/privacy/command-line.nvvp")
	assert.NotContains(t, written, "TRACE_CONVERT_CANARY")
	assert.Contains(t, written, "python train.py (pid")
	assert.Contains(t, written, "parquet: python train.py")
}

func TestNvidiaCorpusKeepsNoArguments(t *testing.T) {
	t.Parallel()
	secrets := []string{
		canary, "TRACE_CONVERT_CANARY", "New_York", "nbody 65536", "m3.1.py 100", "--onlybin", "col0_comp.bin", "step4Output", "19456.h5",
		"CUDA.exe 4", "puppy.mp4", "zc:ens4f1", "naive1D 1000", "test3.data", ".ex 128",
	}
	check := func(t *testing.T, path string) {
		written := everythingWritten(t, path)
		for _, secret := range secrets {
			if strings.Contains(written, secret) {
				t.Errorf("%q is written", secret)
			}
		}
	}
	eachFile(t, "nvprof", []string{"v*"}, check)
	eachFile(t, "nsys", []string{"*.sqlite"}, check)
}

func TestNsysKeepsNoArguments(t *testing.T) {
	t.Parallel()
	const title = "'./pot https://example.org/SECRET'"
	c := nsysWith(t, `drop table if exists PROCESSES; create table PROCESSES (globalPid, name); insert into PROCESSES values (&, `+title+`);
		insert into StringIds values (9000, `+title+`);
		drop table if exists ThreadNames; create table ThreadNames (globalTid, nameId); insert into ThreadNames values (@, 9000)`,
		launch(1, 0, 10))
	assert.Equal(t, "pot", c.Slices[0].Process)
	assert.Contains(t, c.Slices[0].Row, "pot")
	assert.NotContains(t, string(contents(t, c.paths[0])), "SECRET")
}

// cardMetrics returns the value of each sample, by its process's pid and its GPU.
func cardMetrics(t *testing.T, path string) map[string]float64 {
	t.Helper()
	source, err := sources.Open(t.Context(), path, sources.Options{})
	require.NoError(t, err)
	defer source.Close()
	sink := &metricSink{values: map[string]float64{}}
	_, err = convert.Run(t.Context(), convert.Job{Sources: []convert.Source{source}, Sinks: []convert.Sink{sink}})
	require.NoError(t, err)
	return sink.values
}

type metricSink struct {
	trace  *event.Trace
	values map[string]float64
}

func (s *metricSink) Begin(t *event.Trace) error {
	s.trace = t
	return nil
}

func (s *metricSink) Write(b *event.Batch) error {
	for _, e := range b.Events {
		if track := s.trace.Tracks[e.Track]; e.Kind == event.Counter {
			s.values[s.trace.ProcessName(track.Process)+": "+s.trace.GroupName(track.Group)] = e.Value
		}
	}
	return nil
}

func (*metricSink) End() error    { return nil }
func (*metricSink) Commit() error { return nil }
func (*metricSink) Close() error  { return nil }

func TestMetricsFollowThePhysicalCard(t *testing.T) {
	t.Parallel()
	assert.Equal(t, map[string]float64{"Process 40: GPU 0 (card1)": 11, "Process 40: Physical GPU 0 (card0)": 10},
		cardMetrics(t, "testdata/cases/identity/one-visible-card.sqlite"))
	assert.Equal(t, map[string]float64{"Process 40: GPU 0 (card0)": 10, "Process 41: GPU 0 (card1)": 11},
		cardMetrics(t, "testdata/cases/identity/a-card-per-rank.sqlite"))
}

func TestNsysAccountsForTablesAndNotices(t *testing.T) {
	t.Parallel()
	c := nsysWith(t, `create table ENUM_POTS (id, name); insert into ENUM_POTS values (1, 'tea');
		create table A_NOTE (text); insert into A_NOTE values ('a');
		create table SCHED_EVENTS (start); insert into SCHED_EVENTS values (1), (2);
		create table POURS (startedAt); insert into POURS values (1), (2), (3);
		create table TARGET_INFO_HEAT (timestamp); insert into TARGET_INFO_HEAT values (1);
		create table DIAGNOSTIC_EVENT (severity, text); insert into DIAGNOSTIC_EVENT values (2, '5 events were dropped.')`,
		launch(1, 0, 10))
	assert.Equal(t, []event.Tally{{What: "scheduler events", Count: 2}, {What: "A_NOTE", Count: 1}}, c.input().Undrawn)
	assert.Equal(t, []event.Tally{
		{What: "sets of records that Nsight Systems says it dropped", Count: 1},
		{What: "rows of the unknown table POURS", Count: 3},
		{What: "rows of the unknown table TARGET_INFO_HEAT", Count: 1},
	}, c.input().Losses)
}

func TestNvprofPassesOnDroppedSamples(t *testing.T) {
	t.Parallel()
	c := nvprofWith(t, `drop table if exists #PC_SAMPLING_RECORD_INFO; create table #PC_SAMPLING_RECORD_INFO (droppedSamples);
		insert into #PC_SAMPLING_RECORD_INFO values (0), (7)`)
	assert.Equal(t, []event.Tally{{What: "GPU samples that nvprof says it dropped", Count: 7}}, c.input().Losses)
}

func TestPayloadsSurviveTheExport(t *testing.T) {
	t.Parallel()
	cases, err := filepath.Abs("testdata/cases/record")
	require.NoError(t, err)
	for name, c := range map[string]struct{ onFlag, want string }{
		"a new nsys": {onFlag: "form=with-json", want: "1048576"},
		"an old one": {onFlag: `echo "unrecognised option" >&2; exit 1`, want: ""},
	} {
		dir := t.TempDir()
		script := "#!/bin/sh\nform=plain\ncase \"$*\" in *--include-json=true*) " + c.onFlag + ";; esac\n" +
			`while [ "$1" != --output ]; do shift; done; /bin/cp "$CASES/export-$form.sqlite" "$2"`
		require.NoError(t, os.WriteFile(filepath.Join(dir, "script"), []byte(script), 0o600))
		// A file that this process has had open for writing may be busy when it is run.
		require.NoError(t, exec.Command("install", filepath.Join(dir, "script"), filepath.Join(dir, "nsys")).Run())
		require.NoError(t, os.WriteFile(filepath.Join(dir, "run.nsys-rep"), []byte("NVIDIA Tegra Profiler Report (synthetic)"), 0o600))
		_, stderr, code := commandIn(t, dir, []string{"PATH=" + dir, "CASES=" + cases}, "run.nsys-rep", "-o", "run.json")
		require.Zero(t, code, stderr)
		call := converted(t, filepath.Join(dir, "run.json")).Named("range", "ncclAllReduce")
		assert.Equal(t, c.want, call.Args["Message size [bytes]"], name)
	}
}

func TestPayloadFieldsBecomeArguments(t *testing.T) {
	t.Parallel()
	c := nsysWith(t, `drop table if exists NVTX_EVENTS; create table NVTX_EVENTS (start, end, eventType, text, globalTid, jsonText);
		insert into NVTX_EVENTS values
			(1, 2, 59, 'fields', @, '{"id": 18446744073709551615, "op": "sum", "rate": 0.5, "stream": 7, "up": true}'),
			(3, 4, 59, 'text', @, '{"cut": 1')`)
	for _, timeline := range c.both() {
		assert.Equal(t, map[string]string{"id": "18446744073709551615", "op": "sum", "rate": "0.5", "payload stream": "7", "up": "true"},
			timeline.Named("range", "fields").Args)
		assert.Equal(t, map[string]string{"payload": `{"cut": 1`}, timeline.Named("range", "text").Args)
	}
}

func TestDeepNameStaysMangled(t *testing.T) {
	t.Parallel()
	kernels := converted(t, "testdata/cases/cost/deep-name.nvvp.gz").OfKind("kernel")
	require.Len(t, kernels, 1)
	assert.Equal(t, "_Z1fPPPP", kernels[0].Name[:8])
}

func TestYearLongKernelIsALoss(t *testing.T) {
	t.Parallel()
	c := converted(t, "testdata/cases/impossible-times/year-long.sqlite")
	assert.Equal(t, []string{"0+6000 kernel brew", "20000+8000 kernel brew"}, c.SliceLines())
	assert.Equal(t, []event.Tally{{What: "kernel records that last for weeks", Count: 1}}, c.input().Losses)
}

func TestSalvageOfACutVisualProfilerFile(t *testing.T) {
	t.Parallel()
	database := nvprofFile(t, synth.Training{Steps: 20, Layers: 4}.Run())
	whole := converted(t, database)
	saved := packers["visual"](contents(t, database))
	salvaged := func(length int) *conversion {
		path := filepath.Join(t.TempDir(), "cut.nvvp")
		require.NoError(t, os.WriteFile(path, saved[:length], 0o600))
		c := convertedWith(t, convert.Job{}, sources.Options{Salvage: true}, path)
		assert.Contains(t, c.input().Losses, event.Tally{What: "unreadable ends of the file", Count: 1})
		return c
	}
	sameLines(t, whole.SliceLines(), salvaged(len(saved)-5).SliceLines(), "slices")
	part := salvaged(len(saved) * 3 / 4)
	assert.Greater(t, len(part.Slices), len(whole.Slices)/4)
	assert.Less(t, len(part.Slices), len(whole.Slices))
}
