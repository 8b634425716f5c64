package perfetto

import (
	"cmp"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/wire"
	"github.com/traceconvert/trace-convert/sources/internal/rebuild"
)

var shapes = [...]rebuild.Shape{wire.Begin: rebuild.Begin, wire.End: rebuild.End, wire.Instant: rebuild.Instant, wire.Counter: rebuild.Counter}

// takeEvent hands an event to the timeline. items are those of its chunk.
func (r *reader) takeEvent(s *sequence, time int64, e *trackEvent, items []item) error {
	r.Args, r.flows = r.Args[:0], r.flows[:0]
	p := rebuild.Part{Time: time}
	for {
		if !r.applyItems(s, items[e.firstItem:e.endItem], &p) || e.malformed {
			return errMalformed
		}
		if len(e.rest) == 0 {
			break
		}
		r.moreItems = e.decodeMore(r.moreItems[:0])
		items = r.moreItems
	}
	if e.eventType < wire.Begin || e.eventType > wire.Counter {
		r.Input.Lose("track events of a legacy or unknown type", 1)
		return nil
	}
	uuid := s.track
	if e.hasTrack {
		uuid = e.track
	}
	t := r.tracks.get(uuid)
	p.Shape, p.Row, p.Args, p.Flows = shapes[e.eventType], t.id, r.Args, r.flows
	if p.Shape == rebuild.Counter {
		p.Value = t.counterValue(e.value)
	}
	r.add(&p)
	return nil
}

// applyItems gives a part its name and category, and gathers its arguments and flows.
// It reports whether they are well formed.
func (r *reader) applyItems(s *sequence, items []item, p *rebuild.Part) bool {
	for i := range items {
		switch it := &items[i]; it.number {
		case wire.Annotation:
			switch {
			case it.keyIID != 0 && it.valueField == wire.ArrayValue:
				r.Args.Triple(r.interned(&s.keys, it.keyIID), int64(it.value), int64(it.y), int64(it.z))
			case it.keyIID != 0:
				r.addNumber(s, r.interned(&s.keys, it.keyIID), it.valueField, it.value)
			case !r.addAnnotation(s, it.bytes):
				return false
			}
		case wire.NameIID:
			p.Name = r.interned(&s.names, it.value)
		case wire.Name:
			p.Name = r.InternBytes(it.bytes)
		case wire.CategoryIID:
			p.Category = cmp.Or(p.Category, r.interned(&s.categories, it.value))
		case wire.Category:
			p.Category = cmp.Or(p.Category, r.InternBytes(it.bytes))
		case wire.FlowID, oldFlowID:
			r.addFlow(&it.field, rebuild.FlowStep)
		case wire.TerminatingFlow, oldTerminatingFlow:
			r.addFlow(&it.field, rebuild.FlowEnd)
		}
	}
	return true
}

// add joins the halves of our own slices, which follow each other. That spares
// them the pairing, and keeps a slice whose end is cut off from taking its parent's.
func (r *reader) add(p *rebuild.Part) {
	begun := &r.begun
	if r.hasBegun {
		r.hasBegun = false
		if p.Shape == rebuild.End && p.Row == begun.Row && p.Time >= begun.Time {
			begun.Shape, begun.End = rebuild.Complete, p.Time
			begun.Args, begun.Flows = append(begun.Args, p.Args...), append(begun.Flows, p.Flows...)
			r.timeline.Add(begun)
			return
		}
		r.timeline.Add(begun)
	}
	if r.ours && p.Shape == rebuild.Begin {
		// The slice keeps the buffers that it has filled, and the next event gets the others.
		r.Args, r.flows = begun.Args, begun.Flows
		*begun, r.hasBegun = *p, true
		return
	}
	r.timeline.Add(p)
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
