package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/internal/profiler"
)

func recordCommand() *cli.Command {
	return &cli.Command{
		Name:      "record",
		Usage:     "run a program under a profiler, and convert what it wrote",
		UsageText: "trace-convert [record] [flags] [--with PROFILER [ITS ARGUMENT]...] -- PROGRAM [ARGUMENT]...",
		Description: "Our flags come first. The words between --with PROFILER and -- go to the profiler.\n" +
			"rocsys takes a verb: " + strings.Join(profiler.RocsysVerbs(), ", ") + ".",
		Flags: slices.Concat([]cli.Flag{
			text("", "with", "use `PROFILER`: "+strings.Join(profiler.Names(), ", ")+" (default: the first that is installed)"),
			toggle("", "att", "record a thread trace, with rocprofv3"),
			toggle("", "dry-run", "print the command, and run nothing"),
		}, outputFlags(), jobFlags()),
		Action: recordAction,
	}
}

func recordAction(c *cli.Context) error {
	request, err := recordRequest(c)
	if err != nil {
		return err
	}
	r, err := newRunner(c)
	if err != nil {
		return err
	}
	paths, err := outputPaths(c, programName(request.Program))
	if err != nil {
		return err
	}
	if slices.ContainsFunc(paths, isStandardOutput) {
		return usagef("the program keeps standard output, so -o - cannot go with record")
	}
	request.Dir = freeName(captureName(paths[0]))
	plan, err := profiler.Plan(request)
	if _, isUsageError := errors.AsType[profiler.UsageError](err); isUsageError {
		return usageError{err}
	}
	switch {
	case err != nil:
		return err
	case !plan.LeavesTimeline && !plan.AsksForHelp && c.IsSet("output"):
		return usagef("this use of %s leaves no trace, so -o %s would not be written; leave it out", plan.Argv[0], paths[0])
	case c.Bool("dry-run"):
		_, err = fmt.Println(plan)
		return err
	case !plan.LeavesTimeline:
		return r.justRun(plan)
	}
	return r.record(request, paths, newOutputGuard(nil, !c.IsSet("output")))
}

func recordRequest(c *cli.Context) (profiler.Request, error) {
	request := profiler.Request{With: c.String("with"), ThreadTrace: c.Bool("att"), Words: c.Args().Slice(), DryRun: c.Bool("dry-run")}
	if i := slices.Index(request.Words, "--"); i >= 0 {
		request.Words, request.Program = request.Words[:i], request.Words[i+1:]
	}
	if request.With == "" && len(request.Words) > 0 {
		return request, usagef("%s: put -- before the program, and --with PROFILER before a profiler's arguments", request.Words[0])
	}
	return request, nil
}

// programName returns what the output is called by default. A word that names no program
// may be a whole command line or a variable, whose secrets must stay out of names and messages.
func programName(program []string) string {
	if len(program) == 0 || isMissing(program[0]) && strings.ContainsAny(program[0], "= \t") {
		return "trace"
	}
	return baseName(program[0])
}

func isMissing(program string) bool {
	_, notHere := os.Stat(program)
	_, notOnPath := exec.LookPath(program)
	return notHere != nil && notOnPath != nil
}

// captureName returns the folder for the profiler's own files, beside the output.
func captureName(output string) string {
	if info, err := os.Stat(output); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		output = filepath.Base(output) // a device
	}
	stem := strings.TrimSuffix(filepath.Clean(output), ".gz")
	return strings.TrimSuffix(stem, filepath.Ext(stem)) + ".capture"
}

// freeName returns name, or name with the lowest number that no file has.
func freeName(name string) string {
	free := name
	for n := 2; ; n++ {
		if _, err := os.Lstat(free); err != nil {
			return free
		}
		free = fmt.Sprint(name, "-", n)
	}
}

