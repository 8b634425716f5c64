package golden

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/golden/internal/synth"
)

// writeRuns fills a folder with five runs of a training loop, whose gemm is slower by a share.
func writeRuns(t *testing.T, dir string, firstSeed uint64, slower float64) {
	t.Helper()
	require.NoError(t, os.MkdirAll(dir, 0o777))
	for i := range uint64(5) {
		training := synth.Training{Steps: 5, Layers: 2, Seed: firstSeed + i, Slower: slower}
		require.NoError(t, training.Generate("nvprof", fmt.Sprintf("%s/%d.nvvp", dir, i+1)))
	}
}

// shellIn runs a script in a folder, with the program and the folder's bin on PATH. It returns
// standard output and standard error together.
func shellIn(t *testing.T, dir, script string) (output string, code int) {
	t.Helper()
	run := exec.Command("sh", "-e", "-c", script)
	run.Dir = dir
	path := strings.Join([]string{dir + "/bin", filepath.Dir(program), os.Getenv("PATH")}, string(os.PathListSeparator))
	run.Env = append(os.Environ(), "PATH="+path, "GITHUB_STEP_SUMMARY=summary.md")
	out, err := run.CombinedOutput()
	require.NotNil(t, run.ProcessState, "%v", err)
	return string(out), run.ProcessState.ExitCode()
}

// benchmarkProject returns a folder with the stand-in profiler of record's tests, and a program
// that hands it the next of the runs in the folder queue.
func benchmarkProject(t *testing.T) (dir string) {
	t.Helper()
	dir = t.TempDir()
	script, err := txtar.ParseFile("testdata/script/record.txtar")
	require.NoError(t, err)
	profiler := slices.IndexFunc(script.Files, func(f txtar.File) bool { return f.Name == "profiler.sh" })
	require.GreaterOrEqual(t, profiler, 0)
	require.NoError(t, os.Mkdir(dir+"/bin", 0o777))
	// nsys is the profiler that is looked for first, so one that is installed is not run.
	require.NoError(t, os.WriteFile(dir+"/bin/nsys", script.Files[profiler].Data, 0o700))
	require.NoError(t, os.WriteFile(dir+"/app", []byte("#!/bin/sh\nset -- queue/*\nmv \"$1\" .nsys\n"), 0o700))
	return dir
}

func recipe(t *testing.T, language string) string {
	t.Helper()
	block := regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindSubmatch(contents(t, "../docs/benchmarks.md"))
	require.NotNil(t, block)
	return string(block[1])
}

func TestTheManualsMakefileGatesABenchmark(t *testing.T) {
	t.Parallel()
	needs(t, "make")
	dir := benchmarkProject(t)
	require.NoError(t, os.WriteFile(dir+"/Makefile", []byte(recipe(t, "makefile")), 0o600))

	out, code := shellIn(t, dir, "make gate")
	assert.NotZero(t, code, "there is no baseline yet:\n%s", out)

	writeRuns(t, dir+"/queue", 0, 0)
	out, code = shellIn(t, dir, "make baseline")
	require.Zero(t, code, out)

	writeRuns(t, dir+"/queue", 10, 0)
	out, code = shellIn(t, dir, "make gate")
	require.Zero(t, code, out)
	assert.Contains(t, string(contents(t, dir+"/report.md")), "Passed")

	writeRuns(t, dir+"/queue", 20, 0.2)
	out, code = shellIn(t, dir, "make gate")
	assert.NotZero(t, code)
	assert.Regexp(t, `trace-convert: --fail-above 5%: .*gemm<float, 128>.*\n.*Error 3`, out)
	assert.Contains(t, string(contents(t, dir+"/report.md")), "FAILED")
}

func TestTheManualsWorkflowGatesABenchmark(t *testing.T) {
	t.Parallel()
	dir := benchmarkProject(t)
	steps := regexp.MustCompile(`run: \|\n((?:    .*\n)+)`).FindAllStringSubmatch(recipe(t, "yaml"), -1)
	require.Len(t, steps, 2)
	writeRuns(t, dir+"/queue", 0, 0)
	out, code := shellIn(t, dir, "trace-convert stats --runs 5 -o base.json -- ./app")
	require.Zero(t, code, out)

	writeRuns(t, dir+"/queue", 20, 0.2)
	out, code = shellIn(t, dir, steps[0][1])
	assert.Equal(t, 3, code, out)
	out, code = shellIn(t, dir, steps[1][1])
	require.Zero(t, code, out)

	summary := string(contents(t, dir+"/summary.md"))
	assert.Regexp(t, `\AFAILED`, summary)
	assert.Regexp(t, `\| FAIL \|.*gemm\\<float, 128\\>`, summary)
	assert.Less(t, strings.Count(summary, "\n"), 70)
}
