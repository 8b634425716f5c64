package launched

import (
	"sort"

	"github.com/traceconvert/trace-convert/convert/event"
)

// A Key is what both an event and the far ends of its arrows know of it.
type Key struct {
	Start, End int64
	Track      event.TrackID
	Name       event.StringID
	Kind       event.Kind
}

func keyOf(e *event.Event) Key {
	return Key{Start: e.Start, End: e.End, Track: e.Track, Name: e.Name, Kind: e.Kind}
}

// An eventSet is some of the events of a trace. Its members come in long runs on a track, so
// it holds only the times at which a run begins or ends.
type eventSet struct {
	tracks []trackRuns
	// exceptions has the events that start with another of their track, and differ from it.
	exceptions map[Key]bool
}

type trackRuns struct {
	bounds    []int64 // the start of a run's first member, that of the next event which is none, and so on
	lastStart int64
	hasLast   bool
}

func newEventSet(t *event.Trace) eventSet {
	return eventSet{tracks: make([]trackRuns, len(t.Tracks)), exceptions: map[Key]bool{}}
}

// note says whether an event is a member. The events of a track must come by start.
func (s *eventSet) note(key Key, isMember bool) {
	track := &s.tracks[key.Track]
	switch inRun := len(track.bounds)%2 == 1; {
	case isMember == inRun:
	case track.hasLast && track.lastStart == key.Start:
		s.exceptions[key] = isMember
	default:
		track.bounds = append(track.bounds, key.Start)
	}
	track.lastStart, track.hasLast = key.Start, true
}

// has reports whether an event that has been noted is a member.
func (s *eventSet) has(key Key) bool {
	if isMember, ok := s.exceptions[key]; ok {
		return isMember
	}
	bounds := s.tracks[key.Track].bounds
	return sort.Search(len(bounds), func(i int) bool { return bounds[i] > key.Start })%2 == 1
}
