package xla

import (
	"cmp"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/memo"
	"github.com/traceconvert/trace-convert/internal/spill"
	"github.com/traceconvert/trace-convert/sources/internal/gpu"
)

// A Line is where the records of one line go, and how they are read.
type Line struct {
	Track event.TrackID
	// Interpret completes a record's event and gives the recorder its first arguments. The
	// caller then adds the other stats, and emits it.
	Interpret func(*Record)
}

// An Interpreter serves the lines of one process. It must be closed.
type Interpreter struct {
	rec        *event.Recorder
	process    event.ProcessID
	keys       gpu.Keys
	callDomain event.StringID
	hostNames  *memo.Memo[event.StringID, *hostName]
	threadIDs  map[int64]int64 // the line of each thread id
	launches   map[string]launchDetails
	operators  *operatorFinder
	steps      stepFinder
	// unmarked counts the events on streams that do not say what they are.
	unmarked int64
}

// New adds the process of a host, whose name may be empty, and returns its interpreter.
func New(rec *event.Recorder, host string, budget *spill.Budget) *Interpreter {
	const pid = 1 // a profile states neither its process's id nor its program
	in := &Interpreter{
		rec: rec, process: rec.AddProcess(pid, cmp.Or(host, "XLA")), keys: gpu.NewKeys(rec.Trace), callDomain: rec.Intern(gpu.Runtime),
		threadIDs: map[int64]int64{}, launches: map[string]launchDetails{}, operators: newOperatorFinder(rec, budget),
	}
	in.hostNames = memo.New(in.parseHostName)
	rec.Processes[in.process].Host = rec.Intern(host)
	rec.Processes[in.process].RangesSpanThreads = true // the runtime launches from threads of its own
	return in
}

// Process returns the host's process.
func (in *Interpreter) Process() event.ProcessID { return in.process }

// Finish emits the steps and the operators that have no slice of their own.
func (in *Interpreter) Finish() error {
	if in.unmarked > 0 {
		in.rec.Input.Warn("%d events on streams are marked as neither kernel, copy nor fill, and do not count as GPU work", in.unmarked)
	}
	in.steps.emitGroups(in.rec, in.process)
	return in.operators.emit()
}

// Close frees the interpreter.
func (in *Interpreter) Close() { in.operators.close() }
