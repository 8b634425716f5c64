package nsys

import (
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/cuda"
	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
)

// workTables are those of what GPUs did. Ids are unique only within a process.
func (r *reader) workTables() []sqlite.Table {
	return []sqlite.Table{
		sqlite.Rows(activity+"KERNEL", r.kernel),
		sqlite.Rows(activity+"MEMCPY", r.copies()),
		sqlite.Rows(activity+"MEMSET", func(row *memsetRow) { r.emit(row.Span, r.Memset(r.process(row.GlobalPID), &row.Work, &row.Set)) }),
		sqlite.Rows(activity+"GRAPH_TRACE", func(row *workRow) {
			r.hasGraphs = true
			r.emit(row.Span, r.Graph(r.process(row.GlobalPID), &row.Work))
		}),
		sqlite.Rows(activity+"GRAPH_HOST_NODE_AND_HOST_LAUNCH", func(row *workRow) {
			r.emit(row.Span, r.Operation(r.process(row.GlobalPID), &row.Work, event.Other, r.Intern("Host function")))
		}),
	}
}

type workRow struct {
	cuda.Work
	GlobalPID int64
}

type kernelRow struct {
	workRow
	cuda.Launch
	Name int64 `sql:"demangledName|shortName"`
}

func (r *reader) kernel(row *kernelRow) {
	r.hasKernels = true
	r.emit(row.Span, r.Kernel(r.process(row.GlobalPID), &row.Work, &row.Launch, r.names.Get(row.Name)))
}

type memsetRow struct {
	workRow
	cuda.Set
}

type memcpyRow struct {
	workRow
	cuda.Copy
	MigrationCause, VirtualAddress sqlite.NullInt
}

// migrationNames names the kinds of copy that unified memory makes by itself.
var migrationNames = []string{11: cuda.MigrationHtoD, 12: cuda.MigrationDtoH, 13: cuda.MigrationDtoD}

func isMigration(copyKind int64) bool {
	return copyKind >= 0 && copyKind < int64(len(migrationNames)) && migrationNames[copyKind] != ""
}

func (r *reader) copies() func(*memcpyRow) {
	names := r.Labels(migrationNames, "Migration")
	cause := r.Lazy("cause")
	causes := r.Labels(cuda.MigrationCauses, "cause")
	tracks := r.gpuTracks(cuda.MigrationsRow)
	return func(row *memcpyRow) {
		process := r.process(row.GlobalPID)
		if !isMigration(row.CopyKind) {
			r.emit(row.Span, r.Memcpy(process, &row.Work, &row.Copy))
			return
		}
		if row.VirtualAddress != sqlite.Null {
			r.Args.Hex(r.Keys.Address, uint64(row.VirtualAddress))
		}
		r.Args.Name(cause(), causes.Get(row.MigrationCause.Or(0)))
		track := tracks.Get(gpuOfProcess{globalPID: row.GlobalPID, device: row.DeviceID})
		r.emit(row.Span, cuda.Sized(event.Event{Kind: event.Migration, Name: names.Get(row.CopyKind), Track: track}, row.Bytes))
	}
}
