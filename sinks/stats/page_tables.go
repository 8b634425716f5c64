package stats

import (
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/sinks/internal/page"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
)

// The most rows of a table on a page, unless --top says otherwise.
const (
	mainPageRows   = 1000
	foldedPageRows = 100
	// mostPageRows is more than 2 MB can hold. It bounds the rows that each of several runs keeps.
	mostPageRows = 20_000
)

// mainPageReports are the reports that a page shows unfolded, in its order.
var mainPageReports = []*report{operatorsReport, classesReport, kernelsReport}

// pageGuides say how to read a report's table, for a reader who has no manual.
var pageGuides = map[*report]string{
	stepsReport: "A row for each step and GPU. Length is divided into Compute, the Collectives and Copies that no computing hides, " +
		"and idle time: before the host calls to launch the next work, or from then on. In launch call is a part of the latter.",
	gpusReport: "Share is the busy part of the time from a GPU's first work to its last. Hidden is the part of the column before it that overlaps computing.",
	gapsReport: "The longest times in which a GPU ran nothing, and what the thread that launched the next work did meanwhile.",
	operatorsReport: "The framework's operators. GPU self is the work that one launched itself, and Share its part of all GPU time. " +
		"GPU time includes the operators within it, and so does the distribution, which is over the calls that launched work.",
	modulesReport: "GPU self is the work that a module launched itself, forward and backward. GPU time includes the modules within it.",
	classesReport: "Kernels grouped by the kind of work that they do. Share is of all kernel time.",
	kernelsReport: "The time that each kernel ran on the GPU. Share is of all kernel time, and P95 the time that 95% of the runs stay within.",
	collectivesReport: "Communication between ranks. Where their kernels could be matched, " +
		"Wait is the time until the last rank arrived, and Transfer the rest.",
	ranksReport:  "How often each rank came last to a collective, how long it waited for others, and how long they waited for it.",
	apiReport:    "The time that the host spent in each call.",
	rangesReport: "The program's own named ranges. Self leaves out the ranges within one, and GPU time is the work that it launched.",
}

const spreadGuide = "A distribution has a line from the shortest time to the longest, a box around the middle half " +
	"and a mark at the median, on a logarithmic scale."

// pageRows returns the most rows that a page shows of a report.
func (o *Options) pageRows(r *report) int {
	switch {
	case o.Top > 0:
		return min(o.Top, mostPageRows)
	case len(o.Reports) > 0:
		return mostPageRows
	case slices.Contains(mainPageReports, r):
		return mainPageRows
	}
	return foldedPageRows
}

// tableSections returns a section for each table, the main ones first. The others are folded,
// unless they were asked for by name or the page would show nothing else.
func tableSections(doc *table.Document, footnotes map[*report]string, opts Options, hasCharts bool) []page.Section {
	var main, others []page.Section
	isSpreadExplained := false
	for _, r := range reports {
		i := slices.IndexFunc(doc.Tables, func(t *table.Table) bool { return t.Key == r.name })
		if i < 0 {
			continue
		}
		t := doc.Tables[i]
		isMain := len(opts.Reports) > 0 || slices.Contains(mainPageReports, r)
		guide := pageGuides[r]
		if t.Spread != nil && t.Rows > 0 && (!isMain || !isSpreadExplained) {
			guide = strings.TrimSpace(guide + " " + spreadGuide)
			isSpreadExplained = isSpreadExplained || isMain
		}
		section := tableSection(page.Table{Table: t, InCycles: doc.InCycles}, guide, footnotes[r])
		if isMain {
			main = append(main, section)
		} else {
			others = append(others, section)
		}
	}
	for i := range others {
		others[i].IsFolded = hasCharts || len(main) > 0
	}
	return append(main, others...)
}

func tableSection(t page.Table, guide, footnote string) page.Section {
	section := page.Section{ID: "report-" + t.Table.Key, Title: t.Table.Title, Remark: human.Plural(int64(t.Table.Rows), "row")}
	if guide != "" && t.Table.Rows > 0 {
		section.Blocks = append(section.Blocks, page.Text{Text: guide, Tone: page.Note})
	}
	section.Blocks = append(section.Blocks, t)
	section.Blocks = append(section.Blocks, paragraphs(linesOf(footnote), page.Note, "note")...)
	return section
}
