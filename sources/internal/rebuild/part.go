package rebuild

import (
	"encoding/binary"
	"math"

	"github.com/traceconvert/trace-convert/convert/event"
)

// A Shape says what a part is.
type Shape uint8

// The shapes.
const (
	Begin    Shape = iota
	End            // of the innermost slice begun on its stack
	Complete       // a slice with both times
	Instant
	Counter
	// A Point of an arrow belongs to the innermost slice around it on its stack,
	// and a NextPoint to the next slice to start there.
	Point
	NextPoint
)

func (s Shape) isPoint() bool { return s == Point || s == NextPoint }

// isEvent reports whether a part of this shape becomes an event, and does not just add to one.
func (s Shape) isEvent() bool { return s != End && !s.isPoint() }

// A FlowRole is a slice's place in a chain of arrows.
type FlowRole uint8

// The roles.
const (
	FlowStart FlowRole = iota // starts a chain
	FlowStep                  // goes on with one, or starts one
	FlowFan                   // is pointed at, and leaves the chain as it was
	FlowEnd                   // ends a chain
)

// A Flow is one slice's part in the chain with its key.
type Flow struct {
	Key uint64
	// Category is the file's word for the chain's arrows, if it has one.
	Category event.StringID
	Role     FlowRole
}

// A Part is one record of the file.
type Part struct {
	// End counts only for the shape Complete, and Value only for Counter.
	Time, End int64
	Value     float64
	// Stack pairs a beginning with its end, where that is not done by the row alone.
	// Zero is the row's own stack, and the only one to which points are tied.
	Stack uint64
	// Correlation is, for a Point, the id that its slice should have, or 0. It decides
	// between slices that start at one instant.
	Correlation uint64
	Row         RowID
	Name        event.StringID
	// Category is as the file spells it.
	Category event.StringID
	// Refine is added to the two times once points are tied, for a file that
	// states finer times in its arguments.
	Refine [2]int16
	Shape  Shape

	// NoKnownArgs is a promise that none of the arguments is in [Timeline.KnownArgs], which saves
	// looking through them.
	NoKnownArgs bool
	Args        event.Args
	// Flows has exactly one for a point.
	Flows []Flow
}

// A storedPart is a part as it comes back from a store. It borrows its arguments.
type storedPart struct {
	Part
	series seriesID // stands for Row and Category, which are not set
}

// A stored part begins with its shape and these bits, which say what else it has.
const (
	shapeMask = 1<<3 - 1

	withStack = 1 << (iota + 2)
	withRefine
	withFlows
	withKnownArgs
)

// appendTo encodes the part with these arguments and flows, and its time counted from base. Most
// take a dozen bytes besides their arguments, and it is the bytes that make a spill slow.
func (p *Part) appendTo(b []byte, series seriesID, base int64, args event.Args, flows []Flow) []byte {
	head := len(b)
	b = append(b, byte(p.Shape))
	b = binary.AppendVarint(b, p.Time-base)
	b = binary.AppendUvarint(b, uint64(series))
	b = binary.AppendUvarint(b, uint64(p.Name))
	switch p.Shape {
	case Complete:
		b = binary.AppendUvarint(b, uint64(p.End-p.Time))
	case Counter:
		b = binary.LittleEndian.AppendUint64(b, math.Float64bits(p.Value))
	case Point:
		b = binary.AppendUvarint(b, p.Correlation)
	}
	if p.Stack != 0 {
		b[head] |= withStack
		b = binary.LittleEndian.AppendUint64(b, p.Stack)
	}
	if p.Refine != [2]int16{} {
		b[head] |= withRefine
		b = binary.AppendVarint(b, int64(p.Refine[0]))
		b = binary.AppendVarint(b, int64(p.Refine[1]))
	}
	if len(flows) > 0 {
		b[head] |= withFlows
		b = binary.AppendUvarint(b, uint64(len(flows)))
		for _, f := range flows {
			b = binary.LittleEndian.AppendUint64(b, f.Key)
			b = binary.AppendUvarint(b, uint64(f.Category)<<roleBits|uint64(f.Role))
		}
	}
	if !p.NoKnownArgs {
		b[head] |= withKnownArgs
	}
	b = binary.AppendUvarint(b, uint64(len(args)))
	return append(b, args...)
}

const roleBits = 2

// decode is the reverse of appendTo. A part that is not Complete ends where it starts.
func (p *storedPart) decode(d *decoder, base int64) {
	head := d.uvarint()
	p.Shape, p.NoKnownArgs = Shape(head&shapeMask), head&withKnownArgs == 0
	p.Time = base + d.varint()
	p.series = seriesID(d.uvarint())
	p.Name = event.StringID(d.uvarint())
	p.End, p.Stack, p.Refine, p.Flows = p.Time, 0, [2]int16{}, p.Flows[:0]
	switch p.Shape {
	case Complete:
		p.End += int64(d.uvarint())
	case Counter:
		p.Value = math.Float64frombits(d.fixed64())
	case Point:
		p.Correlation = d.uvarint()
	}
	if head&withStack != 0 {
		p.Stack = d.fixed64()
	}
	if head&withRefine != 0 {
		p.Refine[0] = int16(d.varint())
		p.Refine[1] = int16(d.varint())
	}
	if head&withFlows != 0 {
		for range d.uvarint() {
			key := d.fixed64()
			rest := d.uvarint()
			p.Flows = append(p.Flows, Flow{Key: key, Category: event.StringID(rest >> roleBits), Role: FlowRole(rest & (1<<roleBits - 1))})
		}
	}
	p.Args = d.bytes(int(d.uvarint()))
}

// A decoder reads bytes that this package wrote, so it checks nothing.
type decoder struct {
	data []byte
	at   int
}

func (d *decoder) uvarint() (v uint64) {
	for shift := uint(0); ; shift += 7 {
		c := d.data[d.at]
		d.at++
		v |= uint64(c&0x7f) << (shift & 63)
		if c < 0x80 {
			return v
		}
	}
}

func (d *decoder) varint() int64 {
	v := d.uvarint()
	return int64(v>>1) ^ -int64(v&1)
}

func (d *decoder) fixed64() uint64 { return binary.LittleEndian.Uint64(d.bytes(8)) }

func (d *decoder) bytes(n int) []byte {
	d.at += n
	return d.data[d.at-n : d.at : d.at]
}
