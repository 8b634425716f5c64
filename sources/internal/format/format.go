// Package format is how each profiler's package tells package sources what it reads.
// Those packages export only values of these types, which no other program can name.
package format

import (
	"errors"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/input"
	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
)

// A Fidelity ranks the forms of one process's profile. The highest is read.
type Fidelity int

// The fidelities.
const (
	Derived    Fidelity = iota // by us
	Drawn                      // made for a viewer
	Partial                    // lacks arguments or sizes
	Packed                     // needs another program
	InDatabase                 // lacks at most rare kinds of record
	Complete
)

// A File is a format that is told by how a file begins. One that we know and cannot
// read has a Refusal, which says what it is and what to do.
type File struct {
	Is       func(head []byte) bool
	Read     func(*input.File, *event.Recorder) error
	Refusal  error
	Fidelity Fidelity
	PID      func(head []byte) int64
}

// A Database is a format that is told by its tables.
type Database struct {
	Is      func(*sqlite.DB) bool
	Read    func(*input.File, *sqlite.DB, *event.Recorder) error
	Refusal error
	PID     func(*sqlite.DB) int64
}

// A Table lists one profiler's formats, in the order in which they are tried.
type Table struct {
	Files     []File
	Databases []Database
}

// A Set is a format whose profiles each take several files of one folder.
type Set struct {
	Is    func(head []byte) bool
	Group func([]*input.File) []*Profile
	// Refusal is for a file that is part of no profile.
	Refusal error
	// Refuse returns an error for a file that is nearly of this format.
	Refuse func(head []byte) error
}

// ThreadTraces are the two forms of a thread trace.
type ThreadTraces struct {
	// Decoded returns the profile of a directory, or of the one whose manifest this is, or nil.
	Decoded func(env *input.Env, path string) *Profile
	IsRaw   func(path string) bool
	Raw     func(env *input.Env, paths []string) []*Profile
	// Refuse returns an error for a file that only accompanies a raw trace.
	Refuse func(head []byte) error
}

// A Profile is one or more files that are read together.
type Profile struct {
	Name    string
	Files   []*input.File
	Read    func(*input.Env, *event.Recorder) error
	Refusal error

	// These tell whether two profiles in a folder are forms of the same.
	Stem          string
	PID           int64
	Fidelity      Fidelity
	IsThreadTrace bool
}

// ErrOnlyThreadTrace is the error of reading what rocprofv3 leaves beside a thread trace.
var ErrOnlyThreadTrace = errors.New("this JSON file holds no records, and only lists the files of a thread trace; " +
	"convert the ui_output_agent_* folders or the .att files beside it")
