package perfetto

import (
	"cmp"
	"math"
	"strconv"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/wire"
	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
	"github.com/traceconvert/trace-convert/sources/internal/rebuild"
)

var shapes = [...]rebuild.Shape{wire.Begin: rebuild.Begin, wire.End: rebuild.End, wire.Instant: rebuild.Instant, wire.Counter: rebuild.Counter}

func (r *reader) event(s *sequence, time int64, data []byte) error {
	const oldFlowID, oldTerminatingFlow = 36, 42
	p, uuid, eventType := rebuild.Part{Time: time}, s.track, uint64(0)
	m := message{rest: data}
	for m.next() {
		switch m.field {
		case wire.Type:
			if eventType = m.value; eventType != wire.End {
				r.addBegun()
			}
		case wire.TrackUUID:
			uuid = m.value
		case wire.NameIID:
			p.Name = r.interned(s.names, m.value)
		case wire.Name:
			p.Name = r.InternBytes(m.bytes)
		case wire.CategoryIID:
			p.Category = cmp.Or(p.Category, r.interned(s.categories, m.value))
		case wire.Category:
			p.Category = cmp.Or(p.Category, r.InternBytes(m.bytes))
		case wire.Annotation:
			m.malformed = !r.annotation(s, m.bytes) || m.malformed
		case wire.IntCounter:
			p.Value = float64(int64(m.value))
		case wire.DoubleCounter:
			p.Value = math.Float64frombits(m.value)
		case wire.FlowID, oldFlowID:
			r.addFlow(&m, rebuild.FlowStep)
		case wire.TerminatingFlow, oldTerminatingFlow:
			r.addFlow(&m, rebuild.FlowEnd)
		}
	}
	if m.malformed {
		return errMalformed
	}
	if eventType < wire.Begin || eventType > wire.Counter {
		r.Input.Lose("track events of a legacy or unknown type", 1)
		r.timeline.Forget()
		return nil
	}
	t := r.tracks.get(uuid)
	if p.Shape, p.Row, p.Stack = shapes[eventType], t.id, uuid; p.Shape == rebuild.Counter {
		if p.Value *= float64(cmp.Or(t.GetCounter().GetUnitMultiplier(), 1)); t.GetCounter().GetIsIncremental() {
			t.sum += p.Value
			p.Value = t.sum
		}
	}
	r.add(p)
	return nil
}

// add joins the halves of our own slices, which follow each other. That halves the
// sorting, and keeps a slice whose end is cut off from taking its parent's.
func (r *reader) add(p rebuild.Part) {
	if r.hasBegun && p.Stack == r.begun.Stack && p.Time >= r.begun.Time {
		r.begun.Shape, r.begun.End = rebuild.Complete, p.Time
		r.addBegun()
	} else if r.addBegun(); r.ours && p.Shape == rebuild.Begin {
		r.begun, r.hasBegun = p, true
	} else {
		r.timeline.Add(p)
	}
}

func (r *reader) addBegun() {
	if r.hasBegun {
		r.timeline.Add(r.begun)
		r.hasBegun = false
	}
}

func (r *reader) addFlow(m *message, role rebuild.FlowRole) {
	if m.bytes == nil { // Perfetto ignores packed ids too
		r.timeline.Flows = append(r.timeline.Flows, rebuild.Flow{Key: m.value, Role: role})
	}
}

func (r *reader) interned(table map[uint64]event.StringID, iid uint64) event.StringID {
	id, ok := table[iid]
	if !ok {
		r.Input.Flaw("track events with a string that is not defined")
	}
	return id
}

// An annotation is a decoded argument. Its value is the field that holds it.
type annotation struct {
	key   event.StringID
	value message
}

func (r *reader) decodeAnnotation(s *sequence, data []byte) (a annotation, ok bool) {
	m := message{rest: data}
	for m.next() {
		switch m.field {
		case wire.KeyIID:
			a.key = r.interned(s.keys, m.value)
		case wire.Key:
			a.key = r.InternBytes(m.bytes)
		default:
			a.value = m
		}
	}
	return a, !m.malformed
}

// annotation adds an argument, and reports whether it is well-formed.
func (r *reader) annotation(s *sequence, data []byte) bool {
	a, ok := r.decodeAnnotation(s, data)
	switch v := a.value.value; a.value.field {
	case wire.BoolValue:
		r.Args.Bool(a.key, v != 0)
	case wire.UintValue:
		r.Args.Uint(a.key, v)
	case wire.IntValue:
		r.Args.Int(a.key, int64(v))
	case wire.DoubleValue:
		r.Args.Float(a.key, math.Float64frombits(v))
	case wire.PointerValue:
		r.Args.Hex(a.key, v)
	case wire.StringValue:
		r.String(a.key, a.value.bytes)
	case wire.StringIID:
		r.Args.Name(a.key, r.interned(s.values, v))
	default:
		r.json = r.appendJSON(r.json[:0], s, data, 0)
		rebuild.AddNested(&r.Args, a.key, r.json)
	}
	return ok
}

// appendJSON appends the value of an annotation, which may be nested.
func (r *reader) appendJSON(b []byte, s *sequence, data []byte, depth int) []byte {
	const maxDepth = 64
	a, _ := r.decodeAnnotation(s, data)
	switch v, field := a.value.value, a.value.field; {
	case field == wire.BoolValue:
		return strconv.AppendBool(b, v != 0)
	case field == wire.UintValue || field == wire.PointerValue:
		return strconv.AppendUint(b, v, 10)
	case field == wire.IntValue:
		return strconv.AppendInt(b, int64(v), 10)
	case field == wire.DoubleValue:
		return jsonscan.Of(strconv.AppendFloat(nil, max(min(math.Float64frombits(v), math.MaxFloat64), -math.MaxFloat64), 'g', -1, 64)).AppendValue(b)
	case field == wire.StringValue:
		return jsonscan.AppendString(b, a.value.bytes)
	case field == wire.StringIID:
		return jsonscan.AppendString(b, []byte(r.Strings[r.interned(s.values, v)]))
	case field == wire.JSONValue:
		text := jsonscan.Of(a.value.bytes)
		if valid := text.AppendValue(b); text.End() == nil {
			return valid
		}
		return jsonscan.AppendString(b, a.value.bytes)
	case depth < maxDepth && (field == wire.ArrayValue || field == wire.DictEntry):
		brackets := map[bool]string{true: "[]", false: "{}"}[field == wire.ArrayValue]
		b = append(b, brackets[0])
		for m := (message{rest: data}); m.next(); {
			if m.field != field {
				continue
			}
			if entry, _ := r.decodeAnnotation(s, m.bytes); field == wire.DictEntry {
				b = append(jsonscan.AppendString(b, []byte(r.Strings[entry.key])), ':')
			}
			b = append(r.appendJSON(b, s, m.bytes, depth+1), ',')
		}
		return append(b[:len(b)-1], brackets[1])
	}
	return append(b, "null"...)
}
