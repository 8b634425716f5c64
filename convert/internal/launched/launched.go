// Package launched finds what some ranges launched: the host slices that they own, by the
// rules of package enclose, and the GPU work of the calls among those.
//
// It takes two scans, since an operation may seem to start before its call. The answer then
// depends on nothing but a [Key], so both ends of any arrow agree.
package launched

import (
	"context"
	"math"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/convert/internal/scan"
	"github.com/traceconvert/trace-convert/convert/internal/store"
	"github.com/traceconvert/trace-convert/internal/enclose"
)

// A Set is some ranges and all that they launched.
type Set struct{ onHost, onGPU eventSet }

// Has reports whether an event is in the set. Its times count from the origin.
func (s *Set) Has(key Key) bool {
	if isGPUWork(key.Kind) {
		return s.onGPU.has(key)
	}
	return s.onHost.has(key)
}

func isGPUWork(kind event.Kind) bool { return kind.IsOperation() || kind == event.GPURange }

// Find returns the set of some ranges of an aligned store. They are by start, and those of
// a process are of one family.
func Find(ctx context.Context, stored *store.Store, ranges []store.NamedRange) (*Set, error) {
	t := stored.Trace
	s := &Set{onHost: newEventSet(t), onGPU: newEventSet(t)}
	host := newHostSweep(t, ranges)
	gpu := &gpuSweep{trace: t, set: s, ownedRanges: map[rangeName]bool{}, projections: make([][]Key, len(t.Groups))}
	err := eachEvent(ctx, stored, func(it *store.Item) {
		if isGPUWork(it.Kind) {
			return
		}
		isOwned := host.owns(&it.Event)
		s.onHost.note(keyOf(&it.Event), isOwned)
		if isOwned && it.Kind == event.Range {
			gpu.ownedRanges[rangeName{process: t.Tracks[it.Track].Process, name: it.Name}] = true
		}
	})
	if err != nil {
		return nil, err
	}
	if err := eachEvent(ctx, stored, gpu.take); err != nil {
		return nil, err
	}
	for group := range gpu.projections {
		gpu.judgeProjections(event.GroupID(group), false)
	}
	return s, nil
}

func eachEvent(ctx context.Context, stored *store.Store, take func(*store.Item)) error {
	const checkInterval = 1 << 14
	events := scan.New(stored)
	var it store.Item
	for n := 0; events.Next(&it); n++ {
		if n%checkInterval == 0 && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		take(&it)
	}
	return events.Err()
}

// A hostSweep judges the host slices, which must come by start.
type hostSweep struct {
	trace     *event.Trace
	coming    []store.NamedRange // the chosen ranges that have not begun
	threads   []threadEnds       // by track
	processes []processState
	// idle has the chosen ranges that own nothing but themselves, such as marks.
	idle map[Key]bool
}

// threadEnds has the latest ends of the ranges that a thread has begun: of the chosen ones, of
// those of their family, and of all.
type threadEnds struct{ chosen, family, all int64 }

type processState struct {
	family    event.StringID
	chosenEnd int64 // the latest on any thread
}

func newHostSweep(t *event.Trace, ranges []store.NamedRange) *hostSweep {
	h := &hostSweep{trace: t, threads: make([]threadEnds, len(t.Tracks)), processes: make([]processState, len(t.Processes)), idle: map[Key]bool{}}
	for i := range h.threads {
		h.threads[i] = threadEnds{chosen: math.MinInt64, family: math.MinInt64, all: math.MinInt64}
	}
	for i := range h.processes {
		h.processes[i].chosenEnd = math.MinInt64
	}
	for _, r := range ranges {
		r.Times = r.Times.Moved(-t.Origin)
		h.processOf(r.Track).family = t.Family(r.Name)
		if r.Encloses {
			h.coming = append(h.coming, r)
		} else {
			h.idle[Key{Start: r.Times.Start, End: r.Times.End, Track: r.Track, Name: r.Name, Kind: event.Range}] = true
		}
	}
	return h
}

func (h *hostSweep) processOf(track event.TrackID) *processState {
	return &h.processes[h.trace.Tracks[track].Process]
}

// owns takes the next event, and reports whether it is a chosen range or one owns it.
func (h *hostSweep) owns(e *event.Event) bool {
	h.beginRanges(e.Start)
	track, thread, process := &h.trace.Tracks[e.Track], &h.threads[e.Track], h.processOf(e.Track)
	if enclose.Encloses(e) {
		thread.all = max(thread.all, e.End)
		if h.trace.Family(e.Name) == process.family {
			thread.family = max(thread.family, e.End)
		}
	}
	switch {
	case thread.chosen >= e.End || e.Kind == event.Range && h.idle[keyOf(e)]:
		return true
	case process.chosenEnd < e.End || track.Role != event.ThreadTrack && !e.Kind.CanLaunch():
		return false
	case h.trace.Processes[track.Process].RangesSpanThreads:
		return thread.family < e.End
	}
	return h.trace.AcrossThreads && thread.all < e.Start
}

func (h *hostSweep) beginRanges(now int64) {
	for len(h.coming) > 0 && h.coming[0].Times.Start <= now {
		r := &h.coming[0]
		thread, process := &h.threads[r.Track], h.processOf(r.Track)
		thread.chosen = max(thread.chosen, r.Times.End)
		process.chosenEnd = max(process.chosenEnd, r.Times.End)
		h.coming = h.coming[1:]
	}
}

// A gpuSweep judges the operations and the projected ranges, once the host slices are known.
type gpuSweep struct {
	trace       *event.Trace
	set         *Set
	ownedRanges map[rangeName]bool
	// projections has, by group, the projected ranges that wait for their first operation.
	projections [][]Key
}

type rangeName struct {
	process event.ProcessID
	name    event.StringID
}

func (g *gpuSweep) take(it *store.Item) {
	group := g.trace.Tracks[it.Track].Group
	switch {
	case it.Kind == event.GPURange:
		g.projections[group] = append(g.projections[group], keyOf(&it.Event))
	case it.Kind.IsOperation():
		call := event.Launcher(it.Arrows)
		isOwned := call != nil && g.set.Has(Key{Start: call.Start, End: call.End, Track: call.Track, Name: call.Name, Kind: call.Kind})
		g.judgeProjections(group, isOwned)
		g.set.onGPU.note(keyOf(&it.Event), isOwned)
	}
}

// judgeProjections notes the waiting projections of a GPU. Nothing ties one to its range, so it
// is a member if its first operation is, and a range of its name is.
func (g *gpuSweep) judgeProjections(group event.GroupID, ownsFirstOperation bool) {
	for _, key := range g.projections[group] {
		name := rangeName{process: g.trace.Tracks[key.Track].Process, name: key.Name}
		g.set.onGPU.note(key, ownsFirstOperation && g.ownedRanges[name])
	}
	g.projections[group] = g.projections[group][:0]
}
