package rpd

import (
	"cmp"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/symbol"
	"github.com/traceconvert/trace-convert/sources/internal/amd"
	"github.com/traceconvert/trace-convert/sources/internal/gpu"
	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
)

// copyDirections is indexed by hipMemcpyKind or cudaMemcpyKind. It has words that [amd.DirectionOf] knows.
var copyDirections = [...]string{"hosttohost", "hosttodevice", "devicetohost", "devicetodevice"}

// An opType is what the type of a row of rocpd_op says of it.
type opType struct {
	kind event.Kind
	name event.StringID
	// direction is a copy's label, unless only its call tells it.
	direction event.StringID
}

func (r *reader) findOpType(id int64) opType {
	name := r.strings.text(id)
	word := strings.ToLower(strings.ReplaceAll(name, "_", ""))
	switch {
	case word == "kernelexecution" || word == "kernel" || word == "concurrentkernel" || word == "task":
		return opType{kind: event.Kernel, name: r.Intern(name)}
	case word == "memset" || strings.HasPrefix(word, "fill"):
		return opType{kind: event.Memset, name: r.Intern("Memset")}
	case !strings.Contains(word, "copy") && word != "memcpy":
		return opType{kind: event.Other, name: r.Intern(name)}
	}
	for _, direction := range copyDirections {
		if strings.Contains(word, direction) {
			return r.copyType(direction)
		}
	}
	return opType{kind: event.Memcpy, name: gpu.CopyName(r.Trace, "Unknown", "", "")}
}

func (r *reader) copyType(word string) opType {
	d, _ := amd.DirectionOf(word)
	return opType{kind: event.Memcpy, name: d.CopyName(r.Trace), direction: r.Intern(d.Label)}
}

func (r *reader) findKernel(id int64) event.StringID {
	return r.Intern(symbol.Demangle(r.strings.text(id)))
}

type opRow struct {
	sqlite.Span
	ID             int64 `sql:",required"`
	GPUID, QueueID int64
	Description    int64 `sql:"description_id"`
	Type           int64 `sql:"opType_id,required"`
}

func (r *reader) operation(row *opRow) {
	o, hasCall := r.origins.take(row.ID)
	if !hasCall {
		o.process = r.processOfRow(row.ID)
	}
	t := r.opTypes.Get(row.Type)
	if t.kind == event.Memcpy && t.direction == 0 && o.isCopy && int(o.copyKind) < len(copyDirections) {
		t = r.copyType(copyDirections[o.copyKind])
	}
	e := event.Event{Kind: t.kind, Name: t.name, Correlation: uint64(o.call), Track: r.place(row, &o)}
	switch t.kind {
	case event.Kernel:
		e.Name = cmp.Or(r.kernels.Get(row.Description), r.kernels.Get(o.kernel), t.name)
		if o.isLaunch && (!o.isShared || o.kernel == row.Description) {
			r.addLaunch(&o)
		}
	case event.Memcpy:
		if t.direction != 0 {
			r.Args.Name(r.keys.Direction, t.direction)
		}
		if o.bytes > 0 && !o.isShared { // nothing tells the size of each part
			e.Value, e.Flags = float64(o.bytes), event.Sized
		}
	case event.Other:
		e.Name = cmp.Or(r.names.Get(row.Description), t.name)
	default:
	}
	r.addCounters(row.ID)
	row.Emit(r.Recorder, e)
}

// A gpuRow is a stream or a queue.
type gpuRow struct {
	process    event.ProcessID
	isStream   bool
	device, id int64
}

// place returns an operation's track, and adds the arguments that name it. That is its
// stream if its call states one, and otherwise its queue.
func (r *reader) place(row *opRow, o *origin) event.TrackID {
	at := gpuRow{process: o.process, device: row.GPUID, id: row.QueueID}
	r.Args.Int(r.keys.Device, row.GPUID)
	if o.hasStream {
		stream := r.streams.Get(streamHandle{process: o.process, handle: o.stream})
		r.Args.Int(r.keys.Stream, stream)
		if o.stream != 0 {
			r.Args.Hex(r.handleKey, o.stream)
		}
		if !r.byQueue {
			at.isStream, at.id = true, stream
		}
	}
	r.Args.Int(r.keys.Queue, row.QueueID)
	return r.rows.Get(at)
}

func (r *reader) findRow(at gpuRow) event.TrackID {
	group := r.GPU(at.process, int(uint32(at.device)))
	if at.isStream {
		return r.Stream(group, at.id)
	}
	return r.Queue(group, at.id)
}

type streamHandle struct {
	process event.ProcessID
	handle  uint64
}

// numberStream numbers a process's streams as they come, since a handle is an address that
// differs from run to run. The default stream is 0.
func (r *reader) numberStream(s streamHandle) int64 {
	if s.handle == 0 {
		return 0
	}
	r.streamCounts[s.process]++
	return r.streamCounts[s.process]
}

func (r *reader) addLaunch(o *origin) {
	if o.grid[0] == 0 { // the tracer knew nothing of the launch
		return
	}
	var grid, block [3]int64
	for i := range grid {
		grid[i], block[i] = int64(o.grid[i]), int64(o.block[i])
		if o.countsItems {
			grid[i] = amd.Blocks(grid[i], block[i])
		}
	}
	r.Args.Triple(r.keys.Grid, grid[0], grid[1], grid[2])
	r.Args.Triple(r.keys.Block, block[0], block[1], block[2])
	r.Args.Int(r.keys.SharedMemory, int64(o.sharedMemory))
	if o.scratch > 0 {
		r.Args.Int(r.scratchKey, int64(o.scratch))
	}
}

type counterRow struct {
	Op    int64            `sql:"op_id,required"`
	Name  int64            `sql:"name_id,required"`
	Value sqlite.NullFloat `sql:",required"`
}

func (r *reader) counter(row *counterRow) { r.counters.add(row.Op, *row) }

// addCounters adds an operation's hardware counters. The file does not say which can be summed.
func (r *reader) addCounters(op int64) {
	for c, ok := r.counters.take(op); ok; c, ok = r.counters.take(op) {
		if !c.Value.Valid() {
			r.Input.Flaw("kernels with a counter that has no value")
			continue
		}
		if r.Input.KernelCounters == nil {
			r.Input.KernelCounters = map[string]event.KernelCounter{}
		}
		name := r.names.Get(c.Name)
		r.Input.KernelCounters[r.Strings[name]] = event.KernelCounter{}
		r.Args.Float(name, float64(c.Value))
	}
}
