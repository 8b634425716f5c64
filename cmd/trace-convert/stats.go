package main

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/traceconvert/trace-convert/sinks/stats"
)

func statsCommand() *cli.Command {
	return &cli.Command{
		Name:      "stats",
		Usage:     "say where the time went",
		UsageText: "trace-convert stats INPUT... [--report NAME] [--format FORMAT] [flags]",
		Flags: slices.Concat(reportFlags(), []cli.Flag{
			text("", "by", "split each row by `PART`: process, device or stream"),
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write to `FILE`, whose ending picks the format, and not to standard output"},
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

func statsAction(c *cli.Context) error {
	path := cmp.Or(c.String("output"), "-")
	opts, err := reportOptions(c, path)
	if err != nil {
		return err
	}
	r, err := newRunner(c)
	if err := cmp.Or(err, needInputs(c)); err != nil {
		return err
	}
	sink, err := stats.Create(path, opts)
	if err != nil {
		return err
	}
	defer sink.Close()
	_, err = r.run(c.Args().Slice(), sink)
	return err
}

func reportOptions(c *cli.Context, path string) (stats.Options, error) {
	f := &flags{Context: c}
	byEnding := map[string]string{".csv": "csv", ".json": "json", ".md": "markdown"}[strings.ToLower(filepath.Ext(path))]
	opts := stats.Options{
		Reports: values(f, "report", parseName), Format: cmp.Or(c.String("format"), byEnding),
		Top: int(value(f, "top", parseNumber)), By: c.String("by"),
	}
	if width, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil && path == "-" {
		opts.TerminalWidth = cmp.Or(width, 80)
	}
	return opts, cmp.Or(f.err, opts.Check())
}
