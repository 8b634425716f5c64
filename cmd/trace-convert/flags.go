package main

import (
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/sinks"
	"github.com/traceconvert/trace-convert/sources"
)

// The headings of flags in the help.
const (
	selecting = "Selecting:"
	merging   = "Merging:"
	reading   = "Reading:"
	resources = "Resources:"
)

func toggle(category, name, usage string, aliases ...string) cli.Flag {
	return &cli.BoolFlag{Category: category, Name: name, Usage: usage, Aliases: aliases, DisableDefaultText: true}
}

func text(category, name, usage string) cli.Flag {
	return &cli.StringFlag{Category: category, Name: name, Usage: usage}
}

// list is a flag that may be repeated, and whose values may be joined by commas.
func list(category, name, usage string, aliases ...string) cli.Flag {
	return &cli.StringSliceFlag{Category: category, Name: name, Usage: usage, Aliases: aliases}
}

// jobFlags are those of every verb that reads a trace.
func jobFlags() []cli.Flag {
	return []cli.Flag{
		toggle("", "strict", "exit 3, with no output, if a timed record would be left out or is damaged"),
		toggle("", "quiet", "print nothing on standard error but errors", "q"),

		text(selecting, "start", "keep what overlaps the window from this `TIME`"),
		text(selecting, "end", "keep what overlaps the window up to this `TIME`"),
		text(selecting, "range", "keep the span of the range `NAME` and of the GPU work that it launched; step also matches step 1, step 2 and so on"),
		text(selecting, "nth", "take the `N`-th range of that name; -1 is the last, and all takes each (default: 1)"),
		toggle(selecting, "owned", "keep only what the range launched, and not whatever ran meanwhile"),
		list(selecting, "only", "keep these `KINDS`: "+strings.Join(kindNames(), ", ")+"; or classes: "+strings.Join(classNames(), ", ")),
		list(selecting, "exclude", "drop these `KINDS` or classes"),
		text(selecting, "match", "keep the events whose name matches `REGEXP`"),
		text(selecting, "kernel", "read only a thread trace's dispatches whose kernel matches `REGEXP`"),
		text(selecting, "min-duration", "drop the slices shorter than `TIME`"),
		list(selecting, "pid", "keep the processes with these `NUMBERS`"),
		list(selecting, "device", "keep the GPUs with these `NUMBERS`"),
		list(selecting, "shader-engine", "keep a thread trace's shader engines with these `NUMBERS`", "se"),
		list(selecting, "simd", "keep a thread trace's SIMDs with these `NUMBERS`"),

		text(merging, "align", "line up inputs by `HOW`: clock, start, collectives or range:NAME (default: clock, if they share one)"),
		toggle(merging, "align-gpu", "correct a GPU whose clock is off, by shifting its work to just after the calls that launched it"),

		text(reading, "from", "read inputs as `FORMAT`, and of a folder only that: "+strings.Join(dialect.Readers, ", ")),
		text(reading, "group-by", "put AMD's kernels in rows by `WHAT`: stream (default) or queue"),
		text(reading, "project", "say whose launches a range owns, by `SCOPE`: thread, or process to add those of other threads that are in no range (default: thread; in the traces of PyTorch, JAX and TensorFlow 2, all threads)"),
		text(reading, "step", "take as steps the ranges called `NAME`, with or without a number, or those that match it as a pattern (default: ProfilerStep, or the main loop)"),
		text(reading, "communication", "count the kernels whose name matches `REGEXP` as communication too"),
		text(reading, "clock", "show a thread trace in real time, at `MHZ` or, with auto, as it recorded"),
		&cli.StringSliceFlag{
			Category: reading, Name: "att-code", KeepSpace: true,
			Usage: "take a raw thread trace's code from `PATH`: a code object (or PATH@ADDRESS), a folder of them, or a code.json",
		},
		text(reading, "att-decoder", "decode raw thread traces with AMD's librocprof-trace-decoder at `PATH`"),
		toggle(reading, "salvage", "keep what is readable of an input that is cut short or damaged"),

		text(resources, "memory", "hold this `SIZE` of events, and spill the rest (default: 128MiB)"),
		text(resources, "temp-dir", "spill and unpack in `DIR` (default: $TMPDIR)"),
	}
}

