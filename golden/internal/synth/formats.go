package synth

import (
	"cmp"
	"flag"
	"fmt"
	"time"

	"github.com/traceconvert/trace-convert/golden/internal/rawatt"
)

var writers = map[string]func(path string, run Run) error{
	"nvprof":       WriteNvprof,
	"nsys":         func(path string, run Run) error { return WriteNsys(path, run) },
	"rocpd":        func(path string, run Run) error { return WriteRocpd(path, run) },
	"xplane":       WriteXPlane,
	"rpd":          func(path string, run Run) error { return WriteRPD(path, run, 3) },
	"rocprof-json": WriteRocprofJSON,
	"nvprof-csv":   WriteNvprofCSV,
	"nsys-csv":     WriteNsysCSV,
	"rocprof-csv":  WriteRocprofCSV,

	"rocprof-v1":     WriteRocprofV1,
	"rocprof-v1-csv": WriteRocprofV1CSV,
	"rocprof-v2":     WriteRocprofV2,

	"jax-json":            WriteJAXJSON,
	"tensorflow-timeline": WriteTensorFlowTimeline,
	"onnx-json":           WriteONNXProfile,
}

// rawGenerations holds the generation of GPUs for each format of raw thread traces.
var rawGenerations = map[string]int{"att-raw": 9, "att-raw-gfx11": 11, "att-raw-gfx12": 12}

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
	flags.IntVar(&t.Ranks, "ranks", 1, "for pytorch and job: the number of ranks; more than one make a folder")
	flags.Uint64Var(&t.Seed, "seed", 0, "picks the jitter")
	flags.Float64Var(&t.Slower, "slower", 0, "the share by which one kernel is slower")
	flags.BoolVar(&t.NoRanges, "no-ranges", false, "leave out ranges and marks")
	return &t
}

// Generate writes the training run in the named format. For "att" and the raw formats it
// writes a thread trace with t.Events instructions, and for "pytorch" a loop of PyTorch's own,
// with t.Events records: one file, or a folder of them if t.Ranks is more than 1. For "job" it
// writes a [Job] with skewed clocks, whose middle rank is slower by t.Slower.
func (t Training) Generate(format, path string) error {
	if format == "job" {
		return Job{
			Ranks: t.Ranks, Steps: t.Steps, Layers: t.Layers, Seed: t.Seed, Slower: t.Slower, Straggler: t.Ranks / 2,
			Skew: time.Second, StepRanges: !t.NoRanges,
		}.Write(path)
	}
	if t.Ranks > 1 && format != "pytorch" {
		return fmt.Errorf("the generator for the format %q writes one rank only", format)
	}
	if generation, isRaw := rawGenerations[format]; isRaw {
		return rawatt.Trace{Generation: generation, Engines: 4, Instructions: cmp.Or(t.Events, 20_000)}.Write(path)
	}
	switch format {
	case "att":
		return WriteThreadTrace(path, cmp.Or(t.Events, 20_000))
	case "pytorch":
		loop := PyTorch{Records: t.Events, Steps: t.Steps, Layers: t.Layers, Ranks: t.Ranks, Seed: t.Seed}
		if t.Ranks > 1 {
			return loop.WriteRanks(path)
		}
		_, err := loop.Write(path)
		return err
	}
	return Write(format, path, t.Run())
}
