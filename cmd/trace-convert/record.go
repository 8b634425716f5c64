package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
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
	name := "trace"
	if len(request.Program) > 0 {
		name = baseName(request.Program[0])
	}
	paths, err := outputPaths(c, name)
	if err != nil {
		return err
	}
	if slices.Contains(paths, "-") || slices.Contains(paths, "/dev/stdout") {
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

func (r *runner) justRun(plan *profiler.Command) error {
	leaveSignalsToProgram()
	status, err := plan.Run()
	if err != nil {
		return err
	}
	if status == 0 && plan.Next != "" {
		r.say("profile the rewritten program with: " + plan.Next)
	}
	return exitStatus(status)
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
	leaveSignalsToProgram()
	status, err := plan.Run()
	if err != nil {
		return err
	}
	// A Ctrl-C up to here was meant for the program. The next is for us.
	r.ctx = interruptible()
	if err := r.convertCapture(plan, out); err != nil {
		out.close() // report may end the process
		return exitStatus(cmp.Or(status, report(r.ctx, err)))
	}
	return exitStatus(status)
}

func (r *runner) convertCapture(plan *profiler.Command, out *outputs) error {
	captured := plan.Captured()
	switch {
	case len(captured) == 0 && plan.AsksForHelp:
		return nil
	case len(captured) == 0:
		return fmt.Errorf("%s wrote no profile; a program that does no GPU work or is killed can leave none", plan.Argv[0])
	}
	kept := "the raw capture is kept in " + strings.Join(captured, ", ")
	if err := r.convert(captured, out); err != nil {
		return fmt.Errorf("%w; %s", err, kept)
	}
	r.say(kept)
	return nil
}
