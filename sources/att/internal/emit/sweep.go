package emit

import (
	"math"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/spill"
	"github.com/traceconvert/trace-convert/sources/att/internal/blocks"
	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
	"github.com/traceconvert/trace-convert/sources/att/internal/hidden"
	"github.com/traceconvert/trace-convert/sources/att/internal/pipes"
)

// A sweep goes through the blocks of all waves in the order of time, and emits each
// once its hidden latency is known. It holds only the blocks that are under way.
type sweep struct {
	out    *output
	code   *listing
	family *pipes.Family
	pipes  *pipeTracks

	waves     []sweptWave
	simds     []*sweptSIMD // in the order of their first waves
	simdByKey map[simdKey]*sweptSIMD
	firstSIMD map[int]int // by shader engine

	spare  []*openBlock
	states []capture.State
	swept  int64 // instructions
}

type simdKey struct{ engine, number int }

// A sweptSIMD is a SIMD that has traced waves.
type sweptSIMD struct {
	*hidden.SIMD
	simdKey
	tracks [pipes.Count]*pipeTrack // nil for a pipe that it never uses
}

type sweptWave struct {
	*tracedWave
	simd   *sweptSIMD
	hidden hidden.Wave
	number event.Args // the argument "wave"
}

// An openBlock is a block of instructions of which some have not ended.
type openBlock struct {
	blocks.Instructions
	wave *sweptWave
	done func() // emits it
}

func newSweep(out *output, code *listing, family *pipes.Family, tracks *pipeTracks, traced []tracedWave) *sweep {
	s := &sweep{
		out:       out,
		code:      code,
		family:    family,
		pipes:     tracks,
		waves:     make([]sweptWave, len(traced)),
		simdByKey: map[simdKey]*sweptSIMD{},
		firstSIMD: map[int]int{},
	}
	for i := range traced {
		w := &s.waves[i]
		w.tracedWave = &traced[i]
		w.simd = s.addSIMD(simdKey{engine: w.Engine, number: w.SIMD})
		w.number.Int(out.keys.wave, int64(i))
	}
	return s
}

func (s *sweep) addSIMD(key simdKey) *sweptSIMD {
	if known := s.simdByKey[key]; known != nil {
		return known
	}
	simd := &sweptSIMD{simdKey: key}
	simd.SIMD = hidden.NewSIMD(func(in *capture.Instruction) {
		if meter := simd.tracks[s.family.Pipe(in.Class)].meter; meter != nil {
			meter.Add(s.family.Span(in))
		}
	})
	s.simds = append(s.simds, simd)
	s.simdByKey[key] = simd
	if _, known := s.firstSIMD[key.engine]; !known {
		s.firstSIMD[key.engine] = key.number
	}
	return simd
}

// otherSIMD returns the number of the SIMD that is paired with an engine's traced one.
func (s *sweep) otherSIMD(engine int) int { return s.firstSIMD[engine] ^ 1 }

// cycles returns the time from the first wave's beginning to the last end.
func (s *sweep) cycles() int64 {
	if len(s.waves) == 0 {
		return 0
	}
	first, last := int64(math.MaxInt64), int64(math.MinInt64)
	for i := range s.waves {
		first, last = min(first, s.waves[i].begin), max(last, s.waves[i].end)
	}
	return last - first
}

// run emits the blocks of a sorter, which have so many instructions.
func (s *sweep) run(sorter *spill.Sorter[blocks.Header], instructions int64) error {
	const progressInterval = 64
	s.pipes.addTracks(pipes.Window(s.cycles()))
	for _, simd := range s.simds {
		for pipe := range pipes.Count {
			simd.tracks[pipe] = s.pipes.track(simd.engine, simd.number, pipe)
		}
	}
	for n := 0; ; n++ {
		h, data := sorter.Next()
		if h == nil {
			break
		}
		s.take(h, data)
		if n%progressInterval != 0 {
			continue
		}
		if err := s.out.Progress(instructions+(progressParts-1)*s.swept, progressParts*instructions); err != nil {
			return err
		}
	}
	for _, simd := range s.simds {
		simd.Finish()
	}
	s.pipes.finish()
	return nil
}

func (s *sweep) take(h *blocks.Header, data []byte) {
	switch h.Kind {
	case blocks.BeginKind:
		w := &s.waves[h.Wave]
		w.simd.Begin(&w.hidden, h.Time)
	case blocks.InstructionsKind:
		b := s.newBlock()
		b.wave = &s.waves[h.Wave]
		b.Unpack(h, data)
		s.swept += int64(len(b.Executions))
		b.wave.simd.Add(&b.wave.hidden, b.Executions, b.done)
	case blocks.StatesKind:
		s.states = blocks.AppendStates(s.states[:0], data)
		s.emitStates(&s.waves[h.Wave], h.Time, s.states)
	case blocks.OtherSIMDKind:
		s.emitOtherSIMD(blocks.OtherSIMD(h, data))
	}
}

func (s *sweep) newBlock() *openBlock {
	if last := len(s.spare) - 1; last >= 0 {
		b := s.spare[last]
		s.spare = s.spare[:last]
		return b
	}
	b := new(openBlock)
	b.done = func() {
		s.emitInstructions(b.wave, &b.Instructions)
		s.spare = append(s.spare, b)
	}
	return b
}
