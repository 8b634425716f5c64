package pprof

import (
	"sort"

	"github.com/google/pprof/profile"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/enclose"
)

// deepest bounds the frames above a call, since each stack is written out in full.
const deepest = 200

// hostStacks finds the stack around a call: its ranges, modules and operators, as they nest.
type hostStacks struct {
	trace  *event.Trace
	stacks *stacks
	// frames has those of event names, so that no text is hashed for an event.
	frames []*profile.Location

	ranges []openRange // by slot
	// scopes has, by track, the open ones, of which the first ends last.
	scopes [][]openScope
	opened int64 // the number of scopes so far
}

type openRange struct {
	stack *stack
	track event.TrackID
	// lastScope is the number of the innermost scope of its thread that its stack includes.
	lastScope int64
}

// An openScope is a module, or an operator that is not a range. Most launch nothing, so
// a scope's stack is made only when it is asked for.
type openScope struct {
	number  int64
	name    event.StringID
	end     int64
	inRange *stack // that of the range around it
	// stack, unless nil, is the scope's own if it is put on base.
	stack, base *stack
}

func newHostStacks(t *event.Trace, s *stacks) *hostStacks {
	return &hostStacks{
		trace: t, stacks: s, frames: make([]*profile.Location, len(t.Strings)),
		ranges: make([]openRange, 1), scopes: make([][]openScope, len(t.Tracks)),
	}
}

// push returns a stack with one more frame.
func (h *hostStacks) push(parent *stack, name event.StringID) *stack {
	if h.frames[name] == nil {
		h.frames[name] = h.stacks.frame(frame{name: h.trace.Strings[name]})
	}
	return h.stacks.push(parent, h.frames[name])
}

func (h *hostStacks) pushUnlessDeep(parent *stack, name event.StringID) *stack {
	if parent != nil && parent.depth >= deepest {
		return parent
	}
	return h.push(parent, name)
}

// note takes each event in turn, and keeps those that are frames of others.
func (h *hostStacks) note(e *event.Event, nesting event.Nesting, owner event.Owner) {
	name := e.Name
	if e.Class == event.Operator && owner.Operator != 0 {
		name = owner.Operator // its own, without suffixes
	}
	switch {
	case enclose.Encloses(e):
		h.openRange(e, name, nesting)
	case e.Kind != event.Range && (e.Class == event.Operator || e.Class == event.Module):
		h.opened++
		scope := openScope{number: h.opened, name: name, end: e.End, inRange: h.ranges[nesting.Range].stack}
		h.scopes[e.Track] = append(h.scopesAround(e), scope)
	}
}

func (h *hostStacks) openRange(e *event.Event, name event.StringID, nesting event.Nesting) {
	outer, scopes := h.ranges[nesting.Range], h.scopesAround(e)
	opened := openRange{track: e.Track}
	if len(scopes) > 0 {
		innermost := &scopes[len(scopes)-1]
		opened.lastScope = innermost.number
		if nesting.Range == 0 { // the scope may still lie in a range of another thread
			outer.stack = innermost.inRange
		}
	}
	opened.stack = h.pushUnlessDeep(h.stackOf(scopes, outer, e.Track), name)
	for int(nesting.Slot) >= len(h.ranges) {
		h.ranges = append(h.ranges, openRange{})
	}
	h.ranges[nesting.Slot] = opened
}

// ofCall returns the stack that ends with a call, or with a range that launches work itself.
func (h *hostStacks) ofCall(call *event.Event, nesting event.Nesting) *stack {
	if enclose.Encloses(call) {
		return h.ranges[nesting.Slot].stack
	}
	return h.push(h.stackOf(h.scopesAround(call), h.ranges[nesting.Range], call.Track), call.Name)
}

// scopesAround returns the open scopes that an event lies wholly within, the outermost first.
func (h *hostStacks) scopesAround(e *event.Event) []openScope {
	scopes := h.scopes[e.Track]
	return scopes[:sort.Search(len(scopes), func(i int) bool { return scopes[i].end < e.End })]
}

// stackOf returns a range's stack, with those of a thread's scopes on top that it lacks.
func (h *hostStacks) stackOf(scopes []openScope, r openRange, thread event.TrackID) *stack {
	if r.track == thread {
		scopes = scopes[sort.Search(len(scopes), func(i int) bool { return scopes[i].number > r.lastScope }):]
	}
	known := len(scopes)
	for known > 0 && (scopes[known-1].stack == nil || scopes[known-1].base != r.stack) {
		known--
	}
	top := r.stack
	if known > 0 {
		top = scopes[known-1].stack
	}
	for i := known; i < len(scopes); i++ {
		top = h.pushUnlessDeep(top, scopes[i].name)
		scopes[i].stack, scopes[i].base = top, r.stack
	}
	return top
}
