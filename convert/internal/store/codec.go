package store

import (
	"math"
	"unsafe"

	"github.com/traceconvert/trace-convert/convert/event"
)

// An event is stored as its fields, its arrows and its arguments. Nearly always the fields
// fit a narrow struct of half the size, with times and ids counted from what the reader
// already knows. Varints would be a quarter smaller still, and cost five times as much to read.

// A form is the first byte of a stored event or arrow, and says what follows.
type form uint8

const (
	wide      form = 1 << iota // the whole struct, in place of the narrow one
	withStart                  // after a narrow event: its start
	withValue                  // after that: its value
	isOut                      // these three are fields of a narrow arrow
	isUnclosed
	isOwn
)

type narrowEvent struct {
	form                  form
	kind                  event.Kind
	class                 event.Class
	arrows                uint8
	flags                 event.Flags
	track                 uint16
	name, domain          event.StringID
	duration, correlation uint32
}

type wideEvent struct {
	form   form
	arrows uint32
	event  event.Event
}

type narrowArrow struct {
	form            form
	kind            event.Kind
	class           event.Class
	arrowType       event.ArrowType
	track, category uint16
	name            event.StringID
	id, duration    uint32
	start           int32 // from the event's
}

type wideArrow struct {
	form  form
	arrow event.Arrow
}

// A base is what the reader of an event knows from its key.
type base struct {
	start       int64
	correlation uint64
}

// next returns the start of buf as a T, and the rest.
func next[T any](buf []byte) (*T, []byte) {
	rest := buf[unsafe.Sizeof(*new(T)):]
	return (*T)(unsafe.Pointer(unsafe.SliceData(buf))), rest
}

// maxSize bounds what encode writes.
func maxSize(args event.Args, arrows []event.Arrow) int {
	return int(unsafe.Sizeof(wideEvent{})) + int(unsafe.Sizeof(wideArrow{}))*len(arrows) + len(args)
}

// encode writes an event into buf, and returns its size.
func encode(buf []byte, from base, e *event.Event, args event.Args, arrows []event.Arrow) int {
	var rest []byte
	duration, correlation := uint64(e.End-e.Start), e.Correlation-from.correlation
	if duration|correlation > math.MaxUint32 || e.Track > math.MaxUint16 || len(arrows) > math.MaxUint8 {
		var w *wideEvent
		w, rest = next[wideEvent](buf)
		w.form, w.arrows, w.event = wide, uint32(len(arrows)), *e
	} else {
		var n *narrowEvent
		n, rest = next[narrowEvent](buf)
		n.form, n.kind, n.class, n.arrows, n.flags = 0, e.Kind, e.Class, uint8(len(arrows)), e.Flags
		n.track, n.name, n.domain = uint16(e.Track), e.Name, e.Domain
		n.duration, n.correlation = uint32(duration), uint32(correlation)
		if e.Start != from.start {
			var start *int64
			start, rest = next[int64](rest)
			n.form, *start = withStart, e.Start
		}
		if math.Float64bits(e.Value) != 0 {
			var value *float64
			value, rest = next[float64](rest)
			n.form, *value = n.form|withValue, e.Value
		}
	}
	for i := range arrows {
		rest = encodeArrow(rest, e.Start, &arrows[i])
	}
	size := len(buf) - len(rest)
	if len(args) > 0 {
		size += copy(rest, args)
	}
	return size
}

func encodeArrow(buf []byte, eventStart int64, a *event.Arrow) (rest []byte) {
	id, start, duration := a.ID&^OwnArrow, a.Start-eventStart, uint64(a.End-a.Start)
	if id|duration > math.MaxUint32 || start != int64(int32(start)) || a.Track > math.MaxUint16 || a.Category > math.MaxUint16 {
		w, rest := next[wideArrow](buf)
		w.form, w.arrow = wide, *a
		return rest
	}
	var f form
	if a.Out {
		f |= isOut
	}
	if a.Unclosed {
		f |= isUnclosed
	}
	if id != a.ID {
		f |= isOwn
	}
	n, rest := next[narrowArrow](buf)
	n.form, n.kind, n.class, n.arrowType = f, a.Kind, a.Class, a.Type
	n.track, n.category, n.name = uint16(a.Track), uint16(a.Category), a.Name
	n.id, n.duration, n.start = uint32(id), uint32(duration), int32(start)
	return rest
}

// decode undoes encode. The arguments stay in buf.
func decode(buf []byte, from base, it *Item) {
	var arrows int
	if form(buf[0])&wide != 0 {
		var w *wideEvent
		w, buf = next[wideEvent](buf)
		it.Event, arrows = w.event, int(w.arrows)
	} else {
		var n *narrowEvent
		n, buf = next[narrowEvent](buf)
		it.Start, it.Value = from.start, 0
		if n.form&withStart != 0 {
			var start *int64
			start, buf = next[int64](buf)
			it.Start = *start
		}
		if n.form&withValue != 0 {
			var value *float64
			value, buf = next[float64](buf)
			it.Value = *value
		}
		it.End, it.Correlation = it.Start+int64(n.duration), from.correlation+uint64(n.correlation)
		it.Track, it.Name, it.Domain = event.TrackID(n.track), n.name, n.domain
		it.Kind, it.Class, it.Flags, arrows = n.kind, n.class, n.flags, int(n.arrows)
	}
	if arrows > cap(it.Arrows) {
		it.Arrows = make([]event.Arrow, arrows)
	}
	it.Arrows = it.Arrows[:arrows]
	for i := range it.Arrows {
		buf = decodeArrow(buf, it.Start, &it.Arrows[i])
	}
	it.Args = buf[:len(buf):len(buf)]
}

func decodeArrow(buf []byte, eventStart int64, a *event.Arrow) (rest []byte) {
	if form(buf[0])&wide != 0 {
		w, rest := next[wideArrow](buf)
		*a = w.arrow
		a.Unselected = false
		return rest
	}
	n, rest := next[narrowArrow](buf)
	a.ID = uint64(n.id)
	if n.form&isOwn != 0 {
		a.ID |= OwnArrow
	}
	a.Start = eventStart + int64(n.start)
	a.End = a.Start + int64(n.duration)
	a.Track, a.Name, a.Category = event.TrackID(n.track), n.name, event.StringID(n.category)
	a.Kind, a.Class, a.Type = n.kind, n.class, n.arrowType
	a.Out, a.Unclosed, a.Unselected = n.form&isOut != 0, n.form&isUnclosed != 0, false
	return rest
}
