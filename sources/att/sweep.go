package att

import (
	"container/heap"
	"math"
	"slices"
	"unsafe"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/spill"
)

// A step is an instruction, or the beginning of a wave. Sorted by time, the steps of
// all waves show what each SIMD did at every moment. The tail has its arrows.
type step struct {
	instruction
	idle int64
	wave int // for the other SIMD, the shader engine; line is then the WGP
	kind stepKind
}

type stepKind int

const (
	beginStep stepKind = iota
	otherSIMDStep
	instructionStep
)

func stepKey(s *step) spill.Key { return spill.Key{Hi: spill.Signed(s.time), Lo: uint64(s.kind)} }

const arrowSize = int(unsafe.Sizeof(event.Arrow{}))

func arrowsIn(tail []byte) []event.Arrow {
	if len(tail) == 0 {
		return nil
	}
	return unsafe.Slice((*event.Arrow)(unsafe.Pointer(&tail[0])), len(tail)/arrowSize)
}

// A sweep works out hidden latency, and emits instructions and their time in the
// pipes. It holds only the instructions that are under way.
type sweep struct {
	*dispatch
	pipes   *pipes
	states  []waveState // by wave
	engines map[int][]*simd
	pending executions
	spare   []*execution
}

type waveState struct {
	simd   *simd
	latest *execution // until it ends
	ended  coverage   // when the latest instruction ended, or else the wave began
}

// An execution is an instruction that is under way.
type execution struct {
	step
	row    *codeRow
	arrows []event.Arrow
	due    int64 // when it issues or, once it has, ends
	issued bool
	hiding hiding
}

func newSweep(d *dispatch) *sweep {
	s := &sweep{dispatch: d, pipes: newPipes(d), states: make([]waveState, len(d.traced)), engines: map[int][]*simd{}}
	for i, w := range d.traced {
		simds := s.engines[w.Engine]
		at := slices.IndexFunc(simds, func(s *simd) bool { return s.number == w.SIMD })
		if at < 0 {
			at, simds = len(simds), append(simds, newSIMD(w.SIMD))
		}
		s.states[i].simd, s.engines[w.Engine] = simds[at], simds
	}
	return s
}

func (s *sweep) run(steps *spill.Sorter[step], total int64) error {
	for n := int64(0); ; n++ {
		st, tail := steps.Next()
		if st == nil {
			break
		}
		switch s.advance(st.time); st.kind {
		case beginStep:
			w := &s.states[st.wave]
			w.ended = *w.simd.at(st.time)
		case otherSIMDStep:
			s.otherSIMD(st)
		default:
			s.start(st, arrowsIn(tail))
		}
		if n%4096 == 0 {
			if err := s.Progress(total+2*min(n, total), 3*total); err != nil {
				return err
			}
		}
	}
	s.advance(math.MaxInt64)
	s.pipes.finish()
	return steps.Close()
}

// otherSIMD hides no latency, as it doesn't when RCV opens a decoded directory.
func (s *sweep) otherSIMD(st *step) {
	number := 1
	if traced := s.engines[st.wave]; len(traced) > 0 {
		number = traced[0].number ^ 1
	}
	s.pipes.emitOther(st, number)
}

func (s *sweep) start(st *step, arrows []event.Arrow) {
	var x *execution
	if last := len(s.spare) - 1; last >= 0 {
		x, s.spare = s.spare[last], s.spare[:last]
	} else {
		x = new(execution)
	}
	w := &s.states[st.wave]
	now := w.simd.at(st.time)
	*x = execution{step: *st, row: s.code[st.line], arrows: append(x.arrows[:0], arrows...), due: st.time + st.stall}
	if w.latest != nil { // so there was no idle time
		w.ended = *now
	}
	x.hiding.start(x.class, &w.ended, now)
	w.latest = x
	heap.Push(&s.pending, x)
}

// advance issues and ends the instructions that are due by this time.
func (s *sweep) advance(time int64) {
	for len(s.pending) > 0 && s.pending[0].due <= time {
		x := s.pending[0]
		w := &s.states[x.wave]
		now := w.simd.at(x.due)
		if !x.issued {
			length := max(x.duration-x.stall, 0)
			x.hiding.note(stalled, now)
			w.simd.issue(x.class, x.due, length)
			s.pipes.emit(x)
			x.issued, x.due = true, x.due+length
			heap.Fix(&s.pending, 0)
			continue
		}
		x.hiding.note(issuing, now)
		if s.emitInstruction(x, x.hiding.hidden()); w.latest == x {
			w.latest, w.ended = nil, *now
		}
		heap.Pop(&s.pending)
		s.spare = append(s.spare, x)
	}
}

// executions is a heap, with the one that is due first on top.
type executions []*execution

func (h executions) Len() int           { return len(h) }
func (h executions) Less(i, j int) bool { return h[i].due < h[j].due }
func (h executions) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *executions) Push(x any)        { *h = append(*h, x.(*execution)) }

func (h *executions) Pop() any {
	*h = (*h)[:len(*h)-1]
	return nil
}
