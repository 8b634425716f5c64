package perfetto

import (
	"cmp"
	"math"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/wire"
	pb "github.com/traceconvert/trace-convert/proto"
)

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
	if err := decode(data, &snapshot); err != nil {
		return err
	}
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
	return nil
}

// The reasons why a packet has no time.
const (
	untimed = "track events with no timestamp or an unknown clock"
	// A writer subtracted from an unsigned time. Such an event would become the origin.
	wrapped   = "track events with a timestamp that has wrapped"
	undefined = "track events whose default clock or track is lost"
)

// convert returns a packet's time, or else why it has none. It must see every packet,
// as a clock may count from the packet before.
func (cs clocks) convert(s *sequence, p *packet) (time int64, problem string) {
	if s.areDefaultsLost && p.flags&wire.NeedsState != 0 && (p.clock == 0 || !p.event.hasTrack) {
		return 0, undefined
	}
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
	if reading < 0 || c.unit > 1 && reading > math.MaxInt64/c.unit {
		return 0, wrapped
	}
	return reading*c.unit + c.offset, ""
}
