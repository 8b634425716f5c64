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
	"github.com/traceconvert/trace-convert/sinks/internal/split"
	"github.com/traceconvert/trace-convert/sinks/parquet"
	"github.com/traceconvert/trace-convert/sinks/perfetto"
	"github.com/traceconvert/trace-convert/sinks/pprof"
	"github.com/traceconvert/trace-convert/sinks/rcv"
)

// Options say how to write. The zero value is the default.
type Options struct {
	// Format overrides the format that the path's ending picks. It is one of [Formats].
	Format string
	// Split, if set, cuts a timeline into pieces of this length, which each open
	// alone. They are numbered: out-001.json for out.json. Other formats stay whole.
	Split convert.Time
	// SplitSize, if positive, cuts a timeline into numbered pieces of at most this many
	// bytes, counted before any compression.
	SplitSize int64
	// SplitByProcess writes a timeline as one file for each process.
	// At most one of Split, SplitSize and SplitByProcess is set.
	SplitByProcess bool
	// Clip trims a timeline's slices to the job's window and to each piece. Arguments of a trimmed
	// slice say how much is cut off. Other formats keep whole events, and the job gets a note.
	Clip bool
	// Dialect, if set, makes JSON follow another tool's conventions. It is [DialectPyTorch].
	Dialect string
	// Committed, if set, is told the path of each output that appears.
	Committed func(path string)
}

// DialectPyTorch is the value of [Options.Dialect] for JSON with the categories of PyTorch's profiler.
const DialectPyTorch = "pytorch"

// ErrFormat is within the error for a format that is unknown or cannot be told.
var ErrFormat = errors.New("unknown output format")

// A format is a file, which an encoder writes as a stream, or else a directory.
type format struct {
	name       string
	endings    []string // the first is the usual one
	isTimeline bool
	// isDigest says that it holds only some kinds of events, or sums of them.
	isDigest        bool
	gzipsItself     bool
	stream          output.Stream
	createDirectory func(path string) (convert.Sink, error)
}

const cutDown = "--split, --start and --end, --range, --exclude or --min-duration make it smaller"

// formats begins with the one for standard output, devices and pipes.
var formats = []format{
	{
		name: "chrome", endings: []string{".json"}, isTimeline: true,
		stream: output.Stream{NewEncoder: chrome.New, Viewable: 512 << 20, Advice: "write .pftrace instead, or let " + cutDown},
	},
	{
		name: "perfetto", endings: []string{".pftrace", ".perfetto-trace", ".pb"}, isTimeline: true,
		stream: output.Stream{NewEncoder: perfetto.New, Viewable: 1e9, Advice: cutDown},
	},
	{name: "rcv", endings: []string{".rcv"}, isDigest: true, createDirectory: rcv.Create},
	{name: "parquet", endings: []string{".parquet"}, stream: output.Stream{NewEncoder: parquet.New}},
	{name: "pprof", endings: []string{".pprof"}, isDigest: true, gzipsItself: true, stream: output.Stream{NewEncoder: pprof.New}},
}

// create begins an output. A file whose path ends in .gz is compressed.
func (f format) create(path string) (convert.Sink, error) {
	if f.createDirectory != nil {
		return f.createDirectory(path)
	}
	f.stream.Gzipped = output.NamesGzip(path) && !f.gzipsItself
	return output.Create(path, f.stream)
}

// inDialect returns the format as it is written in a dialect. Only JSON has one.
func (f format) inDialect(dialect string) (format, error) {
	if dialect != "" && dialect != DialectPyTorch {
		return f, fmt.Errorf("%w: there is no dialect %q, only %s", ErrFormat, dialect, DialectPyTorch)
	}
	if dialect == DialectPyTorch && f.name == "chrome" {
		f.stream.NewEncoder = chrome.NewPyTorch
	}
	return f, nil
}

