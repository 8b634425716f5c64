package att

import (
	"fmt"
	"maps"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
)

// The low bits of a value that is a marker. With neither it marks a point.
const (
	popBit = 1 << iota
	pushBit
	markerShift = iota
)

type scope struct{ id, start int64 }

// emitShaderData emits what waves wrote into the trace: each value, and, if the
// listing says what the values mean, the scopes and points that they mark.
func (d *dispatch) emitShaderData() error {
	markers, stacks := d.markersByID(), map[event.Unit][]scope{}
	emitMarker := func(u event.Unit, s scope, end int64, flags event.Flags) {
		m, known := markers[s.id]
		if !known {
			m.Name = fmt.Sprintf("marker %d", s.id)
		} else if m.Source != "" {
			d.Args.Name(d.keys.source, d.Intern(m.Source))
		}
		e := event.Event{Kind: event.Range, Flags: flags | event.Unprojected, Track: d.rows.slot(u, markerRow), Name: d.Intern(m.Name)}
		d.emitSlice(e, u.Engine, s.start, end)
	}
	name, value, flags := d.Intern(dialect.ShaderData), d.Intern(dialect.Value), d.Intern(dialect.Flags)
	err := d.eachShaderData(func(s *shaderData) {
		d.Args.Uint(value, uint64(s.value))
		d.Args.Int(flags, s.flags)
		e := event.Event{Kind: event.Other, Flags: event.Mark, Track: d.rows.slot(s.Unit, shaderDataRow), Name: name, Domain: name}
		if d.emitSlice(e, s.Engine, s.time, s.time); len(markers) == 0 {
			return
		}
		stack, marked := stacks[s.Unit], scope{s.value >> markerShift, s.time}
		switch top := len(stack) - 1; {
		case s.value&(popBit|pushBit) == 0:
			emitMarker(s.Unit, marked, s.time, event.Mark)
		case s.value&popBit == 0:
		case top < 0:
			d.Input.Skip("ends of marker scopes that began before the trace", 1)
		default:
			emitMarker(s.Unit, stack[top], s.time, 0)
			stack = stack[:top]
		}
		if s.value&pushBit != 0 {
			stack = append(stack, marked)
		}
		stacks[s.Unit] = stack
	})
	for _, u := range slices.SortedFunc(maps.Keys(stacks), compareUnits) {
		for _, s := range stacks[u] {
			emitMarker(u, s, s.start, event.Unclosed)
		}
	}
	return err
}

// markersByID gives each id its meaning in a code object that was traced, if it has several.
func (d *dispatch) markersByID() map[int64]event.Marker {
	traced, markers := map[int64]bool{}, map[int64]event.Marker{}
	for _, row := range d.tables.Code {
		traced[row.CodeObject] = true
	}
	for _, m := range d.tables.Markers {
		if held, taken := markers[m.ID]; m.Kind != "K" && (!taken || traced[m.CodeObject] && !traced[held.CodeObject]) {
			markers[m.ID] = m
		}
	}
	return markers
}
