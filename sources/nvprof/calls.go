package nvprof

import (
	"cmp"
	"fmt"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/memo"
	"github.com/traceconvert/trace-convert/sources/internal/cuda"
	"github.com/traceconvert/trace-convert/sources/internal/gpu"
	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
)

// callTables are those of what host threads did.
func (r *reader) callTables() []sqlite.Table {
	return []sqlite.Table{
		sqlite.Rows(activity+"RUNTIME", r.calls(gpu.Runtime, runtimeCalls, "CUDA runtime call")),
		sqlite.Rows(activity+"DRIVER", r.calls(gpu.Driver, driverCalls, "CUDA driver call")),
		sqlite.Rows(activity+"INTERNAL_LAUNCH_API", r.calls(gpu.Driver, "", "CUDA internal launch")),
		sqlite.Rows(activity+"SYNCHRONIZATION", r.waits()),
		sqlite.Rows(activity+"OVERHEAD", r.overhead),
		sqlite.Rows(activity+"JIT", r.jit),
	}
}

type callRow struct {
	sqlite.Span
	CBID, ProcessID, ThreadID, CorrelationID, ReturnValue int64
}

// calls reads the calls of a library. list names them by their ids, and unknown those that it lacks.
func (r *reader) calls(library, list, unknown string) func(*callRow) {
	domain := r.Intern(library)
	names := memo.New(func(cbid int64) event.StringID {
		name, _ := lookUp(list, cbid)
		return r.Intern(cmp.Or(name, fmt.Sprint(unknown, " ", cbid)))
	})
	return func(row *callRow) {
		r.notePID(row.ProcessID)
		if row.ReturnValue != 0 {
			r.Args.Int(r.Keys.ReturnValue, row.ReturnValue)
		}
		r.emit(row.Span, event.Event{
			Kind: event.API, Name: names.Get(row.CBID), Domain: domain,
			Track: r.threads.Get(row.ThreadID), Correlation: uint64(cuda.U32(row.CorrelationID)),
		})
	}
}

type waitRow struct {
	cuda.Wait
	Type int64
}

var waitNames = []string{"Unknown Sync", "Event Sync", "Stream Wait Event", "Stream Sync", "Context Sync"}

func (r *reader) waits() func(*waitRow) {
	names := r.Labels(waitNames, "Sync")
	return func(row *waitRow) { r.emit(row.Span, r.Wait(r.process, &row.Wait, names.Get(row.Type))) }
}

type overheadRow struct {
	sqlite.Span
	object
	OverheadKind int64
}

var overheadNames = map[int64]string{
	0:       "Unknown overhead",
	1:       "Driver compiler",
	1 << 16: "Activity buffer flush",
	2 << 16: "Instrumentation",
	3 << 16: "Profiler resources",
	4 << 16: "Runtime-triggered module loading",
	5 << 16: "Lazy function loading",
	6 << 16: "Command buffer full",
	7 << 16: "Activity buffer request",
	8 << 16: "Unified memory activity setup",
}

func (r *reader) overhead(row *overheadRow) {
	name, ok := overheadNames[row.OverheadKind]
	if !ok {
		name = fmt.Sprint("Overhead ", row.OverheadKind)
	}
	r.emit(row.Span, event.Event{Kind: event.Overhead, Name: r.Intern(name), Track: r.trackOf(&row.object, cuda.OverheadRow)})
}

// trackOf returns the object's thread, or the process's row of the given name if
// the object is no thread.
func (r *reader) trackOf(o *object, row string) event.TrackID {
	if o.ObjectKind == threadObject {
		r.notePID(o.word(0))
		return r.threads.Get(o.word(1))
	}
	return r.ProcessTrack(r.process, event.OtherTrack, row)
}

type jitRow struct {
	sqlite.Span
	JITOperationType, CorrelationID int64
}

var jitNames = []string{1: "JIT cache load", 2: "JIT cache store", 3: "JIT compile"}

func (r *reader) jit(row *jitRow) {
	r.emit(row.Span, event.Event{
		Kind: event.Other, Name: r.Intern(cuda.Label(jitNames, row.JITOperationType, "JIT operation")), Flags: event.InCall,
		Track: r.ProcessTrack(r.process, event.OtherTrack, "JIT"), Correlation: uint64(cuda.U32(row.CorrelationID)),
	})
}
