package stats

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/internal/symbol"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/kerneldiff"
)

// savedColumns has the columns that diff reads of the reports of thread traces. Their keys are
// part of the saved format.
var savedColumns = struct {
	dispatch, kernel, waves, waveMedian              table.Column
	wavesTime, unfinished                            table.Column
	firstLine, lastLine, iterations, iterationMedian table.Column
	cause, cycles, stall, idle, samples              table.Column
}{
	dispatch:        table.Column{Key: "dispatch", Unit: table.Name},
	kernel:          table.Column{Key: "kernel", Unit: table.Name},
	waves:           table.Column{Key: "waves", Unit: table.Count},
	waveMedian:      table.Column{Key: "wave_cycles_median", Unit: table.Count},
	wavesTime:       table.Column{Key: "wave_cycles_total", Unit: table.Count},
	unfinished:      table.Column{Key: "unfinished_waves", Unit: table.Count},
	firstLine:       table.Column{Key: "first_line", Unit: table.Number},
	lastLine:        table.Column{Key: "last_line", Unit: table.Number},
	iterations:      table.Column{Key: "iterations", Unit: table.Count},
	iterationMedian: table.Column{Key: "median_cycles", Unit: table.Count},
	cause:           table.Column{Key: "cause", Unit: table.Text},
	cycles:          table.Column{Key: "cycles", Unit: table.Count},
	stall:           table.Column{Key: "stall", Unit: table.Count},
	idle:            table.Column{Key: "idle", Unit: table.Count},
	samples:         table.Column{Key: "samples", Unit: table.Count},
}

// matrixHeldMeasure names the row of the summary that has the matrix cores' occupancy.
const matrixHeldMeasure = "matrix core held"

// A dispatchReport is a report whose rows are not compared one by one, but describe a dispatch.
type dispatchReport struct {
	report  *report
	columns []table.Column
}

func dispatchReports() []dispatchReport {
	c := &savedColumns
	return []dispatchReport{
		{report: dispatchesReport, columns: []table.Column{c.dispatch, c.kernel, c.waves, c.waveMedian, c.wavesTime, c.unfinished}},
		{report: loopsReport, columns: []table.Column{c.dispatch, c.firstLine, c.lastLine, c.iterations, c.cycles, c.iterationMedian}},
		{report: stallsReport, columns: []table.Column{c.dispatch, c.cause, c.cycles}},
		{report: summaryReport, columns: []table.Column{c.dispatch, nameColumn, shareColumn}},
	}
}

// check fails if a row of a saved table has a negative count.
func (r dispatchReport) check(t *table.Table) error {
	for row := range t.Rows {
		for _, c := range r.columns {
			if c.Unit == table.Count && t.Get(row, c).Int() < 0 {
				return fmt.Errorf("row %d has a negative %s", row+1, c.Key)
			}
		}
	}
	return nil
}

// rowCount returns the number of rows that the run has of a report, which it may lack.
func (r *run) rowCount(report *report) int {
	if t := r.tables[report]; t != nil {
		return t.Rows
	}
	return 0
}

// hasSamples reports whether the run has PC samples.
func (r *run) hasSamples() bool {
	for row := range r.rowCount(instructionsReport) {
		if r.tables[instructionsReport].Get(row, savedColumns.samples).Int() > 0 {
			return true
		}
	}
	return false
}

// dispatchesByName finds dispatches by the column dispatch. Folders that have the same name give
// one name to several.
type dispatchesByName map[string][]*kerneldiff.Dispatch

// only returns the one dispatch that a row can be of, or nil.
func (d dispatchesByName) only(t *table.Table, row int) *kerneldiff.Dispatch {
	if named := d[t.Get(row, savedColumns.dispatch).Text()]; len(named) == 1 {
		return named[0]
	}
	return nil
}

// dispatches returns the dispatches of the run's thread traces.
func (r *run) dispatches() (dispatches []*kerneldiff.Dispatch) {
	c := &savedColumns
	byName := dispatchesByName{}
	t := r.tables[dispatchesReport]
	for row := range r.rowCount(dispatchesReport) {
		d := newDispatch(t.Get(row, c.dispatch).Text(), t.Get(row, c.kernel).Text())
		d.Waves = t.Get(row, c.waves).Int()
		d.WavesTime = t.Get(row, c.wavesTime).Int()
		d.Unfinished = t.Get(row, c.unfinished).Int()
		d.MedianCycles = floatOrNaN(t.Get(row, c.waveMedian))
		dispatches = append(dispatches, d)
		byName[d.Name] = append(byName[d.Name], d)
	}
	for _, d := range dispatches {
		d.SharesName = len(byName[d.Name]) > 1
	}
	r.addDetails(byName)
	for _, listed := range r.listedDispatches() {
		named := byName[listed.Name]
		i := slices.IndexFunc(named, func(d *kerneldiff.Dispatch) bool {
			return d.Instructions == nil && (d.Waves > 0 || len(named) == 1)
		})
		if i < 0 {
			dispatches = append(dispatches, listed)
			continue
		}
		named[i].Instructions = listed.Instructions
		named[i].LacksCode = listed.LacksCode
	}
	return dispatches
}

func floatOrNaN(v table.Value) float64 {
	if v.IsEmpty() {
		return math.NaN()
	}
	return v.Float()
}

