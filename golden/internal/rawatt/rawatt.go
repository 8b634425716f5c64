// Package rawatt generates raw thread traces and their code objects, for tests and
// benchmarks. It shares no code with the product: it first decides what each wave does and
// when, which is the right answer, and then writes the tokens that say so.
package rawatt

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/traceconvert/trace-convert/golden/internal/attdir"
)

// A Trace describes one traced dispatch. The same description gives the same bytes.
type Trace struct {
	// Generation is 9, 11 or 12.
	Generation int
	// Engines is the number of shader engines, each with its file.
	Engines int
	// Instructions is about the number of instructions, of all engines together.
	Instructions int
	Features     Feature
}

// A Feature is something that happens in a trace only if it is asked for. They can be combined.
type Feature uint

// The features.
const (
	// Traps sends every wave through a trap handler once.
	Traps Feature = 1 << iota
	// ContextSaves has every wave saved and restored once. Waves then run one at a time.
	ContextSaves
	// Replays repeats a load of every wave after a page fault. Only gfx9 has them.
	Replays
	// LostPackets marks a loss in every engine, while no wave runs.
	LostPackets
	// Counters samples counters. Only gfx9 has them.
	Counters
	// LateAnnouncement announces the code object after the first waves have started.
	LateAnnouncement
	// AbsoluteAddresses does not announce the code object, which is at LoadAddress.
	AbsoluteAddresses
	// EarlierWave ends a wave that started before the trace did.
	EarlierWave
	// OmittedBarrierWaits leaves out the tokens of s_barrier_wait. Only gfx12 does.
	OmittedBarrierWaits
)

func (t Trace) has(f Feature) bool { return t.Features&f != 0 }

// Facts of every generated trace.
const (
	CodeObjectID = 3
	LoadAddress  = 0x7f12_3450_0000
	// Frequency is that of the real-time timer, in hertz.
	Frequency = 100_000_000
)

// An Answer is what a trace holds, in the rows of a decoded directory. A wave's records
// of context switches have line 0. Every kernel number is 1, or 0 if the kernel is unknown.
type Answer struct {
	attdir.Directory
	// OtherSIMD has each engine's rows of time, cycles and type.
	OtherSIMD map[int][][]int64
	// ShaderData has each engine's rows of time, value, CU, SIMD and slot.
	ShaderData map[int][][]int64
}

func newAnswer() *Answer {
	return &Answer{
		Directory: attdir.Directory{Occupancy: map[int][][]int64{}, Counters: map[int][][]int64{}, Realtime: map[int][][2]int64{}},
		OtherSIMD: map[int][][]int64{}, ShaderData: map[int][][]int64{},
	}
}

// FileName returns the name that rocprofv3 gives to an engine's file.
func FileName(engine int) string { return fmt.Sprintf("run_77_shader_engine_%d_1.att", engine) }

// CodeObjectName returns the name that rocprofv3 gives to the code object.
func CodeObjectName(generation int) string {
	return fmt.Sprintf("run_%s_code_object_id_%d.out", chips[generation].name, CodeObjectID)
}

// Write writes the raw files and the code object into a folder. It holds only a few waves
// in memory at a time.
func (t Trace) Write(dir string) error {
	if _, known := chips[t.Generation]; !known || t.Engines < 1 {
		return fmt.Errorf("cannot generate a trace of gfx%d with %d shader engines", t.Generation, t.Engines)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for number := range t.Engines {
		file, err := os.Create(filepath.Join(dir, FileName(number)))
		if err != nil {
			return err
		}
		out := bufio.NewWriter(file)
		newEngine(t, number, out, nil).run()
		if err := errors.Join(out.Flush(), file.Close()); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(dir, CodeObjectName(t.Generation)), CodeObject(t.Generation), 0o666)
}

// Answer returns what a decoder should find in the trace. Its waves are by place and time.
func (t Trace) Answer() *Answer {
	answer := newAnswer()
	answer.Manifest.Generation = t.Generation
	answer.Code = t.listing()
	for number := range t.Engines {
		newEngine(t, number, bufio.NewWriter(io.Discard), answer).run()
	}
	slices.SortFunc(answer.Waves, func(a, b attdir.Wave) int {
		return cmp.Or(a.Engine-b.Engine, a.SIMD-b.SIMD, a.Slot-b.Slot, cmp.Compare(a.Begin, b.Begin))
	})
	return answer
}

// listing returns the rows of code.json.
func (t Trace) listing() (rows []attdir.CodeRow) {
	codeObject, base := int64(CodeObjectID), int64(0)
	if t.has(AbsoluteAddresses) {
		codeObject, base = 0, LoadAddress
	}
	add := func(text, source string, address uint64) {
		rows = append(rows, attdir.CodeRow{Text: text, Source: source, Line: int64(len(rows)), CodeObject: codeObject, Address: base + int64(address)})
	}
	for _, f := range newProgram(t.Generation).functions() {
		add("; "+f.symbol, f.name, f.address())
		for _, in := range f.code {
			add(in.text, in.source(), in.address)
		}
	}
	return rows
}
