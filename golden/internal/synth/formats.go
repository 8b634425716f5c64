package synth

import (
	"cmp"
	"flag"
	"fmt"
)

var writers = map[string]func(path string, run Run) error{
	"nvprof":       WriteNvprof,
	"nsys":         func(path string, run Run) error { return WriteNsys(path, run) },
	"rocpd":        func(path string, run Run) error { return WriteRocpd(path, run) },
	"rocprof-json": WriteRocprofJSON,
	"rocprof-csv":  WriteRocprofCSV,
}

// Write writes a run in the named format.
func Write(format, path string, run Run) error {
	write, ok := writers[format]
	if !ok {
		return fmt.Errorf("no generator for the format %q", format)
	}
	return write(path, run)
}

// TrainingFlags returns a training run that a command line describes.
func TrainingFlags(flags *flag.FlagSet) *Training {
	var t Training
	flags.IntVar(&t.Events, "events", 0, "the number of events; if 0, -steps counts")
	flags.IntVar(&t.Steps, "steps", 3, "the number of training steps")
	flags.IntVar(&t.Layers, "layers", 4, "the number of layers")
	flags.Uint64Var(&t.Seed, "seed", 0, "picks the jitter")
	flags.Float64Var(&t.Slower, "slower", 0, "the share by which one kernel is slower")
	flags.BoolVar(&t.NoRanges, "no-ranges", false, "leave out ranges and marks")
	return &t
}

// Generate writes the training run in the named format or, for "att", a thread trace
// with t.Events instructions.
func (t Training) Generate(format, path string) error {
	if format == "att" {
		return WriteThreadTrace(path, cmp.Or(t.Events, 20_000))
	}
	return Write(format, path, t.Run())
}
