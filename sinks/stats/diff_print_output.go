package stats

import (
	"fmt"
	"io"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sinks/internal/output"
)

// A DiffOutput is a file for a [Diff], which appears whole or not at all.
type DiffOutput struct {
	sink    convert.Sink
	encoder *diffEncoder
}

// CreateDiff returns the output at a path, as [Create] does for reports. It must be closed.
func CreateDiff(path string, opts Options) (*DiffOutput, error) {
	if err := opts.checkForDiff(); err != nil {
		return nil, err
	}
	if err := output.CheckPacking(path); err != nil {
		return nil, fmt.Errorf("%s: %w ending: %w", path, ErrOption, err)
	}
	encoder := &diffEncoder{options: opts}
	sink, err := output.Create(path, output.Stream{
		Gzipped: output.NamesGzip(path),
		NewEncoder: func(w io.Writer) output.Encoder {
			encoder.w = w
			return encoder
		},
	})
	if err != nil {
		return nil, err
	}
	return &DiffOutput{sink: sink, encoder: encoder}, nil
}

// Write prints a diff, once. It refuses to replace a file of the inputs that were compared.
func (o *DiffOutput) Write(d *Diff, inputs []*event.Input) error {
	o.encoder.diff = d
	if err := o.sink.Begin(&event.Trace{Inputs: inputs}); err != nil {
		return err
	}
	return o.sink.End()
}

// Commit gives the written file its name.
func (o *DiffOutput) Commit() error { return o.sink.Commit() }

// Close removes the file unless it has been committed.
func (o *DiffOutput) Close() error { return o.sink.Close() }

// A diffEncoder is an encoder that takes no events, and prints a diff at its end.
type diffEncoder struct {
	diff    *Diff
	options Options
	w       io.Writer
}

func (*diffEncoder) Begin(*event.Trace) error { return nil }
func (*diffEncoder) Write(*event.Batch) error { return nil }
func (e *diffEncoder) End() error             { return e.diff.Print(e.w, e.options) }
func (*diffEncoder) Close() error             { return nil }
