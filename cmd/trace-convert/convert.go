package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/sinks"
)

func convertFlags() []cli.Flag {
	return append([]cli.Flag{
		&cli.StringSliceFlag{
			Name: "output", Aliases: []string{"o"}, KeepSpace: true, DefaultText: "NAME.pftrace",
			Usage: "write to `FILE`, or to standard output for -; may be repeated",
		},
		&cli.StringFlag{Name: "format", Usage: "write `FORMAT` whatever the output's name: " + strings.Join(sinks.Formats(), ", ")},
	}, jobFlags()...)
}

func convertAction(c *cli.Context) error {
	if c.NArg() == 0 && c.NumFlags() == 0 {
		return cli.ShowAppHelp(c)
	}
	inputs, err := inputsOf(c)
	if err != nil {
		return err
	}
	paths, err := outputPaths(c, inputs[0])
	if err != nil {
		return err
	}
	var outputs []convert.Sink
	for _, path := range paths {
		sink, err := sinks.Create(path, sinks.Options{Format: c.String("format")})
		if err != nil {
			return asUsage(err)
		}
		defer sink.Close()
		outputs = append(outputs, sink)
	}
	report, err := runJob(c, inputs, outputs...)
	if err != nil {
		return err
	}
	say(c, fmt.Sprintf("wrote %s and %s to %s", human.Plural(report.Total(), "event"), human.Plural(report.Arrows, "arrow"), describe(paths)))
	return nil
}

// asUsage blames the command line for an unknown format.
func asUsage(err error) error {
	if errors.Is(err, sinks.ErrFormat) {
		return usageError{err}
	}
	return err
}

func outputPaths(c *cli.Context, firstInput string) ([]string, error) {
	paths := c.StringSlice("output")
	if len(paths) > 1 && c.IsSet("format") {
		return nil, usagef("--format goes with one -o; with several, each name picks its own format")
	}
	for i, path := range paths {
		if path == "" {
			return nil, usagef("-o needs a file name")
		}
		if slices.ContainsFunc(paths[:i], func(p string) bool { return filepath.Clean(p) == filepath.Clean(path) }) {
			return nil, usagef("%s is given as an output twice", path)
		}
	}
	if len(paths) > 0 {
		return paths, nil
	}
	format := "perfetto"
	if c.IsSet("format") {
		format = c.String("format")
	}
	ending, err := sinks.Ending(format)
	return []string{baseName(firstInput) + ending}, asUsage(err)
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

// describe lists outputs with their sizes.
func describe(paths []string) string {
	var list []string
	for _, path := range paths {
		if path == "-" {
			path = "standard output"
		} else if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			path += " (" + human.Bytes(info.Size()) + ")"
		}
		list = append(list, path)
	}
	return strings.Join(list, ", ")
}
