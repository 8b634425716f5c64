package jsonscan

import (
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/fault"
)

// A repair is a kind of fault that has one meaning.
type repair int

const (
	bareQuotes repair = iota
	missingValue
	bareWord
	strayComma
	decimalComma
	repairKinds
)

var repairLabels = [repairKinds]string{
	bareQuotes:   "JSON strings with unescaped quotes, read as text",
	missingValue: "JSON keys with no value, read as null",
	bareWord:     "JSON values with no quotes, read as text",
	strayComma:   "JSON arrays and objects with a stray comma",
	decimalComma: "JSON numbers with a decimal comma, read as fractions",
}

// Damage is what a scanner has repaired in a text, and what it has left out.
type Damage struct {
	repairs [repairKinds]int64
	dropped int64
	first   error // the fault of the first record that was dropped
}

func (d *Damage) drop(cause error) {
	if d.dropped == 0 {
		d.first = cause
	}
	d.dropped++
}

// Repair makes the scanner repair the faults that have one meaning. With salvage, a
// record that has any other is dropped, and its array is read on from the next. The
// caller must then call Account.
func (s *Scanner) Repair(salvage bool) { s.repairs, s.salvages = true, salvage }

// Damage returns what has been repaired and dropped so far.
func (s *Scanner) Damage() Damage { return s.damage }

// Account reports the scanner's damage. For a text that is read several times, use
// [Damage.Merge] instead.
func (s *Scanner) Account(in *event.Input) { s.damage.Account(in) }

// Merge takes in the damage that another pass over the same text has met.
func (d *Damage) Merge(other Damage) {
	for kind, n := range other.repairs {
		d.repairs[kind] = max(d.repairs[kind], n)
	}
	if other.dropped > d.dropped {
		d.dropped, d.first = other.dropped, other.first
	}
}

// Add takes in the damage of another text, which has this name.
func (d *Damage) Add(name string, other Damage) {
	for kind, n := range other.repairs {
		d.repairs[kind] += n
	}
	if d.dropped == 0 {
		d.first = fault.In(name, other.first)
	}
	d.dropped += other.dropped
}

// IsZero reports whether nothing was repaired or dropped.
func (d *Damage) IsZero() bool { return d.dropped == 0 && d.repairs == [repairKinds]int64{} }

// Account reports repairs as flaws of an input, and dropped records as losses.
func (d *Damage) Account(in *event.Input) {
	for kind, n := range d.repairs {
		for range n {
			in.Flaw(repairLabels[kind])
		}
	}
	if d.dropped > 0 {
		in.Warn("%v; reading resumed at the next record", d.first)
		in.Lose("damaged stretches of JSON, with any records in them", d.dropped)
	}
}
