// Package golden tests trace-convert from the outside: on generated input, on
// real profiles, and against real viewers.
package golden

import (
	"bytes"
	"errors"
	"flag"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite the golden files and the expected output in scripts")

// program is the command, built for this run.
var program string

func TestMain(m *testing.M) {
	// Property tests repeat exactly, unless -rapid.seed asks for other cases.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		log.Fatal(err)
	}
	// A shell starts a background job with Ctrl-C ignored. The program would inherit that,
	// and the tests that interrupt it would wait for ever. A handler is not inherited.
	if signal.Ignored(os.Interrupt) {
		signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	}
	// Only PATH says which profilers a test has, whatever this machine has installed.
	if err := os.Setenv("TRACE_CONVERT_NSYS_DIRS", ""); err != nil {
		log.Fatal(err)
	}
	dir, err := os.MkdirTemp("", "trace-convert-test-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	program = filepath.Join(dir, "trace-convert")
	// TRACE_CONVERT_PROGRAM is the absolute path of another build, or of a script that runs one in an emulator.
	if other := os.Getenv("TRACE_CONVERT_PROGRAM"); other != "" {
		if err := os.Symlink(other, program); err != nil {
			log.Panic(err)
		}
	} else if out, err := exec.Command("go", "build", "-o", program, "../cmd/trace-convert").CombinedOutput(); err != nil {
		log.Panicf("%v\n%s", err, out)
	}
	// A fuzzer's workers are processes too, and would spend their time on building the program again.
	if err := os.Setenv("TRACE_CONVERT_PROGRAM", program); err != nil {
		log.Panic(err)
	}
	m.Run()
}

// missing skips a test that needs something from outside. In CI it fails instead.
func missing(t *testing.T, what string) {
	t.Helper()
	if os.Getenv("TRACE_CONVERT_REQUIRE_ALL") != "" {
		t.Fatal("needs " + what)
	}
	t.Skip("needs " + what)
}

// shared returns a path in the folder that holds the corpus and the viewer.
func shared(t *testing.T, path string) string {
	t.Helper()
	dir := os.Getenv("TRACE_CONVERT_SHARED")
	if dir == "" {
		dir = "../../shared"
	}
	full, err := filepath.Abs(filepath.Join(dir, path))
	require.NoError(t, err)
	if _, err := os.Stat(full); err != nil {
		missing(t, path+", in the folder that TRACE_CONVERT_SHARED names")
	}
	return full
}

// eachFile runs a parallel subtest for each path in a corpus folder that matches a pattern.
func eachFile(t *testing.T, dir string, patterns []string, test func(t *testing.T, path string)) {
	t.Helper()
	dir = shared(t, filepath.Join("corpus", dir))
	for _, pattern := range patterns {
		paths, err := filepath.Glob(filepath.Join(dir, pattern))
		require.NoError(t, err)
		require.NotEmpty(t, paths, pattern)
		for _, path := range paths {
			t.Run(strings.TrimPrefix(path, filepath.Dir(dir)+"/"), func(t *testing.T) {
				t.Parallel()
				test(t, path)
			})
		}
	}
}

// command runs the program.
func command(t *testing.T, args ...string) (stdout, stderr string, code int) {
	t.Helper()
	return commandIn(t, "", nil, args...)
}

// commandIn runs the program in a folder, with more variables in its environment.
func commandIn(t *testing.T, dir string, variables []string, args ...string) (stdout, stderr string, code int) {
	t.Helper()
	var out, errs bytes.Buffer
	run := exec.Command(program, args...)
	run.Dir = dir
	run.Env = append(run.Environ(), variables...)
	run.Stdout, run.Stderr = &out, &errs
	err := run.Run()
	if run.ProcessState == nil {
		require.NoError(t, err)
	}
	return out.String(), errs.String(), run.ProcessState.ExitCode()
}
