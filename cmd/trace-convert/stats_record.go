package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/internal/profiler"
)

// recordingFlag returns the name of a given flag of stats that only makes sense with a program, or "".
func recordingFlag(c *cli.Context) string {
	for _, name := range []string{"with", "runs", "att", "dry-run"} {
		if c.IsSet(name) {
			return name
		}
	}
	return ""
}

// isRecording reports whether stats is to run a program. Otherwise a -- only ends the flags.
func (r *runner) isRecording(c *cli.Context) bool {
	return recordingFlag(c) != "" || c.NArg() > 1 && c.Args().First() == "--" && r.namesProgram(c.Args().Get(1))
}

// namesProgram tells a program from an input. A file is judged by its content, since some
// file systems mark every file as executable, and a damaged profile must not be run.
func (r *runner) namesProgram(word string) bool {
	_, err := exec.LookPath(word)
	isOnPath := err == nil
	info, err := os.Stat(word)
	switch {
	case word == "-":
		return false
	case err != nil:
		return isOnPath
	case info.IsDir():
		return isOnPath && !r.isProfile(word)
	case runtime.GOOS == "windows":
		return isOnPath // which there goes by the ending, such as .exe
	}
	return info.Mode().IsRegular() && startsAsProgram(word)
}

func (r *runner) isProfile(path string) bool {
	return r.inspect(path, func(convert.Source) bool { return true })
}

// startsAsProgram reports whether a file is a script or an ELF binary.
func startsAsProgram(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 4))
	return bytes.HasPrefix(head, []byte("#!")) || string(head) == "\x7fELF"
}

// A benchmark is the runs of a program that stats records.
type benchmark struct {
	request profiler.Request
	runs    int
	// captureName is the first run's folder, if that name is free.
	captureName string
	// stdinOffset is where every run starts to read standard input, or -1 if that cannot be repeated.
	stdinOffset int64
}

func newBenchmark(c *cli.Context) (*benchmark, error) {
	if flag := recordingFlag(c); flag != "with" && c.NArg() > 0 && c.Args().First() != "--" {
		return nil, usagef("--%s goes with a program after --, and not with the input %s", flag, c.Args().First())
	}
	request, err := recordRequest(c)
	if err != nil {
		return nil, err
	}
	b := &benchmark{request: request, runs: 1}
	if c.IsSet("runs") {
		f := &flags{Context: c}
		b.runs = value(f, "runs", parseRuns)
		if f.err != nil {
			return nil, f.err
		}
	}
	b.stdinOffset, err = os.Stdin.Seek(0, io.SeekCurrent)
	if err != nil {
		b.stdinOffset = -1
	}
	return b, nil
}

func parseRuns(text string) (int, error) {
	const maxRuns = 10_000
	n, err := parseNumber(text)
	if err != nil || n < 1 || n > maxRuns {
		return 0, fmt.Errorf("%q is not a number from 1 to %d", text, maxRuns)
	}
	return int(n), nil
}

// plan returns the command of the first run, if the runs can give statistics.
func (b *benchmark) plan() (*profiler.Command, error) {
	plan, err := planRun(b.request, b.captureName)
	switch {
	case err != nil:
		return nil, err
	case !plan.LeavesTimeline || plan.AsksForHelp:
		return nil, usagef("this use of %s leaves no trace to report on; run it with trace-convert record", plan.Argv[0])
	case b.runs > 1 && plan.WritesElsewhere:
		return nil, usagef("--runs gives each run a folder of its own; leave out the argument that says where %s writes", plan.Argv[0])
	}
	return plan, nil
}

