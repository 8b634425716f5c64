// Package rebuild makes events of a timeline that was written for a viewer.
//
// Chrome JSON and Perfetto files hold parts: beginnings, ends and the points of
// arrows, in any order, on rows that may be named last. So the parts are sorted by
// time and paired; a slice's category and arguments then say what it is, and its
// row where it belongs.
package rebuild

import (
	"cmp"
	"encoding/binary"
	"math"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/spill"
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
	Key  uint64
	Role FlowRole
}

// A Part is one record of the file.
type Part struct {
	Time, End int64
	// Stack is what pairs a beginning with its end, and ties points to slices.
	Stack uint64
	Value float64
	Row   RowID
	Name  event.StringID
	// Category is as the file spells it.
	Category event.StringID
	// Refine is added to the two times once points are tied, for a file that
	// states finer times in its arguments.
	Refine [2]int16
	Shape  Shape

	flows uint32 // their number, at the start of the tail
}

// A Timeline gathers the parts of one file.
type Timeline struct {
	rec    *event.Recorder
	budget *spill.Budget
	parts  *spill.Sorter[Part]
	// Flows gathers those of the next part, as the recorder's Args gathers its arguments.
	Flows []Flow
	// Offset is added to all times.
	Offset int64

	contents  map[rowCategory]bool
	hasPoints bool
}

type rowCategory struct {
	row      RowID
	category event.StringID
}

// New returns an empty timeline, which must be closed.
func New(rec *event.Recorder, budget *spill.Budget) *Timeline {
	return &Timeline{rec: rec, budget: budget, parts: spill.New(budget, partKey), contents: map[rowCategory]bool{}}
}

// partKey keeps the file's order for beginnings and ends at one instant, since
// that is what pairs them. Whole slices follow, longest first, and then points.
func partKey(p *Part) spill.Key {
	key := spill.Key{Hi: spill.Signed(p.Time)}
	switch p.Shape {
	case Complete:
		key.Lo = 1<<63 - min(uint64(p.End-p.Time), math.MaxInt64)
	case Point, NextPoint:
		key.Lo = math.MaxUint64
	}
	return key
}

const flowSize = 9

// Add takes a part, with the arguments and flows gathered since the last one.
func (t *Timeline) Add(p Part) {
	if p.Shape == Complete || p.Shape == Begin {
		t.contents[rowCategory{p.Row, p.Category}] = true
	}
	t.hasPoints = t.hasPoints || p.Shape >= Point
	p.flows = uint32(len(t.Flows))
	slot, tail := t.parts.Add(flowSize*len(t.Flows) + len(t.rec.Args))
	*slot = p
	for _, f := range t.Flows {
		binary.LittleEndian.PutUint64(tail, f.Key)
		tail[flowSize-1], tail = byte(f.Role), tail[flowSize:]
	}
	copy(tail, t.rec.Args)
	t.Forget()
}

// Forget discards the arguments and flows that have been gathered.
func (t *Timeline) Forget() {
	t.rec.Forget()
	t.Flows = t.Flows[:0]
}

// split appends the flows in a part's tail to list, and returns its arguments.
func (p *Part) split(tail []byte, list []Flow) ([]Flow, event.Args) {
	for range p.flows {
		list, tail = append(list, Flow{binary.LittleEndian.Uint64(tail), FlowRole(tail[flowSize-1])}), tail[flowSize:]
	}
	return list, tail
}

// Emit emits the events. rows is indexed by the parts' Row.
func (t *Timeline) Emit(rows []*Row) error {
	t.Forget()
	arrows := newArrows(t.rec, t.budget)
	defer arrows.close()
	p := newPairing(t, newMeaning(t, rows), arrows)
	return cmp.Or(p.run(), t.parts.Close(), arrows.emit())
}

// Close frees the timeline.
func (t *Timeline) Close() { _ = t.parts.Close() } // Emit has reported its error