// CreateWriter returns the sink that writes one of [Formats], other than a directory, to w.
// It neither flushes nor closes w. Unlike a file, w keeps what was written if the conversion fails.
// The sink must be closed.
func CreateWriter(w io.Writer, format string) (convert.Sink, error) {
	f, err := byName(format)
	if err != nil {
		return nil, err
	}
	if f.createDirectory != nil {
		return nil, fmt.Errorf("%w for a stream: %s is a directory", ErrFormat, format)
	}
	sink := output.CreateWriter(w, f.stream)
	if f.isTimeline {
		sink = &timelineSink{Sink: sink}
	}
	return sink, nil
}

// Create returns the sink for a path, where "-" is standard output. Nothing
// appears at the path until a conversion has succeeded. The sink must be closed.
func Create(path string, opts Options) (convert.Sink, error) {
	if err := output.CheckPacking(path); err != nil {
		return nil, fmt.Errorf("%s: %w: %w", path, ErrFormat, err)
	}
	f, err := choose(path, opts.Format)
	if err != nil {
		return nil, err
	}
	if f.createDirectory != nil && output.NamesGzip(path) {
		return nil, fmt.Errorf("%s: %w: %s is a directory, so it cannot be gzipped", path, ErrFormat, f.name)
	}
	if f, err = f.inDialect(opts.Dialect); err != nil {
		return nil, err
	}
	if !f.isTimeline {
		return f.createAt(path, opts)
	}
	timeline := &timelineSink{path: path, clips: opts.Clip}
	f.stream.MoreAdvice = timeline.advise
	if timeline.Sink, err = f.createPieces(path, opts); err != nil {
		return nil, err
	}
	return timeline, nil
}

// createAt returns the sink for one file or directory.
func (f format) createAt(path string, opts Options) (convert.Sink, error) {
	sink, err := f.create(path)
	if err != nil {
		return nil, err
	}
	return &pathSink{
		Sink: sink, path: path, format: f.name, isDigest: f.isDigest, committed: opts.Committed,
		ignoresSplit: (opts.SplitByProcess || opts.SplitSize > 0 || opts.Split != convert.Time{}) && !f.isTimeline,
		ignoresClip:  opts.Clip && !f.isTimeline, ignoresDialect: opts.Dialect != "" && f.name != "chrome",
	}, nil
}

// createPieces returns the sink for a timeline, which is one file unless the options split it.
func (f format) createPieces(path string, opts Options) (convert.Sink, error) {
	create := func(path string) (convert.Sink, error) { return f.createAt(path, opts) }
	byTime, bySize := opts.Split != convert.Time{}, opts.SplitSize > 0
	switch {
	case !byTime && !bySize && !opts.SplitByProcess:
		return create(path)
	case byTime && bySize, opts.SplitByProcess && (byTime || bySize):
		return nil, fmt.Errorf("%w: a timeline is split by one of time, size and process", convert.ErrSelection)
	case output.InPlace(path):
		return nil, fmt.Errorf("%w: pieces need a file name to number, not %s", convert.ErrSelection, path)
	case byTime:
		return split.ByTime(path, opts.Split, opts.Clip, create)
	case bySize:
		return split.BySize(path, opts.SplitSize, opts.Clip, create)
	}
	return split.ByProcess(path, create), nil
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

func byEnding(path string) (format, bool) {
	plain := strings.TrimSuffix(strings.ToLower(output.TrimSeparators(path)), ".gz")
	for _, f := range formats {
		if slices.ContainsFunc(f.endings, func(ending string) bool { return strings.HasSuffix(plain, ending) }) {
			return f, true
		}
	}
	return format{}, false
}

func choose(path, name string) (format, error) {
	if name != "" {
		return byName(name)
	}
	if f, ok := byEnding(path); ok {
		return f, nil
	}
	if output.InPlace(path) {
		return formats[0], nil
	}
	var usual []string
	for _, f := range formats {
		usual = append(usual, f.endings[0])
	}
	return format{}, fmt.Errorf("%s: %w; end the name in one of %s, or give --format", path, ErrFormat, strings.Join(usual, ", "))
}
