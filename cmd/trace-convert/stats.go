package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/sinks/stats"
)

func statsCommand() *cli.Command {
	return &cli.Command{
		Name:      "stats",
		Usage:     "say where the time went",
		UsageText: "trace-convert stats INPUT... [--report NAME] [--format FORMAT] [flags]",
		Flags: slices.Concat(reportFlags(), []cli.Flag{
			list("", "by", "split each row by these `PARTS`: process, device, stream, rank, range, step, grid, shape"),
			&cli.StringSliceFlag{
				Name: "output", Aliases: []string{"o"}, KeepSpace: true,
				Usage: "write to `FILE`, whose ending picks the format, and not to standard output; may be repeated",
			},
		}, jobFlags()),
		Action: statsAction,
	}
}

// reportFlags are those of stats and diff.
func reportFlags() []cli.Flag {
	return []cli.Flag{
		list("", "report", "print these `REPORTS`: "+strings.Join(stats.Reports(), ", ")),
		text("", "format", "print as `FORMAT`: table (default), csv, json or markdown"),
		text("", "top", "print the `N` largest rows of each report"),
	}
}

// reportEndings has the format that each ending of a report's file picks. Any other picks a table.
var reportEndings = map[string]string{".csv": "csv", ".json": "json", ".md": "markdown", ".markdown": "markdown"}

// foreignEndings promise content that no report has.
var foreignEndings = []string{
	".pftrace", ".perfetto-trace", ".pb", ".proto", ".rcv", ".parquet", ".pprof", ".db", ".sqlite",
	".html", ".htm", ".xml", ".svg", ".png", ".pdf", ".xls", ".xlsx", ".tsv", ".jsonl", ".yaml", ".yml",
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
	if err := cmp.Or(err, needInputs(c)); err != nil {
		return err
	}
	guard := newOutputGuard(c.Args().Slice(), false)
	// Most reports bear no mark of ours, so it is enough that a file is no profile.
	guard.isReplaceable = func(path string) bool { return !r.inspect(path, func(convert.Source) bool { return true }) }
	out := &outputs{}
	defer out.close()
	for _, path := range paths {
		sink, err := r.createReport(c, path, guard)
		if err != nil {
			return err
		}
		out.sinks = append(out.sinks, sink)
	}
	_, err = r.run(c.Args().Slice(), out.sinks...)
	return err
}

func (r *runner) createReport(c *cli.Context, path string, guard *outputGuard) (convert.Sink, error) {
	opts, err := reportOptions(c, path)
	if err != nil {
		return nil, err
	}
	ending := contentEnding(path)
	if slices.Contains(foreignEndings, ending) {
		return nil, usagef("%s: stats writes no %s files; end the name in .txt, .csv, .json or .md", path, ending)
	}
	if promised, ok := reportEndings[ending]; ok && promised != opts.Format {
		r.say(fmt.Sprintf("warning: %s will hold the format %s, as --format asks, though its name says %s", path, opts.Format, promised))
	}
	if err := guard.check(path); err != nil {
		return nil, err
	}
	return stats.Create(path, opts)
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
