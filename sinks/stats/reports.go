package stats

import (
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sinks/internal/listing"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
)

// A report is one table.
type report struct {
	name string
	// overview is the number of its rows on the default screen.
	overview int
	// compared says that diff reads it.
	compared bool
	// make returns the table. If ranked, its largest rows must come first.
	make func(t *tally, ranked bool) *table.Table
}

// reports are in the order of printing.
var reports = []report{
	{"gpus", 16, false, (*tally).gpusTable},
	{"gaps", 3, false, (*tally).gapsTable},
	{"kernels", 8, true, durationsOf(kernels, "Kernels")},
	{"graphs", 3, true, durationsOf(graphs, "Graphs")},
	{"memory", 4, true, durationsOf(memory, "Copies and fills", bytesColumns...)},
	{"api", 5, true, durationsOf(api, "GPU API calls", domainColumn("library", ""))},
	{"ranges", 6, true, durationsOf(ranges, "Ranges", rangeColumns...)},
	{"launches", 0, false, (*tally).launchesTable},
	{"mpi", 3, false, durationsOf(mpi, "MPI calls", bytesColumns...)},
	{"os", 3, false, durationsOf(system, "OS calls")},
	{"directives", 0, false, durationsOf(directives, "OpenACC and OpenMP", domainColumn("library", "Library"))},
	{"other", 0, false, durationsOf(others, "Other slices", domainColumn("category", "Category"))},

	{"summary", 24, false, (*tally).summaryTable},
	{"instructions", 12, true, (*tally).instructionsTable},
	{"lines", 8, false, (*tally).linesTable},
	{"pipes", 0, false, (*tally).pipesTable},
}

// Reports returns the names of the reports.
func Reports() (names []string) {
	for _, r := range reports {
		names = append(names, r.name)
	}
	return names
}

// A tally gathers what the wanted reports need. A part that none needs is nil.
type tally struct {
	trace *event.Trace
	sites *sites

	durations  [categories]*durations
	classifier classifier
	ranges     *rangeTally
	launches   *launches
	gpus       *gpuTally
	code       *listing.Set
	hardware   *hardware
}

func newTally(t *event.Trace, by string, wants func(*report) bool) *tally {
	y := &tally{trace: t, sites: newSites(t, by), classifier: newClassifier(t)}
	for i := range reports {
		if !wants(&reports[i]) {
			continue
		}
		switch name := reports[i].name; name {
		case "gpus", "gaps":
			y.gpus = newGPUTally(t, by)
		case "launches":
			y.launches = newLaunches()
		case "summary", "instructions", "lines", "pipes":
			if y.code == nil {
				y.code, y.hardware = listing.NewSet(t), newHardware(t)
			}
		default:
			y.durations[categoryNamed[name]] = newDurations(t)
		}
	}
	if rows := y.durations[ranges]; rows != nil {
		y.ranges = newRangeTally(t, y.sites, rows)
	}
	return y
}

func (t *tally) add(b *event.Batch) {
	for i := range b.Events {
		e, arrows := &b.Events[i], b.Arrows(i)
		if t.gpus != nil {
			t.gpus.add(e, arrows)
		}
		if t.ranges != nil && e.Kind.CanLaunch() {
			t.ranges.add(e, arrows)
		}
		if t.code != nil && (e.Kind >= event.Instruction || e.Kind == event.Other) {
			t.code.Add(b, i)
			t.hardware.add(e, b.Args(i))
		}
		if e.Flags.Has(event.Unselected) {
			continue
		}
		if c, name, domain := t.classifier.classify(e); t.durations[c] != nil {
			t.durations[c].row(rowKey{name, domain, t.sites.ofEvent(e, arrows)}).add(e)
		}
		if t.launches != nil && e.Kind == event.Kernel {
			t.launches.add(e, event.Launcher(arrows), t.sites.byTrack[e.Track])
		}
	}
}

func (t *tally) finish() {
	if t.ranges != nil {
		t.ranges.finish()
	}
	if t.gpus != nil {
		t.gpus.finish()
	}
}
