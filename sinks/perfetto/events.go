package perfetto

import (
	"math"

	"google.golang.org/protobuf/encoding/protowire"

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
			b = b.fixed(wire.DoubleCounter, math.Float64bits(e.Value)).closeShort(at.event).closeShort(at.packet)
		case e.Flags.Has(event.Mark), timeline.IsInstant(e):
			b, at = b.beginEvent(e.Start, wire.Instant, row)
			b = f.details(b, p, i).close(at.event).close(at.packet)
		default:
			b, at = b.beginEvent(e.Start, wire.Begin, row)
			b = f.details(b, p, i).close(at.event).close(at.packet)
			b, at = b.beginEvent(e.End, wire.End, row)
			if e.Class == event.Communication {
				b = b.endWaits(p.Arrows(i)).close(at.event).close(at.packet)
				continue
			}
			b = b.closeShort(at.event).closeShort(at.packet)
		}
	}
	p.Body = b
}

// An eventStart is where the bodies of a packet and of its track event begin.
type eventStart struct{ packet, event int }

func (b buffer) beginEvent(time int64, eventType byte, row *timeline.Row) (buffer, eventStart) {
	at := eventStart{packet: len(b) + 2}
	b = append(b, wire.Packet<<3|nested, 0, wire.Timestamp<<3).number(uint64(time))
	b = append(b, wire.SequenceID<<3, sequence, wire.SequenceFlags<<3, wire.NeedsState, wire.TrackEvent<<3|nested, 0, wire.Type<<3, eventType)
	at.event = len(b) - 2
	return append(b, wire.TrackUUID<<3).number(row.ID), at
}

func (f *format) details(b buffer, p *timeline.Piece, i int) buffer {
	e, arrows := &p.Events[i], p.Arrows(i)
	b = append(b, wire.CategoryIID<<3, byte(categoryIID(e.Kind)), wire.NameIID<<3).number(f.iid(p, nameTable, e.Name))
	// The strings of a cached list were wanted by this piece or by one that has been written.
	if args := p.Args(i); len(args) > 0 {
		b = p.Cache.Append(b, e.Kind, args, func(b []byte, args event.Args) []byte { return f.annotations(b, p, args) })
	}
	derived := f.deriver.Derive(p, e, arrows, true)
	for j := range derived {
		b = f.annotation(b, p, &derived[j])
	}
	// Both ends go into flow_ids. A terminating id would lose an arrow that points
	// back in time.
	for j := range arrows {
		if !arrows[j].Unselected && !timeline.EndsWait(&arrows[j]) {
			b = b.fixed(wire.FlowID, arrows[j].ID)
		}
	}
	return b
}

// endWaits puts the arrow from the rank that came last on the end of a kernel that waited for
// it. Perfetto directs an arrow by time, and this kernel began first.
func (b buffer) endWaits(arrows []event.Arrow) buffer {
	for i := range arrows {
		if a := &arrows[i]; !a.Unselected && timeline.EndsWait(a) {
			b = b.fixed(wire.FlowID, a.ID)
		}
	}
	return b
}

func (f *format) annotations(b buffer, p *timeline.Piece, args event.Args) buffer {
	var arg event.Arg
	for len(args) > 0 {
		args = args.Next(&arg)
		b = f.annotation(b, p, &arg)
	}
	return b
}

// numberTags has the tag of each type of argument that is a plain number. Looking it up
// spares a branch that the processor would often guess wrong.
var numberTags = [256]byte{
	event.IntArg: wire.IntValue << 3, event.UintArg: wire.UintValue << 3, event.HexArg: wire.PointerValue << 3, event.BoolArg: wire.BoolValue << 3,
}

func (f *format) annotation(b buffer, p *timeline.Piece, arg *event.Arg) buffer {
	at := len(b) + 2
	b = append(b, wire.Annotation<<3|nested, 0, wire.KeyIID<<3).number(f.iid(p, keyTable, arg.Key))
	switch tag := numberTags[arg.Type]; {
	case tag != 0:
		b = append(b, tag).number(uint64(arg.Int))
	case arg.Type == event.NameArg:
		b = b.tag(wire.StringIID, protowire.VarintType).number(f.iid(p, valueTable, event.StringID(arg.Int)))
	case arg.Type == event.FloatArg:
		b = b.fixed(wire.DoubleValue, math.Float64bits(arg.Float))
	case arg.Type == event.TripleArg:
		b = b.element(arg.Int).element(arg.Y).element(arg.Z)
	case arg.Type == event.JSONArg && string(arg.Text) != "null": // as JSON, null crashes Perfetto v55
		return b.bytes(wire.JSONValue, arg.Text).close(at)
	default:
		return b.bytes(wire.StringValue, arg.Text).close(at)
	}
	return b.closeShort(at)
}

func (b buffer) element(v int64) buffer {
	at := len(b) + 2
	return append(b, wire.ArrayValue<<3|nested, 0, wire.IntValue<<3).number(uint64(v)).closeShort(at)
}
