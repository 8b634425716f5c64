package perfetto

import (
	"cmp"
	"math"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/wire"
	"github.com/traceconvert/trace-convert/sources/internal/rebuild"
)

var shapes = [...]rebuild.Shape{wire.Begin: rebuild.Begin, wire.End: rebuild.End, wire.Instant: rebuild.Instant, wire.Counter: rebuild.Counter}

// takeEvent hands an event to the timeline. items are those of its chunk.
func (r *reader) takeEvent(s *sequence, time int64, e *trackEvent, items []item) error {
	r.Args, r.flows = r.Args[:0], r.flows[:0]
	r.extraInts.reset()
	r.extraDoubles.reset()
	p := rebuild.Part{Time: time}
	for {
		if e.malformed {
			return errMalformed
		}
		if err := r.applyItems(s, items[e.firstItem:e.endItem], &p); err != nil {
			return err
		}
		if len(e.rest) == 0 {
			break
		}
		r.moreItems = e.decodeMore(r.moreItems[:0])
		items = r.moreItems
	}
	p.Args, p.Flows = r.Args, r.flows
	switch {
	case !e.hasKnownType():
		r.Input.Lose("track events of a legacy or unknown type", 1)
	case e.eventType != wire.Counter:
		p.Shape, p.Row = shapes[e.eventType], r.trackOf(s, e).id
		r.add(s, &p)
	case e.hasValue:
		r.addSample(s, r.trackOf(s, e), &p, e.value)
	default:
		r.Input.Lose("counter samples that have no value", 1)
	}
	if len(r.extraInts.values)+len(r.extraDoubles.values) > 0 {
		r.addExtraSamples(s, time, &r.extraInts, s.extraIntTracks)
		r.addExtraSamples(s, time, &r.extraDoubles, s.extraDoubleTracks)
	}
	return nil
}

// loseEvent counts an event that cannot be placed, for this reason.
func (r *reader) loseEvent(s *sequence, e *trackEvent, reason string) error {
	for len(e.rest) > 0 { // its type and track may come last
		r.moreItems = e.decodeMore(r.moreItems[:0])
	}
	if e.malformed {
		return errMalformed
	}
	r.Input.Lose(reason, 1)
	if e.hasKnownType() {
		r.loseHalf(s, &r.trackOf(s, e).open, shapes[e.eventType])
	}
	return nil
}

func (e *trackEvent) hasKnownType() bool {
	return e.eventType >= wire.Begin && e.eventType <= wire.Counter
}

func (r *reader) trackOf(s *sequence, e *trackEvent) *track {
	if e.hasTrack {
		return r.tracks.get(e.track)
	}
	return r.tracks.get(s.track)
}

// applyItems gives a part its name and category, and gathers its arguments, flows and extra samples.
func (r *reader) applyItems(s *sequence, items []item, p *rebuild.Part) error {
	for i := range items {
		switch it := &items[i]; it.number {
		case wire.Annotation:
			switch {
			case it.keyIID != 0 && it.valueField == wire.ArrayValue:
				r.Args.Triple(r.interned(&s.keys, it.keyIID), int64(it.value), int64(it.y), int64(it.z))
			case it.keyIID != 0:
				r.addNumber(s, r.interned(&s.keys, it.keyIID), it.valueField, it.value)
			default:
				if err := r.addAnnotation(s, it.bytes); err != nil {
					return err
				}
			}
		case wire.NameIID:
			p.Name = r.interned(&s.names, it.value)
		case wire.Name:
			p.Name = r.InternBytes(r.checkText(it.bytes))
		case wire.CategoryIID:
			p.Category = cmp.Or(p.Category, r.interned(&s.categories, it.value))
		case wire.Category:
			p.Category = cmp.Or(p.Category, r.InternBytes(r.checkText(it.bytes)))
		case wire.FlowID, oldFlowID:
			r.addFlow(&it.field, rebuild.FlowStep)
		case wire.TerminatingFlow, oldTerminatingFlow:
			r.addFlow(&it.field, rebuild.FlowEnd)
		default:
			r.gatherExtra(&it.field)
		}
	}
	return nil
}

// gatherExtra takes the track or the value of an extra sample.
func (r *reader) gatherExtra(f *field) {
	ints, doubles := &r.extraInts, &r.extraDoubles
	switch {
	case f.bytes != nil:
		r.Input.Lose("packed lists of extra counters", 1)
	case f.number == wire.ExtraIntTrack:
		ints.tracks = append(ints.tracks, f.value)
	case f.number == wire.ExtraIntValue:
		ints.values = append(ints.values, float64(int64(f.value)))
	case f.number == wire.ExtraDoubleTrack:
		doubles.tracks = append(doubles.tracks, f.value)
	case f.number == wire.ExtraDoubleValue:
		doubles.values = append(doubles.values, math.Float64frombits(f.value))
	}
}

func (r *reader) addFlow(f *field, role rebuild.FlowRole) {
	if f.bytes == nil { // Perfetto ignores packed ids too
		r.flows = append(r.flows, rebuild.Flow{Key: f.value, Role: role})
	}
}

func (r *reader) interned(table *internTable, iid uint64) event.StringID {
	id, ok := table.get(iid)
	if !ok {
		r.Input.Flaw("track events with a string that is not defined")
	}
	return id
}
