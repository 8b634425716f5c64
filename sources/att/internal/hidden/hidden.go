// Package hidden works out hidden latency: the cycles of an instruction during which
// its SIMD did other work. The rules are those of RCV, which docs/thread-traces.md
// sets out.
package hidden

import (
	"math"

	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
)

// Cycles has the hidden cycles in each part of an instruction's time.
type Cycles struct{ Idle, Stall, Issue int64 }

func (c *Cycles) sum() int64 { return c.Idle + c.Stall + c.Issue }

// A pipeSet is one pipe or a union of pipes.
type pipeSet uint8

const (
	matrixPipe pipeSet = iota
	vectorPipe
	memoryPipe
	scalarPipe
	mathPipes   // matrix and vector
	vectorPipes // and memory
	allPipes
	pipeSetCount
)

// A coverage has the cycles for which each set of pipes has been busy so far. The
// busy time within any interval is then a difference.
type coverage [pipeSetCount]int64

// A workload is the work of a SIMD's pipes, followed through time.
type workload struct {
	now       int64
	busyUntil [pipeSetCount]int64
	covered   coverage
}

func newWorkload() workload {
	w := workload{now: math.MinInt64}
	for set := range w.busyUntil {
		w.busyUntil[set] = math.MinInt64
	}
	return w
}

// moveTo brings the coverage up to a time. Time only moves forwards.
func (w *workload) moveTo(time int64) {
	before := w.now
	if time <= before {
		return
	}
	for set := range w.covered {
		w.covered[set] += max(min(w.busyUntil[set], time), before) - before
	}
	w.now = time
}

// issue gives the pipes of an instruction more work, which queues behind what they have.
func (w *workload) issue(class capture.Class, time, cycles int64) {
	until := &w.busyUntil
	occupy := func(pipe pipeSet, cycles int64) { until[pipe] = max(until[pipe], time) + cycles }
	switch class {
	case capture.Matrix:
		occupy(matrixPipe, cycles)
		occupy(vectorPipe, 3*cycles/4)
	case capture.VectorALU:
		occupy(vectorPipe, cycles)
	case capture.VectorMemory, capture.FlatMemory, capture.LocalMemory:
		occupy(memoryPipe, cycles)
	case capture.ScalarMemory, capture.ScalarALU:
		occupy(scalarPipe, cycles)
	}
	until[mathPipes] = max(until[matrixPipe], until[vectorPipe])
	until[vectorPipes] = max(until[mathPipes], until[memoryPipe])
	until[allPipes] = max(until[vectorPipes], until[scalarPipe])
}

// A candidate is a set of pipes that may hide an instruction.
type candidate struct {
	pipes pipeSet
	// isOwn says that the instruction itself occupies them, so they cannot hide its issue.
	isOwn bool
}

// candidatesOf returns the two candidates of a class. The first counts only if it hides more.
func candidatesOf(class capture.Class) (first, second candidate) {
	switch class {
	case capture.Matrix:
		return candidate{pipes: vectorPipe, isOwn: true}, candidate{pipes: matrixPipe, isOwn: true}
	case capture.VectorALU:
		return candidate{pipes: vectorPipe, isOwn: true}, candidate{pipes: matrixPipe}
	case capture.VectorMemory, capture.FlatMemory, capture.LocalMemory:
		return candidate{pipes: mathPipes}, candidate{pipes: memoryPipe, isOwn: true}
	case capture.ScalarMemory, capture.ScalarALU:
		return candidate{pipes: vectorPipes}, candidate{pipes: scalarPipe, isOwn: true}
	}
	return candidate{pipes: allPipes}, candidate{pipes: allPipes}
}

// An overlap is a candidate's coverage at the moments that divide an instruction's time.
type overlap struct {
	candidate
	idleSince, atStart, atIssue int64
}

func (o *overlap) start(c candidate, idleSince, now *coverage) {
	o.candidate = c
	o.idleSince = idleSince[c.pipes]
	o.atStart = now[c.pipes]
}

func (o *overlap) issue(now *coverage) { o.atIssue = now[o.pipes] }

func (o *overlap) end(now *coverage) Cycles {
	cycles := Cycles{Idle: o.atStart - o.idleSince, Stall: o.atIssue - o.atStart}
	if !o.isOwn {
		cycles.Issue = now[o.pipes] - o.atIssue
	}
	return cycles
}
