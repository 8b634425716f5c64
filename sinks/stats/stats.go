// Package stats sums up a trace in reports, and compares the reports of two runs.
package stats

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sinks/internal/output"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
)

// Options say what to print. The zero value is one screen that says where the time went.
type Options struct {
	// Reports lists some of [Reports]. Without any, all but a table get every report
	// that applies to the trace.
	Reports []string
	// Format is "table", "csv", "json" or "markdown". Empty means "table".
	Format string
	// Top, if positive, limits each report to its largest rows.
	Top int
	// By is "process", "device" or "stream", to split each row.
	By string
	// TerminalWidth is 0 unless the output is a terminal.
	TerminalWidth int
}

// ErrOption is within the error for an option with an unknown value.
var ErrOption = errors.New("unknown")

// formatVersion is that of the JSON. It rises only if a column changes its meaning.
const (
	formatName    = "trace-convert stats"
	formatVersion = 1
)

// Check fills in the defaults, and fails with ErrOption if a value is unknown.
func (o *Options) Check() error {
	oneOf := func(noun, value string, choices []string) error {
		if !slices.Contains(choices, value) {
			return fmt.Errorf("%w %s %q; the choices are %s", ErrOption, noun, value, strings.Join(choices, ", "))
		}
		return nil
	}
	o.Format = cmp.Or(o.Format, table.Formats[0])
	err := oneOf("format", o.Format, table.Formats)
	if o.By != "" {
		err = cmp.Or(err, oneOf("value of --by", o.By, []string{"process", "device", "stream"}))
	}
	for _, name := range o.Reports {
		err = cmp.Or(err, oneOf("report", name, Reports()))
	}
	return err
}

func (o *Options) document() *table.Document {
	const pipedWidth = 140
	return &table.Document{Width: cmp.Or(o.TerminalWidth, pipedWidth), IsTerminal: o.TerminalWidth > 0}
}

// Create returns the sink that prints reports to a path, where "-" is standard
// output. The sink must be closed.
func Create(path string, opts Options) (convert.Sink, error) {
	if err := opts.Check(); err != nil {
		return nil, err
	}
	return output.Create(path, output.Stream{NewEncoder: func(w io.Writer) output.Encoder { return &encoder{Options: opts, w: w} }})
}

type encoder struct {
	Options
	w      io.Writer
	tables *tally
}

func (e *encoder) isOverview() bool { return len(e.Reports) == 0 && e.Format == table.Formats[0] }

// WantsContext is true because a range's work and a gap's cause may lie outside the selection.
func (*encoder) WantsContext() bool { return true }

func (e *encoder) Begin(t *event.Trace) error {
	e.tables = newTally(t, e.By, e.wants)
	return nil
}

func (e *encoder) wants(r *report) bool {
	if len(e.Reports) > 0 {
		return slices.Contains(e.Reports, r.name) || r.name == "gaps" && slices.Contains(e.Reports, "gpus") && e.Format == table.Formats[0]
	}
	return r.overview > 0 || !e.isOverview()
}

func (e *encoder) Write(b *event.Batch) error {
	e.tables.add(b)
	return nil
}

func (e *encoder) End() error {
	t, d := e.tables, e.document()
	t.finish()
	d.Cycles = t.trace.Clock() == event.CycleClock
	d.Header = fmt.Sprintf(`"format":%q,"version":%d,"by":%q,"top":%d`, formatName, formatVersion, e.By, max(e.Top, 0))
	for i := range reports {
		r := &reports[i]
		if !e.wants(r) {
			continue
		}
		top := e.Top
		if e.isOverview() {
			top = cmp.Or(top, r.overview)
		}
		made := r.make(t, top > 0)
		if made.Key = r.name; top > 0 {
			made.Shown = min(made.Rows, top)
		}
		// A saved baseline must tell a report with no rows from one that was left out.
		if made.Rows > 0 || len(e.Reports) > 0 || r.compared && e.Format == "json" {
			d.Tables = append(d.Tables, made)
		}
	}
	if len(d.Tables) == 0 {
		d.Summary = "There is nothing to report."
	}
	return d.Print(e.w, e.Format)
}

func (*encoder) Close() error { return nil }
