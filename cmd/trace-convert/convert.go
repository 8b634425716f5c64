package main

import (
	"cmp"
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
	return slices.Concat(outputFlags(), []cli.Flag{
		&cli.StringFlag{Name: "out-dir", Usage: "convert each input on its own, in parallel, into `DIR`"},
	}, jobFlags())
}

// outputFlags are those of the verbs that write a trace.
func outputFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{
			Name: "output", Aliases: []string{"o"}, KeepSpace: true, DefaultText: "NAME.pftrace",
			Usage: "write to `FILE`, or to standard output for -; may be repeated",
		},
		&cli.StringFlag{Name: "format", Usage: "write `FORMAT` whatever the output's name: " + strings.Join(sinks.Formats(), ", ")},
		&cli.StringFlag{Name: "split", Usage: "cut timelines into numbered pieces of this `TIME`"},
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
	if c.IsSet("out-dir") {
		return convertEach(c, r)
	}
	paths, err := outputPaths(c, baseName(c.Args().First()))
	if err != nil {
		return err
	}
	out, err := r.create(paths...)
	if err != nil {
		return err
	}
	defer out.close()
	return r.convert(c.Args().Slice(), out)
}

// outputs are the sinks of one conversion, and the files that they have made.
type outputs struct {
	sinks   []convert.Sink
	written []string
}

func (r *runner) create(paths ...string) (*outputs, error) {
	out, opts := &outputs{}, r.writing
	opts.Committed = func(path string) { out.written = append(out.written, path) }
	for _, path := range paths {
		sink, err := sinks.Create(path, opts)
		if err != nil {
			out.close()
			return nil, err
		}
		out.sinks = append(out.sinks, sink)
	}
	return out, nil
}

func (o *outputs) close() {
	for _, sink := range o.sinks {
		sink.Close()
	}
}

// convert is run with the closing line.
func (r *runner) convert(inputs []string, out *outputs) error {
	report, err := r.run(inputs, out.sinks...)
	if err == nil {
		r.say(fmt.Sprintf("wrote %s and %s to %s", human.Plural(report.Total(), "event"), human.Plural(report.Arrows, "arrow"), describe(out.written)))
	}
	return err
}

// outputPaths returns the outputs that the flags name, or else one called name.
func outputPaths(c *cli.Context, name string) ([]string, error) {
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
	ending, err := defaultEnding(c)
	return []string{name + ending}, err
}

func defaultEnding(c *cli.Context) (string, error) {
	if c.IsSet("format") {
		return sinks.Ending(c.String("format"))
	}
	return sinks.Ending("perfetto")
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
