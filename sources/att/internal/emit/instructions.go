package emit

import (
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/att/internal/blocks"
	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
	"github.com/traceconvert/trace-convert/sources/att/internal/hidden"
	"github.com/traceconvert/trace-convert/sources/att/internal/pipes"
)

// emitStates emits states of a wave, which are laid end to end from a cycle.
func (s *sweep) emitStates(w *sweptWave, time int64, states []capture.State) {
	out := s.out
	e := event.Event{Kind: event.WaveState, Track: w.stateTrack}
	for _, state := range states {
		out.Args = append(out.Args, w.number...)
		e.Name = out.keys.states.of(state.State)
		out.emitSlice(&e, w.clock, time, time+state.Cycles)
		time += state.Cycles
	}
}

// emitInstructions emits each instruction of a block twice: in its pipe, and in its wave.
func (s *sweep) emitInstructions(w *sweptWave, b *blocks.Instructions) {
	out, links := s.out, b.Links
	inPipe := event.Event{Kind: event.Other, Domain: out.keys.pipe}
	inWave := event.Event{Kind: event.Instruction, Track: w.instructionTrack}
	for i := range b.Executions {
		x := &b.Executions[i]
		row := s.code.instruction(x.Line)
		name := s.nameOf(x.Class, row)

		s.addIdentity(w, x)
		inPipe.Name = name
		inPipe.Track = w.simd.tracks[s.family.Pipe(x.Class)].id
		start, end := s.family.Span(&x.Instruction)
		out.emitSlice(&inPipe, w.clock, start, end)

		s.addIdentity(w, x)
		s.addDetails(x, b.Idle[i], row)
		for ; len(links) > 0 && links[0].At == i; links = links[1:] {
			s.addArrow(w, &links[0])
		}
		inWave.Name = name
		inWave.Start, inWave.End = w.clock.Time(x.Time), w.clock.Time(x.Time+x.Duration)
		out.Emit(inWave)
	}
}

// nameOf returns the text of an instruction, or its type if it has no row.
func (s *sweep) nameOf(class capture.Class, row *codeRow) event.StringID {
	if row != nil {
		return row.text
	}
	return s.out.keys.classes.of(int64(class))
}

// addIdentity adds the arguments that say which instruction of which wave an event is.
func (s *sweep) addIdentity(w *sweptWave, x *hidden.Execution) {
	out := s.out
	out.Args = append(out.Args, w.number...)
	out.Args.Int(out.keys.line, x.Line)
}

func (s *sweep) addDetails(x *hidden.Execution, idle int64, row *codeRow) {
	args, k := &s.out.Args, &s.out.keys
	args.Name(k.class, k.classes.of(int64(x.Class)))
	args.Int(k.stall, x.Stall)
	if idle != 0 {
		args.Int(k.idle, idle)
	}
	if row != nil {
		*args = append(*args, row.location...)
	}
	if x.Hidden.Idle != 0 {
		args.Int(k.hiddenIdle, x.Hidden.Idle)
	}
	if x.Hidden.Stall != 0 {
		args.Int(k.hiddenStall, x.Hidden.Stall)
	}
	if x.Hidden.Issue != 0 {
		args.Int(k.hiddenIssue, x.Hidden.Issue)
	}
	if !s.out.countsCycles {
		args.Int(k.cycles, x.Duration)
	}
}

func (s *sweep) addArrow(w *sweptWave, link *blocks.LinkEnd) {
	other := &link.Other
	s.out.Arrows = append(s.out.Arrows, event.Arrow{
		ID:    w.firstArrow + uint64(link.Number),
		Type:  event.WaitArrow,
		Out:   link.IsOut,
		Kind:  event.Instruction,
		Track: w.instructionTrack,
		Name:  s.nameOf(other.Class, s.code.instruction(other.Line)),
		Start: w.clock.Time(other.Time),
		End:   w.clock.Time(other.Time + other.Duration),
	})
}

// emitOtherSIMD emits an instruction that hides no latency, as it doesn't when RCV
// opens a decoded directory.
func (s *sweep) emitOtherSIMD(o capture.OtherSIMD) {
	out, number := s.out, s.otherSIMD(o.Engine)
	if simd := s.simdByKey[simdKey{engine: o.Engine, number: number}]; simd != nil {
		simd.Advance(o.Time) // it is traced too, and its meter takes spans in order
	}
	track := s.pipes.track(o.Engine, number, pipes.VMEM)
	e := event.Event{Kind: event.Other, Track: track.id, Name: out.keys.classes.of(int64(o.Class)), Domain: out.keys.otherSIMD}
	out.Args.Name(out.keys.class, e.Name)
	out.Args.Int(out.keys.wgp, o.WGP)
	out.emitSlice(&e, out.clocks.Get(o.Engine), o.Time, o.Time+o.Duration)
	track.meter.Add(o.Time, o.Time+o.Duration)
}
