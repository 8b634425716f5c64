package golden

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/golden/internal/synth"
	"github.com/traceconvert/trace-convert/golden/internal/view"
	"github.com/traceconvert/trace-convert/sources"
)

func salvaged(t *testing.T, path string) *conversion {
	t.Helper()
	_, stderr, code := command(t, "info", path)
	require.Equal(t, 1, code)
	require.Contains(t, stderr, "--salvage")
	c := convertedWith(t, convert.Job{}, sources.Options{Salvage: true}, path)
	require.NotEmpty(t, c.input().Warnings)
	return c
}

// spans leaves out names, since a cut database may have lost its strings.
func spans(c *conversion) []string {
	closed := slices.DeleteFunc(c.OfKind("api", "kernel", "memcpy", "memset"), func(s *view.Slice) bool { return s.Args["never closed"] != "" })
	return view.Lines(closed, absolute(c.Timeline))
}

func isSubset(t *testing.T, all, some []string) {
	t.Helper()
	for _, line := range some {
		_, found := slices.BinarySearch(all, line)
		require.True(t, found, "%s is made up", line)
	}
}

func TestSalvageKeepsWhatIsReadable(t *testing.T) {
	t.Parallel()
	run := synth.Training{Events: 20_000, Layers: 8}.Run()
	ours := converted(t, nvprofFile(t, run))
	inputs := map[string]string{
		"chrome": ours.paths[0], "perfetto": ours.paths[1], "csv": generated(t, "rocprof-csv", run) + "/4242_kernel_trace.csv",
		"gzip": writeFile(t, t.TempDir()+"/packed", string(gzipped(contents(t, nvprofFile(t, run))))),
	}
	for _, format := range []string{"nvprof", "nsys", "rocpd", "rocprof-json"} {
		inputs[format] = generated(t, format, run)
	}
	for name, path := range inputs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			whole, data := spans(converted(t, path)), contents(t, path)
			kept := spans(salvaged(t, writeFile(t, path, string(data[:len(data)*3/5+11]))))
			assert.Greater(t, len(kept), len(whole)/4)
			isSubset(t, whole, kept)
		})
	}
}

func TestSalvageReadsPastDamage(t *testing.T) {
	t.Parallel()
	const page = 4096
	path := nvprofFile(t, synth.Overlapping(20_000))
	whole, data := spans(converted(t, path)), contents(t, path)
	clear(data[100*page : 103*page])
	c := salvaged(t, writeFile(t, path, string(data)))
	assert.InDelta(t, len(whole)-3*55, len(spans(c)), 30, "three pages of rows")
	isSubset(t, whole, spans(c))
	assert.Contains(t, c.input().Warnings[0], "rows are lost from CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL")
}

func TestJournalsAreAppliedToACopy(t *testing.T) {
	t.Parallel()
	for suffix, c := range map[string]struct {
		sql  string
		want int
	}{
		"-wal":     {"pragma journal_mode = wal; pragma wal_autocheckpoint = 0; delete from #CONCURRENT_KERNEL where _id_ > 10", 10},
		"-journal": {"pragma cache_size = 1; begin; update #CONCURRENT_KERNEL set start = 0, end = 0", 3000},
	} {
		live, dir := nvprofFile(t, synth.Overlapping(3000)), t.TempDir()
		db, err := synth.OpenDatabase(live, "")
		require.NoError(t, err)
		_, err = db.Exec(cupti(c.sql))
		require.NoError(t, err)
		before := [][]byte{contents(t, live), contents(t, live+suffix)}
		require.NoError(t, db.Close())

		path := writeFile(t, dir+"/killed", string(before[0]))
		writeFile(t, path+suffix, string(before[1]))
		assert.Len(t, converted(t, path).OfKind("kernel"), c.want, suffix)
		assert.True(t, slices.EqualFunc(before, [][]byte{contents(t, path), contents(t, path+suffix)}, bytes.Equal))
		assert.Len(t, listing(t, dir), 2)
	}
}

func listing(t *testing.T, dir string) []string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	return view.Lines(entries, os.DirEntry.Name)
}

// limited returns the program under limits of the shell's, such as "-f 100".
func limited(t *testing.T, limits []string, args ...string) *exec.Cmd {
	t.Helper()
	script := "ulimit " + strings.Join(limits, " && ulimit ") + ` && exec "$0" "$@"`
	return exec.CommandContext(t.Context(), "sh", append([]string{"-c", script, program}, args...)...)
}

