package textexport

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/internal/lazy"
	"github.com/traceconvert/trace-convert/sources/internal/advice"
	"github.com/traceconvert/trace-convert/sources/internal/csvscan"
	"github.com/traceconvert/trace-convert/sources/internal/format"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// summaryFormats come after those of traces, so that a file with both is read as its trace.
// Those that may search a whole file are tried only if nothing knows it by its start.
var summaryFormats = format.Table{
	format.File{Name: "summary-csv", Recognise: holdsSummary, Read: readSummaries, Fidelity: format.Summary, IsFallback: true},
	format.File{Name: "rocprof-stats", Recognise: isRocprofSummary, Read: readRocprofSummary, Fidelity: format.Summary},
	format.File{Name: "rocprof-v1-stats-other", Recognise: isOtherSummaryOfVersion1, Refusal: errOtherSummaryOfVersion1},
	format.File{Name: "summary-csv-other", Recognise: format.IfNamed(holdsTable(isSummaryTable)), Refusal: errOtherSummary, IsFallback: true},
	format.Advice("summary-csv-empty", isEmptySummary, errEmptySummary),
}

func isEmptySummary(head []byte) bool { return emptySummary().Match(head) }

var emptySummary = lazy.Regexp(`Profiling result:\s+No kernels were profiled\.\s+No API activities were profiled`)

var errEmptySummary = errors.New("this is nvprof's output, and it says that no kernels and no API calls were profiled")

var errOtherSummary = errors.New("this is a profiler's summary of something other than kernels, copies or CUDA calls; " +
	advice.GiveNsysReports)

func isSummaryTable(k tableKind) bool { return k == nvprofSummary || k == nsysSummary }

// holdsSummary reports whether a file has a summary of kernels, copies or calls.
func holdsSummary(e *format.Entry) bool {
	return holdsTable(isSummaryTable)(e) && format.ByContent(func(r io.Reader) bool {
		var isFound bool
		_ = new(tableScanner).scan(r, func(t *table) error { // reading the profile will report a fault
			isFound = t.kind == nvprofSummary
			if t.kind == nsysSummary && t.Next() {
				isFound = nsysSubject(t) != otherSubject
			} else if t.kind == nsysSummary {
				isFound = t.Err() != nil
			}
			if isFound {
				return io.EOF
			}
			return nil
		})
		return isFound
	})(e)
}

// A summaryReader gathers the rows of a file's summaries.
type summaryReader struct {
	input   *event.Input
	summary *event.Summary
	// isInLaterTables says that nvprof has gone on to tables that repeat its activities, as by NVTX range.
	isInLaterTables bool
}

func newSummaryReader(rec *event.Recorder, path, formatName string) *summaryReader {
	rec.BeginInput(event.Input{Path: path, Format: formatName, Summary: &event.Summary{}})
	return &summaryReader{input: rec.Input, summary: rec.Input.Summary}
}

func readSummaries(f *input.File, rec *event.Recorder) error {
	r := newSummaryReader(rec, f.Name, "summary of nsys stats (CSV)")
	content, err := f.Reader()
	if err != nil {
		return err
	}
	defer content.Close()
	scanner := tableScanner{salvage: f.Salvage}
	err = scanner.scan(content, func(t *table) error {
		return cmp.Or(r.readTable(t), rec.Progress(content.Position()))
	})
	for _, warning := range scanner.warnings {
		r.input.Warn("nvprof says: %s", warning)
	}
	return r.finish(f, scanner.damage, err)
}

// finish accounts for the file's faults, and for what its rounding has lost.
func (r *summaryReader) finish(f *input.File, damage csvscan.Damage, err error) error {
	if damage.Dropped > 0 {
		r.input.Lose("damaged rows", damage.Dropped)
		r.input.Warn("%v", damage.FirstFault)
	}
	if err != nil {
		if err := f.Broken(r.input, err); err != nil {
			return err
		}
	}
	if len(r.summary.Rows) == 0 {
		return fault.In(f.Name, errors.New("the summary has no rows of kernels, copies or calls"))
	}
	if r.summary.Rounding > 0 {
		r.input.Warn("the summary's totals are rounded to %s", human.Nanoseconds(float64(r.summary.Rounding)))
	}
	return nil
}

