package att

import "math"

// An instruction's cycles are hidden while its SIMD does other work. The rules are
// those of RCV, which docs/thread-traces.md sets out.

// A pipeSet is one pipe or a union of pipes.
type pipeSet int

const (
	matrixPipe pipeSet = iota
	vectorPipe
	memoryPipe
	scalarPipe
	mathPipes   // matrix and vector
	vectorPipes // and memory
	allPipes
	pipeSets
)

// A coverage has the cycles for which each set of pipes has been busy so far. The
// busy time within any interval is then a difference.
type coverage [pipeSets]int64

// A simd is followed through time, which only moves forwards.
type simd struct {
	number    int
	now       int64
	busyUntil [pipeSets]int64
	covered   coverage
}

func newSIMD(number int) *simd {
	s := &simd{number: number, now: math.MinInt64}
	for set := range s.busyUntil {
		s.busyUntil[set] = math.MinInt64
	}
	return s
}

// at advances to a time, and returns the coverage then.
func (s *simd) at(time int64) *coverage {
	if time > s.now {
		for set, until := range s.busyUntil {
			if until > s.now {
				s.covered[set] += min(until, time) - s.now
			}
		}
		s.now = time
	}
	return &s.covered
}

// occupy gives a pipe more work, which queues behind what it has.
func (s *simd) occupy(pipe pipeSet, time, length int64) {
	s.at(time)
	b := &s.busyUntil
	b[pipe] = max(b[pipe], time) + length
	b[mathPipes] = max(b[matrixPipe], b[vectorPipe])
	b[vectorPipes] = max(b[mathPipes], b[memoryPipe])
	b[allPipes] = max(b[vectorPipes], b[scalarPipe])
}

func (s *simd) issue(class, time, length int64) {
	switch class {
	case matrix:
		s.occupy(matrixPipe, time, length)
		s.occupy(vectorPipe, time, 3*length/4)
	case vectorALU:
		s.occupy(vectorPipe, time, length)
	case vectorMemory, flatMemory, localMemory:
		s.occupy(memoryPipe, time, length)
	case scalarMemory, scalarALU:
		s.occupy(scalarPipe, time, length)
	}
}

// The parts of an instruction's time.
const (
	idle = iota
	stalled
	issuing
)

// A candidate is a set of pipes that may hide an instruction. An instruction cannot
// hide its issue behind the pipe that it occupies itself.
type candidate struct {
	pipes pipeSet
	own   bool
	mark  int64 // the coverage when the current part began
	parts [3]int64
}

// A hiding measures an instruction against two candidates.
type hiding [2]candidate

func (h *hiding) start(class int64, idleSince, now *coverage) {
	switch class {
	case matrix:
		*h = hiding{{pipes: vectorPipe, own: true}, {pipes: matrixPipe, own: true}}
	case vectorALU:
		*h = hiding{{pipes: vectorPipe, own: true}, {pipes: matrixPipe}}
	case vectorMemory, flatMemory, localMemory:
		*h = hiding{{pipes: mathPipes}, {pipes: memoryPipe, own: true}}
	case scalarMemory, scalarALU:
		*h = hiding{{pipes: vectorPipes}, {pipes: scalarPipe, own: true}}
	default:
		*h = hiding{{pipes: allPipes}, {pipes: allPipes}}
	}
	h[0].mark, h[1].mark = idleSince[h[0].pipes], idleSince[h[1].pipes]
	h.note(idle, now)
}

// note ends a part.
func (h *hiding) note(part int, now *coverage) {
	for i := range h {
		if c := &h[i]; part != issuing || !c.own {
			c.parts[part], c.mark = now[c.pipes]-c.mark, now[c.pipes]
		}
	}
}

// hidden returns the parts of the candidate that hides more.
func (h *hiding) hidden() [3]int64 {
	if a, b := h[0].parts, h[1].parts; a[idle]+a[stalled]+a[issuing] > b[idle]+b[stalled]+b[issuing] {
		return a
	}
	return h[1].parts
}
