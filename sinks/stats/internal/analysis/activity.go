package analysis

import (
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
)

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

// activities tells the activity of an operation.
type activities struct {
	trace  *event.Trace
	byName []Activity // of a kernel or a graph; AnyActivity until it is known
}

func (a *activities) of(operation *event.Event) Activity {
	switch operation.Kind {
	case event.Memcpy:
		return Copying
	case event.Memset:
		return Filling
	}
	if a.byName == nil {
		a.byName = make([]Activity, len(a.trace.Strings))
	}
	known := &a.byName[operation.Name]
	if *known == AnyActivity {
		*known = Computing
		if isCommunicationKernel(a.trace.Strings[operation.Name]) {
			*known = Communicating
		}
	}
	return *known
}

// isCommunicationKernel reports whether a kernel's name is from a library of collectives.
func isCommunicationKernel(name string) bool {
	// The template arguments and parameters of a compute kernel can mention them too.
	name = strings.ReplaceAll(strings.ToLower(name), "(anonymous namespace)", "")
	if end := strings.IndexAny(name, "<("); end >= 0 {
		name = name[:end]
	}
	return strings.Contains(name, "nccl") || strings.Contains(name, "rccl") || strings.Contains(name, "msccl")
}
