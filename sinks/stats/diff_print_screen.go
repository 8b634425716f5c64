package stats

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
)

// sectionRows is the most rows that a table has on the default screen.
const sectionRows = 10

var rangeNameColumn = table.Column{Title: "Name", Unit: table.Name, KeepsNumbers: true}

// A diffSection is a table for people, with the changes of one or more reports.
type diffSection struct {
	title   string
	reports []*report
}

// defaultSections are those of the default screen: GPU work, and then the host's.
var defaultSections = []diffSection{
	{title: "Operators, by their own GPU time", reports: []*report{operatorsReport}},
	{title: "Classes of kernels", reports: []*report{classesReport}},
	{title: "GPU operations", reports: []*report{kernelsReport, graphsReport, memoryReport}},
	{title: "Ranges", reports: []*report{rangesReport}},
	{title: "Host calls", reports: []*report{apiReport, mpiReport}},
	{title: "Other slices", reports: []*report{osReport, directivesReport, otherReport}},
}

// addScreen fills the document that people get.
func (d *Diff) addScreen(doc *table.Document, opts Options) {
	doc.Summary = strings.Join(d.verdictLines(opts.Reports), "\n")
	if len(d.steps) > 0 && (len(opts.Reports) == 0 || slices.Contains(opts.Reports, stepsReport.name)) {
		doc.Tables = append(doc.Tables, d.stepPartsTable())
	}
	if len(opts.Reports) == 0 {
		d.addDefaultSections(doc, opts)
		return
	}
	for _, section := range d.namedSections(opts.Reports) {
		t := d.sectionTable(section, d.rowsOf(section))
		t.Limit(opts.Top)
		doc.Tables = append(doc.Tables, t)
	}
	d.addNamedDispatchTables(doc, opts)
}

// namedSections returns a section for each named report that was compared, other than the instructions.
func (d *Diff) namedSections(named []string) (sections []diffSection) {
	for _, r := range comparedReports() {
		if slices.Contains(named, r.name) && !d.caveats.lacks(r) && r != instructionsReport {
			sections = append(sections, diffSection{title: "Changes of " + r.name, reports: []*report{r}})
		}
	}
	return sections
}

// rowsOf returns the changes of a section: those that fail, and then the rest by their size.
func (d *Diff) rowsOf(s diffSection) []*change {
	var failing, others []*change
	for _, c := range d.judged {
		switch {
		case !slices.Contains(s.reports, c.report):
		case c.fails:
			failing = append(failing, c)
		default:
			others = append(others, c)
		}
	}
	return append(failing, others...)
}

// isSmallNoise reports whether a change is noise that moves its report's total by a negligible share.
func (c *change) isSmallNoise() bool {
	ownShare := math.Abs(float64(c.totalChange())) / float64(max(c.before.total, c.after.total, 1))
	return !c.fails && c.status() == "noise" && ownShare*c.share < negligibleShare
}

// addDefaultSections adds as many changes as fit one screen, and says what is left out.
func (d *Diff) addDefaultSections(doc *table.Document, opts Options) {
	var sections []diffSection
	var rowsOfSections [][]*change
	var room []overviewTable
	smallNoise := 0
	leftOut := d.addDispatchScreen(doc, opts)
	hasFiguresPerWave := d.leadingDispatch() != nil
	for _, s := range defaultSections {
		rows := d.rowsOf(s)
		if hasFiguresPerWave {
			rows = slices.DeleteFunc(rows, d.isOfWaves)
		}
		all := len(rows)
		rows = slices.DeleteFunc(rows, (*change).isSmallNoise)
		smallNoise += all - len(rows)
		if len(rows) == 0 {
			continue
		}
		wanted := overviewTable{Table: &table.Table{}, priority: len(room), wantedRows: min(len(rows), cmp.Or(opts.Top, sectionRows))}
		wanted.Shown = wanted.wantedRows
		if rows[0].fails {
			wanted.priority = -1
		}
		sections = append(sections, s)
		rowsOfSections = append(rowsOfSections, rows)
		room = append(room, wanted)
	}
	if opts.Top == 0 {
		fitOverview(room, overviewLines-linesAround(doc))
	}
	for i, s := range sections {
		rows, shown := rowsOfSections[i], room[i].Shown
		leftOut = append(leftOut, reportNamesOf(rows[shown:])...)
		if shown == 0 {
			continue
		}
		t := d.sectionTable(s, rows[:shown])
		t.NameWidth = markdownNameWidth
		t.Rows = len(rows) // for the heading; only the rows that are shown are read
		doc.Tables = append(doc.Tables, t)
	}
	doc.Footer = d.footer(smallNoise, leftOut)
}

