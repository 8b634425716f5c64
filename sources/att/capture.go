package att

import (
	"github.com/traceconvert/trace-convert/convert/event"
)

// A capture is the thread trace of one dispatch, decoded or raw. Its times are the
// cycles of each shader engine.
type capture struct {
	store
	tables *event.ThreadTrace
	waves  []waveRef
}

// A store holds the records of a capture, which need not fit in memory. Each of
// its lists can be gone through more than once.
type store interface {
	// loadWave may run for several waves at once. After an error, w has what was readable.
	loadWave(ref *waveRef, w *wave) error
	// broken returns an error of loadWave for the user or, when salvaging, notes it.
	broken(err error) error

	eachOccupancy(func(*occupancy)) error
	eachHardwareEvent(func(*hardwareEvent)) error
	eachSample(func(*sample)) error
	eachOtherSIMD(func(*otherSIMD)) error
	eachShaderData(func(*shaderData)) error
}

// A waveRef says where a traced wave is. Its CU is not known until it is loaded.
type waveRef struct {
	event.Unit
	begin, end   int64
	file         string
	offset, size int64 // in the spool of a raw trace
}

// A wave is the execution of one wave of a traced compute unit.
type wave struct {
	cu           int
	begin, end   int64
	instructions []instruction
	states       []state
	// waits is the decoder's list of which lines each executed wait retired.
	waits []listedWait
}

// An instruction first tries to issue at time, issues after stall, and ends after duration.
type instruction struct{ time, class, stall, duration, line int64 }

type state struct{ state, cycles int64 }

// An occupancy record is the start or the end of a wave, on any compute unit.
type occupancy struct {
	event.Unit
	time, kernel int64
	start        bool
	more         []byte // any further columns, as a JSON array
}

type hardwareEvent struct {
	engine int
	time   int64
	name   string
	record []byte // as JSON
}

// A sample has what one bank of a compute unit's counters counted in one interval.
type sample struct {
	engine, cu int
	time, bank int64
	values     [4]int64
}

// An otherSIMD is a memory instruction of the SIMD that is paired with the traced one.
type otherSIMD struct {
	engine                     int
	time, duration, class, wgp int64
}

// A shaderData is a value that a wave wrote into the trace.
type shaderData struct {
	event.Unit
	time, value, flags int64
}
