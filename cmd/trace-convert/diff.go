package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sinks/stats"
)

var errRegression = errors.New("--fail-above")

func diffCommand() *cli.Command {
	return &cli.Command{
		Name:  "diff",
		Usage: "compare runs, each a trace or saved stats --format json",
		UsageText: "trace-convert diff BEFORE AFTER [--fail-above 5%] [flags]\n" +
			"trace-convert diff BEFORE... --vs AFTER... [--fail-above 5%] [flags]",
		Flags: slices.Concat([]cli.Flag{
			&cli.StringSliceFlag{
				Name: "vs", KeepSpace: true,
				Usage: "compare the inputs before this flag with the `INPUTS` after it; each file or folder is one run",
			},
			text("", "fail-above", "exit 3 if a step, a kernel, a graph, a range, GPU time or a wave grows by over `PERCENT`, or nothing can be compared"),
		}, reportFlags(diffReports), []cli.Flag{
			list("", "by", "split each row by these `PARTS`: "+strings.Join(diffParts, ", ")),
			&cli.StringSliceFlag{
				Name: "output", Aliases: []string{"o"}, KeepSpace: true,
				Usage: "write to `FILE`, whose ending picks the format, and not to standard output; may be repeated",
			},
		}, jobFlags()),
		Action: diffAction,
	}
}

func diffAction(c *cli.Context) error {
	beforePaths, afterPaths, err := diffSides(c)
	if err != nil {
		return err
	}
	f, limit := &flags{Context: c}, math.Inf(1)
	if c.IsSet("fail-above") {
		limit = value(f, "fail-above", parsePercent)
	}
	r, err := newRunner(c)
	if err := cmp.Or(f.err, err); err != nil {
		return err
	}
	// A bad output is better found before the inputs are read.
	out, err := r.createDiffOutputs(c, slices.Concat(beforePaths, afterPaths))
	if err != nil {
		return err
	}
	defer out.close()

	by := strings.Join(c.StringSlice("by"), ",")
	if isByFile(c) {
		return usagef("diff takes each input as one run already; leave out --by file")
	}
	bar := r.startBar(r.activity, len(beforePaths)+len(afterPaths))
	defer bar.stop()
	reader := &sideReader{runner: r, by: by, bar: bar}
	before, err := reader.read(beforePaths)
	if err != nil {
		return err
	}
	after, err := reader.read(afterPaths)
	if err != nil {
		return err
	}
	warnings, err := stats.CheckComparable(before, after, reader.by)
	if err != nil {
		return usageError{err}
	}
	for _, warning := range warnings {
		r.say("warning: " + warning)
	}

	diff := stats.Compare(before, after, limit)
	if err := out.write(diff, reader.inputs); err != nil {
		return err
	}
	// CSV has no place for the notes, and nobody reads those of JSON while the command runs.
	if !out.isForPeople {
		for _, note := range diff.Notes(values(f, "report", parseName)) {
			r.say(note)
		}
	}
	if line := diff.FailureLine(); line != "" {
		return fmt.Errorf("%w %g%%: %s", errRegression, limit, line)
	}
	return nil
}

// A sideReader reads the runs of each side of a diff, one after another.
type sideReader struct {
	runner *runner
	by     string
	bar    *progressBar
	// done counts the paths that it has read.
	done int
	// inputs are those of all the traces that it has read.
	inputs []*event.Input
}

func (s *sideReader) read(paths []string) (*stats.Baseline, error) {
	side := &stats.Baseline{}
	for _, path := range paths {
		runs, err := s.readInput(path)
		if err != nil {
			return nil, err
		}
		side.Append(runs)
		s.bar.set(s.done, 1)
		s.done++
	}
	return side, nil
}

// readInput returns the runs of saved statistics, or the one run of a trace.
func (s *sideReader) readInput(path string) (*stats.Baseline, error) {
	runs := &stats.Baseline{}
	err := runs.Load(path)
	if !errors.Is(err, stats.ErrNotBaseline) {
		return runs, err
	}
	report, err := s.runner.asJob(s.bar, s.done).run([]string{path}, runs.SinkBy(s.by))
	if err != nil {
		return nil, err
	}
	s.inputs = append(s.inputs, report.Trace.Inputs...)
	return runs, nil
}

// diffOutputs are the places that a diff is printed to.
type diffOutputs struct {
	files []*stats.DiffOutput
	// isForPeople says that one of them is a table, Markdown or a page.
	isForPeople bool
}

func (r *runner) createDiffOutputs(c *cli.Context, inputs []string) (*diffOutputs, error) {
	paths, err := namedOutputs(c)
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		paths = []string{"-"}
	}
	out := &diffOutputs{}
	if err := r.addReportOutputs(c, out, paths, r.newReportGuard(inputs)); err != nil {
		return nil, err
	}
	return out, nil
}

func (o *diffOutputs) add(path string, opts stats.Options) error {
	file, err := stats.CreateDiff(path, opts)
	if err != nil {
		return err
	}
	o.files = append(o.files, file)
	if opts.Format == "table" || opts.Format == "markdown" || opts.Format == "html" {
		o.isForPeople = true
	}
	return nil
}

// write makes no file appear until all are written.
func (o *diffOutputs) write(diff *stats.Diff, inputs []*event.Input) error {
	for _, file := range o.files {
		if err := file.Write(diff, inputs); err != nil {
			return err
		}
	}
	for _, file := range o.files {
		if err := file.Commit(); err != nil {
			return err
		}
	}
	return nil
}

func (o *diffOutputs) close() {
	for _, file := range o.files {
		_ = file.Close() // write has reported whatever went wrong
	}
}
