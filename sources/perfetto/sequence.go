package perfetto

import (
	"cmp"

	"google.golang.org/protobuf/proto"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/wire"
	pb "github.com/traceconvert/trace-convert/proto"
)

// A sequence is the state that one writer's packets share.
type sequence struct {
	categories, names, keys, values internTable
	clock, track                    uint64 // the defaults
	clocks                          clocks // those private to it
}

// clear forgets all but the clocks.
func (s *sequence) clear() { *s = sequence{clocks: s.clocks} }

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

func (s *sequence) update(t *event.Trace, p *packetState) error {
	if p.defaults != nil {
		var d pb.TracePacketDefaults
		if err := decode(p.defaults, &d); err != nil {
			return err
		}
		s.clock, s.track = uint64(d.GetTimestampClockId()), d.GetTrackEventDefaults().GetTrackUuid()
	}
	if p.interned == nil {
		return nil
	}
	var data pb.InternedData
	err := decode(p.interned, &data)
	define := func(table *internTable, entries []*pb.InternedString) {
		for _, e := range entries {
			table.set(e.GetIid(), t.InternBytes(e.Text))
		}
	}
	define(&s.categories, data.EventCategories)
	define(&s.names, data.EventNames)
	define(&s.keys, data.DebugAnnotationNames)
	define(&s.values, data.DebugAnnotationStringValues)
	return err
}

// clocks says how to get from other clocks to the time since boot.
type clocks map[uint64]*clock

type clock struct {
	offset      int64 // in nanoseconds
	unit        int64
	incremental bool
	last        int64 // in units, if it is incremental
}

const firstPrivateClock, lastPrivateClock = 64, 127

func (r *reader) clocksFor(s *sequence, id uint64) *clocks {
	if id >= firstPrivateClock && id <= lastPrivateClock {
		return &s.clocks
	}
	return &r.clocks
}

func (r *reader) snapshot(s *sequence, data []byte) error {
	if data == nil {
		return nil
	}
	var snapshot pb.ClockSnapshot
	err := decode(data, &snapshot)
	// Any clock that is already known tells when the snapshot was taken.
	now, known := int64(0), false
	for _, c := range snapshot.Clocks {
		if id := uint64(c.GetClockId()); id == wire.BootClock {
			now, known = int64(c.GetTimestamp()), true
			break
		} else if k := r.clocks[id]; k != nil && !known {
			now, known = int64(c.GetTimestamp())*k.unit+k.offset, true
		}
	}
	for _, c := range snapshot.Clocks {
		id, reading, unit := uint64(c.GetClockId()), int64(c.GetTimestamp()), int64(cmp.Or(c.GetUnitMultiplierNs(), 1))
		if !known { // then this one is as good as any
			now, known = reading*unit, true
		}
		table := r.clocksFor(s, id)
		if *table == nil {
			*table = clocks{}
		}
		(*table)[id] = &clock{offset: now - reading*unit, unit: unit, incremental: c.GetIsIncremental(), last: reading}
		if r.ours && id != wire.BootClock { // we count from 0, and state the origin this way
			r.timeline.Offset, r.Input.Clock = reading-now, map[uint64]event.Clock{wire.UnixClock: event.UnixClock}[id]
		}
	}
	return err
}

// The reasons why a packet has no time.
const (
	untimed = "track events with no timestamp or an unknown clock"
	// A writer subtracted from an unsigned time. Such an event would become the origin.
	wrapped = "track events with a timestamp that has wrapped"
)

// convert returns a packet's time, or else why it has none. It must see every packet,
// as a clock may count from the packet before.
func (cs clocks) convert(s *sequence, p *packet) (time int64, problem string) {
	c := &clock{unit: 1}
	if id := cmp.Or(p.clock, s.clock, wire.BootClock); id != wire.BootClock {
		c = s.clocks[id]
		if c == nil {
			c = cs[id]
		}
	}
	if c == nil || !p.timed {
		return 0, untimed
	}
	reading := int64(p.time)
	if c.incremental {
		c.last += reading
		reading = c.last
	}
	if reading < 0 {
		return 0, wrapped
	}
	return reading*c.unit + c.offset, ""
}
