package emit

import (
	"fmt"
	"maps"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
)

// The low bits of a value that is a marker. With neither it marks a point.
const (
	popBit      = 1
	pushBit     = 2
	markerShift = 2
)

// emitShaderData emits what waves wrote into the trace: each value, and, if the
// listing says what the values mean, the scopes and points that they mark.
func emitShaderData(out *output, c *capture.Capture) error {
	scopes := markerScopes{out: out, markers: markersByID(c.Tables), stacks: map[event.Unit][]scope{}}
	name, value, flags := out.Intern(dialect.ShaderData), out.Intern(dialect.Value), out.Intern(dialect.Flags)
	err := c.EachShaderData(func(s *capture.ShaderData) {
		out.Args.Uint(value, uint64(s.Value))
		out.Args.Int(flags, s.Flags)
		e := event.Event{Kind: event.Other, Flags: event.Mark, Track: out.layout.slotTrack(s.Unit, shaderDataRow), Name: name, Domain: name}
		out.emitSlice(&e, out.clocks.Get(s.Engine), s.Time, s.Time)
		if len(scopes.markers) > 0 {
			scopes.take(s)
		}
	})
	scopes.finish()
	return err
}

// markerScopes pairs the beginnings and ends of the scopes that waves mark.
type markerScopes struct {
	out     *output
	markers map[int64]event.Marker
	stacks  map[event.Unit][]scope // the open scopes of each slot
}

type scope struct{ id, start int64 }

func (m *markerScopes) take(s *capture.ShaderData) {
	stack := m.stacks[s.Unit]
	marked := scope{id: s.Value >> markerShift, start: s.Time}
	pops, pushes := s.Value&popBit != 0, s.Value&pushBit != 0
	switch {
	case !pops && !pushes:
		m.emit(s.Unit, marked, s.Time, event.Mark)
	case pops && len(stack) == 0:
		m.out.Input.Skip("ends of marker scopes that began before the trace", 1)
	case pops:
		m.emit(s.Unit, stack[len(stack)-1], s.Time, 0)
		stack = stack[:len(stack)-1]
	}
	if pushes {
		stack = append(stack, marked)
	}
	m.stacks[s.Unit] = stack
}

// finish emits the scopes that never closed.
func (m *markerScopes) finish() {
	for _, u := range slices.SortedFunc(maps.Keys(m.stacks), capture.CompareUnits) {
		for _, s := range m.stacks[u] {
			m.emit(u, s, s.start, event.Unclosed)
		}
	}
}

func (m *markerScopes) emit(u event.Unit, s scope, end int64, flags event.Flags) {
	out := m.out
	marker, known := m.markers[s.id]
	if !known {
		marker.Name = fmt.Sprintf("marker %d", s.id)
	} else if marker.Source != "" {
		out.Args.Name(out.keys.source, out.Intern(marker.Source))
	}
	e := event.Event{Kind: event.Range, Flags: flags | event.Unprojected, Track: out.layout.slotTrack(u, markerRow), Name: out.Intern(marker.Name)}
	out.emitSlice(&e, out.clocks.Get(u.Engine), s.start, end)
}

// markersByID gives each id its meaning in a code object that was traced, if it has several.
func markersByID(tables *event.ThreadTrace) map[int64]event.Marker {
	const kernelKind = "K"
	traced := map[int64]bool{}
	for _, row := range tables.Code {
		traced[row.CodeObject] = true
	}
	markers := map[int64]event.Marker{}
	for _, m := range tables.Markers {
		if held, taken := markers[m.ID]; m.Kind != kernelKind && (!taken || traced[m.CodeObject] && !traced[held.CodeObject]) {
			markers[m.ID] = m
		}
	}
	return markers
}
