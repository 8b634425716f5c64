package golden

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/traceconvert/trace-convert/golden/internal/synth"
)

// TestScripts runs the command as users do. Besides testscript's own, a script
// has the commands in scriptCommands.
func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", Cmds: scriptCommands, UpdateScripts: *update,
		Condition: scriptCondition,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", filepath.Dir(program)+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("TRACE_CONVERT_NSYS_DIRS", "")
			env.Setenv("PROGRAM_DIR", filepath.Dir(program))
			cases, err := filepath.Abs("testdata/cases")
			env.Setenv("CASES", cases)
			return err
		},
	})
}

// scriptCondition answers [exists:PATH], and [wine], which holds when the program is the
// Windows build while the script and its other commands run on Linux.
func scriptCondition(condition string) (bool, error) {
	if path, ok := strings.CutPrefix(condition, "exists:"); ok {
		_, err := os.Stat(path)
		return err == nil, nil
	}
	if condition == "wine" {
		return os.Getenv("TRACE_CONVERT_PROGRAM_OS") == "windows", nil
	}
	return false, fmt.Errorf("unknown condition %q", condition)
}

var scriptCommands = map[string]func(*testscript.TestScript, bool, []string){
	// generate [flags] FORMAT PATH writes a training run.
	"generate": func(ts *testscript.TestScript, _ bool, args []string) {
		flags := flag.NewFlagSet("generate", flag.PanicOnError)
		training := synth.TrainingFlags(flags)
		ts.Check(flags.Parse(args))
		ts.Check(training.Generate(flags.Arg(0), ts.MkAbs(flags.Arg(1))))
	},
	// sql FILE STATEMENTS changes a database.
	"sql": func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(synth.Exec(ts.MkAbs(args[0]), cupti(args[1])))
	},
	// exits CODE PROGRAM ARGS... is exec with a given exit code.
	"exits": func(ts *testscript.TestScript, _ bool, args []string) {
		code, err := 0, ts.Exec(args[1], args[2:]...)
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			code, err = exit.ExitCode(), nil
		}
		if ts.Check(err); strconv.Itoa(code) != args[0] {
			ts.Fatalf("exit code %d", code)
		}
	},
	// cut FROM BYTES TO copies the start of a file.
	"cut": func(ts *testscript.TestScript, _ bool, args []string) {
		n, err := strconv.Atoi(args[1])
		ts.Check(err)
		ts.Check(os.WriteFile(ts.MkAbs(args[2]), []byte(ts.ReadFile(args[0])[:n]), 0o666))
	},
	// pack gzip|zstd|visual FROM TO wraps a file.
	"pack": func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(os.WriteFile(ts.MkAbs(args[2]), packers[args[0]]([]byte(ts.ReadFile(args[1]))), 0o666))
	},
	// await FILE waits for a background command to make it.
	"await": func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(await(func() bool {
			_, err := os.Stat(ts.MkAbs(args[0]))
			return err == nil
		}))
	},
	// holds DIR NAMES... checks that a folder holds just these, hidden files included.
	"holds": func(ts *testscript.TestScript, _ bool, args []string) {
		entries, err := os.ReadDir(ts.MkAbs(args[0]))
		ts.Check(err)
		var names []string
		for _, e := range entries {
			names = append(names, e.Name())
		}
		if !slices.Equal(names, args[1:]) {
			ts.Fatalf("%s holds %q", args[0], names)
		}
	},
}

var packers = map[string]func([]byte) []byte{
	"gzip": gzipped,
	"zstd": func(data []byte) []byte { return zstd.EncodeTo(nil, data) },
	"visual": func(data []byte) []byte {
		var b strings.Builder
		for piece := range slices.Chunk(data, 50_000) {
			fmt.Fprintf(&b, "<split>\n%s\n</split>\n", base64.StdEncoding.EncodeToString(gzipped(piece)))
		}
		return fmt.Appendf(nil, "<?xml version=\"1.0\"?>\n<session version=\"2\">\n<analysispdm><pdm><split>AAAA</split></pdm></analysispdm>\n"+
			"<timelinepdm><pdm>\n%s</pdm></timelinepdm>\n</session>\n", &b)
	},
}

func gzipped(data []byte) []byte {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write(data) // a buffer cannot fail
	_ = w.Close()
	return b.Bytes()
}

func await(condition func() bool) error {
	for deadline := time.Now().Add(2 * time.Minute); !condition(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			return errors.New("waited in vain")
		}
	}
	return nil
}
