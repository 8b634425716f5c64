package hidden

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
)

type testWave = []capture.Instruction

func at(time int64, class capture.Class, stall, duration int64) capture.Instruction {
	return capture.Instruction{Time: time, Class: class, Stall: stall, Duration: duration}
}

// sweep returns the hidden cycles of waves that begin at cycle 0, which it adds in batches of a length.
func sweep(t *testing.T, waves []testWave, length int) [][]Cycles {
	t.Helper()
	type waveBatch struct {
		wave       *Wave
		executions []Execution
	}
	var issues []int64
	simd := NewSIMD(func(in *capture.Instruction) { issues = append(issues, in.Time+in.Stall) })
	var batches []waveBatch
	executions := make([][]Execution, len(waves))
	for i, instructions := range waves {
		w := new(Wave)
		simd.Begin(w, 0)
		for _, in := range instructions {
			executions[i] = append(executions[i], Execution{Instruction: in})
		}
		for chunk := range slices.Chunk(executions[i], length) {
			batches = append(batches, waveBatch{wave: w, executions: chunk})
		}
	}
	slices.SortStableFunc(batches, func(a, b waveBatch) int { return cmp.Compare(a.executions[0].Time, b.executions[0].Time) })
	done := 0
	for _, b := range batches {
		simd.Add(b.wave, b.executions, func() { done++ })
	}
	simd.Finish()
	require.Len(t, batches, done)
	require.Len(t, issues, len(slices.Concat(waves...)))
	require.True(t, slices.IsSorted(issues))

	cycles := make([][]Cycles, len(waves))
	for i := range executions {
		for _, x := range executions[i] {
			cycles[i] = append(cycles[i], x.Hidden)
		}
	}
	return cycles
}

func TestHiddenCycles(t *testing.T) {
	const vector, matrix, memory, scalar, wait = capture.VectorALU, capture.Matrix, capture.VectorMemory, capture.ScalarALU, capture.Immediate
	for _, c := range []struct {
		name        string
		wave, other testWave
		want        Cycles // of the wave's last instruction
	}{
		{name: "alone", wave: testWave{at(8, vector, 4, 8)}},
		{name: "a wait behind anything", wave: testWave{at(4, wait, 10, 14)}, other: testWave{at(0, scalar, 0, 100)}, want: Cycles{Idle: 4, Stall: 10, Issue: 4}},
		{name: "a stall hides nothing", wave: testWave{at(0, wait, 10, 10)}, other: testWave{at(0, vector, 8, 12)}, want: Cycles{Stall: 2}},
		{name: "not behind its own pipe", wave: testWave{at(4, vector, 4, 8)}, other: testWave{at(0, vector, 0, 100)}, want: Cycles{Idle: 4, Stall: 4}},
		{name: "vector behind matrix", wave: testWave{at(4, vector, 4, 8)}, other: testWave{at(0, matrix, 0, 100)}, want: Cycles{Idle: 4, Stall: 4, Issue: 4}},
		{name: "vector not behind memory", wave: testWave{at(4, vector, 4, 8)}, other: testWave{at(0, memory, 0, 100)}},
		{name: "scalar behind memory", wave: testWave{at(0, scalar, 4, 8)}, other: testWave{at(0, memory, 0, 6)}, want: Cycles{Stall: 4, Issue: 2}},
		{name: "work queues", wave: testWave{at(0, wait, 50, 50)}, other: testWave{at(0, vector, 0, 10), at(2, vector, 0, 10)}, want: Cycles{Stall: 20}},
		{name: "idle since the end before", wave: testWave{at(0, wait, 4, 4), at(10, wait, 0, 0)}, other: testWave{at(0, vector, 0, 100)}, want: Cycles{Idle: 6}},
		{name: "no idle in an overlap", wave: testWave{at(0, wait, 20, 20), at(10, wait, 0, 0)}, other: testWave{at(0, vector, 0, 100)}},
	} {
		got := sweep(t, []testWave{c.wave, c.other}, 64)[0]
		assert.Equal(t, c.want, got[len(got)-1], c.name)
	}
}

// busyCycles marks, for each set of pipes, every cycle in which it is busy.
func busyCycles(waves []testWave) (busy [pipeSetCount]map[int64]bool) {
	for set := range busy {
		busy[set] = map[int64]bool{}
	}
	occupy := func(from, cycles int64, sets ...pipeSet) {
		for cycle := from; cycles > 0; cycle++ {
			if !busy[sets[0]][cycle] {
				cycles--
				for _, set := range sets {
					busy[set][cycle] = true
				}
			}
		}
	}
	for _, in := range slices.Concat(waves...) {
		from, cycles := in.Time+in.Stall, in.Duration-in.Stall
		switch in.Class {
		case capture.Matrix:
			occupy(from, cycles, matrixPipe, mathPipes, vectorPipes, allPipes)
			occupy(from, 3*cycles/4, vectorPipe, mathPipes, vectorPipes, allPipes)
		case capture.VectorALU:
			occupy(from, cycles, vectorPipe, mathPipes, vectorPipes, allPipes)
		case capture.VectorMemory, capture.FlatMemory, capture.LocalMemory:
			occupy(from, cycles, memoryPipe, vectorPipes, allPipes)
		case capture.ScalarMemory, capture.ScalarALU:
			occupy(from, cycles, scalarPipe, allPipes)
		}
	}
	return busy
}

func TestRandomWavesAgreeWithCountingCycles(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		waves := make([]testWave, 1+random.IntN(6))
		for i := range waves {
			time := int64(0)
			for range 30 {
				time += 1 + random.Int64N(20)
				waves[i] = append(waves[i], at(time, capture.Class(random.IntN(14)), random.Int64N(8), random.Int64N(16)))
			}
		}
		busy := busyCycles(waves)
		count := func(set pipeSet, from, to int64) (n int64) {
			for cycle := from; cycle < to; cycle++ {
				if busy[set][cycle] {
					n++
				}
			}
			return n
		}
		got := sweep(t, waves, 1+random.IntN(10))
		for i, instructions := range waves {
			idleSince := int64(0)
			for j, in := range instructions {
				issue, end := in.Time+in.Stall, in.Time+max(in.Stall, in.Duration)
				behind := func(c candidate) Cycles {
					cycles := Cycles{Idle: count(c.pipes, idleSince, in.Time), Stall: count(c.pipes, in.Time, issue)}
					if !c.isOwn {
						cycles.Issue = count(c.pipes, issue, end)
					}
					return cycles
				}
				first, second := candidatesOf(in.Class)
				want := behind(second)
				if other := behind(first); other.sum() > want.sum() {
					want = other
				}
				require.Equal(t, want, got[i][j], "instruction %d of wave %d in %v", j, i, waves)
				idleSince = end
			}
		}
	}
}
