package analysis

import "github.com/traceconvert/trace-convert/convert/event"

// An Activity is what an operation keeps a GPU busy with.
type Activity uint8

// The activities. Every operation counts as AnyActivity, and as one of the others.
const (
	AnyActivity Activity = iota
	Computing
	Copying
	Communicating
	Filling
	activityCount
)

// activityOf returns the activity of an operation.
func activityOf(operation *event.Event) Activity {
	switch {
	case operation.Kind == event.Memcpy:
		return Copying
	case operation.Kind == event.Memset:
		return Filling
	case operation.Class == event.Communication:
		return Communicating
	}
	return Computing
}
