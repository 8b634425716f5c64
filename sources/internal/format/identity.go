package format

import (
	"errors"
	"fmt"
	"hash/fnv"

	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
)

// An Identity is what the start of a profile tells of the processes in it. It serves to
// find the profiles of a folder that may repeat each other, without reading any in full.
type Identity struct {
	// Family is shared by the formats that can hold the same process.
	Family string
	// PIDs are those that it is known to hold. None means that it does not state them.
	PIDs []int64
	// Fingerprints are of its first records. A copy shares one, and so does a merge that
	// begins with it.
	Fingerprints []Fingerprint
	// Recordings has an entry for every process, in a format whose merges copy each one
	// whole and under a unique id.
	Recordings []Fingerprint
	// MayBeMerge says that it shows signs of having been put together from other profiles.
	MayBeMerge bool
	// IsOpaque says that only another program can read it.
	IsOpaque bool
}

// FamilyAMD is the Family of all that AMD's profilers write, which includes Perfetto traces.
const FamilyAMD = "amd"

// A Fingerprint is a hash of some content.
type Fingerprint uint64

// FingerprintOf returns the fingerprint of values that are formatted as by fmt.Sprintf.
func FingerprintOf(format string, values ...any) Fingerprint {
	hash := fnv.New64a()
	_, _ = fmt.Fprintf(hash, format, values...) // a hash takes all that it is given
	return Fingerprint(hash.Sum64())
}

var errEnoughRows = errors.New("enough rows have been read")

// FirstRow returns a table's first row, which must hold only numbers, and reads little more.
// It returns the zero Row if there is none or it cannot be read.
func FirstRow[Row any](db *sqlite.DB, table string) (first Row) {
	db.Progress = func(_, _ int64) error { return errEnoughRows }
	defer func() { db.Progress = nil }()
	isFirst := true
	_ = sqlite.Scan(db, table, func(row *Row) { // reading the profile will report a fault
		if isFirst {
			first = *row
			isFirst = false
		}
	})
	return first
}

// An Export says that a profile is text that a profiler printed from a fuller one.
type Export struct {
	// Family is that of the fuller profile's Identity.
	Family string
	// Stem is a file name that begins with the fuller profile's, unless one was renamed.
	Stem string
	// Step is the nanoseconds to which its times are rounded. Reading sets it.
	Step int64
}