func (r *summaryReader) readTable(t *table) error {
	if t.kind == nvprofSummary {
		r.input.Format = "summary of nvprof (CSV)"
	}
	if t.title != "" {
		r.isInLaterTables = strings.HasSuffix(t.title, " result") && t.title != "Profiling result"
	}
	if r.isInLaterTables || !isSummaryTable(t.kind) {
		// Their rows can be longer than their header, so they are not read.
		r.input.Skip("further tables, such as those of NVTX ranges, unified memory or metrics", 1)
		return nil
	}
	columns, err := findSummaryColumns(t)
	if err != nil {
		return err
	}
	shares := map[summarySubject]*shareSum{}
	var subject summarySubject
	for isFirst := true; t.Next(); isFirst = false {
		if t.kind == nvprofSummary {
			subject = nvprofSubject(t)
		} else if isFirst || subject == otherSubject {
			subject = nsysSubject(t)
		}
		if r.addRow(&t.Row, &columns, subject) {
			shares[subject] = cmp.Or(shares[subject], &shareSum{})
			shares[subject].add(&t.Row, columns.percent)
		}
	}
	for _, sum := range shares {
		if t.Err() == nil {
			sum.check(r.input)
		}
	}
	return t.Err()
}

// summaryColumns are the columns of a summary. Any but name, count and total may be absent.
type summaryColumns struct {
	name, count, percent               int
	total, min, max, median, deviation measure
}

func findSummaryColumns(t *table) (summaryColumns, error) {
	c := summaryColumns{
		name:    t.index("name", "operation"),
		count:   t.index("calls", "instances", "num_calls", "count", "operations"),
		percent: t.index("time(%)", "time_(%)"),
	}
	var errs [5]error
	c.total, errs[0] = t.time("total_time", "time")
	c.min, errs[1] = t.time("min", "minimum")
	c.max, errs[2] = t.time("max", "maximum")
	c.median, errs[3] = t.time("med", "median")
	c.deviation, errs[4] = t.time("stddev", "std_dev")
	return c, cmp.Or(errs[:]...)
}

var totalLabel = lazy.Regexp(`(?i)^((grand |sub-?)?totals?|sum):?$`)

// addRow adds a table's current row, and reports whether it is one that counts.
func (r *summaryReader) addRow(row *csvscan.Row, c *summaryColumns, subject summarySubject) bool {
	name := string(row.Word(c.name))
	if subject == otherSubject || totalLabel().Match(row.Word(0)) && (name == "" || r.isSumOfRows(row, c)) {
		r.input.Skip("rows that sum up something other than kernels, copies or calls", 1)
		return false
	}
	summed := describeSummaryRow(name, subject)
	summed.Count = row.Int(c.count)
	summed.Total = c.total.of(row)
	summed.Min = c.min.of(row)
	summed.Max = c.max.of(row)
	summed.Median = c.median.withDecimals(row)
	summed.Deviation = c.deviation.withDecimals(row)
	if err := c.check(&summed); err != nil {
		row.Fail("%v", err)
	}
	if row.Err() != nil {
		return false
	}
	r.summary.Rows = append(r.summary.Rows, summed)
	for _, kind := range append([]event.Kind{summed.Kind}, kindsOfSubject[subject]...) {
		if !slices.Contains(r.summary.Kinds, kind) {
			r.summary.Kinds = append(r.summary.Kinds, kind)
		}
	}
	if c.total.step > 1 {
		r.summary.Rounding = max(r.summary.Rounding, c.total.step)
	}
	return true
}

// isSumOfRows reports whether a row that is labelled as a total is one, and not a kernel of that name.
func (r *summaryReader) isSumOfRows(row *csvscan.Row, c *summaryColumns) bool {
	var count int64
	for _, earlier := range r.summary.Rows {
		count += earlier.Count
	}
	return len(row.Word(c.count)) == 0 || len(r.summary.Rows) > 1 && row.Int(c.count) == count
}

// check fails if a row's figures cannot all be true. The text continues "line 12 ".
func (c *summaryColumns) check(row *event.SummaryRow) error {
	if row.Name == "" || row.Count < 1 || row.Total < 0 {
		return errors.New("lacks a name, a count or a total")
	}
	mean := float64(row.Total) / float64(row.Count)
	slack := float64(c.total.step+max(c.min.step, c.max.step)) + mean/1000
	if mean+slack < float64(row.Min) || row.Max >= 0 && mean-slack > float64(row.Max) {
		return errors.New("has a total that does not fit its count, minimum and maximum; has it been edited?")
	}
	return nil
}

// A shareSum adds up the column of percentages, which shows whether rows are missing.
type shareSum struct {
	percent float64
	rows    int
}

func (s *shareSum) add(row *csvscan.Row, column int) {
	if word := string(row.Word(column)); word != "" && !strings.HasSuffix(word, "%") {
		s.percent += row.Float(column)
		s.rows++
	}
}

func (s *shareSum) check(in *event.Input) {
	const roundingOfRow = 0.1
	slack := 0.5 + float64(roundingOfRow*float64(s.rows))
	if s.percent > 100+slack {
		in.Flaw(fmt.Sprintf("tables whose shares add up to %.0f%%, as if rows have been added", s.percent))
	}
	if s.rows > 0 && s.percent < 100-slack {
		in.Lose(fmt.Sprintf("parts of tables whose shares add up to only %.0f%%, as if they are cut short or filtered", s.percent), 1)
	}
}
