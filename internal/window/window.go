// Package window decides which events belong to a stretch of time.
package window

import "math"

// A Window is the time from Start to End.
type Window struct{ Start, End int64 }

// All holds every event.
var All = Window{Start: math.MinInt64, End: math.MaxInt64}

// Holds reports whether an event overlaps the window. One that only touches it
// does not, unless the event or the window has no length.
func (w Window) Holds(start, end int64) bool {
	if start == end || w.Start == w.End {
		return start <= w.End && end >= w.Start
	}
	return start < w.End && end > w.Start
}

// IsOver reports whether the window holds no event that starts at t or later.
func (w Window) IsOver(t int64) bool { return t > w.End }
