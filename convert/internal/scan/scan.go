// Package scan reads the store as one stream, in the form that sinks are promised. A
// store can be scanned any number of times.
package scan

import (
	"cmp"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/convert/internal/store"
)

// A Scanner is one pass over an aligned store.
type Scanner struct {
	store   *store.Store
	pass    store.Merge
	extents map[*event.Input]store.Extent
	unnamed event.StringID // viewers take an empty name for an error
	sums    []float64      // of the counters that come as changes, by track

	withArgs bool
	args     event.Args
}

// New starts a scan. The first one adds to the trace's strings.
func New(s *store.Store) *Scanner { return newScanner(s, s.Read(), true) }

func newScanner(s *store.Store, pass store.Merge, withArgs bool) *Scanner {
	return &Scanner{
		store: s, pass: pass, withArgs: withArgs, extents: s.Summary.InputExtents(s.Trace),
		unnamed: s.Trace.Intern("(unnamed)"), sums: make([]float64, len(s.Trace.Tracks)),
	}
}

// Next sets it to the next event, which is valid until the next call. It reports false
// after the last one, or after an error.
func (s *Scanner) Next(it *store.Item) bool {
	shard := s.pass.Next(it)
	if shard == nil {
		return false
	}
	if !s.withArgs {
		it.Args = nil
	}
	if shard.Strings != nil {
		s.translate(shard, it)
	}
	shift := shard.Shift - s.store.Trace.Origin
	it.Start, it.End = it.Start+shift, it.End+shift
	it.Name = cmp.Or(it.Name, s.unnamed)
	for i := range it.Arrows {
		a := &it.Arrows[i]
		a.ID = shard.ArrowIDs.Final(a.ID)
		a.Start, a.End = a.Start+shift, a.End+shift
		a.Name = cmp.Or(a.Name, s.unnamed)
		if a.Unclosed && a.End <= a.Start {
			a.End = s.extents[store.InputOf(s.store.Trace, a.Track)].End - s.store.Trace.Origin
		}
	}
	if it.Flags.Has(event.Delta) {
		s.sums[it.Track] += it.Value
		it.Value, it.Flags = s.sums[it.Track], it.Flags&^event.Delta
	}
	return true
}

// translate replaces a shard's ids of strings and tracks by the trace's.
func (s *Scanner) translate(shard *store.Shard, it *store.Item) {
	ids := shard.Strings
	it.Track += shard.TrackOffset
	it.Name, it.Domain = ids[it.Name], ids[it.Domain]
	for i := range it.Arrows {
		a := &it.Arrows[i]
		a.Track += shard.TrackOffset
		a.Name, a.Category = ids[a.Name], ids[a.Category]
	}
	s.args = s.args[:0]
	s.args.AppendTranslated(it.Args, ids)
	it.Args = s.args
}

// Err tells whether the scan has ended early.
func (s *Scanner) Err() error { return s.pass.Err() }
