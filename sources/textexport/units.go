package textexport

import (
	"fmt"

	"github.com/traceconvert/trace-convert/sources/internal/csvscan"
)

var (
	nanosecondsIn = map[string]int64{"ns": 1, "nsec": 1, "us": 1e3, "usec": 1e3, "ms": 1e6, "msec": 1e6, "s": 1e9, "sec": 1e9}
	bytesInNvprof = map[string]int64{"b": 1, "kb": 1 << 10, "mb": 1 << 20, "gb": 1 << 30}
	bytesInNsys   = map[string]int64{"b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30}
)

// A measure is a column of times or sizes.
type measure struct {
	index int
	// unit is the nanoseconds or bytes that 1 stands for.
	unit int64
	// step is what the tool rounds to, in nanoseconds or bytes. It is 1 if nothing is lost.
	step int64
}

// of returns a row's nanoseconds or bytes, or csvscan.Absent if it has none.
func (m measure) of(row *csvscan.Row) int64 {
	if string(row.Word(m.index)) == "None" {
		return csvscan.Absent
	}
	return row.Scaled(m.index, m.unit)
}

// time returns the first of these columns that exists, as one of times.
func (t *table) time(names ...string) (measure, error) {
	m, err := t.measure(nanosecondsIn, names)
	if !t.kind.isOfNvprof() {
		m.step = max(m.unit/1e4, 1)
	}
	return m, err
}

// size is time for a column of sizes.
func (t *table) size(names ...string) (measure, error) {
	if t.kind.isOfNvprof() {
		return t.measure(bytesInNvprof, names)
	}
	m, err := t.measure(bytesInNsys, names)
	m.step = max(m.unit/1e3, 1)
	return m, err
}

func (t *table) measure(units map[string]int64, names []string) (measure, error) {
	for _, name := range names {
		c, exists := t.columns[name]
		unit, isKnown := units[c.unit]
		switch {
		case !exists:
		case isKnown:
			return measure{index: c.index, unit: unit, step: max(unit/1e6, 1)}, nil
		case t.Err() != nil:
			return measure{}, t.Err()
		case t.kind.isOfNvprof():
			return measure{}, fmt.Errorf("the column %q has no unit: the row of units that nvprof prints under the header is missing or changed", name)
		case c.unit == "": // as in releases before 2021
			return measure{index: c.index, unit: 1, step: 1}, nil
		default:
			return measure{}, fmt.Errorf("the column %q has the unknown unit %q", name, c.unit)
		}
	}
	return measure{index: csvscan.Absent, unit: 1, step: 1}, nil
}

// withDecimals is of for a figure that may have tenths of a nanosecond.
func (m measure) withDecimals(row *csvscan.Row) float64 {
	const tenths = 10
	m.unit *= tenths
	return float64(m.of(row)) / tenths
}
