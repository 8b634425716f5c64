package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/sinks"
)

// outputs are the sinks of one conversion, and the files that they have made.
type outputs struct {
	sinks   []convert.Sink
	written []string
	guard   *outputGuard
}

// A guardable sink has each of its paths checked, also those of pieces that it has yet to name.
type guardable interface {
	Guard(check func(path string) error) error
}

func (r *runner) create(guard *outputGuard, paths ...string) (*outputs, error) {
	out, opts := &outputs{guard: guard}, r.writing
	opts.Committed = func(path string) { out.written = append(out.written, path) }
	for _, path := range paths {
		sink, err := sinks.Create(path, opts)
		if err == nil {
			out.sinks = append(out.sinks, sink)
			err = sink.(guardable).Guard(guard.check)
		}
		if err != nil {
			out.close()
			return nil, err
		}
	}
	return out, nil
}

// areDigests reports whether no output holds all the events.
func (o *outputs) areDigests() bool {
	for _, sink := range o.sinks {
		if s, ok := sink.(interface{ IsDigest() bool }); !ok || !s.IsDigest() {
			return false
		}
	}
	return true
}

func (o *outputs) close() {
	for _, sink := range o.sinks {
		sink.Close()
	}
}

// outputPaths returns the outputs that the flags name, or else one called name.
func outputPaths(c *cli.Context, name string) ([]string, error) {
	if c.IsSet("output") {
		return namedOutputs(c)
	}
	ending, err := defaultEnding(c)
	return []string{name + ending}, err
}

// namedOutputs returns the values of -o, unless one of them would take another's place.
func namedOutputs(c *cli.Context) ([]string, error) {
	paths := c.StringSlice("output")
	if len(paths) > 1 && c.IsSet("format") {
		return nil, usagef("--format goes with one -o; with several, each name picks its own format")
	}
	if slices.Contains(paths, "") {
		return nil, usagef("-o needs a file name")
	}
	for i, path := range paths {
		for j, other := range paths {
			switch {
			case j < i && isSameOutput(path, other):
				return nil, usagef("%s is given as an output twice", path)
			case strings.HasPrefix(realPath(path), realPath(other)+string(filepath.Separator)):
				return nil, usagef("the output %s is inside the output %s", path, other)
			}
		}
	}
	return paths, nil
}

func isSameOutput(a, b string) bool {
	if b == "-" {
		a, b = b, a
	}
	if a == "-" && b != "-" {
		return isStandardOutput(b)
	}
	return realPath(a) == realPath(b)
}

// isStandardOutput reports whether writing to path would mix with, or replace, what standard output gets.
func isStandardOutput(path string) bool {
	if path == "-" || path == "/dev/stdout" {
		return true
	}
	stdout, err := os.Stdout.Stat()
	if err != nil || path == os.DevNull {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && os.SameFile(info, stdout)
}

func defaultEnding(c *cli.Context) (string, error) {
	if c.IsSet("format") {
		return sinks.Ending(c.String("format"))
	}
	if c.IsSet("dialect") { // only JSON has one
		return sinks.Ending("chrome")
	}
	return sinks.Ending("perfetto")
}

// contentEnding returns the ending that says what a file holds: .json for out.JSON.gz.
func contentEnding(path string) string {
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz"))
}
