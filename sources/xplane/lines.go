package xplane

import (
	"cmp"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/xla"
)

// targetOf returns where the events of a line go, and how they are read.
func (r *reader) targetOf(p *plane, l *line) xla.Line {
	if device, isGPU := xla.GPUOfPlane(p.name); isGPU {
		return r.targetOfGPU(p, device, l)
	}
	if strings.HasPrefix(p.name, "/host:") {
		return r.interpreter.HostLine(l.id, l.name)
	}
	return r.targetOfOtherDevice(p, l)
}

// targetOfGPU also notes what the plane says of its GPU.
func (r *reader) targetOfGPU(p *plane, device int, l *line) xla.Line {
	target := r.interpreter.GPULine(device, l.name)
	g := &r.Groups[r.Tracks[target.Track].Group]
	g.MemoryBytes, g.Processors = p.number("memory_size"), int(p.number("core_count"))
	g.ComputeMajor, g.ComputeMinor = int(p.number("compute_cap_major")), int(p.number("compute_cap_minor"))
	return target
}

// targetOfOtherDevice is for a plane such as a TPU's, whose lines repeat each other in ways that we do not know.
func (r *reader) targetOfOtherDevice(p *plane, l *line) xla.Line {
	process, label := r.interpreter.Process(), cmp.Or(strings.TrimPrefix(p.name, "/device:"), "Device")
	if !slices.ContainsFunc(r.Groups, func(g event.Group) bool { return g.Process == process && g.Label == label }) {
		r.Input.Warn("%q is not a GPU; its events are drawn, and do not count as GPU work", p.name)
	}
	return xla.Line{
		Track:     r.GroupTrack(r.Group(process, label), event.OtherTrack, cmp.Or(l.name, "Unnamed")),
		Interpret: func(e *xla.Record) { e.Kind = event.Other },
	}
}

// emitRecord emits an event of a line whose times count from base.
func (r *reader) emitRecord(decoded *record, to xla.Line, base int64) {
	e := &r.interpreted
	*e = xla.Record{}
	e.Track, e.Name = to.Track, decoded.intern(r.Trace)
	e.Start, e.End = base+decoded.start, base+decoded.end
	for i := range decoded.stats {
		decoded.stats[i].noteIn(e)
	}
	to.Interpret(e)
	for i := range decoded.stats {
		if s := &decoded.stats[i]; s.name.role.StaysArgument() {
			s.addTo(r.Recorder)
		}
	}
	r.Emit(e.Event)
}
