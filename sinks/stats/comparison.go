package stats

import (
	"fmt"
	"slices"

	"github.com/traceconvert/trace-convert/internal/symbol"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
)

// A comparison says how diff treats a report.
type comparison struct {
	*rowFormat
	// gatedAs is the noun for a row, if a row that grows too much fails the comparison.
	gatedAs string
	// isGPUTime says that the rows are part of the total GPU time.
	isGPUTime bool
	// hasFamilies says that the rows are judged, and shown to people, by family.
	hasFamilies bool
	// hasFunctions says that the rows are named after functions, whose signatures may change.
	hasFunctions bool
	// hasLongWaits says that a few calls, which wait for something else, make the deviation useless.
	hasLongWaits bool
	// isListedByDefault says that CSV and JSON have the rows even if the report is not named.
	// Scripts add these rows up, so a report that counts the same time again must not join them.
	isListedByDefault bool
}

// A rowFormat says how diff reads the rows of a table.
type rowFormat struct {
	// count and total are the columns that no row may lack.
	count, total table.Column
	// others are the further columns that a baseline keeps.
	others []table.Column
	// identify returns what pairs a row with that of another run. It is nil if something else does.
	identify func(t *table.Table, row int) rowIdentity
	// lacksSpread says that the rows have no deviation.
	lacksSpread bool
}

// A rowIdentity tells the rows of a report apart.
type rowIdentity struct {
	name, domain, library string
	// part says where the row is from if the rows are split, such as "rank 1".
	part string
}

// durationRows is the format of the reports of durations.
var durationRows = &rowFormat{
	count:  countColumn,
	total:  totalColumn,
	others: []table.Column{nameColumn, domainColumn, apiLibraryColumn, minColumn, medianColumn, p95Column, maxColumn, deviationColumn},
	identify: func(t *table.Table, row int) rowIdentity {
		return rowIdentity{
			name:    t.Get(row, nameColumn).Text(),
			domain:  t.Get(row, domainColumn).Text(),
			library: t.Get(row, apiLibraryColumn).Text(),
		}
	},
}

// kernelRows is durationRows for kernels, whose names may be mangled in saved statistics.
var kernelRows = &rowFormat{
	count:  durationRows.count,
	total:  durationRows.total,
	others: durationRows.others,
	identify: func(t *table.Table, row int) rowIdentity {
		return rowIdentity{name: symbol.Readable(t.Get(row, nameColumn).Text())}
	},
}

// otherRows is durationRows for the other slices, whose category takes the place of a domain.
var otherRows = &rowFormat{
	count:  durationRows.count,
	total:  durationRows.total,
	others: append(slices.Clone(durationRows.others), categoryColumn),
	identify: func(t *table.Table, row int) rowIdentity {
		return rowIdentity{name: t.Get(row, nameColumn).Text(), domain: t.Get(row, categoryColumn).Text()}
	},
}

// operatorRows is the format of operators and modules, whose total is their own GPU time.
var operatorRows = &rowFormat{
	count:       countColumn,
	total:       gpuSelfColumn,
	others:      []table.Column{nameColumn},
	identify:    durationRows.identify,
	lacksSpread: true,
}

// gpuRows is the format of the report of GPUs. A row's name lacks the model, which may change.
var gpuRows = &rowFormat{
	count:  countColumn,
	total:  busyColumn,
	others: []table.Column{deviceNumberColumn, computeTimeColumn, copyTimeColumn},
	identify: func(t *table.Table, row int) rowIdentity {
		return rowIdentity{name: gpuIdentityOf(t, row).label()}
	},
	lacksSpread: true,
}

// instructionRows is the format of the report of instructions, whose rows are paired by aligning them.
var instructionRows = &rowFormat{
	count: hitsColumn,
	total: latencyColumn,
	others: []table.Column{
		lineColumn, instructionColumn, savedColumns.dispatch,
		savedColumns.stall, savedColumns.idle, savedColumns.cycles, savedColumns.cause, savedColumns.samples,
	},
}

func (f *rowFormat) columns() []table.Column {
	return append([]table.Column{f.count, f.total}, f.others...)
}

// figures returns the numbers of a row. Those that the table lacks are 0.
func (f *rowFormat) figures(t *table.Table, row int) figures {
	return figures{
		count:     t.Get(row, f.count).Int(),
		total:     t.Get(row, f.total).Int(),
		min:       t.Get(row, minColumn).Float(),
		median:    t.Get(row, medianColumn).Float(),
		p95:       t.Get(row, p95Column).Float(),
		max:       t.Get(row, maxColumn).Float(),
		deviation: t.Get(row, deviationColumn).Float(),
		lackedFigures: lackedFigures{
			lacksMin:       t.Get(row, minColumn).IsEmpty(),
			lacksMedian:    t.Get(row, medianColumn).IsEmpty(),
			lacksP95:       t.Get(row, p95Column).IsEmpty(),
			lacksDeviation: t.Get(row, deviationColumn).IsEmpty(),
		},
	}
}

// check fails if a row of a saved table cannot be compared.
func (f *rowFormat) check(t *table.Table) error {
	for row := range t.Rows {
		if t.Get(row, f.count).IsEmpty() || t.Get(row, f.total).IsEmpty() {
			return fmt.Errorf("row %d lacks a count or a total", row+1)
		}
		if numbers := f.figures(t, row); numbers.count < 0 || numbers.total < 0 || numbers.deviation < 0 {
			return fmt.Errorf("row %d has a negative count, total or deviation", row+1)
		}
	}
	return nil
}

// comparedNames returns the names of the reports that diff lists.
func comparedNames() (names []string) {
	for _, r := range comparedReports() {
		names = append(names, r.name)
	}
	return append(names, dispatchChangeNames()...)
}

// comparedReports returns the reports that diff reads, in the order of printing.
func comparedReports() []*report {
	var compared []*report
	for _, r := range reports {
		if r.comparison != nil {
			compared = append(compared, r)
		}
	}
	return compared
}
