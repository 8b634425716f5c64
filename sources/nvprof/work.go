package nvprof

import (
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/cuda"
	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
)

// workTables are those of what streams did. A run that collects metrics has its
// kernels in KERNEL, any other in CONCURRENT_KERNEL.
func (r *reader) workTables() []sqlite.Table {
	return []sqlite.Table{
		sqlite.Rows(activity+"CONCURRENT_KERNEL", r.kernel),
		sqlite.Rows(activity+"KERNEL", r.kernel),
		sqlite.Rows(activity+"CDP_KERNEL", r.childKernel),
		sqlite.Rows(activity+"MEMCPY", r.memcpy),
		sqlite.Rows(activity+"MEMCPY2", r.memcpy),
		sqlite.Rows(activity+"MEMSET", r.memset),
		sqlite.Rows(activity+"GRAPH_TRACE", r.graph),
		sqlite.Rows(activity+"DEVICE_GRAPH_TRACE", r.graph),
		sqlite.Rows(activity+"MEM_DECOMPRESS", r.decompress),
		sqlite.Rows(activity+"PREEMPTION", r.preemption),
	}
}

type kernelRow struct {
	cuda.Work
	cuda.Launch
	Name int64
}

func (r *reader) kernel(row *kernelRow) {
	e := r.Kernel(r.process, &row.Work, &row.Launch, r.kernels.Get(row.Name))
	r.metrics.addTo(&r.Args, e.Correlation)
	r.emit(row.Span, e)
}

// A childKernelRow is a kernel that another kernel launched. It has the
// correlation id of the call that began it all.
type childKernelRow struct {
	kernelRow
	GridID, ParentGridID                     int64
	ParentBlockX, ParentBlockY, ParentBlockZ int64
}

func (r *reader) childKernel(row *childKernelRow) {
	e := r.Kernel(r.process, &row.Work, &row.Launch, r.kernels.Get(row.Name))
	r.Args.Int(r.Intern("grid id"), row.GridID)
	r.Args.Int(r.Intern("parent grid id"), row.ParentGridID)
	r.Args.Triple(r.Intern("parent block"), row.ParentBlockX, row.ParentBlockY, row.ParentBlockZ)
	r.emit(row.Span, e)
}

type memcpyRow struct {
	cuda.Work
	cuda.Copy
}

func (r *reader) memcpy(row *memcpyRow) { r.emit(row.Span, r.Memcpy(r.process, &row.Work, &row.Copy)) }

type memsetRow struct {
	cuda.Work
	cuda.Set
}

func (r *reader) memset(row *memsetRow) { r.emit(row.Span, r.Memset(r.process, &row.Work, &row.Set)) }

func (r *reader) graph(row *cuda.Work) { r.emit(row.Span, r.Graph(r.process, row)) }

type decompressRow struct {
	cuda.Work
	SourceBytes int64
}

func (r *reader) decompress(row *decompressRow) {
	r.emit(row.Span, cuda.Sized(r.Operation(r.process, &row.Work, event.Memcpy, r.Intern("Decompress")), row.SourceBytes))
}

type preemptionRow struct {
	Timestamp              sqlite.NullInt `sql:",required"`
	PreemptionKind, GridID int64
	BlockX, BlockY, BlockZ int64
}

var preemptionNames = []string{1: "Preemption save", 2: "Preemption restore"}

func (r *reader) preemption(row *preemptionRow) {
	r.Args.Int(r.Intern("grid id"), row.GridID)
	r.Args.Triple(r.Keys.Block, row.BlockX, row.BlockY, row.BlockZ)
	r.emit(sqlite.Instant(row.Timestamp), event.Event{
		Kind: event.Other, Name: r.Intern(cuda.Label(preemptionNames, row.PreemptionKind, "Preemption")),
		Track: r.ProcessTrack(r.process, event.OtherTrack, "Preemption"),
	})
}
