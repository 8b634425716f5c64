package rebuild

import (
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
)

// isPyTorchAnnotation reports whether a category is that of PyTorch's ranges. In our own files
// it is not, since they use it for the ranges of every profiler.
func isPyTorchAnnotation(rec *event.Recorder, category event.StringID) bool {
	return strings.EqualFold(rec.Strings[category], dialect.ChromeCategory(event.Range)) && !isOurs(rec)
}

// notePyTorch lets the ranges of an event's process span threads, if the event shows that
// PyTorch's profiler recorded it. Our timelines keep two signs of that: the operators and
// frames, and the ranges' "External id".
func (c *classifier) notePyTorch(class *seriesClass, e *event.Event, args event.Args) {
	if !class.onHost || e.Kind == event.API {
		return
	}
	process := &c.trace.Processes[c.trace.Tracks[e.Track].Process]
	if !process.RangesSpanThreads {
		process.RangesSpanThreads = class.isAnnotation || e.Kind == event.Other || hasExternalID(c.trace, args)
	}
}

func hasExternalID(t *event.Trace, args event.Args) bool {
	for arg := (event.Arg{}); len(args) > 0; {
		args = args.Next(&arg)
		if t.Strings[arg.Key] == "External id" {
			return true
		}
	}
	return false
}
