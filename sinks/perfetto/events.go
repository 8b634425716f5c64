package perfetto

import (
	"math"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/wire"
	"github.com/traceconvert/trace-convert/sinks/internal/timeline"
)

// Encode writes each slice's end right behind its beginning. Perfetto sorts by
// time and keeps the file's order on ties, and that order then nests correctly.
func (f *format) Encode(p *timeline.Piece) {
	b := buffer(p.Body)
	for i := range p.Events {
		e, row := &p.Events[i], p.Rows[i]
		var at eventStart
		switch {
		case e.Kind == event.Counter:
			b, at = b.beginEvent(e.Start, wire.Counter, row)
			b = b.fixed(wire.DoubleCounter, math.Float64bits(e.Value))
		case e.Flags.Has(event.Mark):
			b, at = b.beginEvent(e.Start, wire.Instant, row)
			b = f.details(b, p, i)
		default:
			b, at = b.beginEvent(e.Start, wire.Begin, row)
			b = f.details(b, p, i).endEvent(at)
			b, at = b.beginEvent(e.End, wire.End, row)
		}
		b = b.endEvent(at)
	}
	p.Body = b
}

// An eventStart is where the bodies of a packet and of its track event begin.
type eventStart struct{ packet, event int }

func (b buffer) beginEvent(time int64, eventType uint64, row *timeline.Row) (buffer, eventStart) {
	var at eventStart
	b, at.packet = b.open(wire.Packet)
	b = b.varint(wire.Timestamp, uint64(time))
	b = append(b, wire.SequenceID<<3, sequence, wire.SequenceFlags<<3, wire.NeedsState)
	b, at.event = b.open(wire.TrackEvent)
	return append(append(b, wire.Type<<3, byte(eventType)), row.Encoded...), at
}

func (b buffer) endEvent(at eventStart) buffer { return b.close(at.event).close(at.packet) }

func (f *format) details(b buffer, p *timeline.Piece, i int) buffer {
	e := &p.Events[i]
	b = b.varint(wire.CategoryIID, categoryIID(e.Kind)).varint(wire.NameIID, f.iid(p, nameTable, e.Name))
	var arg event.Arg
	for args := f.deriver.Args(p, i, true); len(args) > 0; {
		args = args.Next(&arg)
		b = f.annotation(b, p, &arg)
	}
	// Both ends go into flow_ids. A terminating id would lose an arrow that points
	// back in time.
	arrows := p.Arrows(i)
	for j := range arrows {
		if !arrows[j].Unselected {
			b = b.fixed(wire.FlowID, arrows[j].ID)
		}
	}
	return b
}

func (f *format) annotation(b buffer, p *timeline.Piece, arg *event.Arg) buffer {
	b, at := b.open(wire.Annotation)
	b = b.varint(wire.KeyIID, f.iid(p, keyTable, arg.Key))
	switch v := uint64(arg.Int); arg.Type {
	case event.IntArg:
		b = b.varint(wire.IntValue, v)
	case event.UintArg:
		b = b.varint(wire.UintValue, v)
	case event.HexArg:
		b = b.varint(wire.PointerValue, v)
	case event.BoolArg:
		b = b.varint(wire.BoolValue, v)
	case event.NameArg:
		b = b.varint(wire.StringIID, f.iid(p, valueTable, event.StringID(v)))
	case event.FloatArg:
		b = b.fixed(wire.DoubleValue, v)
	case event.TripleArg:
		b = b.element(arg.Int).element(arg.Y).element(arg.Z)
	case event.TextArg:
		b = b.bytes(wire.StringValue, arg.Text)
	case event.JSONArg:
		if string(arg.Text) == "null" { // as JSON, it crashes Perfetto v55
			b = b.bytes(wire.StringValue, arg.Text)
		} else {
			b = b.bytes(wire.JSONValue, arg.Text)
		}
	}
	return b.close(at)
}

func (b buffer) element(v int64) buffer {
	b, at := b.open(wire.ArrayValue)
	return b.varint(wire.IntValue, uint64(v)).close(at)
}
