// Package store holds the events of a conversion between loading and scanning: sorted by
// time, within the memory budget, and ready to be read any number of times.
package store

import (
	"cmp"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/spill"
)

// A Store is all that has been loaded.
type Store struct {
	Trace   *event.Trace
	Summary *Summary
	Shards  []*Shard // in the order of the inputs
}

// Read starts a pass over all events, in the order that they have once shifted.
func (s *Store) Read() Merge {
	var parts []spill.Part[spill.Key]
	var shards []*Shard
	for _, shard := range s.Shards {
		for _, q := range shard.Queues() {
			parts = append(parts, spill.Part[spill.Key]{Sorter: q.sorter, Shift: shard.Shift})
			shards = append(shards, shard)
		}
	}
	return Merge{Pass: Pass{spill.Merge(parts...)}, shards: shards}
}

// A Merge is a pass over all shards.
type Merge struct {
	Pass
	shards []*Shard // by queue
}

// Next sets it to the next event, as it was stored, and returns its shard, or nil at the end.
func (p *Merge) Next(it *Item) *Shard {
	queue, ok := p.Pass.Next(it)
	if !ok {
		return nil
	}
	return p.shards[queue]
}

// Len returns the number of events.
func (s *Store) Len() (events int64) {
	for _, shard := range s.Shards {
		events += shard.Launchers.Len() + shard.Rest.Len()
	}
	return events
}

// HighestArrowID returns the bound of the ids that a scan gives to arrows.
func (s *Store) HighestArrowID() uint64 {
	if len(s.Shards) == 0 {
		return 0
	}
	return s.Shards[len(s.Shards)-1].ArrowIDs.Highest()
}

// InputOf returns the input that a track is from.
func InputOf(t *event.Trace, track event.TrackID) *event.Input {
	return t.Processes[t.Tracks[track].Process].Input
}

// Close frees the events.
func (s *Store) Close() {
	for _, shard := range s.Shards {
		shard.Close()
	}
}

// A Shard is the events of one input, or of one outside source. They stay as they were
// loaded, with the shard's own ids and times; a scan translates them.
type Shard struct {
	// Launchers has the ranges and the calls, so that projection reads nothing else.
	Launchers, Rest *TimeQueue

	// Strings has the trace's id for each of the shard's, or is nil if they are the same.
	Strings []event.StringID
	// TrackOffset is added to the shard's track ids. In the trace, its tracks are those
	// from FirstTrack up to EndTrack.
	TrackOffset          event.TrackID
	FirstTrack, EndTrack event.TrackID
	ArrowIDs             ArrowIDs
	// Shift is added to all times.
	Shift int64
}

// NewShard returns an empty shard, which must be closed.
func NewShard(budget *spill.Budget) *Shard {
	return &Shard{Launchers: NewTimeQueue(budget), Rest: NewTimeQueue(budget)}
}

// Push adds an event that has all its arrows.
func (s *Shard) Push(e *event.Event, args event.Args, arrows []event.Arrow) {
	if e.Kind.CanLaunch() {
		s.Launchers.Push(e, args, arrows)
	} else {
		s.Rest.Push(e, args, arrows)
	}
}

// OwnID returns the shard's id for one of the trace's strings, or an id that it has not used.
func (s *Shard) OwnID(id event.StringID) event.StringID {
	if s.Strings == nil {
		return id
	}
	return event.StringID(slices.Index(s.Strings, id))
}

// Queues lists the shard's queues.
func (s *Shard) Queues() []*TimeQueue { return []*TimeQueue{s.Launchers, s.Rest} }

// Flush lets go of the buffers of a shard that is complete, and returns Err.
func (s *Shard) Flush() error {
	s.Launchers.Flush()
	s.Rest.Flush()
	return s.Err()
}

// Err returns the first failure of the temporary file.
func (s *Shard) Err() error { return cmp.Or(s.Launchers.Err(), s.Rest.Err()) }

// Close frees the events. Whoever wrote or read them has reported any error.
func (s *Shard) Close() {
	defer s.Rest.Close()
	_ = s.Launchers.Close()
}
