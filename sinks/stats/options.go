package stats

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/sinks/internal/table"
)

// Options say what to print. The zero value is one screen that says where the time went.
type Options struct {
	// Reports lists some of [Reports]. Without any, all but a table get every report
	// that applies to the trace. Markdown then has only the largest rows, with short names.
	Reports []string
	// Format is "table", "csv", "json", "markdown" or "html". Empty means "table".
	Format string
	// Top, if positive, limits each report to its largest rows.
	Top int
	// By splits each row by some of "process", "device", "stream", "rank", "range", "step",
	// "grid", "shape", "loop" and "source", joined by commas. [CreateRuns] also takes
	// "file", which it implies.
	By string
	// TerminalWidth is 0 unless the output is a terminal.
	TerminalWidth int
}

// ErrOption is within the error for an option with an unknown value.
var ErrOption = errors.New("unknown")

// Check fills in the defaults, and fails with ErrOption if a value is unknown.
func (o *Options) Check() error {
	o.Format = cmp.Or(o.Format, table.Screen)
	if err := checkChoice("format", o.Format, append(table.Formats(), pageFormat)); err != nil {
		return err
	}
	for _, part := range o.parts() {
		if err := checkChoice("value of --by", part, append(splitNames(), fileColumn.Key)); err != nil {
			return err
		}
	}
	for _, name := range o.Reports {
		if err := checkChoice("report", name, Reports()); err != nil {
			return err
		}
	}
	return nil
}

// checkForOneRun is Check for an output that takes a single trace.
func (o *Options) checkForOneRun() error {
	if o.isByFile() {
		return fmt.Errorf("%w value of --by %q for the output of a single run", ErrOption, fileColumn.Key)
	}
	return o.Check()
}

func checkChoice(noun, value string, choices []string) error {
	if !slices.Contains(choices, value) {
		return fmt.Errorf("%w %s %q; the choices are %s", ErrOption, noun, value, strings.Join(choices, ", "))
	}
	return nil
}

// isOverview reports whether the options ask for the default screen.
func (o *Options) isOverview() bool { return len(o.Reports) == 0 && o.Format == table.Screen }

// hasVerdict reports whether the output opens with the verdict: it is for people, who have named no report.
func (o *Options) hasVerdict() bool {
	return len(o.Reports) == 0 && isForPeople(o.Format)
}

// wants reports whether the options ask for a report.
func (o *Options) wants(r *report) bool {
	switch {
	case o.isOverview():
		return r.overviewRows > 0
	case len(o.Reports) == 0 && o.Format == pageFormat:
		return !r.isOffPage
	case len(o.Reports) == 0 || slices.Contains(o.Reports, r.name):
		return true
	}
	return o.Format == table.Screen && r.shownWith != nil && slices.Contains(o.Reports, r.shownWith.name)
}

// topOf returns the number of a report's rows to print. All are printed unless it is positive.
func (o *Options) topOf(r *report) int {
	if o.isOverview() {
		return cmp.Or(o.Top, r.overviewRows)
	}
	return o.Top
}

// printsEmpty reports whether a wanted report is printed even if it has no rows.
func (o *Options) printsEmpty(r *report) bool {
	// A saved baseline must tell a report with no rows from one that was left out.
	isInBaseline := r.comparison != nil && o.Format == table.JSON
	return len(o.Reports) > 0 || isInBaseline
}

// newDocument returns an empty document for the output.
func (o *Options) newDocument() *table.Document {
	const pipedWidth = 140
	return &table.Document{Width: cmp.Or(o.TerminalWidth, pipedWidth), IsTerminal: o.TerminalWidth > 0}
}