// newRunner reads the flags.
func newRunner(c *cli.Context) (*runner, error) {
	f := &flags{Context: c}
	scope := value(f, "project", oneOf(scopes...))
	r := &runner{
		ctx: c.Context, quiet: c.Bool("quiet"), inputFlags: inputFlags(c), activity: barLabel(c.Command.Name),
		job: convert.Job{
			Select: f.selection(), Align: value(f, "align", parseAlignment),
			Strict: c.Bool("strict"), AcrossThreads: scope == "process", OwnThreadOnly: scope == "thread",
			Step:          value(f, "step", parseName),
			Communication: value(f, "communication", parsePattern),
			Memory:        value(f, "memory", parseSize), TempDir: c.String("temp-dir"),
		},
		reading: sources.Options{
			ByQueue: value(f, "group-by", oneOf(groupings...)) == "queue", Salvage: c.Bool("salvage"),
			ShaderClock: value(f, "clock", parseClock), Decoder: c.String("att-decoder"), TempDir: c.String("temp-dir"),
			From: value(f, "from", oneOf(dialect.Readers...)), Code: strings.Join(c.StringSlice("att-code"), "\n"),
		},
		writing: f.writing(),
	}
	r.cut = newCutCommand(c)
	r.job.Align.GPUs = c.Bool("align-gpu")
	for _, name := range []string{"nth", "owned"} {
		if c.IsSet(name) && !c.IsSet("range") {
			return nil, usagef("--%s goes with --range", name)
		}
	}
	if f.err == nil && r.writing.Clip && !r.hasWindow() {
		return nil, usagef("--clip goes with --start, --end, --range, or --split by a time or a size")
	}
	if f.err != nil || !c.IsSet("temp-dir") {
		return r, f.err
	}
	if info, err := os.Stat(r.job.TempDir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s: --temp-dir needs a folder that exists", r.job.TempDir)
	}
	return r, nil
}

func (f *flags) writing() sinks.Options {
	opts := value(f, "split", parseSplit)
	opts.Format = f.String("format")
	opts.Clip = f.Bool("clip")
	opts.Dialect = value(f, "dialect", oneOf(sinks.DialectPyTorch))
	return opts
}

func (f *flags) selection() convert.Selection {
	onlyKinds, onlyClasses := f.kindsAndClasses("only")
	excludedKinds, excludedClasses := f.kindsAndClasses("exclude")
	return convert.Selection{
		Start: value(f, "start", convert.ParseTime), End: value(f, "end", convert.ParseTime),
		Range: value(f, "range", parseName), Nth: value(f, "nth", parseNth),
		EveryRange: f.String("nth") == everyRange, Owned: f.Bool("owned"),
		Only: onlyKinds, OnlyClasses: onlyClasses, Exclude: excludedKinds, ExcludeClasses: excludedClasses,
		Match: value(f, "match", regexp.Compile), MinDuration: value(f, "min-duration", convert.ParseTime),
		Kernel: value(f, "kernel", parsePattern),
		PIDs:   values(f, "pid", parseNumber), Devices: values(f, "device", parseNumber),
		Engines: values(f, "shader-engine", parseNumber), SIMDs: values(f, "simd", parseNumber),
	}
}

// flags parses the values of flags, and keeps the first mistake.
type flags struct {
	*cli.Context
	err error
}

func parsed[T any](f *flags, name, text string, parse func(string) (T, error)) T {
	v, err := parse(text)
	if err != nil && f.err == nil {
		f.err = usagef("--%s: %w", name, err)
	}
	return v
}

// value returns the zero value for a flag that is not given.
func value[T any](f *flags, name string, parse func(string) (T, error)) (v T) {
	if f.IsSet(name) {
		v = parsed(f, name, f.String(name), parse)
	}
	return v
}

func values[T any](f *flags, name string, parse func(string) (T, error)) (list []T) {
	for _, joined := range f.StringSlice(name) {
		for text := range strings.SplitSeq(joined, ",") {
			list = append(list, parsed(f, name, strings.TrimSpace(text), parse))
		}
	}
	return list
}
