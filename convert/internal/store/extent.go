package store

import "math"

// An Extent is the time from an earliest start to a latest end.
type Extent struct{ Start, End int64 }

// NoExtent is that of no events.
var NoExtent = Extent{Start: math.MaxInt64, End: math.MinInt64}

// IsEmpty reports whether the extent covers no event.
func (e Extent) IsEmpty() bool { return e.Start > e.End }

// With returns the extent that covers both.
func (e Extent) With(o Extent) Extent {
	return Extent{Start: min(e.Start, o.Start), End: max(e.End, o.End)}
}

// Moved returns the extent at a later time.
func (e Extent) Moved(by int64) Extent {
	if e.IsEmpty() {
		return e
	}
	return Extent{Start: e.Start + by, End: e.End + by}
}
