// Package sources opens the output of any profiler that we can read. It
// recognises an input by its content, never by its name.
package sources

import (
	"context"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/internal/spill"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// Options say how to read. The zero value is the default.
type Options struct {
	// TempDir is where to unpack and to sort. Empty means the system's temporary folder.
	TempDir string
}

// sortMemory is for the little that sources sort themselves.
const sortMemory = 16 << 20

// Open returns the source for a file, which may be compressed with gzip or zstd.
// The path "-" is standard input. ctx bounds the source's whole life. The input
// is never modified.
func Open(ctx context.Context, path string, opts Options) (convert.Source, error) {
	env := &input.Env{Context: ctx, TempDir: opts.TempDir, Budget: spill.NewBudget(sortMemory, opts.TempDir)}
	f, err := input.Open(env, path)
	if err != nil {
		return nil, err
	}
	read, err := recognise(f)
	if err != nil {
		f.Close()
		return nil, fault.In(f.Name, err)
	}
	return &source{f, read}, nil
}

type source struct {
	file *input.File
	read readFunc
}

func (s *source) Read(rec *event.Recorder) error {
	defer s.file.Close()
	return fault.In(s.file.Name, s.read(s.file, rec))
}

func (s *source) Close() error {
	s.file.Close()
	return nil
}
