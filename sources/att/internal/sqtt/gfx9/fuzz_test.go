package gfx9

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/sources/att/internal/sqtt"
)

func FuzzReplay(f *testing.F) {
	f.Add(join(announcement(2), kernel(0x1100), resync, timeToken(1000), start, stalled, wait(8), run(2), immediate, run(21), end))
	f.Add(join(kernel(0x100), start, run(7), newPCToken(0x800), run(29), run(7), newPCToken(0x804), run(8), end))
	f.Add(join(start, miscToken(6), contextStart, contextStart, class(7), miscToken(2), mark, encode(8, 14), general(0xc343, 5, 1, 2, 3)))
	f.Fuzz(checkGuarantees)
}

// TestTokensInAnyOrder reaches the long waves that a fuzzer's short inputs do not.
func TestTokensInAnyOrder(t *testing.T) {
	common := [][]byte{issued, issued, issued, stalled, immediate, wait(8), class(2), class(5), class(7), class(8), class(21), newPCToken(0x800)}
	rare := [][]byte{class(29), join(miscToken(6), contextStart, contextStart), join(resync, timeToken(1000)), join(resync, timeToken(5000))}
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		// Each trace leaves one kind of token out, so that lists grow unevenly.
		leftOut := int(seed) % len(common)
		tokens := join(kernel(0x100), start)
		for range 20 * packLength {
			if i := random.IntN(len(common)); i != leftOut {
				tokens = append(tokens, common[i]...)
			}
			if random.IntN(50) == 0 {
				tokens = append(tokens, rare[random.IntN(len(rare))]...)
			}
		}
		checkGuarantees(t, join(tokens, end))
	}
}

// checkGuarantees checks what a receiver may rely on, whatever the tokens are.
func checkGuarantees(t *testing.T, tokens []byte) {
	var got records
	if _, err := Replay(t.Context(), bytes.NewReader(join(header, tokens)), &got); err != nil {
		require.True(t, fault.IsBroken(err), err)
	}
	latest := map[event.Unit]occupancyRow{}
	for _, o := range got.occupancy {
		if before := latest[o.Unit]; o.Time < before.time || o.IsStart == before.isStart {
			t.Fatalf("%+v follows %+v", o, before)
		}
		latest[o.Unit] = occupancyRow{time: o.Time, isStart: o.IsStart}
	}
	for i := range got.waves {
		checkWave(t, &got.waves[i])
	}
}

func checkWave(t *testing.T, w *sqtt.Wave) {
	require.Greater(t, w.End, w.Begin)
	for _, in := range w.Instructions {
		if in.Time < 0 || !in.IsValid() || in.Stall > in.Duration {
			t.Fatalf("impossible times: %+v", in)
		}
	}
	for _, s := range w.States {
		if s.Cycles <= 0 {
			t.Fatalf("an empty state: %+v", s)
		}
	}
	previous := -1
	for _, anchor := range w.Anchors {
		if anchor.Index <= previous || anchor.Index > len(w.Instructions) {
			t.Fatalf("an anchor of record %d follows one of %d, in %d records", anchor.Index, previous, len(w.Instructions))
		}
		previous = anchor.Index
	}
}

// waveDiscarder is a receiver that keeps no waves.
type waveDiscarder struct{ records }

func (*waveDiscarder) Wave(*sqtt.Wave) error { return nil }

// BenchmarkReplay replays a million instructions, of 16 waves that all run until the end.
func BenchmarkReplay(b *testing.B) {
	const waves, instructions = 16, 1_000_000
	random := rand.New(rand.NewPCG(1, 0))
	trace := join(header, kernel(0x100))
	for i := range uint64(waves) {
		trace = append(trace, startAt(tracedCU, i%simds, i/simds)...)
	}
	for range instructions {
		simd, slot := random.Uint64N(simds), random.Uint64N(waves/simds)
		if random.IntN(4) == 0 {
			trace = append(trace, join(issueAt(simd, slot, 1), wait(8))...)
		}
		trace = append(trace, join(issueAt(simd, slot, 2), wait(4), classAt(simd, slot, random.Uint64N(7)))...)
	}
	b.SetBytes(int64(len(trace)))
	b.ReportAllocs()
	for b.Loop() {
		_, err := Replay(b.Context(), bytes.NewReader(trace), &waveDiscarder{})
		require.NoError(b, err)
	}
}
