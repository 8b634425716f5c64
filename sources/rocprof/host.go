package rocprof

import (
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
)

// A region is something that a host thread did: a call, a range or a sampled frame.
type region struct {
	span
	thread   int64
	category event.StringID // such as HIP_RUNTIME_API_EXT
	name     event.StringID
	message  event.StringID // the user's text, if it is apart from the name
}

// roctxCalls are recorded among the ranges, and are none.
var roctxCalls = map[string]bool{"roctxGetThreadId": true, "roctxProfilerPause": true, "roctxProfilerResume": true, "roctxRangePop": true, "roctxRangeStop": true}

func (p *process) emitRegion(r *region) {
	e := p.categories.Get(r.category)
	e.Name, e.Track = r.name, p.threads.Get(r.thread)
	if r.message != 0 {
		e.Name = r.message
	}
	switch {
	case e.Kind == event.Range && r.message == 0 && roctxCalls[p.Strings[r.name]]:
		e.Kind, e.Domain = event.API, p.Intern("roctx")
	case e.Kind == event.Range && r.start == r.end:
		e.Flags, r.correlation = event.Mark, 0
	case e.Kind == event.Sample: // sampled frames don't nest with real calls
		e.Track = p.ProcessTrack(p.id, event.OtherTrack, "Thread "+strconv.FormatInt(r.thread, 10)+" samples")
	case e.Kind.IsOperation() || e.Kind > event.Migration:
		e.Kind, e.Domain = event.Other, 0
	}
	p.emit(r.span, e)
}

// argumentKey returns the key for a call's argument. Some names mean more than
// that to tools for PyTorch traces: whatever has a "stream" is GPU work to them.
func argumentKey(t *event.Trace, name []byte) event.StringID {
	switch string(name) {
	case "stream", "correlation", "domain", "bytes":
		return t.Intern(string(name) + " argument")
	}
	return t.InternBytes(name)
}

// A pcSample is where one wave was at one instant.
type pcSample struct {
	time, agent, dispatch int64
	instruction, source   event.StringID
	codeObject, offset    int64
	mask                  uint64
	// Only stochastic samples say whether the wave issued, and why not.
	issued            int64
	class, stallCause string
	waves             int64
}

func (p *process) emitSample(s *pcSample) {
	if s.instruction == 0 {
		s.instruction = p.Intern("(unknown instruction)")
	}
	p.Args.Int(p.dispatch, s.dispatch)
	if s.source != 0 {
		p.Args.Name(p.Intern(dialect.Source), s.source)
	}
	if s.codeObject != absent {
		p.Args.Int(p.Intern(dialect.CodeObject), s.codeObject)
		p.Args.Hex(p.Address, uint64(s.offset))
	}
	p.Args.Hex(p.Intern(dialect.ExecMask), s.mask)
	if s.issued != absent {
		p.Args.Bool(p.Intern(dialect.Issued), s.issued != 0)
		p.Args.Name(p.Intern("instruction type"), p.Intern(strings.TrimPrefix(s.class, "ROCPROFILER_PC_SAMPLING_INSTRUCTION_TYPE_")))
		p.Args.Name(p.Intern(dialect.StallReason), p.Intern(strings.TrimPrefix(s.stallCause, "ROCPROFILER_PC_SAMPLING_INSTRUCTION_NOT_ISSUED_REASON_")))
		p.Args.Int(p.Intern("waves"), s.waves)
	}
	track := p.row(p.places.Get(s.agent), event.OtherTrack, "PC samples")
	p.emit(span{start: s.time, end: s.time}, event.Event{Kind: event.Sample, Flags: event.PCSample, Name: s.instruction, Track: track})
}
