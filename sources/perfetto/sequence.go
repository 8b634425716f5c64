package perfetto

import (
	"google.golang.org/protobuf/proto"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/wire"
)

// A sequence is the state that one writer's packets share.
type sequence struct {
	incrementalState
	clocks clocks // those private to it

	isStarted bool
	session   int   // of its last packet
	clears    int   // how often it has cleared its state
	drops     int64 // how often the recorder has dropped its packets
	knownGaps int64 // the reader's count of its gaps at its last packet
}

// incrementalState is what a sequence forgets when it is cleared.
type incrementalState struct {
	categories, names, keys, values internTable

	// These are the defaults.
	clock, track                      uint64
	extraIntTracks, extraDoubleTracks []uint64

	sums map[*track]float64 // of the counters that come as changes

	areDefaultsLost, areSumsLost bool
}

// advance brings a sequence up to its next packet.
func (r *reader) advance(s *sequence, p *packet) {
	r.noteDrop(s, p)
	if gaps := r.gaps(s); gaps != s.knownGaps {
		s.knownGaps = gaps
		s.dropUncertainState()
	}
	s.isStarted, s.session = true, r.session.number
	if p.flags&wire.ClearsState != 0 {
		s.incrementalState = incrementalState{}
		s.clears++
	}
}

// dropUncertainState gives up what lost packets may have changed. Most writers clear their state only
// at the start, so their strings and defaults still hold.
func (s *sequence) dropUncertainState() {
	if !s.isStarted || s.clears > 1 {
		s.incrementalState = incrementalState{areDefaultsLost: true}
	}
	s.areSumsLost = true
	for id, c := range s.clocks {
		if c.incremental {
			delete(s.clocks, id)
		}
	}
}

// An internTable has a sequence's strings by their iids.
type internTable struct {
	dense  []internedString // those that count up from near 0, as most writers' do
	sparse map[uint64]event.StringID
}

type internedString struct {
	id      event.StringID
	defined bool
}

func (t *internTable) set(iid uint64, id event.StringID) {
	const maxGap = 64
	if iid >= uint64(len(t.dense))+maxGap {
		if t.sparse == nil {
			t.sparse = map[uint64]event.StringID{}
		}
		t.sparse[iid] = id
		return
	}
	for iid >= uint64(len(t.dense)) {
		t.dense = append(t.dense, internedString{})
	}
	t.dense[iid] = internedString{id: id, defined: true}
}

func (t *internTable) get(iid uint64) (id event.StringID, ok bool) {
	if iid < uint64(len(t.dense)) && t.dense[iid].defined {
		return t.dense[iid].id, true
	}
	id, ok = t.sparse[iid]
	return id, ok
}

// decode reads one of the messages that are too rare to be worth reading by hand.
func decode(data []byte, into proto.Message) error {
	if (proto.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(data, into) != nil {
		return errMalformed
	}
	return nil
}

// update takes the defaults and the strings that a packet defines.
func (r *reader) update(s *sequence, p *packetState) error {
	if p.defaults != nil && !s.setDefaults(p.defaults) {
		return errMalformed
	}
	m := message{data: p.interned}
	for m.next() {
		if table := s.table(m.number); table != nil && !r.define(table, m.bytes) {
			return errMalformed
		}
	}
	if m.malformed {
		return errMalformed
	}
	return nil
}

// setDefaults takes a TracePacketDefaults, and reports whether it is well formed.
func (s *sequence) setDefaults(data []byte) bool {
	s.clock, s.track, s.extraIntTracks, s.extraDoubleTracks = 0, 0, nil, nil
	var ofEvents message
	m := message{data: data}
	for m.next() {
		switch m.number {
		case wire.ClockID:
			s.clock = m.value
		case wire.TrackEvent:
			ofEvents.data = m.bytes
		}
	}
	for ofEvents.next() {
		switch f := &ofEvents.field; {
		case f.bytes != nil:
		case f.number == wire.TrackUUID:
			s.track = f.value
		case f.number == wire.ExtraIntTrack:
			s.extraIntTracks = append(s.extraIntTracks, f.value)
		case f.number == wire.ExtraDoubleTrack:
			s.extraDoubleTracks = append(s.extraDoubleTracks, f.value)
		}
	}
	s.areDefaultsLost = m.malformed || ofEvents.malformed
	return !s.areDefaultsLost
}

// table returns the table for a field of InternedData, or nil.
func (s *sequence) table(number fieldNumber) *internTable {
	switch number {
	case wire.Categories:
		return &s.categories
	case wire.Names:
		return &s.names
	case wire.Keys:
		return &s.keys
	case wire.StringValues:
		return &s.values
	}
	return nil
}

// define takes an InternedString, and reports whether it is well formed.
func (r *reader) define(table *internTable, data []byte) bool {
	var iid uint64
	var text []byte
	m := message{data: data}
	for m.next() {
		switch m.number {
		case wire.IID:
			iid = m.value
		case wire.Text:
			text = m.bytes
		}
	}
	if !m.malformed {
		table.set(iid, r.InternBytes(r.checkText(text)))
	}
	return !m.malformed
}
