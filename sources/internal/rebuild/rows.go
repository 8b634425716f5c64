package rebuild

import (
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/lazy"
	"github.com/traceconvert/trace-convert/sources/internal/gpu"
)

// A RowID is an index into the rows that [Timeline.Emit] is given.
type RowID uint32

// A Row is a row as the file describes it.
type Row struct {
	Owner *Owner
	Name  string
	// IsThread says that the file calls the row a thread, with this TID.
	IsThread bool
	TID      int64
	// LaneOf is the row that this one is a further lane of, if it is one.
	LaneOf *Row
}

// An Owner is what the file calls a process. It may really be a GPU.
type Owner struct {
	PID  int64
	Name string
	Rank int // or event.NoRank
	Host string
	// TextPID is the file's pid, if that is no number.
	TextPID string
	// Origin is the tag of the trace that the owner came from, in a file that merges several.
	// Owners of different origins have nothing to do with each other.
	Origin string
	// GPULabel, such as "GPU 1", and HasCPULabel are what PyTorch says of a pid. It labels the
	// low pids as GPUs whether or not they are, so a host can have both.
	GPULabel    string
	HasCPULabel bool
	// Group is the name of the hardware that this is, such as "GPU 0 (Tesla T4)".
	Group string
	// Of is the process that the hardware belongs to, if the file says.
	Of *Owner
	// GPUs has what the file says about the process's devices, by number.
	GPUs map[int]event.Group

	hasCalls, hasWork bool
}

// The names that AMD's tools and our own sinks give to rows.
var (
	gpuPattern         = lazy.Regexp(`(?s)^GPU ?(\d+)(?: \((.*)\))?$`)
	rankPattern        = lazy.Regexp(`(?s)^Rank (\d+): (.*)$`)
	threadPattern      = lazy.Regexp(`^(?:Thread |THREAD \d+ \()(\d+)\)?$`)
	namedThreadPattern = lazy.Regexp(`(?s)^(.*) \(thread (\d+)\)$`)
	streamPattern      = lazy.Regexp(`(?is)^stream \[?(?:" )?(\d+)(?: ")?\]? ?(?:\((.*)\))?$`)
	queuePattern       = lazy.Regexp(`(?i)\bqueue \[?(\d+)`)
	kernelRowPattern   = lazy.Regexp(`^GPU Kernel Dispatch \[(\d+)\]`)
)

func number(digits string) int64 {
	n, _ := strconv.ParseInt(digits, 10, 64)
	return n
}

// markersOwner is the name under which the first rocprof puts ROCTx ranges.
const markersOwner = "Markers and Ranges"

// uncategorised says what the slices of a row are if they have no category, as in
// the files of the first rocprof and of rocmProfileData.
func (r *Row) uncategorised(t *event.Trace) event.Event {
	switch name := r.Owner.Name; {
	case name == "CPU HIP API" || strings.HasPrefix(r.Name, "Hip "):
		return gpu.Classify(t, gpu.Runtime)
	case name == "CPU HSA API":
		return gpu.Classify(t, gpu.HSA)
	case name == markersOwner:
		return event.Event{Kind: event.Range}
	case name == "COPY":
		return event.Event{Kind: event.Memcpy}
	case !strings.Contains(name, " ") && gpuPattern().MatchString(name):
		return event.Event{Kind: event.Kernel}
	}
	return event.Event{Kind: event.Other}
}
