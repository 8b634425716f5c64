package analysis

import (
	"fmt"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/human"
)

// maxPendingTies bounds the forward operators that wait for their backward ones. Each is a
// node of a live autograd graph, so real programs stay far below it.
const maxPendingTies = 1 << 19

// A moduleStack is a module and those around it. Equal stacks are one value, which all
// forward operators within them share.
type moduleStack struct {
	sliceOwner
	outer *moduleStack
}

// backwardTies remembers the modules around each forward operator until its backward one comes.
type backwardTies struct {
	trace   *event.Trace
	stacks  map[moduleStack]*moduleStack
	pending map[uint64]*moduleStack // by the id of the arrow
	limit   int
	dropped int64
}

func newBackwardTies(t *event.Trace) *backwardTies {
	return &backwardTies{
		trace:   t,
		stacks:  map[moduleStack]*moduleStack{},
		pending: map[uint64]*moduleStack{},
		limit:   maxPendingTies,
	}
}

// followBackwardArrows lets a batch's i-th event stand in for the modules of its forward
// operator if it is a backward one, and remembers its modules if it is a forward one. In a
// second derivative it is both.
func (a *attribution) followBackwardArrows(b *event.Batch, i int) {
	e := &b.Events[i]
	arrows := b.Arrows(i)
	for j := range arrows {
		if arrow := &arrows[j]; isBackwardArrow(arrow) && !arrow.Out {
			stack := a.ties.take(arrow.ID)
			if canOwnCalls(e) {
				a.openBackward(b, i, stack)
			}
		}
	}
	for j := range arrows {
		// An arrow to an earlier event would never be taken.
		if arrow := &arrows[j]; isBackwardArrow(arrow) && arrow.Out && arrow.Start >= e.Start {
			a.ties.put(arrow.ID, a.ties.stackAround(e, a.open[e.Track]))
		}
	}
}

// isBackwardArrow reports whether an operator's arrow ties a forward operator to its backward
// one. Perfetto's format has no category for a flow, so there it is any between two operators.
func isBackwardArrow(a *event.Arrow) bool {
	return a.Type == event.BackwardArrow || a.Type == event.PlainArrow && a.Category == 0 && a.Class == event.Operator
}

// openBackward opens a slice for each module of a stack, the outermost first.
func (a *attribution) openBackward(b *event.Batch, i int, stack *moduleStack) {
	if stack == nil {
		return
	}
	a.openBackward(b, i, stack.outer)
	s := a.openSlice(b, i, stack.sliceOwner)
	s.isBackward = true
}

// stackAround returns those of a thread's open modules that an event lies within, or nil.
func (t *backwardTies) stackAround(e *event.Event, open []owningSlice) *moduleStack {
	var stack *moduleStack
	for i := range open {
		if open[i].end < e.End {
			continue
		}
		key := moduleStack{sliceOwner: open[i].sliceOwner, outer: stack}
		stack = t.stacks[key]
		if stack == nil {
			stack = new(key)
			t.stacks[key] = stack
		}
	}
	return stack
}

func (t *backwardTies) put(arrow uint64, stack *moduleStack) {
	switch {
	case stack == nil:
	case len(t.pending) >= t.limit:
		t.dropped++
	default:
		t.pending[arrow] = stack
	}
}

func (t *backwardTies) take(arrow uint64) *moduleStack {
	stack := t.pending[arrow]
	delete(t.pending, arrow)
	return stack
}

func (t *backwardTies) warnOfDropped() {
	if t.dropped > 0 {
		t.trace.Warnings = append(t.trace.Warnings, fmt.Sprintf(
			"modules lack the backward work of %s, since more than %s waited for the backward pass at once; read fewer inputs at a time",
			human.Plural(t.dropped, "operator"), human.Count(int64(t.limit))))
	}
}
