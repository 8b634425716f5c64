// Package pprof writes the profile for a flame graph: GPU time by ranges, modules,
// operators, call and operation, or a thread trace's cycles by inline stack and instruction.
// Programs reach it through sinks.Create.
package pprof

import (
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sinks/internal/listing"
	"github.com/traceconvert/trace-convert/sinks/internal/output"
)

// New returns the encoder of a profile.
func New(w io.Writer) output.Encoder { return &encoder{w: w} }

type encoder struct {
	w      io.Writer
	trace  *event.Trace
	stacks *stacks
	host   *hostStacks
	code   *listing.Set
}

// WantsContext is true because a selected operation keeps its whole stack.
func (*encoder) WantsContext() bool { return true }

func (e *encoder) Begin(t *event.Trace) error {
	e.trace, e.stacks, e.code = t, newStacks(), listing.NewSet(t)
	e.host = newHostStacks(t, e.stacks)
	return nil
}

func (e *encoder) Write(b *event.Batch) error {
	for i := range b.Events {
		ev, arrows := &b.Events[i], b.Arrows(i)
		e.host.note(ev, b.Nestings[i], b.Owners[i])
		switch {
		case ev.Kind.CanLaunch() && len(arrows) > 0:
			e.launch(e.host.ofCall(ev, b.Nestings[i]), arrows)
		case ev.Kind.IsOperation() && event.Launcher(arrows) == nil && !ev.Flags.Has(event.Unselected):
			e.host.push(nil, ev.Name).addTime(ev.Duration())
		default:
			e.code.Add(b, i)
		}
	}
	return nil
}

// launch adds the time of the selected operations that a call started.
func (e *encoder) launch(caller *stack, arrows []event.Arrow) {
	for i := range arrows {
		if a := &arrows[i]; a.Out && a.Kind.IsOperation() && !a.Unselected {
			e.host.push(caller, a.Name).addTime(a.End - a.Start)
		}
	}
}

func (e *encoder) End() error {
	for _, l := range e.code.Listings() {
		var kernel *stack
		for _, row := range l.Rows {
			if row.IsLabel {
				name := cmp.Or(e.trace.Strings[row.Source], strings.TrimLeft(e.trace.Strings[row.Text], "; "))
				kernel = e.stacks.push(nil, e.stacks.frame(frame{name: name}))
			} else if row.Cost() > 0 {
				e.instruction(kernel, row)
			}
		}
	}
	return e.stacks.profile().Write(e.w)
}

func (e *encoder) instruction(s *stack, row *listing.Row) {
	last := frame{}
	for _, source := range slices.Backward(row.Frames(e.trace)) {
		last = frame{name: source, file: source}
		if colon := strings.LastIndexByte(source, ':'); colon >= 0 {
			last.file = source[:colon]
			last.line, _ = strconv.ParseInt(source[colon+1:], 10, 64)
		}
		s = e.stacks.push(s, e.stacks.frame(last))
	}
	last.name = e.trace.Strings[row.Text]
	s = e.stacks.push(s, e.stacks.frame(last))
	idle, stall, issue := row.Hidden()
	s.values[cycles] += row.Latency + row.Idle
	s.values[exposedCycles] += row.Latency + row.Idle - idle - stall - issue
	s.values[stallCycles] += row.Stall
	s.values[pcSamples] += row.Samples()
}

func (*encoder) Close() error { return nil }
