package main

import (
	"runtime/debug"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/traceconvert/trace-convert/internal/lazy"
)

// version is set by the Makefile.
var version string

const description = `Converts GPU profiles into Perfetto or Chrome JSON traces, exact to the
nanosecond, with every launch tied to its GPU work.

An INPUT is a file, a profiler's output folder, a tar or zip archive, or - for
standard input. It is recognised by its content: nvprof and Nsight Systems, also
as CSV; rocprofv3, older rocprof, rocmProfileData, ROCm Systems Profiler and ATT
thread traces; PyTorch, JAX, TensorFlow and ONNX Runtime; any Chrome JSON or
Perfetto. Several inputs merge.

The name of an output picks its format: .pftrace (best for large traces) or
.json, each also with .gz, for https://ui.perfetto.dev; .rcv for the ROCprof
Compute Viewer; .parquet for queries; .pprof for flame graphs.

A TIME is written 1.5s, 200ms, 10% or, for a thread trace, in cycles.`

const exitSummary = "Exit codes: 0 done, 1 failed, 2 wrong usage, 3 a check failed."

// The help would spell a flag that may be repeated twice over.
func init() {
	plain := cli.FlagStringer
	repetition := lazy.Regexp(` \[ -[^]]* \]`)
	cli.FlagStringer = func(f cli.Flag) string { return repetition().ReplaceAllString(plain(f), "") }
}

func newApp() *cli.App {
	app := &cli.App{
		Name:        "trace-convert",
		Usage:       "convert GPU profiles for trace viewers",
		UsageText:   "trace-convert INPUT... [-o OUT]... [flags]\ntrace-convert COMMAND INPUT... [flags]\ntrace-convert [record] [flags] -- PROGRAM [ARGUMENT]...",
		Description: description + "\n\n" + exitSummary,
		Version:     buildVersion(),
		Flags:       convertFlags(),
		Action:      convertAction,
		Commands:    []*cli.Command{statsCommand(), diffCommand(), infoCommand(), openCommand(), recordCommand(), manualCommand()},

		CustomAppHelpTemplate: withExamples(cli.AppHelpTemplate, ""),

		DisableSliceFlagSeparator: true,                         // a path may hold a comma
		ExitErrHandler:            func(*cli.Context, error) {}, // main decides how to exit
		OnUsageError:              onUsageError,
	}
	for _, c := range app.Commands {
		c.OnUsageError, c.HideHelpCommand = onUsageError, true
		c.CustomHelpTemplate = withExamples(cli.CommandHelpTemplate, c.Name)
	}
	// The other verbs warn by themselves, since their words need not be inputs.
	for _, verb := range []string{"diff", "info", "open"} {
		app.Command(verb).Before = func(c *cli.Context) error {
			warnOfNewerCaptures(c, slices.Concat(c.Args().Slice(), c.StringSlice("vs")))
			return nil
		}
	}
	return app
}

func onUsageError(_ *cli.Context, err error, _ bool) error { return usageError{err} }

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok {
		return info.Main.Version
	}
	return version
}