func newDispatch(name, kernel string) *kerneldiff.Dispatch {
	kernel = symbol.Readable(kernel)
	return &kerneldiff.Dispatch{
		Name: name, Kernel: kernel, Function: bareName(kernel), IsUnnamed: kernel == "" || dialect.IsAddressName(kernel),
		IsOfRuntime: isRuntimeKernel(kernel), MedianCycles: math.NaN(), MatrixHeld: math.NaN(),
	}
}

// addDetails gives the dispatches their loops, causes and matrix occupancy.
func (r *run) addDetails(byName dispatchesByName) {
	c := &savedColumns
	eachRow := func(report *report, add func(d *kerneldiff.Dispatch, cell func(table.Column) table.Value)) {
		t := r.tables[report]
		for row := range r.rowCount(report) {
			if d := byName.only(t, row); d != nil {
				add(d, func(column table.Column) table.Value { return t.Get(row, column) })
			}
		}
	}
	eachRow(loopsReport, func(d *kerneldiff.Dispatch, cell func(table.Column) table.Value) {
		d.Loops = append(d.Loops, kerneldiff.Loop{
			FirstLine: cell(c.firstLine).Int(), LastLine: cell(c.lastLine).Int(), Cycles: cell(c.cycles).Int(),
			Iterations: floatOrNaN(cell(c.iterations)), MedianCycles: floatOrNaN(cell(c.iterationMedian)),
		})
	})
	eachRow(stallsReport, func(d *kerneldiff.Dispatch, cell func(table.Column) table.Value) {
		// Rows that are split by loop or by source give a cause several times.
		name := cell(c.cause).Text()
		i := slices.IndexFunc(d.Causes, func(cause kerneldiff.Cause) bool { return cause.Name == name })
		if i < 0 {
			i = len(d.Causes)
			d.Causes = append(d.Causes, kerneldiff.Cause{Name: name})
		}
		d.Causes[i].Cycles += cell(c.cycles).Int()
	})
	eachRow(summaryReport, func(d *kerneldiff.Dispatch, cell func(table.Column) table.Value) {
		if cell(nameColumn).Text() == matrixHeldMeasure && !cell(shareColumn).IsEmpty() {
			d.MatrixHeld = cell(shareColumn).Float()
		}
	})
}

// listedDispatches returns the dispatches that executed something, as far as the report of
// instructions tells of them.
func (r *run) listedDispatches() (dispatches []*kerneldiff.Dispatch) {
	c := &savedColumns
	t := r.tables[instructionsReport]
	var name string
	var listing []kerneldiff.Instruction
	endListing := func() {
		if d := dispatchOfListing(name, listing); d != nil {
			dispatches = append(dispatches, d)
		}
		listing = nil
	}
	for row := range r.rowCount(instructionsReport) {
		instruction := kerneldiff.Instruction{
			Line: t.Get(row, lineColumn).Int(), Text: t.Get(row, instructionColumn).Text(),
			Hits: t.Get(row, hitsColumn).Int(), Latency: t.Get(row, latencyColumn).Int(),
			Stall: t.Get(row, c.stall).Int(), Idle: t.Get(row, c.idle).Int(),
			Cycles: t.Get(row, c.cycles).Int(), Cause: t.Get(row, c.cause).Text(),
		}
		if t.Get(row, c.cycles).IsEmpty() {
			instruction.Cycles = instruction.Latency + instruction.Idle
		}
		dispatch := t.Get(row, c.dispatch).Text()
		startsAgain := len(listing) > 1 && instruction.Line <= listing[0].Line && listing[0].Line < listing[len(listing)-1].Line
		if dispatch != name || startsAgain {
			endListing()
		}
		name = dispatch
		listing = append(listing, instruction)
	}
	endListing()
	return dispatches
}

const (
	// labelPrefix begins the text of the row that names a function.
	labelPrefix = ";"
	// noCodeLabel is above the rows that stand for instructions whose code is missing.
	noCodeLabel = "instructions of unknown address"
)

func isLabel(i kerneldiff.Instruction) bool     { return strings.HasPrefix(i.Text, labelPrefix) }
func wasExecuted(i kerneldiff.Instruction) bool { return i.Hits > 0 }

// dispatchOfListing returns a dispatch with the functions of a listing that ran, or nil if none
// did. Its kernel is the first of them, and its waves are the hits of that one's first instruction.
func dispatchOfListing(name string, listing []kerneldiff.Instruction) (d *kerneldiff.Dispatch) {
	for len(listing) > 0 {
		var label string
		if isLabel(listing[0]) {
			label = strings.TrimSpace(strings.TrimPrefix(listing[0].Text, labelPrefix))
			listing = listing[1:]
		}
		end := slices.IndexFunc(listing, isLabel)
		if end < 0 {
			end = len(listing)
		}
		function := listing[:end]
		listing = listing[end:]
		if !slices.ContainsFunc(function, wasExecuted) {
			continue
		}
		isCode := label != noCodeLabel
		switch {
		case d != nil:
		case isCode && label != "":
			d = newDispatch(name, label)
			d.Waves = function[0].Hits
		default:
			d = newDispatch(name, "")
			d.LacksCode = true
		}
		d.LacksCode = d.LacksCode && !isCode
		d.Instructions = append(d.Instructions, function...)
	}
	return d
}
