// Package stats sums up a trace in reports, and compares the reports of two runs.
package stats

import (
	"fmt"
	"io"
	"strings"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/sinks/internal/output"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/analysis"
)

// Create returns the sink that prints reports to a path, where "-" is standard
// output. A file whose path ends in .gz is compressed. The sink must be closed.
func Create(path string, opts Options) (convert.Sink, error) {
	if err := opts.checkForOneRun(); err != nil {
		return nil, err
	}
	return createOutput(path, streamOf(opts))
}

func createOutput(path string, stream output.Stream) (convert.Sink, error) {
	if err := output.CheckPacking(path); err != nil {
		return nil, fmt.Errorf("%s: %w ending: %w", path, ErrOption, err)
	}
	stream.Gzipped = output.NamesGzip(path)
	return output.Create(path, stream)
}

// CreateWriter is Create for a writer, which it neither flushes nor closes.
func CreateWriter(w io.Writer, opts Options) (convert.Sink, error) {
	if err := opts.checkForOneRun(); err != nil {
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
	// isOneOfRuns says that the tables will be stacked with those of other runs.
	isOneOfRuns bool
	// findings is nil unless the output opens with the verdict.
	findings *verdictCollectors
	// gpuTotals is nil unless the output has the time of each GPU.
	gpuTotals *analysis.GPUTotals
	// arguments is nil unless the job was started from a command line.
	arguments *inputArguments
	// charts and kernelPage are nil unless the output is a page that opens with the verdict.
	charts     *pageCharts
	kernelPage *kernelPage
}

func newEncoder(w io.Writer, opts Options) *encoder {
	e := &encoder{reporter: reporter{split: opts.split(), byFamily: isForPeople(opts.Format)}, options: opts, w: w}
	for _, r := range reports {
		if opts.wants(r) {
			e.reports = append(e.reports, r)
		}
	}
	return e
}

func (e *encoder) Begin(t *event.Trace) error {
	if err := checkSummarySplit(t, e.options.parts()); err != nil {
		return err
	}
	if err := e.reporter.Begin(t); err != nil {
		return err
	}
	if e.options.hasVerdict() {
		e.findings = prepareVerdict(e.pass)
	}
	if e.options.Format == table.JSON && e.options.wants(kernelsReport) {
		e.gpuTotals = analysis.Use(e.pass, analysis.NewGPUTotals)
	}
	if e.options.Format == pageFormat {
		e.preparePage()
	}
	return nil
}

func (e *encoder) End() error {
	if e.options.Format == pageFormat {
		return e.writePage()
	}
	result := e.finish()
	doc := result.document
	doc.Fields = append(savedFields(e.options, result.selection), inCyclesField(doc))
	if result.gpuTimes != nil {
		doc.Fields = append(doc.Fields, table.RowsField(gpuTimesKey, result.gpuTimes))
	}
	if result.summary != nil {
		doc.Fields = append(doc.Fields, table.RowsField(summaryKey, result.summary.table()))
	}
	return doc.Print(e.w, e.options.Format)
}

// runReports is all that is printed of one run.
type runReports struct {
	// name is the run's value of the column file, if it is one of several.
	name string
	// document lacks the fields of the JSON.
	document  *table.Document
	selection selection
	answer    answer
	// footnotes has the footer of the document by report.
	footnotes map[*report]string
	// account is empty unless the output is a page.
	account inputAccount
	// gpuTimes is nil unless the output has the time of each GPU.
	gpuTimes *table.Table
	// summary is nil for a trace of events.
	summary *summaryScope
}

// finish ends the pass, and returns what is to be printed.
func (e *encoder) finish() *runReports {
	e.pass.Finish()
	doc := e.options.newDocument()
	doc.InCycles = e.pass.Trace.Clock() == event.CycleClock
	var a answer
	if e.findings != nil {
		a = e.findings.answer()
		doc.Summary = a.text(e.options.Format)
	}
	var footnotes map[*report]string
	if e.options.isOverview() {
		e.addOverview(doc, a)
	} else {
		footnotes = e.addReports(doc)
	}
	if len(doc.Tables) == 0 && e.findings != nil && a.kernel == nil && a.summary == nil {
		doc.Summary = nothingToShow(e.findings.coverage.Slices)
	}
	noteUnusedParts(e.pass.Trace, e.options.parts(), doc.Tables)
	result := &runReports{document: doc, selection: e.selection, answer: a, footnotes: footnotes, summary: summaryScopeOf(e.pass.Trace)}
	if result.summary != nil {
		result.summary.noteUncovered(e.pass.Trace, e.options.Reports)
	}
	if e.options.Format == pageFormat {
		result.account = accountOf(e.pass.Trace)
	}
	if e.gpuTotals != nil {
		result.gpuTimes = gpuTimesTable(gpuTimesOf(e.pass.Trace, e.gpuTotals))
	}
	return result
}

// addReports adds the tables and the footer to a document, and returns each report's part of the footer.
func (e *encoder) addReports(doc *table.Document) map[*report]string {
	footnotes := map[*report]string{}
	var footer []string
	for _, r := range e.reports {
		t := e.reportTable(r)
		if t.Rows == 0 && !e.options.printsEmpty(r) {
			continue
		}
		doc.Tables = append(doc.Tables, t)
		if r.footnote == nil {
			continue
		}
		if footnote := r.footnote(e.pass, t); footnote != "" {
			footnotes[r] = footnote
			footer = append(footer, footnote)
		}
	}
	if cut := cutReports(doc.Tables); len(cut) > 0 && e.options.isShortMarkdown() && e.options.Top == 0 {
		footer = append(footer, allRowsHint(cut))
	}
	doc.Footer = strings.Join(footer, "\n")
	return footnotes
}

func (e *encoder) reportTable(r *report) *table.Table {
	switch {
	case e.options.Format == pageFormat:
		return e.tableWithin(r, e.options.pageRows(r))
	case e.options.isShortMarkdown():
		return e.shortMarkdownTable(r)
	}
	return e.table(r, e.options.topOf(r))
}

// tableWithin returns a report's table in the order of CSV, unless it has more than so many rows: then the largest stay.
func (e *encoder) tableWithin(r *report, rows int) *table.Table {
	t := e.table(r, e.options.Top)
	if t.Shown > rows {
		return e.table(r, rows)
	}
	return t
}

// nothingToShow returns what people are told when no report has rows.
func nothingToShow(slices int64) string {
	if slices == 0 {
		return "There is nothing to report."
	}
	return fmt.Sprintf("Found %s, of kinds that only a timeline shows, such as projected ranges.", human.Plural(slices, "slice"))
}
