package rpd

import (
	"bytes"
	"strconv"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/lazy"
	"github.com/traceconvert/trace-convert/sources/internal/gpu"
	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
)

// A request is what a call asked of the GPU. It is small, since each is sorted twice.
type request struct {
	stream uint64 // its handle, if hasStream
	// kernel is the id of a launch's name, and bytes the size of a copy.
	kernel, bytes               int64
	grid                        [3]uint32
	sharedMemory, scratch       uint32
	block                       [3]uint16
	copyKind                    uint8
	hasStream, isLaunch, isCopy bool
}

// An origin is what an operation learns from its call.
type origin struct {
	request
	call    int64
	process event.ProcessID
	// isShared says that the call began other operations too, as that of a graph does.
	isShared bool
	// countsItems says that the grid counts work-items, and not blocks.
	countsItems bool
}

type linkRow struct {
	Call int64 `sql:"api_id,required"`
	Op   int64 `sql:"op_id,required"`
}

func (r *reader) link(row *linkRow) { r.links.add(row.Call, row.Op) }

type requestRow struct {
	Call   int64 `sql:"api_ptr_id,required"`
	Stream []byte
}

func (row *requestRow) request() request {
	digits, isHex := bytes.CutPrefix(row.Stream, []byte("0x"))
	if !isHex {
		return request{}
	}
	handle, err := strconv.ParseUint(string(digits), 16, 64)
	return request{stream: handle, hasStream: err == nil}
}

type launchRow struct {
	requestRow
	GridX, GridY, GridZ                  int64
	WorkgroupX, WorkgroupY, WorkgroupZ   int64
	GroupSegmentSize, PrivateSegmentSize int64
	Kernel                               int64 `sql:"kernelName_id"`
}

func (r *reader) kernelRequest(row *launchRow) {
	launch := row.request()
	launch.isLaunch = true
	launch.kernel = row.Kernel
	launch.grid = [3]uint32{uint32(row.GridX), uint32(row.GridY), uint32(row.GridZ)}
	launch.block = [3]uint16{uint16(row.WorkgroupX), uint16(row.WorkgroupY), uint16(row.WorkgroupZ)}
	launch.sharedMemory = uint32(row.GroupSegmentSize)
	launch.scratch = uint32(row.PrivateSegmentSize)
	r.requests.add(row.Call, launch)
}

type copyRow struct {
	requestRow
	Size, Width, Height, Kind sqlite.NullInt
}

func (r *reader) copyRequest(row *copyRow) {
	transfer := row.request()
	transfer.isCopy = true
	transfer.bytes = row.Size.Or(0)
	if transfer.bytes == 0 {
		transfer.bytes = row.Width.Or(0) * row.Height.Or(0)
	}
	transfer.copyKind = uint8(len(copyDirections))
	if row.Kind >= 0 && row.Kind < sqlite.NullInt(len(copyDirections)) {
		transfer.copyKind = uint8(row.Kind)
	}
	r.requests.add(row.Call, transfer)
}

// sdkCallback is the overhead that only the tracer for rocprofiler-sdk records. All of that
// tracer's grids count work-items.
const sdkCallback = "RocprofDataSource::buffer_callback"

var (
	overheadName = lazy.Regexp(`Table::writeRows$|^(hcc_activity_callback|BLOCKING|rpdflush|` + sdkCallback + `)$`)
	runtimeName  = lazy.Regexp(`^_*(hip|cuda)[A-Z]`)
	driverName   = lazy.Regexp(`^cu[A-Z]`)
)

// A callType is what the name of a row of rocpd_api says of it.
type callType struct {
	event       event.Event
	isMarker    bool // the arguments are its name
	countsItems bool
}

func (r *reader) findCallType(nameID int64) callType {
	name := r.strings.text(nameID)
	t := callType{event: event.Event{Kind: event.Range, Name: r.Intern(name)}, isMarker: name == "UserMarker"}
	t.countsItems = r.strings.isFromSDK || name == "hipExtModuleLaunchKernel" || name == "hipHccModuleLaunchKernel"
	switch {
	case overheadName().MatchString(name):
		t.event.Kind = event.Overhead
	case runtimeName().MatchString(name):
		t.event.Kind, t.event.Domain = event.API, r.Intern(gpu.Runtime)
	case driverName().MatchString(name):
		t.event.Kind, t.event.Domain = event.API, r.Intern(gpu.Driver)
	}
	return t
}

type thread struct {
	process event.ProcessID
	tid     int64
}

type callRow struct {
	sqlite.Span
	ID       int64 `sql:",required"`
	PID, TID int64
	Name     int64 `sql:"apiName_id,required"`
	Args     int64 `sql:"args_id"`
}

// call emits a call, a range or the tracer's own work.
func (r *reader) call(row *callRow) {
	process := r.processes.Get(row.PID)
	if _, isKnown := r.sessions[sessionOf(row.ID)]; !isKnown {
		r.sessions[sessionOf(row.ID)] = process
	}
	t := r.callTypes.Get(row.Name)
	e := t.event
	e.Track = r.threads.Get(thread{process: process, tid: row.TID})
	switch args := r.arguments.text(row.Args); {
	case args == "":
	case t.isMarker:
		e.Name = r.Intern(args)
	default:
		r.String(r.argsKey, []byte(args))
	}
	r.queueOrigins(origin{call: row.ID, process: process, countsItems: t.countsItems})
	if e.Kind == event.Range && len(r.ops) > 0 { // a call of a library that we do not know
		e.Kind = event.API
	}
	if e.Kind == event.API {
		e.Correlation = uint64(row.ID)
	}
	if e.Kind == event.Range && row.Start == row.End {
		e.Flags = event.Mark
	}
	row.Emit(r.Recorder, e)
}

// queueOrigins stores a call's origin for each of its operations, and lists them in r.ops.
func (r *reader) queueOrigins(o origin) {
	for next, ok := r.requests.take(o.call); ok; next, ok = r.requests.take(o.call) {
		o.request = next // a copy that runs as a kernel can have both, and the copy is last
	}
	r.ops = r.ops[:0]
	for op, ok := r.links.take(o.call); ok; op, ok = r.links.take(o.call) {
		r.ops = append(r.ops, op)
	}
	o.isShared = len(r.ops) > 1
	for _, op := range r.ops {
		r.origins.add(op, o)
	}
}