// recordStats runs a program under a profiler, and reports on what it did.
func (r *runner) recordStats(c *cli.Context, paths []string) error {
	b, err := newBenchmark(c)
	if err != nil {
		return err
	}
	name := programName(b.request.Program)
	isFolder := c.IsSet("out-dir")
	switch file := slices.IndexFunc(paths, isOrdinaryFile); {
	case isFolder:
		b.captureName = filepath.Join(c.String("out-dir"), name+".capture")
	case file >= 0:
		b.captureName = captureName(paths[file])
	default:
		b.captureName = name + ".capture"
	}
	b.request.StdoutToStderr = !isFolder && slices.ContainsFunc(paths, isStandardOutput)
	plan, err := b.plan()
	if err != nil {
		return err
	}
	if c.Bool("dry-run") {
		_, err = fmt.Println(plan)
		return err
	}
	// A bad output is better found before a long run.
	var out reportWriter
	if isFolder {
		out, err = r.createRunFiles(c, name, b.runs)
	} else {
		guard := r.newReportGuard(nil)
		if len(b.request.Program) > 0 {
			guard.addInput(b.request.Program[0])
		}
		out, err = r.createReports(c, paths, guard, b.runs > 1)
	}
	if err != nil {
		return err
	}
	defer out.close()
	runs, err := r.recordRuns(b)
	if err == nil {
		err = out.write(r, r.exportRuns(runs))
	}
	exit := runs[len(runs)-1].exit
	var captures []string
	for _, run := range runs {
		captures = append(captures, run.capture.Paths...)
	}
	if err == nil {
		r.say(describeCaptures(captures))
		return exitStatus(exit.Status)
	}
	if len(captures) > 0 {
		err = fmt.Errorf("%w; %s", err, describeCaptures(captures))
	}
	out.close()                                                                 // what follows may end the process
	if b.runs > 1 && exit.Interrupt != 0 && exit.Interrupt != syscall.SIGQUIT { // Go answers that one with its stacks
		printLine(err.Error())
		dieOf(exit.Interrupt)
	}
	return r.failRun(exit, err)
}

// isOrdinaryFile reports whether an output is, or will be, a regular file other than standard output.
func isOrdinaryFile(path string) bool {
	info, err := os.Stat(path)
	return !isStandardOutput(path) && (err != nil || info.Mode().IsRegular())
}

// recordRuns records the runs one after the other. If one fails, it is the last that is returned.
func (r *runner) recordRuns(b *benchmark) (runs []recording, err error) {
	if b.runs == 1 {
		run, err := r.recordRun(b)
		return []recording{run}, err
	}
	for n := 1; n <= b.runs; n++ {
		r.say(fmt.Sprintf("run %d of %d", n, b.runs))
		run, err := r.recordRun(b)
		runs = append(runs, run)
		if err != nil {
			return runs, fmt.Errorf("run %d of %d: %w", n, b.runs, err)
		}
	}
	return runs, nil
}

func (r *runner) recordRun(b *benchmark) (recording, error) {
	if b.stdinOffset >= 0 {
		if _, err := os.Stdin.Seek(b.stdinOffset, io.SeekStart); err != nil {
			return recording{}, fmt.Errorf("cannot rewind standard input: %w", err)
		}
	}
	run, err := r.capture(b.request, b.captureName)
	isInterrupted := run.exit.Interrupt != 0
	switch {
	case err != nil:
		return run, err
	case isInterrupted && b.runs > 1:
		return run, fmt.Errorf("stopped by signal %d (%v), so there is no report", run.exit.Interrupt, run.exit.Interrupt)
	case len(run.capture.Paths) == 0:
		return run, explainNoCapture(b.request, run.plan, run.exit)
	case isInterrupted: // that is how a server's run is ended
		r.say("warning: the run was interrupted, and the report covers it only that far")
	case run.exit.Status != 0:
		return run, fmt.Errorf("%s, so there is no report", describeExit(run.plan, run.exit))
	}
	return run, nil
}

func (r *runner) exportRuns(runs []recording) (inputs []runInputs) {
	for _, run := range runs {
		inputs = append(inputs, runInputs{name: runName(run), paths: r.capturedInputs(run.capture)})
	}
	return inputs
}

// runName returns what a run is called in a report: its folder, unless the user named other places.
func runName(run recording) string {
	if run.plan.WritesElsewhere {
		return strings.Join(run.capture.Paths, ", ")
	}
	return run.dir
}
