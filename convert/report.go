package convert

import "github.com/traceconvert/trace-convert/convert/event"

// A Report says what a conversion found.
type Report struct {
	// Trace has the tables, and in its Inputs the account of what was left out.
	Trace *event.Trace
	// Events counts what the sinks were given.
	Events map[event.Kind]int64
	// Arrows counts the links between events.
	Arrows int64
	// Unlaunched counts the GPU operations whose call is not in the input.
	Unlaunched int64
	// Unclosed counts the slices whose end is not in the input.
	Unclosed int64
}

// Total returns the number of events of all kinds.
func (r *Report) Total() int64 {
	var total int64
	for _, n := range r.Events {
		total += n
	}
	return total
}

func (r *Report) hasLosses() bool {
	for _, in := range r.Trace.Inputs {
		if len(in.Losses)+len(in.Flaws) > 0 {
			return true
		}
	}
	return false
}
