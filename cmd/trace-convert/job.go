package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/sources"
)

// jobFlags are those of every verb that reads a trace.
func jobFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "group-by", Value: "stream", Usage: "give AMD's kernels a row per `ROW`: stream or queue"},
		&cli.StringFlag{Name: "project", Value: "thread", Usage: "give a range the launches of its `SCOPE`: thread, or process for those outside any range"},
		&cli.BoolFlag{Name: "salvage", Usage: "keep what is readable of an input that is cut short", DisableDefaultText: true},
		&cli.BoolFlag{Name: "strict", Usage: "exit 3 and write nothing if a timed record would be left out", DisableDefaultText: true},
		&cli.BoolFlag{Name: "quiet", Aliases: []string{"q"}, Usage: "print nothing but errors", DisableDefaultText: true},
	}
}

func inputsOf(c *cli.Context) ([]string, error) {
	if c.NArg() == 0 {
		return nil, usagef("no input given; --help shows the usage")
	}
	return c.Args().Slice(), nil
}

// runJob reads inputs into outputs as the flags say, and prints the warnings.
func runJob(c *cli.Context, inputs []string, outputs ...convert.Sink) (*convert.Report, error) {
	job := convert.Job{Sinks: outputs, Strict: c.Bool("strict"), AcrossThreads: c.String("project") == "process"}
	opts := sources.Options{ByQueue: c.String("group-by") == "queue", Salvage: c.Bool("salvage")}
	if err := cmp.Or(oneOf(c, "group-by", "stream", "queue"), oneOf(c, "project", "thread", "process")); err != nil {
		return nil, err
	}
	for _, path := range inputs {
		source, err := sources.Open(c.Context, path, opts)
		if err != nil {
			return nil, err
		}
		defer source.Close()
		job.Sources = append(job.Sources, source)
	}
	bar := newProgressBar(c)
	job.Progress = bar.set
	report, err := convert.Run(c.Context, job)
	bar.clear()
	if errors.Is(err, convert.ErrStrict) {
		return nil, strictError(report)
	}
	if err != nil {
		return nil, err
	}
	warn(c, report.Trace)
	return report, nil
}

// strictError names the losses, so that they show under -q too.
func strictError(report *convert.Report) error {
	var list string
	for _, in := range report.Trace.Inputs {
		for _, loss := range slices.Concat(in.Losses, in.Flaws) {
			list += fmt.Sprintf("; %s: %s", in.Path, countOf(loss))
		}
	}
	return fmt.Errorf("--strict: %w%s", convert.ErrStrict, list)
}

// oneOf checks that a flag is unset or one of the choices.
func oneOf(c *cli.Context, flag string, choices ...string) error {
	if value := c.String(flag); c.IsSet(flag) && !slices.Contains(choices, value) {
		return usagef("--%s cannot be %q; the choices are %s", flag, value, strings.Join(choices, ", "))
	}
	return nil
}
