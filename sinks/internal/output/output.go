// Package output puts what an encoder writes into a file, whole or not at all.
package output

import (
	"io"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/convert/event"
)

// An Encoder is a [convert.Sink] that writes to an io.Writer and knows nothing
// of files. Close stops its goroutines, whether or not it has begun or ended.
type Encoder interface {
	Begin(*event.Trace) error
	Write(*event.Batch) error
	End() error
	Close() error
}

// Create returns the sink that runs an encoder into the file at path, or into
// standard output if path is "-".
func Create(path string, gzipped bool, newEncoder func(io.Writer) Encoder) (convert.Sink, error) {
	f, err := createFile(path)
	if err != nil {
		return nil, err
	}
	s := &sink{file: f}
	if gzipped {
		s.gzip = newGzipWriter(f)
		s.Encoder = newEncoder(s.gzip)
	} else {
		s.Encoder = newEncoder(f)
	}
	return s, nil
}

type sink struct {
	Encoder
	gzip *gzipWriter
	file *file
}

func (s *sink) Begin(t *event.Trace) error {
	if err := s.file.spare(t); err != nil {
		return err
	}
	return s.Encoder.Begin(t)
}

// WantsContext implements [convert.ContextSink] for the encoders that have this method.
func (s *sink) WantsContext() bool {
	e, ok := s.Encoder.(interface{ WantsContext() bool })
	return ok && e.WantsContext()
}

// End also lets go of the buffers, since a job can have thousands of ended sinks.
func (s *sink) End() error {
	if err := s.Encoder.End(); err != nil {
		return err
	}
	if s.gzip != nil {
		if err := s.gzip.finish(); err != nil {
			return err
		}
	}
	s.Encoder, s.gzip = nil, nil
	return s.file.finish()
}

func (s *sink) Commit() error { return s.file.commit() }

func (s *sink) Close() error {
	// Write or End has reported whatever went wrong in these two.
	if s.Encoder != nil {
		_ = s.Encoder.Close()
	}
	if s.gzip != nil {
		s.gzip.stop()
	}
	return s.file.discard()
}
