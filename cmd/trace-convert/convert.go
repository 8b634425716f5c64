package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/sinks"
)

func convertFlags() []cli.Flag {
	return slices.Concat(outputFlags(), []cli.Flag{
		&cli.StringFlag{Name: "out-dir", Usage: "convert each input on its own, in parallel, into `DIR`"},
	}, jobFlags())
}

// outputFlags are those of the verbs that write a trace.
func outputFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{
			Name: "output", Aliases: []string{"o"}, KeepSpace: true, DefaultText: "NAME.pftrace",
			Usage: "write to `FILE`; may be repeated; - is standard output, except with record",
		},
		&cli.StringFlag{Name: "format", Usage: "write `FORMAT` whatever the output's name: " + strings.Join(sinks.Formats(), ", ")},
		&cli.StringFlag{Name: "split", Usage: "cut timelines into one file for each `PIECE`: a time (10s), a size (200MB) or process"},
		clipFlag(),
		&cli.StringFlag{Name: "dialect", Usage: "write JSON with the categories of `TOOL`, for programs that analyse its traces: " + sinks.DialectPyTorch},
	}
}

func convertAction(c *cli.Context) error {
	if c.NArg() == 0 && c.NumFlags() == 0 {
		return cli.ShowAppHelp(c)
	}
	r, err := newRunner(c)
	if err := cmp.Or(err, needInputs(c)); err != nil {
		return err
	}
	warnOfNewerCaptures(c, c.Args().Slice())
	if c.IsSet("out-dir") {
		return convertEach(c, r)
	}
	paths, err := outputPaths(c, baseName(c.Args().First()))
	if err != nil {
		return err
	}
	out, err := r.create(newOutputGuard(c.Args().Slice(), !c.IsSet("output")), paths...)
	if err != nil {
		return err
	}
	defer out.close()
	return r.convert(c.Args().Slice(), out)
}

// convert is run with the closing line.
func (r *runner) convert(inputs []string, out *outputs) error {
	report, err := r.run(inputs, out.sinks...)
	if err != nil {
		return err
	}
	events := human.Plural(report.Total(), "event")
	if out.areDigests() {
		r.say(fmt.Sprintf("read %s, and wrote %s", events, describe(out.written)))
	} else {
		r.say(fmt.Sprintf("wrote %s and %s to %s", events, human.Plural(report.Arrows, "arrow"), describe(out.written)))
	}
	return nil
}

// baseName returns an input's name without its folder and its endings.
func baseName(input string) string {
	if input == "-" {
		return "trace"
	}
	if abs, err := filepath.Abs(input); err == nil {
		input = abs
	}
	name := filepath.Base(input)
	if info, err := os.Stat(input); err == nil && info.IsDir() {
		return name
	}
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".gz"), ".zst")
	if stem := strings.TrimSuffix(name, filepath.Ext(name)); stem != "" {
		return stem
	}
	return name
}
