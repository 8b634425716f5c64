// Package stats sums up a trace in reports, and compares the reports of two runs.
package stats

import (
	"fmt"
	"io"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sinks/internal/output"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
)

// The JSON states its format and version. The version rises only if a column changes
// its meaning.
const (
	formatName    = "trace-convert stats"
	formatVersion = 1
)

// Create returns the sink that prints reports to a path, where "-" is standard
// output. A file whose path ends in .gz is compressed. The sink must be closed.
func Create(path string, opts Options) (convert.Sink, error) {
	if err := opts.Check(); err != nil {
		return nil, err
	}
	if err := output.CheckPacking(path); err != nil {
		return nil, fmt.Errorf("%s: %w ending: %w", path, ErrOption, err)
	}
	stream := streamOf(opts)
	stream.Gzipped = output.NamesGzip(path)
	return output.Create(path, stream)
}

// CreateWriter is Create for a writer, which it neither flushes nor closes.
func CreateWriter(w io.Writer, opts Options) (convert.Sink, error) {
	if err := opts.Check(); err != nil {
		return nil, err
	}
	return output.CreateWriter(w, streamOf(opts)), nil
}

func streamOf(opts Options) output.Stream {
	return output.Stream{NewEncoder: func(w io.Writer) output.Encoder { return newEncoder(w, opts) }}
}

// An encoder prints the reports that the options ask for.
type encoder struct {
	reporter
	options Options
	w       io.Writer
}

func newEncoder(w io.Writer, opts Options) *encoder {
	e := &encoder{reporter: reporter{split: opts.split()}, options: opts, w: w}
	for _, r := range reports {
		if opts.wants(r) {
			e.reports = append(e.reports, r)
		}
	}
	return e
}

func (e *encoder) End() error {
	e.pass.Finish()
	doc := e.options.newDocument()
	doc.InCycles = e.pass.Trace.Clock() == event.CycleClock
	doc.Fields = []table.Field{
		{Key: "format", Unit: table.Text, Value: table.String(formatName)},
		{Key: "version", Unit: table.Number, Value: table.Int(formatVersion)},
		{Key: "by", Unit: table.Text, Value: table.String(e.options.By)},
		{Key: "top", Unit: table.Count, Value: table.Int(int64(max(e.options.Top, 0)))},
	}
	for _, r := range e.reports {
		t := e.table(r, e.options.topOf(r))
		if t.Rows > 0 || e.options.printsEmpty(r) {
			doc.Tables = append(doc.Tables, t)
		}
	}
	if len(doc.Tables) == 0 {
		doc.Summary = "There is nothing to report."
	}
	return doc.Print(e.w, e.options.Format)
}
