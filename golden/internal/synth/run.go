// Package synth invents profiles, for tests, the benchmark and the README.
// A run is described once and can be written in each profiler's format.
package synth

import (
	"iter"
	"slices"
)

// A Run is what one process did.
type Run struct {
	PID     int64
	Program string
	GPUs    []string
	Records iter.Seq[Record]
}

// A Type says which fields of a record matter.
type Type int

// The types of record.
const (
	Call       Type = iota // Name, Thread, Correlation, Result
	Kernel                 // Name, Device, Stream, Correlation, Grid, Block, Waves
	Copy                   // Direction, Bytes, Device, Stream, Correlation
	Memset                 // Bytes, Device, Stream, Correlation
	Range                  // Name, Thread, Domain; it never ends if End is 0
	Mark                   // Name, Thread, Domain
	Wait                   // Correlation, Stream
	Allocation             // Device, Address, Bytes; a free if Bytes is 0
)

// The directions of a copy, by CUDA's numbers.
const (
	HostToDevice   = 1
	DeviceToHost   = 2
	DeviceToDevice = 8
)

// A Record is one thing that happened. Calls have CUDA's names, and kernels
// mangled ones.
type Record struct {
	Type           Type
	Start, End     int64
	Name, Domain   string
	Thread         int64
	Device, Stream int64
	Correlation    int64
	Grid, Block    [3]int64
	Bytes          int64
	Address        int64
	Waves          int64 // a hardware counter, if it is not 0
	Direction      int64
	Result         int64
}

// Epoch is when generated runs begin. A float64 of this size moves in steps of
// 256 ns, so any rounding shows.
const Epoch = 1_750_000_000_000_000_001

const mainPID = 4242

// Of returns a run of the given records.
func Of(records ...Record) Run {
	return Run{PID: mainPID, Program: "synthetic", GPUs: []string{"Synthetic GPU", "Synthetic GPU"}, Records: slices.Values(records)}
}
