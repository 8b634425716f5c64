package rocproflegacy

import (
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/lazy"
	"github.com/traceconvert/trace-convert/internal/memo"
	"github.com/traceconvert/trace-convert/sources/internal/amd"
	"github.com/traceconvert/trace-convert/sources/internal/csvscan"
	"github.com/traceconvert/trace-convert/sources/internal/gpu"
)

// absent is the value of a field that a file does not have.
const absent = csvscan.Absent

// A span is the times of a record, and its correlation id or 0.
type span struct{ start, end, correlation int64 }

// A site is where a record happened. On a GPU, id is a stream or a queue, and otherwise a thread.
type site struct {
	pid, device, id int64
	role            event.Role
}

// A dispatch is one run of a kernel. Both sizes count work-items.
type dispatch struct {
	span
	site
	name                                     []byte
	index, grid, workgroup, lds, scratch     int64
	registers, accumulators, scalarRegisters int64
}

// An emitter maps the records of all forms to events.
type emitter struct {
	*event.Recorder
	keys       gpu.Keys
	kernelKeys amd.KernelKeys
	processes  *memo.Memo[int64, event.ProcessID]
	tracks     *memo.Memo[site, event.TrackID]
	operations *memo.Memo[event.StringID, operationType]
}

func newEmitter(rec *event.Recorder, path, format string) *emitter {
	const emptyHint = "no kernel ran, or no tracing was asked for (add --stats or --hip-trace to rocprof, or --kernel-trace to rocprofv2)"
	rec.BeginInput(event.Input{Path: path, Format: format, Clock: event.BootClock, EmptyHint: emptyHint})
	m := &emitter{Recorder: rec, keys: gpu.NewKeys(rec.Trace), kernelKeys: amd.NewKernelKeys(rec.Trace)}
	m.processes = memo.New(func(pid int64) event.ProcessID { return rec.AddProcess(pid, "") })
	m.tracks = memo.New(m.findTrack)
	m.operations = memo.New(m.findOperationType)
	return m
}

func (m *emitter) findTrack(at site) event.TrackID {
	process := m.processes.Get(at.pid)
	switch {
	case at.role == event.ThreadTrack && at.id <= 0:
		return m.ProcessTrack(process, event.OtherTrack, "Process")
	case at.role == event.ThreadTrack:
		return m.Thread(process, at.id)
	case at.device < 0:
		return m.GroupTrack(m.Group(process, "Unknown GPU"), event.OtherTrack, "Operations")
	case at.id < 0:
		return m.GroupTrack(m.GPU(process, int(at.device)), event.OtherTrack, "Operations")
	case at.role == event.StreamTrack:
		return m.Stream(m.GPU(process, int(at.device)), at.id)
	}
	return m.Queue(m.GPU(process, int(at.device)), at.id)
}

func (m *emitter) emit(s span, at site, e event.Event) {
	if s.start == absent || s.end == absent || s.start == 0 && s.end == 0 {
		m.Drop(e.Kind.String() + " records with no timestamps")
		return
	}
	if e.Kind.IsOperation() {
		m.addIfPresent(m.keys.Device, at.device)
		if at.role == event.StreamTrack {
			m.addIfPresent(m.keys.Stream, at.id)
		} else {
			m.addIfPresent(m.keys.Queue, at.id)
		}
	}
	e.Start, e.End, e.Correlation = s.start, s.end, uint64(max(s.correlation, 0))
	e.Track = m.tracks.Get(at)
	m.Emit(e)
}

func (m *emitter) addIfPresent(key event.StringID, v int64) {
	if v != absent {
		m.Args.Int(key, v)
	}
}

// emitDispatch emits a kernel, with any counters that are already among the arguments.
func (m *emitter) emitDispatch(d *dispatch) {
	keys := &m.kernelKeys
	if d.grid != absent && d.workgroup != absent {
		m.Args.Int(keys.Blocks, amd.Blocks(d.grid, d.workgroup))
		m.Args.Int(keys.ThreadsPerBlock, d.workgroup)
	}
	m.addIfPresent(m.keys.Registers, d.registers)
	m.addIfPresent(keys.ScalarRegisters, d.scalarRegisters)
	if d.accumulators > 0 {
		m.Args.Int(keys.Accumulators, d.accumulators)
	}
	m.addIfPresent(m.keys.SharedMemory, d.lds)
	if d.scratch > 0 {
		m.Args.Int(keys.Scratch, d.scratch)
	}
	m.addIfPresent(keys.DispatchID, d.index)
	m.emit(d.span, d.site, event.Event{Kind: event.Kernel, Name: m.InternBytes(d.name)})
}

// An operationType is what the name of traced GPU work says of it.
type operationType struct {
	kind      event.Kind // Other for a barrier or a marker
	direction event.StringID
}

var (
	barrierName = lazy.Regexp(`^(hcCommandMarker|(Internal)?Marker|<barrier packet>|BARRIER|Stream(Wait|Write))$`)
	copyName    = lazy.Regexp(`^(async-copy\d*|COPY|(Copy|hcMemcpy)(Host|Device)To(Host|Device)(2D)?)$`)
)

func (m *emitter) findOperationType(id event.StringID) operationType {
	switch name := m.Strings[id]; {
	case copyName().MatchString(name):
		direction, _ := amd.DirectionOf(strings.TrimSuffix(name, "2D"))
		return operationType{kind: event.Memcpy, direction: m.Intern(direction.Label)}
	case name == "FillBuffer":
		return operationType{kind: event.Memset}
	case barrierName().MatchString(name):
		return operationType{kind: event.Other}
	}
	return operationType{kind: event.Kernel}
}

// emitOperation emits GPU work that was traced with its call. It keeps the profiler's name,
// which the JSON and the summaries of the same run have too.
func (m *emitter) emitOperation(s span, at site, name event.StringID, t operationType) {
	if t.kind == event.Other {
		m.Input.Skip("barriers and markers", 1)
		return
	}
	if t.direction != 0 {
		m.Args.Name(m.keys.Direction, t.direction)
	}
	m.emit(s, at, event.Event{Kind: t.kind, Name: name})
}

// repeatedKernels names the records of a run that lists its kernels twice.
const repeatedKernels = "second records of kernels, which both the profiler and the tracer list"

var (
	// kernelColumn matches a kernel's own columns, and the numbered repeats in a joined file.
	kernelColumn = lazy.Regexp(`(?i)^(index|(dispatch|kernel|gpu|queue|correlation|stream)_id|queue_index|kernel_?name|[pt]id|grd|wgr|lds|scr|` +
		`(grid|workgroup|wave)_size|lds_per_workgroup|scratch_per_workitem|(arch_|accum_)?vgpr|sgpr|fbar|sig|obj|` +
		`(dispatch|begin|end|complete|duration)ns|(start|end)_timestamp)(_\d+)?$`)
	counterName = lazy.Regexp(`^[A-Za-z]\w*(\[\d+\])?$`)
)

// isCounter reports whether a column of kernels is named as a hardware counter is.
func isCounter(column string) bool {
	return counterName().MatchString(column) && !kernelColumn().MatchString(column)
}

// declareCounter returns the key of a counter's argument.
func (m *emitter) declareCounter(name string) event.StringID {
	amd.DeclareCounter(m.Input, name)
	return m.Intern(name)
}
