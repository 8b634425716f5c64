// Package rocprof reads what AMD's rocprofv3 and ROCm Systems Profiler write:
// JSON, rocpd databases and sets of CSV files. Programs reach it through sources.Open.
//
// Each form has its own decoder, in the files that are named after it. All fill the same
// few records (region, dispatch, transfer, allocation and pcSample) and hand them to a
// process, so they share one mapping to events.
package rocprof

import (
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/memo"
	"github.com/traceconvert/trace-convert/sources/internal/csvscan"
	"github.com/traceconvert/trace-convert/sources/internal/gpu"
	"github.com/traceconvert/trace-convert/sources/internal/input"
	processname "github.com/traceconvert/trace-convert/sources/internal/process"
)

const emptyHint = "rocprofv3 leaves such a file for a helper process, or when no kind of tracing was asked for (add --runtime-trace). " +
	"With a fixed -o name processes overwrite each other's files, so put %pid% in it"

// absent is the value of a field that a form of output does not have.
const absent = csvscan.Absent

// A process maps the records of one profiled process to events.
type process struct {
	*event.Recorder
	env   *input.Env
	id    event.ProcessID
	keys  argumentKeys
	names fixedNames

	agents      map[int64]agent // by the id that records use
	places      *memo.Memo[int64, place]
	threads     *memo.Memo[int64, event.TrackID]
	namedTracks *memo.Memo[namedTrack, event.TrackID]
	categories  *memo.Memo[event.StringID, event.Event]
	directions  *memo.Memo[event.StringID, copyDirection]

	// These wait until all records have been read.
	kernels     kernelJoin
	allocations *keyedRows[allocation]
}

func newProcess(env *input.Env, rec *event.Recorder, pid int64) *process {
	p := &process{
		Recorder:    rec,
		env:         env,
		id:          rec.AddProcess(pid, ""),
		keys:        newArgumentKeys(rec.Trace),
		names:       newFixedNames(rec.Trace),
		agents:      map[int64]agent{},
		allocations: newKeyedRows[allocation](env.Budget),
	}
	p.places = memo.New(p.findPlace)
	p.threads = memo.New(p.findThread)
	p.namedTracks = memo.New(p.findNamedTrack)
	p.categories = memo.New(func(id event.StringID) event.Event { return gpu.Classify(p.Trace, p.Strings[id]) })
	p.directions = memo.New(p.findDirection)
	p.kernels = newKernelJoin(p)
	return p
}

// describe names the process after its program. The rest of a command line can
// hold secrets, and makes a poor title.
func (p *process) describe(command []string, host string) {
	p.Processes[p.id].Name = p.Intern(processname.Name(command))
	p.Processes[p.id].Host = p.Intern(host)
}

// finish emits what had to wait for all records.
func (p *process) finish() error {
	if err := p.kernels.emit(p); err != nil {
		return err
	}
	return p.emitAllocations()
}

// close frees what finish would have. Only finish reports their errors.
func (p *process) close() {
	_ = p.kernels.close()
	_ = p.allocations.close()
}

// A span is the times of a record and its correlation id.
type span struct {
	start, end  int64
	correlation int64
}

func (p *process) emit(s span, e event.Event) {
	if s.start == 0 && s.end == 0 {
		p.Drop(e.Kind.String() + " records with no timestamps")
		return
	}
	e.Start, e.End, e.Correlation = s.start, s.end, uint64(s.correlation)
	p.Emit(e)
}

// addIfPresent adds an argument unless its value is absent.
func (p *process) addIfPresent(key event.StringID, v int64) {
	if v != absent {
		p.Args.Int(key, v)
	}
}

// addIfPositive adds an argument that is not worth showing when it is 0.
func (p *process) addIfPositive(key event.StringID, v int64) {
	if v > 0 {
		p.Args.Int(key, v)
	}
}
