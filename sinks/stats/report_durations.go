package stats

import (
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/analysis"
)

// These reports each have the durations of one category of events, by name.
var (
	kernelsReport = &report{
		name:         "kernels",
		title:        "Kernels",
		overviewRows: 8,
		comparison:   &comparison{rowFormat: kernelRows, gatedAs: "kernel", isGPUTime: true, hasFunctions: true, isListedByDefault: true},
		prepare:      durationsOf(analysis.Kernels),
	}
	graphsReport = &report{
		name:         "graphs",
		title:        "Graphs",
		overviewRows: 3,
		comparison:   &comparison{rowFormat: durationRows, gatedAs: "graph", isGPUTime: true, isListedByDefault: true},
		prepare:      durationsOf(analysis.Graphs),
	}
	memoryReport = &report{
		name:         "memory",
		title:        "Copies and fills",
		overviewRows: 4,
		comparison:   &comparison{rowFormat: durationRows, isGPUTime: true, isListedByDefault: true},
		prepare:      durationsOf(analysis.Memory, addSizeColumns),
	}
	apiReport = &report{
		name:         "api",
		title:        "GPU API calls",
		overviewRows: 5,
		comparison:   &comparison{rowFormat: durationRows, isListedByDefault: true},
		prepare:      durationsOf(analysis.APICalls, domainAs(apiLibraryColumn)),
	}
	mpiReport = &report{
		name:         "mpi",
		title:        "MPI calls",
		overviewRows: 3,
		comparison:   &comparison{rowFormat: durationRows, hasLongWaits: true},
		prepare:      durationsOf(analysis.MPICalls, addSizeColumns),
	}
	osReport = &report{
		name:         "os",
		title:        "OS calls",
		overviewRows: 3,
		comparison:   &comparison{rowFormat: durationRows, hasLongWaits: true},
		prepare:      durationsOf(analysis.OSCalls),
	}
	directivesReport = &report{
		name:         "directives",
		title:        "OpenACC and OpenMP",
		overviewRows: 5,
		overviewRole: withoutGPUWork,
		comparison:   &comparison{rowFormat: durationRows},
		prepare:      durationsOf(analysis.Directives, domainAs(table.Column{Key: "library", Title: "Library", Unit: table.Name})),
	}
	otherReport = &report{
		name:         "other",
		title:        "Other slices",
		overviewRows: 12,
		overviewRole: withoutGPUWork,
		comparison:   &comparison{rowFormat: otherRows},
		prepare:      durationsOf(analysis.OtherSlices, domainAs(categoryColumn)),
	}
)

var categoryColumn = table.Column{Key: "category", Title: "Category", Unit: table.Name}

// apiLibraryColumn is not for people, since a call's name tells its library.
var apiLibraryColumn = table.Column{Key: "library", Title: "Library", Unit: table.Name, DataOnly: true}

// ownColumns adds columns that only some reports of durations have.
type ownColumns func(*table.Builder[*analysis.DurationRow], *event.Trace)

// durationsOf returns the prepare function of the report of a category.
func durationsOf(category analysis.Category, own ...ownColumns) func(*analysis.Pass) tableMaker {
	return func(p *analysis.Pass) tableMaker {
		durations := analysis.Use(p, analysis.NewDurations)
		durations.Keep(category)
		return func(bool) *table.Table {
			itself := func(r *analysis.DurationRow) *analysis.DurationRow { return r }
			sites := siteColumns{trace: p.Trace, sites: p.EventSites, hasKernels: category == analysis.Kernels}
			return durationTableAt(sites, durations.Rows(category), itself, func(b *table.Builder[*analysis.DurationRow]) {
				for _, add := range own {
					add(b, p.Trace)
				}
			})
		}
	}
}

func addSizeColumns(b *table.Builder[*analysis.DurationRow], _ *event.Trace) {
	b.Add(table.Column{Key: "bytes", Title: "Bytes", Unit: table.Bytes},
		func(r *analysis.DurationRow) table.Value { return intIf(r.HasBytes, r.Bytes) })
	b.AddFloat(table.Column{Key: "bandwidth_gb_s", Title: "Bandwidth", Unit: table.Rate},
		func(r *analysis.DurationRow) float64 { return float64(r.Bytes) / float64(r.SizedTime) })
}

// domainAs gives the rows' domains a column.
func domainAs(column table.Column) ownColumns {
	return func(b *table.Builder[*analysis.DurationRow], t *event.Trace) {
		b.AddString(column, func(r *analysis.DurationRow) string { return t.Strings[r.Domain] })
	}
}