// runProfiler runs a plan. A Ctrl-C meanwhile is meant for the program, and the next is for us.
func (r *runner) runProfiler(plan *profiler.Command) (profiler.Exit, error) {
	if err := context.Cause(r.ctx); err != nil {
		return profiler.Exit{}, err
	}
	leaveSignalsToProgram()
	exit, err := plan.Run()
	r.ctx = interruptible()
	return exit, err
}

func (r *runner) justRun(plan *profiler.Command) error {
	exit, err := r.runProfiler(plan)
	if err != nil {
		return err
	}
	if exit.Status == 0 && plan.Advice != "" {
		r.say(plan.Advice)
	}
	return exitStatus(exit.Status)
}

func (r *runner) record(request profiler.Request, paths []string, guard *outputGuard) error {
	out, err := r.create(guard, paths...) // a bad output is better found before a long run
	if err != nil {
		return err
	}
	defer out.close()
	// Ranks that start together race for the name.
	for err = fs.ErrExist; errors.Is(err, fs.ErrExist); {
		request.Dir = freeName(captureName(paths[0]))
		err = os.Mkdir(request.Dir, 0o777)
	}
	if err != nil {
		return fault.In(request.Dir, fmt.Errorf("cannot make the folder for the capture: %w", fault.Cause(err)))
	}
	defer os.Remove(request.Dir) // only if it is empty
	plan, err := profiler.Plan(request)
	if err != nil {
		return err
	}
	exit, err := r.runProfiler(plan)
	if err != nil {
		return err
	}
	capture := plan.Captured()
	switch {
	case len(capture.Paths) > 0:
		err = r.convertCapture(capture, out)
		if err != nil && exit.Status != 0 {
			err = fmt.Errorf("%s; %w", describeExit(plan, exit), err)
		} else if exit.Status != 0 {
			r.say(describeExit(plan, exit))
		}
	case !plan.AsksForHelp:
		err = explainNoCapture(request, plan, exit)
	}
	if err != nil {
		out.close() // report may end the process
		return exitStatus(cmp.Or(exit.Status, report(r.ctx, err)))
	}
	return exitStatus(exit.Status)
}

// describeExit words a failure. Profilers pass on the program's status, so it may be either's.
func describeExit(plan *profiler.Command, exit profiler.Exit) string {
	if exit.Signal != 0 {
		return fmt.Sprintf("%s was ended by signal %d (%v)", plan.Argv[0], exit.Signal, exit.Signal)
	}
	return fmt.Sprintf("%s, or the program under it, failed with exit status %d", plan.Argv[0], exit.Status)
}

func explainNoCapture(request profiler.Request, plan *profiler.Command, exit profiler.Exit) error {
	switch {
	case exit.Status == 0:
		return fmt.Errorf("%s succeeded but wrote no profile; unless its own messages name a cause, the program did no GPU work", plan.Argv[0])
	case len(request.Program) > 0 && isMissing(request.Program[0]):
		return fmt.Errorf("the program after -- was not found: %s, and wrote no profile", describeExit(plan, exit))
	case exit.Signal != 0:
		return fmt.Errorf("%s, and wrote no profile", describeExit(plan, exit))
	}
	return fmt.Errorf("%s, and wrote no profile; any message of its own is above", describeExit(plan, exit))
}

func (r *runner) convertCapture(capture profiler.Capture, out *outputs) error {
	for _, folder := range capture.Mixed {
		r.say("warning: " + folder + " also holds files from before this run, and any profile among them is converted too")
	}
	var inputs []string
	for _, path := range capture.Paths {
		inputs = append(inputs, profiler.Export(r.ctx, path))
	}
	for _, path := range slices.Concat(capture.Paths, inputs) {
		out.guard.addInput(path)
	}
	kept := "the raw capture is kept in " + strings.Join(capture.Paths, ", ")
	if err := r.convert(inputs, out); err != nil {
		return fmt.Errorf("%w; %s", err, kept)
	}
	r.say(kept)
	return nil
}
