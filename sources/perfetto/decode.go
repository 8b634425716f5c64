package perfetto

import (
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/traceconvert/trace-convert/internal/wire"
)

// This file decodes what can be known of a packet without those before it, on any core.

// A packet is a decoded TracePacket.
type packet struct {
	time, clock, sequence, flags uint64
	// state is the encoded packet, if it has a payload other than an event.
	state []byte
	event trackEvent

	timed, hasEvent, malformed bool
	followsDrop, isFirst       bool // on its sequence
}

// A trackEvent is a decoded TrackEvent.
type trackEvent struct {
	eventType, track uint64
	value            float64
	// Its items are those from firstItem to endItem, and then any in rest.
	firstItem, endItem int
	rest               []byte

	hasTrack, hasValue, malformed bool
}

// An item is a field of an event that repeats, or whose meaning depends on earlier
// packets: a name, a category, a flow, an annotation or an extra counter.
type item struct {
	field
	// An annotation that is simple has an interned key, and is decoded here. Its value
	// is one number in valueField, or for ArrayValue a triple. All others have the key 0.
	keyIID     uint64
	valueField protowire.Number
	y, z       uint32
}

// The fields of flow ids before they had a fixed width.
const oldFlowID, oldTerminatingFlow = 36, 42

// decode decodes all packets of the chunk.
func (c *chunk) decode() {
	c.packets, c.items = slices.Grow(c.packets[:0], len(c.frames))[:len(c.frames)], c.items[:0]
	for i, f := range c.frames {
		c.items = c.packets[i].decode(c.data[f.start:f.end], c.items)
	}
}

func (p *packet) decode(data []byte, items []item) []item {
	*p = packet{}
	m := message{data: data}
	for m.next() {
		switch m.number {
		case wire.Timestamp:
			p.time, p.timed = m.value, true
		case wire.ClockID:
			p.clock = m.value
		case wire.SequenceID:
			p.sequence = m.value
		case wire.SequenceFlags, wire.StateCleared:
			p.flags |= m.value
		case wire.TrackEvent:
			p.event.rest, p.hasEvent = m.bytes, m.bytes != nil
		case wire.PreviousDropped:
			p.followsDrop = m.value != 0
		case wire.FirstOnSequence:
			p.isFirst = m.value != 0
		default:
			if m.bytes != nil {
				p.state = data
			}
		}
	}
	p.malformed = m.malformed
	return p.event.decodeMore(items)
}

// decodeMore decodes the event's rest, and appends its items. It stops after a few
// hundred, because an item takes thirty times the room of the shortest field.
func (e *trackEvent) decodeMore(items []item) []item {
	const maxItems = 256
	e.firstItem = len(items)
	m := message{data: e.rest}
	for len(items) < e.firstItem+maxItems && m.next() {
		switch m.number {
		case wire.Type:
			e.eventType = m.value
		case wire.TrackUUID:
			e.track, e.hasTrack = m.value, true
		case wire.IntCounter:
			e.value, e.hasValue = float64(int64(m.value)), true
		case wire.DoubleCounter:
			e.value, e.hasValue = math.Float64frombits(m.value), true
		case wire.Annotation:
			items = append(items, item{})
			it := &items[len(items)-1]
			it.number, it.bytes = wire.Annotation, m.bytes
			it.decodeSimple()
		case wire.NameIID, wire.Name, wire.CategoryIID, wire.Category, wire.FlowID, oldFlowID, wire.TerminatingFlow, oldTerminatingFlow,
			wire.ExtraIntTrack, wire.ExtraIntValue, wire.ExtraDoubleTrack, wire.ExtraDoubleValue:
			items = append(items, item{})
			it := &items[len(items)-1]
			it.number, it.value, it.bytes = m.number, m.value, m.bytes
		}
	}
	e.endItem, e.rest, e.malformed = len(items), m.data[m.at:], m.malformed
	return items
}

// decodeSimple decodes an annotation, if it is simple.
func (it *item) decodeSimple() {
	const keyTag = wire.KeyIID<<3 | byte(protowire.VarintType)
	if len(it.bytes) == 0 || it.bytes[0] != keyTag {
		return
	}
	key, at := varint(it.bytes, 1)
	m := message{data: it.bytes, at: at}
	if !m.next() {
		return
	}
	it.valueField, it.value = m.number, m.value
	switch m.number {
	case wire.BoolValue, wire.UintValue, wire.IntValue, wire.DoubleValue, wire.PointerValue, wire.StringIID:
	case wire.ArrayValue:
		x, hasX := m.smallEntry()
		m.next()
		y, hasY := m.smallEntry()
		hasThird := m.next()
		z, hasZ := m.smallEntry()
		if !hasX || !hasY || !hasThird || !hasZ {
			return
		}
		it.value, it.y, it.z = uint64(x), y, z
	default:
		return
	}
	if m.at == len(m.data) {
		it.keyIID = key
	}
}

// smallEntry returns an entry of an array, if it is just an integer that fits a uint32.
func (f *field) smallEntry() (uint32, bool) {
	const uintTag, intTag = wire.UintValue << 3, wire.IntValue << 3
	if f.number != wire.ArrayValue || len(f.bytes) == 0 || f.bytes[0] != uintTag && f.bytes[0] != intTag {
		return 0, false
	}
	v, end := varint(f.bytes, 1)
	return uint32(v), end == len(f.bytes) && v <= math.MaxUint32
}
