package hidden

import (
	"math"

	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
)

// An Execution is an instruction and, once it has ended, its hidden cycles.
type Execution struct {
	capture.Instruction
	Hidden Cycles
}

// A SIMD follows the waves of one SIMD through time. It holds only the instructions
// that it was given and that have not ended. Its methods must be called in the order
// of their times. The order within one cycle changes no result, except that a wave's
// Begin must come before its instructions.
type SIMD struct {
	workload workload
	queue    cursorQueue
	issued   func(*capture.Instruction)
}

// NewSIMD returns a SIMD that calls issued for each instruction, in the order of issue.
func NewSIMD(issued func(*capture.Instruction)) *SIMD {
	return &SIMD{workload: newWorkload(), issued: issued}
}

// A Wave is what a SIMD remembers of a wave between its instructions.
type Wave struct {
	latest    *cursor  // that of the instruction that started last, until it ends
	idleSince coverage // when that one ended, or else the wave began
}

// Begin notes the time at which a wave begins.
func (s *SIMD) Begin(w *Wave, time int64) {
	s.Advance(time)
	s.workload.moveTo(time)
	w.idleSince = s.workload.covered
}

// Add takes the next instructions of a wave. There must be some, all valid, in the
// order of time, and later than the wave's earlier ones. done is called, by this or
// a later method, once they all have their hidden cycles.
func (s *SIMD) Add(w *Wave, executions []Execution, done func()) {
	time := executions[0].Time
	s.Advance(time)
	s.queue.push(time, &cursor{batch: &batch{wave: w, cursors: 1, done: done}, executions: executions})
}

// Advance does all that is due by a time.
func (s *SIMD) Advance(time int64) {
	for len(s.queue) > 0 && s.queue[0].due <= time {
		c := s.queue[0].cursor
		due := s.step(c, s.queue[0].due)
		if len(c.executions) > 0 {
			s.queue.postponeFirst(due)
			continue
		}
		s.queue.removeFirst()
		c.batch.cursors--
		if c.batch.cursors == 0 {
			c.batch.done()
		}
	}
}

// Finish ends all instructions.
func (s *SIMD) Finish() { s.Advance(math.MaxInt64) }

// A batch is the instructions of one call of Add.
type batch struct {
	wave    *Wave
	cursors int // those that have instructions left
	done    func()
}

// A cursor takes instructions that follow each other through their phases, one at a time.
type cursor struct {
	batch         *batch
	executions    []Execution // the first is the current one
	phase         phase
	first, second overlap
}

type phase uint8

const (
	beforeStart phase = iota
	stalling
	issuing
)

// step does all that a cursor has to do at this time, and returns when it is due again.
func (s *SIMD) step(c *cursor, now int64) (due int64) {
	s.workload.moveTo(now)
	for due = now; due == now; {
		x := &c.executions[0]
		switch c.phase {
		case beforeStart:
			s.start(c, x)
			due = now + x.Stall
		case stalling:
			due = s.issue(c, x, now)
		case issuing:
			s.end(c, x)
			if len(c.executions) == 0 {
				return now
			}
			due = c.executions[0].Time
		}
	}
	return due
}

func (s *SIMD) start(c *cursor, x *Execution) {
	w, now := c.batch.wave, &s.workload.covered
	idleSince := &w.idleSince
	if w.latest != nil { // the one before is still under way
		idleSince = now
	}
	first, second := candidatesOf(x.Class)
	c.first.start(first, idleSince, now)
	c.second.start(second, idleSince, now)
	c.phase = stalling
	w.latest = c

	// An instruction can start before the one before it ends. It then needs a cursor of its own.
	if rest := c.executions[1:]; len(rest) > 0 && rest[0].Time < x.Time+max(x.Duration, x.Stall) {
		s.queue.push(rest[0].Time, &cursor{batch: c.batch, executions: rest})
		c.batch.cursors++
		c.executions = c.executions[:1]
	}
}

func (s *SIMD) issue(c *cursor, x *Execution, now int64) (end int64) {
	cycles := max(x.Duration-x.Stall, 0)
	c.first.issue(&s.workload.covered)
	c.second.issue(&s.workload.covered)
	c.phase = issuing
	s.workload.issue(x.Class, now, cycles)
	s.issued(&x.Instruction)
	return now + cycles
}

func (s *SIMD) end(c *cursor, x *Execution) {
	w, now := c.batch.wave, &s.workload.covered
	x.Hidden = c.second.end(now)
	if first := c.first.end(now); first.sum() > x.Hidden.sum() {
		x.Hidden = first
	}
	if w.latest == c {
		w.latest = nil
		w.idleSince = *now
	}
	c.phase = beforeStart
	c.executions = c.executions[1:]
}
