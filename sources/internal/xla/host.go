package xla

import (
	"math"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/lazy"
)

// The domains of host events. The first two are PyTorch's categories for the same things.
const (
	operatorDomain = "cpu_op"
	pythonDomain   = "python_function"
	// annotationDomain is that of all others. The file does not tell the user's from the
	// runtime's, and a range in a domain is not taken for a step.
	annotationDomain = "TraceMe"
)

// runtimeThreads begin the names of the threads that the runtime starts for itself.
var runtimeThreads = []string{"tf_", "py_xla_", "xla", "pjrt", "collective_ops", "Host Threads/"}

// HostLine returns a thread's line. Only the annotations on the program's own threads become
// ranges, since a range owns what any thread launches meanwhile.
func (in *Interpreter) HostLine(id int64, name string) Line {
	hasRanges := !slices.ContainsFunc(runtimeThreads, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	return Line{Track: in.thread(id, name), Interpret: func(r *Record) { in.onHost(r, hasRanges) }}
}

// thread returns the track of a host's line. Ids are often hashes of 64 bits, and viewers
// take 31, so they are cut to that and kept apart.
func (in *Interpreter) thread(line int64, name string) event.TrackID {
	tid := max(line&math.MaxInt32, 1)
	for {
		if owner, isTaken := in.threadIDs[tid]; !isTaken || owner == line {
			break
		}
		tid = tid%math.MaxInt32 + 1
	}
	in.threadIDs[tid] = line
	track := in.rec.Thread(in.process, tid)
	in.rec.Tracks[track].Name = in.rec.Intern(name)
	return track
}

// A hostName is what the name of a host's event says of it.
type hostName struct {
	kind         event.Kind
	class        event.Class
	name, domain event.StringID
	// isJitCall marks a name that JAX records twice for each call, one inside the other.
	// lastCall is the latest outer one.
	isJitCall bool
	lastCall  event.Event
}

// isRepeat reports whether an event is the inner record of a call. Were both ranges, the
// work that they launch would count twice.
func (h *hostName) isRepeat(e *event.Event) bool {
	if !h.isJitCall {
		return false
	}
	if last := &h.lastCall; e.Track == last.Track && e.Start >= last.Start && e.End <= last.End {
		return true
	}
	h.lastCall = *e
	return false
}

var tensorFlowOp = lazy.Regexp(`^[\w./>-]+:([A-Z_]\w*)$`)

// tensorFlowType returns the type in a name such as "dense/MatMul_1:MatMul", or nothing.
func tensorFlowType(name string) string {
	if match := tensorFlowOp().FindStringSubmatch(name); match != nil {
		return match[1]
	}
	return ""
}

func (in *Interpreter) parseHostName(whole event.StringID) *hostName {
	name := in.rec.Strings[whole]
	h := &hostName{kind: event.Other, name: whole, isJitCall: strings.HasPrefix(name, "PjitFunction(")}
	domain := annotationDomain
	switch opType := tensorFlowType(name); {
	case opType != "":
		h.class, h.name, domain = event.Operator, in.rec.Intern(opType), operatorDomain
	case strings.HasPrefix(name, "$"):
		h.class, domain = event.Python, pythonDomain
	case !strings.Contains(name, "::"): // or it is a method of the runtime
		h.kind = event.Range
	}
	h.domain = in.rec.Intern(domain)
	return h
}

func (in *Interpreter) onHost(r *Record, hasRanges bool) {
	rec, whole := in.rec, r.Name
	in.steps.addHostEvent(rec, r)
	h := in.hostNames.Get(whole)
	r.Kind, r.Class, r.Name, r.Domain = h.kind, h.class, h.name, h.domain
	r.Correlation = uint64(r.integer(Correlation))
	switch {
	case r.Correlation != 0:
		r.Kind, r.Class, r.Name, r.Domain = event.API, 0, whole, in.callDomain
		in.operators.addCall(&r.Event)
	case r.Class == event.Operator:
		rec.Args.Name(rec.Intern("node"), whole)
		in.operators.addRecorded(&r.Event)
	case r.Start == r.End && !r.Flags.Has(event.Unclosed):
		r.Kind, r.Flags = event.Other, event.Instant
	case r.stats[hloOpStat] != "":
		r.Kind, r.Class, r.Domain = event.Other, event.Operator, rec.Intern(operatorDomain)
		r.Name, _ = in.operators.nameOf(r)
		in.operators.addRecorded(&r.Event)
	case !hasRanges || h.isRepeat(&r.Event):
		r.Kind = event.Other
	}
}