// linesAround returns the number of lines that a document takes so far, with its footer.
func linesAround(doc *table.Document) int {
	const footer = 3
	lines := footer
	for line := range strings.SplitSeq(doc.Summary, "\n") {
		lines += 1 + max(runewidth.StringWidth(line)-1, 0)/doc.Width
	}
	for _, t := range doc.Tables {
		lines += table.ScreenOverhead + t.Shown
	}
	return lines
}

func reportNamesOf(rows []*change) (names []string) {
	for _, c := range rows {
		if !slices.Contains(names, c.report.name) {
			names = append(names, c.report.name)
		}
	}
	return names
}

// footer says what the default screen does not show. leftOut names the reports with rows that had no room.
func (d *Diff) footer(smallNoise int, leftOut []string) string {
	var lines []string
	if len(d.judged) == 0 && len(d.dispatches) == 0 && !d.caveats.hasNothingToJudge {
		lines = append(lines, "Changes: none")
	}
	if smallNoise > 0 {
		lines = append(lines, fmt.Sprintf("Not shown: %s within noise.", human.Plural(int64(smallNoise), "small change")))
	}
	if len(leftOut) > 0 {
		lines = append(lines, allRowsHint(leftOut))
	}
	return strings.Join(lines, "\n")
}

// sectionTable returns the table of some changes. No column that explains a status is optional.
func (d *Diff) sectionTable(s diffSection, rows []*change) *table.Table {
	b := table.NewBuilder(rows)
	// add leaves out a column with nothing in it, which Markdown would print.
	add := func(column table.Column, cell func(*change) string) {
		if len(rows) == 0 || slices.ContainsFunc(rows, func(c *change) bool { return cell(c) != "" }) {
			b.AddString(column, cell)
		}
	}
	add(table.Column{Title: "Status", Unit: table.Text}, (*change).statusForPeople)
	add(table.Column{Title: "Total", Unit: table.Figure}, func(c *change) string { return signedTime(c.totalChange(), d.inCycles) })
	add(table.Column{Title: "Mean", Unit: table.Figure}, (*change).meanGrowthText)
	add(table.Column{Title: "95% interval", Unit: table.Figure}, func(c *change) string { return c.interval() })
	add(table.Column{Title: "Count", Unit: table.Figure}, (*change).countText)
	add(table.Column{Title: "Mean time", Unit: table.Figure, Optional: true}, func(c *change) string { return c.meansText(d.inCycles) })
	name := nameColumn
	if slices.Contains(s.reports, rangesReport) {
		name = rangeNameColumn
	}
	add(name, func(c *change) string { return c.name })
	add(table.Column{Title: "Domain", Unit: table.Name, Optional: true}, func(c *change) string { return c.domain })
	add(table.Column{Title: "Where", Unit: table.Name, KeepsNumbers: true}, func(c *change) string { return c.part })
	t := b.Table()
	t.Title = s.title
	if d.inCycles {
		t.Title += ", in cycles"
	}
	return t
}

// isOfWaves reports whether a row adds up slices of a thread trace. Such a total depends on how many
// waves were traced, so the default screen has the figures per wave in its place.
func (d *Diff) isOfWaves(c *change) bool {
	return c.report == otherReport && (d.inCycles || c.domain == "wave" || c.domain == "wave_state")
}

func (c *change) statusForPeople() string {
	if c.fails {
		return "FAIL"
	}
	return c.status()
}

func (c *change) meanGrowthText() string {
	if !c.isInBothRuns() || c.before.total == 0 {
		return ""
	}
	return fmt.Sprintf("%+.1f%%", c.meanGrowth())
}

func (c *change) countText() string {
	if c.before.count == c.after.count {
		return human.Count(c.after.count)
	}
	return human.Count(c.before.count) + " → " + human.Count(c.after.count)
}

// meansText returns the mean on each side that has the row.
func (c *change) meansText(inCycles bool) string {
	var means []string
	for _, side := range []figures{c.before, c.after} {
		if side.count > 0 {
			means = append(means, timeText(side.mean(), inCycles))
		}
	}
	return strings.Join(means, " → ")
}
