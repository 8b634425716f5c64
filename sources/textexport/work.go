package textexport

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/csvscan"
	"github.com/traceconvert/trace-convert/sources/internal/cuda"
	"github.com/traceconvert/trace-convert/sources/internal/gpu"
)

// A label is what a name such as "[CUDA memcpy HtoD]" says. Its kind is event.Other if it is unknown.
type label struct {
	kind event.Kind
	// name is a copy's direction, and otherwise the event's name.
	name event.StringID
	// row is that of an event of unified memory.
	row string
}

var (
	shortDirections = strings.NewReplacer("Host", "H", "Device", "D", "Array", "A", "Peer", "P", "-to-", "to")
	pagingNames     = map[string]string{
		"CPU page faults": cuda.CPUPageFault, "GPU page faults": cuda.GPUPageFaults,
		"page thrash": cuda.Thrashing, "page throttle": cuda.Throttling, "remote map": cuda.RemoteMap,
	}
)

func (e *emitter) parseLabel(text string) label {
	text = strings.TrimSuffix(strings.TrimSpace(text), "]")
	for _, prefix := range []string{"[CUDA memcpy Unified ", "[CUDA Unified Memory memcpy ", "[Unified Memory Memcpy "} {
		if direction, ok := strings.CutPrefix(text, prefix); ok {
			return label{kind: event.Migration, name: e.Intern("Unified " + shortDirections.Replace(direction)), row: cuda.MigrationsRow}
		}
	}
	if direction, ok := strings.CutPrefix(text, "[CUDA memcpy "); ok {
		return label{kind: event.Memcpy, name: e.Intern(shortDirections.Replace(direction))}
	}
	if what, ok := strings.CutPrefix(text, "[Unified Memory "); ok {
		return label{kind: event.Migration, name: e.Intern(cmp.Or(pagingNames[what], what)), row: cuda.PageFaultsRow}
	}
	if text == "[CUDA memset" {
		return label{kind: event.Memset}
	}
	return label{kind: event.Other}
}

// emitWork records what a GPU did, and reports whether the record is of that sort.
func (e *emitter) emitWork(p event.ProcessID, l *layout, r *record) bool {
	if r.grid[0] != csvscan.Absent {
		e.emitKernel(p, l, r)
		return true
	}
	if len(r.name) == 0 || r.name[0] != '[' {
		return false
	}
	switch label := e.labels.get(r.name); label.kind {
	case event.Memcpy:
		e.emitCopy(p, l, r, label.name)
	case event.Memset:
		memory := e.memoryKind(r.from)
		op := e.operation(p, r, event.Memset, e.InternDetailed("Memset", e.Strings[memory]))
		e.Args.Name(e.Keys.MemoryKind, memory)
		e.emitAfterPrevious(e.sized(op, l, r), r)
	case event.Migration:
		e.emitPaging(p, l, r, label)
	default:
		return false
	}
	return true
}

func (e *emitter) operation(p event.ProcessID, r *record, kind event.Kind, name event.StringID) event.Event {
	d, stream := e.devices.get(r.device), e.ids.get(r.stream)
	if d.number == event.NoDevice {
		e.Input.Flaw("GPU operations that name no GPU, and are drawn on GPU 0")
	}
	op := e.Operation(p, &cuda.Work{
		DeviceID: int64(max(d.number, 0)), ContextID: e.ids.get(r.context).number, StreamID: stream.number, CorrelationID: max(r.correlation, 0),
	}, kind, name)
	track := &e.Tracks[op.Track]
	track.Name = stream.name
	e.Groups[track.Group].Model = cmp.Or(d.model, e.Groups[track.Group].Model)
	return op
}

func (e *emitter) emitKernel(p event.ProcessID, l *layout, r *record) {
	kernel := e.operation(p, r, event.Kernel, e.kernelNames.get(r.name))
	e.Args.Triple(e.Keys.Grid, r.grid[0], r.grid[1], r.grid[2])
	if r.block[0] != csvscan.Absent {
		e.Args.Triple(e.Keys.Block, r.block[0], r.block[1], r.block[2])
	}
	if r.registers != csvscan.Absent {
		e.Args.Int(e.Keys.Registers, r.registers)
	}
	dynamic := max(r.dynamicShared, 0)
	switch {
	case r.staticShared == csvscan.Absent:
	case l.staticShared.step > 1 || l.dynamicShared.step > 1:
		// Under the usual name, a comparison would take the rounding for a change.
		e.Args.Int(e.Intern("shared memory (rounded)"), r.staticShared+dynamic)
	default:
		e.Args.Int(e.Keys.SharedMemory, r.staticShared+dynamic)
		if dynamic > 0 {
			e.Args.Int(e.Intern("dynamic shared memory"), dynamic)
		}
	}
	e.emitAfterPrevious(kernel, r)
}

func (e *emitter) memoryKind(cell []byte) event.StringID {
	if len(cell) == 0 || string(cell) == "None" {
		return e.Intern("Unknown")
	}
	return e.InternBytes(cell)
}

func (e *emitter) emitCopy(p event.ProcessID, l *layout, r *record, direction event.StringID) {
	from, to := e.memoryKind(r.from), e.memoryKind(r.to)
	key := [3]event.StringID{direction, from, to}
	name, isKnown := e.copyNames[key]
	if !isKnown {
		name = gpu.CopyName(e.Trace, e.Strings[direction], e.Strings[from], e.Strings[to])
		e.copyNames[key] = name
	}
	op := e.operation(p, r, event.Memcpy, name)
	e.Args.Name(e.Keys.Direction, direction)
	e.Args.Name(e.Keys.From, from)
	e.Args.Name(e.Keys.To, to)
	if source, target := e.devices.get(r.fromDevice), e.devices.get(r.toDevice); min(source.number, target.number) != event.NoDevice {
		e.Args.Int(e.Keys.FromDevice, int64(source.number))
		e.Args.Int(e.Keys.ToDevice, int64(target.number))
	}
	e.emitAfterPrevious(e.sized(op, l, r), r)
}

func (e *emitter) sized(ev event.Event, l *layout, r *record) event.Event {
	if r.size == csvscan.Absent {
		return ev
	}
	e.precision.sizeStep = max(e.precision.sizeStep, l.size.step)
	return cuda.Sized(ev, r.size)
}

// emitPaging records an event of unified memory.
func (e *emitter) emitPaging(p event.ProcessID, l *layout, r *record, what label) {
	ev := event.Event{Kind: event.Migration, Name: what.name, Track: e.rowOn(p, r, event.OtherTrack, what.row)}
	if address, err := strconv.ParseUint(string(r.address), 0, 64); err == nil {
		e.Args.Hex(e.Keys.Address, address)
	}
	text, isCounter := strings.CutPrefix(string(r.reading), "PC ")
	value, err := strconv.ParseUint(text, 0, 64)
	switch {
	case what.row == cuda.MigrationsRow:
		ev = e.sized(ev, l, r)
	case r.size != csvscan.Absent:
		e.Args.Int(e.Intern("size"), r.size)
	case err == nil && isCounter:
		e.Args.Hex(e.Intern("program counter"), value)
	case err == nil:
		e.Args.Uint(e.Intern("fault groups"), value)
	}
	r.duration = max(r.duration, 0)
	e.emitAfterPrevious(ev, r)
}
