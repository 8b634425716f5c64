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
	const cardMask = 0xff
	cards := memo.New(r.groupOfCard)
	names := map[metricID]string{}
	tracks := memo.New(func(id metricID) event.TrackID {
		return r.GroupTrack(cards.Get(id.TypeID&cardMask), event.CounterTrack, cmp.Or(names[id], fmt.Sprint("metric ", id.MetricID)))
	})
	return []sqlite.Table{
		sqlite.Rows("CUDA_UM_GPU_PAGE_FAULT_EVENTS", r.gpuFaults()),
		sqlite.Rows("CUDA_UM_CPU_PAGE_FAULT_EVENTS", r.cpuFaults()),
		sqlite.Rows("CUDA_GPU_MEMORY_USAGE_EVENTS", r.usage()),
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

type memoryRow struct {
	Start                        sqlite.NullInt `sql:",required"`
	GlobalPID, DeviceID, Address int64
}

type gpuFaultsRow struct {
	memoryRow
	End                sqlite.NullInt `sql:",required"`
	NumberOfPageFaults int64
}

// A gpuOfProcess is a GPU as a row names it.
type gpuOfProcess struct{ globalPID, device int64 }

func (row *memoryRow) gpu() gpuOfProcess {
	return gpuOfProcess{globalPID: row.GlobalPID, device: row.DeviceID}
}

func (r *reader) groupOf(gpu gpuOfProcess) event.GroupID {
	return r.GPU(r.process(gpu.globalPID), int(cuda.U32(gpu.device)))
}

// gpuTracks returns the track of this name on each GPU.
func (r *reader) gpuTracks(name string) *memo.Memo[gpuOfProcess, event.TrackID] {
	return memo.New(func(gpu gpuOfProcess) event.TrackID { return r.GroupTrack(r.groupOf(gpu), event.OtherTrack, name) })
}

func (r *reader) gpuFaults() func(*gpuFaultsRow) {
	name, faults := r.Lazy(cuda.GPUPageFaults), r.Lazy("faults")
	tracks := r.gpuTracks(cuda.PageFaultsRow)
	return func(row *gpuFaultsRow) {
		r.Args.Hex(r.Keys.Address, uint64(row.Address))
		r.Args.Int(faults(), row.NumberOfPageFaults)
		r.emit(sqlite.Span{Start: row.Start, End: row.End}, event.Event{Kind: event.Migration, Name: name(), Track: tracks.Get(row.gpu())})
	}
}

func (r *reader) cpuFaults() func(*memoryRow) {
	name := r.Lazy(cuda.CPUPageFault)
	tracks := memo.New(func(globalPID int64) event.TrackID {
		return r.ProcessTrack(r.process(globalPID), event.OtherTrack, cuda.PageFaultsRow)
	})
	return func(row *memoryRow) {
		r.Args.Hex(r.Keys.Address, uint64(row.Address))
		r.emit(sqlite.Instant(row.Start), event.Event{Kind: event.Migration, Name: name(), Track: tracks.Get(row.GlobalPID)})
	}
}

type usageRow struct {
	memoryRow
	MemKind                    sqlite.NullInt
	Bytes, MemoryOperationType int64
}

// A usageCounter is the bytes of one kind of memory that are in use on a GPU.
type usageCounter struct {
	gpu  gpuOfProcess
	kind sqlite.NullInt
}

func (r *reader) usage() func(*usageRow) {
	const release = 1
	samples := memo.New(func(c usageCounter) event.Event {
		name := r.InUse(c.kind)
		return event.Event{
			Kind: event.Counter, Name: r.Intern(name), Flags: event.Delta, Track: r.GroupTrack(r.groupOf(c.gpu), event.CounterTrack, name),
		}
	})
	return func(row *usageRow) {
		e := samples.Get(usageCounter{gpu: row.gpu(), kind: row.MemKind})
		e.Value = float64(row.Bytes)
		if row.MemoryOperationType == release {
			e.Value = -e.Value
		}
		r.emit(sqlite.Instant(row.Start), e)
	}
}
