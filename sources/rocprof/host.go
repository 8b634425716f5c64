package rocprof

import (
	"cmp"
	"strconv"

	"github.com/traceconvert/trace-convert/convert/event"
)

// A region is something that a host thread did: a call, a range or a sampled frame.
type region struct {
	span
	thread   int64
	category event.StringID // such as HIP_RUNTIME_API_EXT
	name     event.StringID
	message  event.StringID // the user's text, if it is apart from the name
}

// isROCTxCall reports whether a record among the ranges is a plain call.
func isROCTxCall(name string) bool {
	switch name {
	case "roctxGetThreadId", "roctxProfilerPause", "roctxProfilerResume", "roctxRangePop", "roctxRangeStop":
		return true
	}
	return false
}

// canRunOnHost reports whether a thread's track can hold a slice of this kind.
func canRunOnHost(kind event.Kind) bool {
	switch kind {
	case event.Wave, event.WaveState, event.Instruction, event.Counter:
		return false
	}
	return !kind.IsOperation()
}

func (p *process) emitRegion(r *region) {
	times := r.span
	e := p.categories.Get(r.category)
	e.Name = cmp.Or(r.message, r.name)
	e.Track = p.threads.Get(r.thread)
	switch {
	case e.Kind == event.Range && r.message == 0 && isROCTxCall(p.Strings[r.name]):
		e.Kind, e.Domain = event.API, p.names.roctx
	case e.Kind == event.Range && r.start == r.end:
		e.Flags = event.Mark
		times.correlation = 0
	case e.Kind == event.Sample: // sampled frames don't nest with real calls
		e.Track = p.ProcessTrack(p.id, event.OtherTrack, "Thread "+strconv.FormatInt(r.thread, 10)+" samples")
	case !canRunOnHost(e.Kind):
		e.Kind, e.Domain = event.Other, 0
	}
	p.emit(times, e)
}

func (p *process) findThread(tid int64) event.TrackID {
	if tid <= 0 { // as for a range that no one thread owns
		return p.ProcessTrack(p.id, event.OtherTrack, "Process")
	}
	return p.Thread(p.id, tid)
}
