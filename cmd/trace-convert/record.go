package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/internal/profiler"
	"github.com/traceconvert/trace-convert/sinks"
)

func recordCommand() *cli.Command {
	return &cli.Command{
		Name:      "record",
		Usage:     "run a program under a profiler, and convert what it wrote",
		UsageText: "trace-convert [record] [flags] [--with PROFILER [ITS ARGUMENT]...] -- PROGRAM [ARGUMENT]...",
		Description: "Our flags come first. The words between --with PROFILER and -- go to the profiler.\n" +
			"rocsys, which is ROCm Systems Profiler, takes a verb: " + strings.Join(profiler.RocsysVerbs(), ", ") + ".",
		Flags:  slices.Concat(profilerFlags(""), outputFlags(), jobFlags()),
		Action: recordAction,
	}
}

// profilerFlags are those of the verbs that run a program.
func profilerFlags(category string) []cli.Flag {
	return []cli.Flag{
		text(category, "with", "use `PROFILER`: "+strings.Join(profiler.Names(), ", ")+" (default: the first that is installed)"),
		toggle(category, "att", "record a thread trace, with rocprofv3"),
		toggle(category, "dry-run", "print the command, and run nothing"),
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
	if output := misplacedOutput(request.Words); output != "" {
		r.say(fmt.Sprintf("warning: -o %s comes after --with, so %s writes its raw capture there; our flags go first", output, request.With))
	}
	plan, err := planRun(request, captureName(paths[0]))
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

// misplacedOutput returns an output among a profiler's arguments that is named like one of ours, or "".
func misplacedOutput(words []string) string {
	for i := 1; i < len(words); i++ {
		if words[i-1] != "-o" && words[i-1] != "--output" {
			continue
		}
		for _, format := range sinks.Formats() {
			ending, _ := sinks.Ending(format) // which knows every one of Formats
			if strings.HasSuffix(strings.TrimSuffix(words[i], ".gz"), ending) {
				return words[i]
			}
		}
	}
	return ""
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

// planRun returns the command that would record into the next free folder of a name.
func planRun(request profiler.Request, captureName string) (*profiler.Command, error) {
	request.Dir = freeName(captureName)
	plan, err := profiler.Plan(request)
	if _, isUsageError := errors.AsType[profiler.UsageError](err); isUsageError {
		return nil, usageError{err}
	}
	return plan, err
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
	run, err := r.capture(request, captureName(paths[0]))
	if err != nil {
		return err
	}
	switch {
	case len(run.capture.Paths) > 0:
		err = r.convertCapture(run.capture, out)
		if err != nil && run.exit.Status != 0 {
			err = fmt.Errorf("%s; %w", describeExit(run.plan, run.exit), err)
		} else if run.exit.Status != 0 {
			r.say(describeExit(run.plan, run.exit))
		}
	case !run.plan.AsksForHelp:
		err = explainNoCapture(request, run.plan, run.exit)
	}
	if err != nil {
		out.close() // failRun may end the process
		return r.failRun(run.exit, err)
	}
	return exitStatus(run.exit.Status)
}

// A recording is one finished run of a profiler.
type recording struct {
	plan *profiler.Command
	exit profiler.Exit
	// dir is the folder that the run was given.
	dir     string
	capture profiler.Capture
}

// capture runs the profiler once, with the next free folder of a name.
func (r *runner) capture(request profiler.Request, captureName string) (recording, error) {
	// Ranks that start together race for the name.
	err := fs.ErrExist
	for errors.Is(err, fs.ErrExist) {
		request.Dir = freeName(captureName)
		err = os.Mkdir(request.Dir, 0o777)
	}
	if err != nil {
		return recording{}, fault.In(request.Dir, fmt.Errorf("cannot make the folder for the capture: %w", fault.Cause(err)))
	}
	defer os.Remove(request.Dir) // only if it is empty
	plan, err := profiler.Plan(request)
	if err != nil {
		return recording{}, err
	}
	exit, err := r.runProfiler(plan)
	if err != nil {
		return recording{}, err
	}
	return recording{plan: plan, exit: exit, dir: request.Dir, capture: plan.Captured()}, nil
}

// failRun prints an error, and returns the profiler's status if that failed, or else the error's.
func (r *runner) failRun(exit profiler.Exit, err error) error {
	return exitStatus(cmp.Or(exit.Status, report(r.ctx, err)))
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

// capturedInputs returns the inputs to read for a capture, which it exports if need be.
func (r *runner) capturedInputs(capture profiler.Capture) (inputs []string) {
	for _, folder := range capture.Mixed {
		r.say("warning: " + folder + " also holds files from before this run, and any profile among them is converted too")
	}
	bar := r.startBar("exporting", len(capture.Paths))
	defer bar.stop()
	for i, path := range capture.Paths {
		inputs = append(inputs, profiler.Export(r.ctx, path))
		bar.set(i, 1)
	}
	return inputs
}

func describeCaptures(paths []string) string {
	return "the raw capture is kept in " + strings.Join(paths, ", ")
}

func (r *runner) convertCapture(capture profiler.Capture, out *outputs) error {
	inputs := r.capturedInputs(capture)
	for _, path := range slices.Concat(capture.Paths, inputs) {
		out.guard.addInput(path)
	}
	if err := r.convert(inputs, out); err != nil {
		return fmt.Errorf("%w; %s", err, describeCaptures(capture.Paths))
	}
	r.say(describeCaptures(capture.Paths))
	return nil
}
