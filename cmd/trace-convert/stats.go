package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/traceconvert/trace-convert/sinks/stats"
)

// recordingProgram is the heading of the flags that go with a program.
const recordingProgram = "Recording a program:"

func statsCommand() *cli.Command {
	return &cli.Command{
		Name:  "stats",
		Usage: "say where the time went",
		UsageText: "trace-convert stats INPUT... [--report NAME] [--format FORMAT] [flags]\n" +
			"trace-convert stats [--runs N] [flags] [--with PROFILER [ITS ARGUMENT]...] -- PROGRAM [ARGUMENT]...",
		Flags: slices.Concat(reportFlags(stats.Reports()), []cli.Flag{
			list("", "by", "split each row by these `PARTS`: "+strings.Join(statsParts, ", ")+"; or file, which takes each input as a run of its own"),
			&cli.StringSliceFlag{
				Name: "output", Aliases: []string{"o"}, KeepSpace: true,
				Usage: "write to `FILE`, whose ending picks the format, and not to standard output; may be repeated",
			},
			text("", "out-dir", "write a file for each input or run into `DIR`"),
			text(recordingProgram, "runs", "run the program `N` times, and report on each run (default: 1)"),
		}, profilerFlags(recordingProgram), jobFlags()),
		Action: statsAction,
	}
}

// reportFlags are those of stats and diff.
func reportFlags(reports []string) []cli.Flag {
	return []cli.Flag{
		list("", "report", "print these `REPORTS`: "+strings.Join(reports, ", ")),
		text("", "format", "print as `FORMAT`: table (default), csv, json, markdown or html"),
		text("", "top", "print only the `N` largest rows of each report, in any format"),
	}
}

// reportEndings has the format that each ending of a report's file picks. Any other picks a table.
var reportEndings = map[string]string{
	".csv": "csv", ".json": "json", ".md": "markdown", ".markdown": "markdown", ".html": "html", ".htm": "html",
}

// foreignEndings promise content that no report has.
var foreignEndings = []string{
	".pftrace", ".perfetto-trace", ".pb", ".proto", ".rcv", ".parquet", ".pprof", ".db", ".sqlite",
	".xml", ".svg", ".png", ".pdf", ".xls", ".xlsx", ".tsv", ".jsonl", ".yaml", ".yml",
}

func statsAction(c *cli.Context) error {
	paths, err := namedOutputs(c)
	if err != nil {
		return err
	}
	if len(paths) == 0 {
		paths = []string{"-"}
	}
	r, err := newRunner(c)
	if err := cmp.Or(err, checkOutDir(c)); err != nil {
		return err
	}
	if r.isRecording(c) {
		return r.recordStats(c, paths)
	}
	inputs := c.Args().Slice()
	if i := slices.Index(inputs, "--"); i >= 0 {
		inputs = slices.Delete(inputs, i, i+1)
	}
	if len(inputs) == 0 {
		return errNoInput
	}
	warnOfNewerCaptures(c, inputs)
	if c.IsSet("out-dir") {
		return r.reportEach(c, inputs)
	}
	if isByFile(c) {
		if err := checkDistinctRuns(inputs); err != nil {
			return err
		}
	}
	out, err := r.createReports(c, paths, r.newReportGuard(inputs), false)
	if err != nil {
		return err
	}
	defer out.close()
	var runs []runInputs
	for _, input := range inputs {
		runs = append(runs, runInputs{name: input, paths: []string{input}})
	}
	return out.write(r, runs)
}

// checkDistinctRuns refuses an input that is given twice, since the runs would seem to agree more than they do.
func checkDistinctRuns(inputs []string) error {
	seen := map[string]bool{}
	for _, input := range inputs {
		path := realPath(input)
		if seen[path] {
			return usagef("%s is given twice; each input is one run", input)
		}
		seen[path] = true
	}
	return nil
}

func (r *runner) newReportGuard(inputs []string) *outputGuard {
	guard := newOutputGuard(inputs, false)
	// Most reports bear no mark of ours, so it is enough that a file is no profile.
	guard.isReplaceable = func(path string) bool { return !r.isProfile(path) }
	return guard
}

// checkReportOutput returns the options for a report's path, if that may be written.
func (r *runner) checkReportOutput(c *cli.Context, path string, guard *outputGuard) (stats.Options, error) {
	opts, err := reportOptions(c, path)
	if err != nil {
		return opts, err
	}
	ending := contentEnding(path)
	if slices.Contains(foreignEndings, ending) {
		return opts, usagef("%s: %s writes no %s files; end the name in .txt, .csv, .json, .md or .html", path, c.Command.Name, ending)
	}
	if promised, ok := reportEndings[ending]; ok && promised != opts.Format {
		r.say(fmt.Sprintf("warning: %s will hold the format %s, as --format asks, though its name says %s", path, opts.Format, promised))
	}
	return opts, guard.check(path)
}

func reportOptions(c *cli.Context, path string) (stats.Options, error) {
	f := &flags{Context: c}
	opts := stats.Options{
		Reports: values(f, "report", parseName), Format: cmp.Or(c.String("format"), reportEndings[contentEnding(path)]),
		Top: int(value(f, "top", parseNumber)), By: strings.Join(c.StringSlice("by"), ","),
	}
	if width, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil && path == "-" {
		opts.TerminalWidth = cmp.Or(width, 80)
	}
	return opts, cmp.Or(f.err, opts.Check())
}
