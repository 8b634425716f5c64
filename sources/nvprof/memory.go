package nvprof

import (
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/cuda"
	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
)

// memoryTables are those of where memory is, and how much.
func (r *reader) memoryTables() []sqlite.Table {
	// Two tables can describe the same allocations, which must count once.
	var hasLifetimes bool
	return []sqlite.Table{
		sqlite.Rows(activity+"UNIFIED_MEMORY_COUNTER", r.unified),
		sqlite.Rows(activity+"MEMORY", func(row *lifetimeRow) {
			hasLifetimes = true
			r.lifetime(row)
		}),
		sqlite.Rows(activity+"MEMORY2", func(row *memoryOperationRow) { r.memoryOperation(row, !hasLifetimes) }),
		sqlite.Rows(activity+"MEMORY_POOL", r.poolOperation),
	}
}

const allocationsRow = "Allocations"

// An allocation is the columns that describe a block of memory.
type allocation struct {
	MemoryKind                     sqlite.NullInt
	Address, Bytes, DeviceID, Name int64
}

// device returns where the memory is: on a device, or on the host.
func (a *allocation) device() int64 {
	const pageable, pinned = 1, 2
	if a.MemoryKind == pageable || a.MemoryKind == pinned {
		return cuda.None
	}
	return a.DeviceID
}

func (r *reader) emitAllocation(span sqlite.Span, a *allocation, verb string) {
	kind := r.MemoryKind(a.MemoryKind)
	r.Args.Name(r.Keys.MemoryKind, r.Intern(kind))
	r.Args.Hex(r.Keys.Address, uint64(a.Address))
	if a.Name != 0 {
		r.Args.Name(r.Intern("variable"), r.kernels.Get(a.Name))
	}
	e := event.Event{Kind: event.Other, Name: r.Intern(verb + " (" + kind + ")"), Track: r.rowOn(a.device(), event.OtherTrack, allocationsRow)}
	r.emit(span, cuda.Sized(e, a.Bytes))
}

// countInUse adds to the counter of the bytes that are allocated.
func (r *reader) countInUse(at sqlite.NullInt, a *allocation, sign float64) {
	if at.Or(0) == 0 {
		return
	}
	name := r.InUse(a.MemoryKind)
	r.emit(sqlite.Instant(at), event.Event{
		Kind: event.Counter, Name: r.Intern(name), Flags: event.Delta, Value: sign * float64(uint64(a.Bytes)),
		Track: r.rowOn(a.device(), event.CounterTrack, name),
	})
}

// A lifetimeRow runs from an allocation to its release. Its end is 0 if the
// memory was never released, and it is then drawn as an instant.
type lifetimeRow struct {
	sqlite.Span
	allocation
}

func (r *reader) lifetime(row *lifetimeRow) {
	if row.Start.Or(0) != 0 {
		r.countInUse(row.Start, &row.allocation, +1)
		r.countInUse(row.End, &row.allocation, -1)
	} else {
		row.Start = row.End // allocated before profiling began
	}
	r.Args.Bool(r.Intern("freed"), row.End != 0)
	if row.End == 0 {
		row.End = row.Start
	}
	r.emitAllocation(row.Span, &row.allocation, "Allocation")
}

type memoryOperationRow struct {
	Timestamp sqlite.NullInt `sql:",required"`
	allocation
	MemoryOperationType int64
}

func (r *reader) memoryOperation(row *memoryOperationRow, isCounted bool) {
	const release = 2
	verb, sign := "Allocate", 1.0
	if row.MemoryOperationType == release {
		verb, sign = "Free", -1
	}
	if isCounted {
		r.countInUse(row.Timestamp, &row.allocation, sign)
	}
	r.emitAllocation(sqlite.Instant(row.Timestamp), &row.allocation, verb)
}

type poolRow struct {
	Timestamp                                        sqlite.NullInt `sql:",required"`
	MemoryPoolOperationType, DeviceID, Address, Size int64
}

var poolOperations = []string{1: "Pool created", 2: "Pool destroyed", 3: "Pool trimmed"}

func (r *reader) poolOperation(row *poolRow) {
	r.Args.Hex(r.Keys.Address, uint64(row.Address))
	r.emit(sqlite.Instant(row.Timestamp), cuda.Sized(event.Event{
		Kind: event.Other, Name: r.Intern(cuda.Label(poolOperations, row.MemoryPoolOperationType, "Pool operation")),
		Track: r.rowOn(row.DeviceID, event.OtherTrack, allocationsRow),
	}, row.Size))
}
