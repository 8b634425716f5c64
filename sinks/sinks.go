// Package sinks creates outputs, in the format that their names ask for.
package sinks

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/sinks/chrome"
	"github.com/traceconvert/trace-convert/sinks/internal/output"
	"github.com/traceconvert/trace-convert/sinks/parquet"
	"github.com/traceconvert/trace-convert/sinks/perfetto"
	"github.com/traceconvert/trace-convert/sinks/pprof"
)

// Options say how to write. The zero value is the default.
type Options struct {
	// Format overrides the format that the path's ending picks. It is one of [Formats].
	Format string
}

// ErrFormat is within the error for a format that is unknown or cannot be told.
var ErrFormat = errors.New("unknown output format")

type format struct {
	name    string
	endings []string // the first is the usual one
	create  func(path string) (convert.Sink, error)
}

// formats begins with the one for standard output, devices and pipes.
var formats = []format{
	{"chrome", []string{".json"}, stream(chrome.New)},
	{"perfetto", []string{".pftrace", ".perfetto-trace", ".pb"}, stream(perfetto.New)},
	{"parquet", []string{".parquet"}, stream(parquet.New)},
	{"pprof", []string{".pprof"}, stream(pprof.New)},
}

// stream makes a format of an encoder. A path that ends in .gz is compressed.
func stream(newEncoder func(io.Writer) output.Encoder) func(string) (convert.Sink, error) {
	return func(path string) (convert.Sink, error) {
		return output.Create(path, strings.HasSuffix(strings.ToLower(path), ".gz"), newEncoder)
	}
}

// Create returns the sink for a path, where "-" is standard output. Nothing
// appears at the path until a conversion has succeeded. The sink must be closed.
func Create(path string, opts Options) (convert.Sink, error) {
	f, err := choose(path, opts.Format)
	if err != nil {
		return nil, err
	}
	return f.create(path)
}

// Formats returns the names of the output formats.
func Formats() []string {
	var names []string
	for _, f := range formats {
		names = append(names, f.name)
	}
	return names
}

// Ending returns the usual ending of a format's files, such as ".json".
func Ending(name string) (string, error) {
	f, err := byName(name)
	if err != nil {
		return "", err
	}
	return f.endings[0], nil
}

func byName(name string) (format, error) {
	if i := slices.Index(Formats(), name); i >= 0 {
		return formats[i], nil
	}
	return format{}, fmt.Errorf("%w %q; the formats are %s", ErrFormat, name, strings.Join(Formats(), ", "))
}

func choose(path, name string) (format, error) {
	if name != "" {
		return byName(name)
	}
	plain := strings.TrimSuffix(strings.ToLower(strings.TrimRight(path, "/")), ".gz")
	var usual []string
	for _, f := range formats {
		if slices.ContainsFunc(f.endings, func(ending string) bool { return strings.HasSuffix(plain, ending) }) {
			return f, nil
		}
		usual = append(usual, f.endings[0])
	}
	if output.InPlace(path) {
		return formats[0], nil
	}
	return format{}, fmt.Errorf("%s: %w; end the name in one of %s, or give --format", path, ErrFormat, strings.Join(usual, ", "))
}
