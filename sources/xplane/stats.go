package xplane

import (
	"math"
	"strconv"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/xla"
)

// A stat is a named value of an event or a plane.
type stat struct {
	name *statName
	// field is the value, whose type its number gives.
	field
	reference *statName // if the value is a reference
}

// parseStat reports whether a stat is well formed and the plane has the names that it uses.
func (p *plane) parseStat(data []byte, s *stat) bool {
	*s = stat{}
	var id uint64
	m := message{rest: data}
	for m.next() {
		if m.number == fieldID {
			id = m.value
		} else {
			s.field = m.field
		}
	}
	s.name = p.statNames[id]
	if s.number == statReference {
		s.reference = p.statNames[s.value]
	}
	return !m.isMalformed && s.name != nil && (s.number != statReference || s.reference != nil)
}

// text returns the value if it is text, and otherwise nothing.
func (s *stat) text() string {
	switch {
	case s.reference != nil:
		return s.reference.text
	case s.number == statString:
		return string(s.bytes)
	}
	return ""
}

// integer returns the value as a number, or 0.
func (s *stat) integer() int64 {
	if s.number == statInt || s.number == statUint {
		return int64(s.value)
	}
	n, _ := strconv.ParseInt(s.text(), 10, 64)
	return n
}

// noteIn gives a record the stat's value, if the stat has a role.
func (s *stat) noteIn(r *xla.Record) {
	switch role := s.name.role; {
	case role == xla.Plain:
	case s.number == statInt || s.number == statUint:
		r.SetIntegerStat(role, int64(s.value))
	default:
		r.SetStat(role, s.text())
	}
}

func (e *eventType) intern(t *event.Trace) event.StringID {
	if e.id == 0 {
		e.id = t.Intern(e.name)
	}
	return e.id
}

func (n *statName) intern(t *event.Trace) event.StringID {
	if n.id == 0 {
		n.id = t.Intern(n.text)
	}
	return n.id
}

// addTo makes the stat an argument of the next event. Binary values are shown by their size.
func (s *stat) addTo(rec *event.Recorder) {
	key := s.name.intern(rec.Trace)
	switch {
	case s.reference != nil:
		rec.Args.Name(key, s.reference.intern(rec.Trace))
	case s.number == statDouble:
		rec.Args.Float(key, math.Float64frombits(s.value))
	case s.number == statUint && s.value > math.MaxInt64:
		rec.Args.Uint(key, s.value)
	case s.number == statInt || s.number == statUint:
		rec.Args.Int(key, int64(s.value))
	case s.isBytes && s.number != statString:
		rec.String(key, []byte("("+strconv.Itoa(len(s.bytes))+" bytes)"))
	default:
		rec.String(key, s.bytes)
	}
}

// A record is one event of a line, decoded.
type record struct {
	*eventType
	start, end int64 // in ns from the line's timestamp
	// isTotal says that it sums up several occurrences, and has no time.
	isTotal bool
	// stats are its own and then its type's.
	stats []stat
	// lacksStats says that some could not be read.
	lacksStats bool
}

// parseEvent reports whether an event is well formed. Its type is nil if the plane lacks it.
func (p *plane) parseEvent(data []byte, r *record) bool {
	*r = record{stats: r.stats[:0]}
	var id uint64
	var offset, duration int64
	m := message{rest: data}
	for m.next() {
		switch m.number {
		case fieldID:
			id = m.value
		case eventOffset:
			offset = int64(m.value)
		case eventDuration:
			duration = int64(m.value)
		case eventStat:
			r.addStat(p, m.bytes)
		case eventOccurrences:
			r.isTotal = true
		}
	}
	r.start, r.end = nanoseconds(offset), nanoseconds(offset+duration)
	r.eventType = p.eventTypes[id]
	if r.eventType != nil {
		for _, shared := range r.eventType.stats {
			r.addStat(p, shared)
		}
	}
	return !m.isMalformed
}

func (r *record) addStat(p *plane, data []byte) {
	r.stats = append(r.stats, stat{})
	if !p.parseStat(data, &r.stats[len(r.stats)-1]) {
		r.stats = r.stats[:len(r.stats)-1]
		r.lacksStats = true
	}
}

// nanoseconds rounds picoseconds to the nearest.
func nanoseconds(ps int64) int64 {
	if ps < 0 {
		return (ps - 499) / 1000
	}
	return (ps + 500) / 1000
}
