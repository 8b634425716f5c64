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

// isFromPyTorch reports whether an event shows that PyTorch's profiler recorded its process.
// Our timelines keep both signs: the operators and frames, and the ranges' "External id".
func isFromPyTorch(t *event.Trace, e *event.Event, args event.Args) bool {
	if e.Kind != event.Range {
		return e.Kind == event.Other && isHostEvent(t, e)
	}
	for arg := (event.Arg{}); len(args) > 0; {
		args = args.Next(&arg)
		if t.Strings[arg.Key] == "External id" {
			return true
		}
	}
	return false
}