func TestLimitsRefuseQuickly(t *testing.T) {
	t.Parallel()
	const events = `{"traceEvents":[{"ph":"X","ts":1,"dur":1,"name":`
	huge := strings.Repeat("x", 65<<20)
	bomb := string(gzipped([]byte(events + `"a"}`)))
	bomb += strings.Repeat(string(gzipped(bytes.Repeat([]byte(" "), 64<<20))), 200)
	endless := nvprofFile(t, synth.Of(launch(1, 0, 10)), `drop table #MEMCPY;
		create view #MEMCPY as with recursive n(i) as (select 1 union all select i + 1 from n) select i as start, i as end from n`)
	for want, input := range map[string]string{
		"nests more than 512 deep":     events + `"a","args":{"a":` + strings.Repeat("[", 1e6),
		"value of over 64 MiB":         events + `"` + huge + `"}]}`,
		"over 64 MiB long":             "Domain,Function,Process_Id,Thread_Id,Correlation_Id,Start_Timestamp,End_Timestamp\n" + huge,
		"over 500 times its size":      bomb,
		"nests more than 256 deep":     "<session>" + strings.Repeat("<a>", 1e6),
		"too big":                      string(contents(t, nvprofFile(t, synth.Of(), "update StringTable set value = hex(zeroblob(33 << 20)) where _id_ = 1"))),
		"wrote 1 event and 0 arrows t": string(contents(t, endless)),
	} {
		dir := t.TempDir()
		out, _ := limited(t, []string{"-t 20", "-d 1000000"}, writeFile(t, dir+"/in", input), "-o", dir+"/out.json").CombinedOutput()
		assert.Contains(t, string(out), want)
	}
}

// hasSpilled reports whether a process has written to one of the sorter's files in dir.
// They lose their names at once, so only the process's descriptors show them.
func hasSpilled(pid int, dir string) bool {
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	dir, _ = filepath.EvalSymlinks(dir)
	return slices.ContainsFunc(descriptors, func(descriptor string) bool {
		target, _ := os.Readlink(descriptor)
		if !strings.HasPrefix(target, dir+"/trace-convert-sort-") || !strings.HasSuffix(target, " (deleted)") {
			return false
		}
		info, err := os.Stat(descriptor)
		return err == nil && info.Size() > 0
	})
}

func TestFailuresLeaveTheEarlierOutput(t *testing.T) {
	t.Parallel()
	input := nvprofFile(t, synth.Training{Events: 400_000, Layers: 48}.Run())
	packed := writeFile(t, t.TempDir()+"/packed", string(zstd.EncodeTo(nil, contents(t, input))))
	each := func(name string, fail func(t *testing.T, out, temp string, args []string)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			out, temp := t.TempDir(), t.TempDir()
			earlier := writeFile(t, out+"/a.json", "earlier")
			fail(t, out, temp, []string{"--temp-dir", temp, "-o", earlier, "-o", out + "/b.rcv"})
			assert.Equal(t, []string{"a.json"}, listing(t, out))
			assert.Empty(t, listing(t, temp))
			assert.Equal(t, "earlier", string(contents(t, earlier)))
		})
	}
	for want, more := range map[string][]string{"cannot write the output": {input}, "cannot keep a temporary file": {input, "--memory", "1M"}, "--temp-dir": {packed}} {
		each("full disk: "+want, func(t *testing.T, _, _ string, args []string) {
			said, err := limited(t, []string{"-f 2000"}, append(args, more...)...).CombinedOutput()
			require.EqualError(t, err, "exit status 1")
			assert.Contains(t, string(said), want)
		})
	}
	each("closed pipe", func(t *testing.T, _, _ string, args []string) {
		run := exec.Command(program, append(args, packed, "-o", "-")...)
		pipe, err := run.StdoutPipe()
		require.NoError(t, cmp.Or(err, run.Start(), pipe.Close()))
		require.EqualError(t, run.Wait(), "signal: broken pipe")
	})
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		for _, stage := range []string{"spill", "write"} {
			each(fmt.Sprint(signal, " during the ", stage), func(t *testing.T, _, temp string, args []string) {
				if stage == "spill" && runtime.GOOS != "linux" {
					missing(t, "/proc, to see a file without a name")
				}
				// Nobody drains the pipe, so the program cannot end before the signal.
				run := exec.Command(program, append(args, packed, "--memory", "1M", "-o", "-")...)
				pipe, err := run.StdoutPipe()
				require.NoError(t, cmp.Or(err, run.Start()))
				if stage == "write" {
					_, err = io.CopyN(io.Discard, pipe, 1<<20)
				} else {
					err = await(func() bool { return hasSpilled(run.Process.Pid, temp) })
				}
				require.NoError(t, cmp.Or(err, run.Process.Signal(signal)))
				require.EqualError(t, run.Wait(), "signal: "+signal.String())
			})
		}
	}
}
