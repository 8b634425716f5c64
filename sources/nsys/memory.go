package nsys

import (
	"cmp"
	"fmt"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/memo"
	"github.com/traceconvert/trace-convert/sources/internal/cuda"
	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
)

// memoryTables are those of page faults, memory in use and sampled metrics.
func (r *reader) memoryTables() []sqlite.Table {
	names := map[metricID]string{}
	tracks := memo.New(func(id metricID) event.TrackID {
		return r.GroupTrack(r.sampledGPU(id.TypeID), event.CounterTrack, cmp.Or(names[id], fmt.Sprint("metric ", id.MetricID)))
	})
	return []sqlite.Table{
		sqlite.Rows("CUDA_UM_GPU_PAGE_FAULT_EVENTS", r.gpuFaults),
		sqlite.Rows("CUDA_UM_CPU_PAGE_FAULT_EVENTS", r.cpuFault),
		sqlite.Rows("CUDA_GPU_MEMORY_USAGE_EVENTS", r.usage),
		sqlite.Rows("TARGET_INFO_GPU_METRICS", func(row *metricNameRow) { names[row.metricID] = string(row.MetricName) }),
		sqlite.Rows("GPU_METRICS", func(row *metricRow) {
			track := tracks.Get(row.metricID)
			r.emit(sqlite.Instant(row.Timestamp), event.Event{Kind: event.Counter, Name: r.Tracks[track].Name, Track: track, Value: row.Value})
		}),
	}
}

type metricID struct{ TypeID, MetricID int64 }

type metricNameRow struct {
	metricID
	MetricName []byte
}

type metricRow struct {
	metricID
	Timestamp sqlite.NullInt `sql:",required"`
	Value     float64
}

// sampledGPU returns where a GPU's metrics go. They belong to no process, and are
// drawn with the first that used the GPU.
func (r *reader) sampledGPU(typeID int64) event.GroupID {
	device := int(typeID & 0xff)
	for id, g := range r.Groups {
		if g.Device == device && r.Processes[g.Process].Input == r.Input {
			return event.GroupID(id)
		}
	}
	if len(r.known) > 0 {
		return r.GPU(r.known[0].id, device)
	}
	return r.GPU(r.process(0), device)
}

type memoryRow struct {
	Start                        sqlite.NullInt `sql:",required"`
	GlobalPID, DeviceID, Address int64
}

type gpuFaultsRow struct {
	memoryRow
	End                sqlite.NullInt `sql:",required"`
	NumberOfPageFaults int64
}

func (r *reader) gpuOf(row *memoryRow) event.GroupID {
	return r.GPU(r.process(row.GlobalPID), int(cuda.U32(row.DeviceID)))
}

func (r *reader) gpuFaults(row *gpuFaultsRow) {
	r.Args.Hex(r.Keys.Address, uint64(row.Address))
	r.Args.Int(r.Intern("faults"), row.NumberOfPageFaults)
	r.emit(sqlite.Span{Start: row.Start, End: row.End}, event.Event{
		Kind: event.Migration, Name: r.Intern(cuda.GPUPageFaults), Track: r.GroupTrack(r.gpuOf(&row.memoryRow), event.OtherTrack, cuda.PageFaultsRow),
	})
}

func (r *reader) cpuFault(row *memoryRow) {
	r.Args.Hex(r.Keys.Address, uint64(row.Address))
	r.emit(sqlite.Instant(row.Start), event.Event{
		Kind: event.Migration, Name: r.Intern(cuda.CPUPageFault), Track: r.ProcessTrack(r.process(row.GlobalPID), event.OtherTrack, cuda.PageFaultsRow),
	})
}

type usageRow struct {
	memoryRow
	MemKind                    sqlite.NullInt
	Bytes, MemoryOperationType int64
}

func (r *reader) usage(row *usageRow) {
	const release = 1
	name, change := r.InUse(row.MemKind), float64(row.Bytes)
	if row.MemoryOperationType == release {
		change = -change
	}
	r.emit(sqlite.Instant(row.Start), event.Event{
		Kind: event.Counter, Name: r.Intern(name), Flags: event.Delta, Value: change, Track: r.GroupTrack(r.gpuOf(&row.memoryRow), event.CounterTrack, name),
	})
}
