// Package dialect holds the words of our timeline files, for the sinks that write
// them and the sources that read them back. Chrome JSON speaks as PyTorch's
// profiler does.
package dialect

import (
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
)

// The arguments that timelines derive from an event's fields and arrows.
const (
	Correlation = "correlation"
	Bytes       = "bytes"
	Bandwidth   = "memory bandwidth (GB/s)"
	LaunchDelay = "launch delay (ns)"
	Domain      = "domain"
	Unclosed    = "never closed"
)

// EndedOnThread is the argument of a range that one thread began and another ended.
const EndedOnThread = "ended on thread"

// RangesRow is the name of a GPU's row of projected ranges.
const RangesRow = "Ranges"

// Generator is the value of "generator" in our JSON files.
const Generator = "trace-convert"

// LaunchFlow is the category and the name of an arrow from a call to GPU work.
const LaunchFlow = "ac2g"

// BackwardFlow is the category of PyTorch's arrows from a forward operator to its backward one.
const BackwardFlow = "fwdbwd"

// CollectiveFlow is the category of the arrows from the rank that came last to a collective to the others.
const CollectiveFlow = "collective"

// The arguments of a kernel in a matched collective: how long it waited, and for whom.
const (
	CollectiveWait = "collective wait (ns)"
	CameLast       = "came last"
)

// PlainFlow is the category and the name of an arrow that has none of its own.
const PlainFlow = "flow"

// The top-level members of a PyTorch trace that both sides understand.
const (
	DistributedInfo  = "distributedInfo"
	DeviceProperties = "deviceProperties"
)

// IsReservedCategory reports whether a category stands for a kind in our own files alone. In
// any other file it is that file's own word. Our JSON marks an event that keeps such a word
// by repeating it as the argument [Domain].
func IsReservedCategory(category string) bool {
	switch category {
	case "gpu_range", "graph", "wave", "wave_state", "instruction", "sample":
		return true
	}
	return false
}

var chromeCategories = map[event.Kind]string{
	event.Memcpy:   "gpu_memcpy",
	event.Memset:   "gpu_memset",
	event.Range:    "user_annotation",
	event.GPURange: "gpu_user_annotation",
	event.Sync:     "cuda_sync",
}

// ChromeCategory returns the "cat" of a kind. A call, or an event of the kind
// Other, has its domain there instead if it has one.
func ChromeCategory(k event.Kind) string {
	if cat, ok := chromeCategories[k]; ok {
		return cat
	}
	return k.String()
}

// NoteCopyName gives a copy or a fill its base name, where the name came as one text such as
// "Memcpy HtoD (Pinned -> Device)".
func NoteCopyName(t *event.Trace, name event.StringID) {
	text := t.Strings[name]
	if t.BaseName(name) != name || !strings.HasPrefix(text, "Memcpy ") && !strings.HasPrefix(text, "Memset ") {
		return
	}
	base, rest, _ := strings.Cut(text, " (")
	if detail, ok := strings.CutSuffix(rest, ")"); ok {
		t.InternDetailed(base, detail)
	}
}

// FileList is the file in which a directory of ours lists the others.
const FileList = ".trace-convert"

// MayLackEvents is the warning of an input whose profiler doubts that it recorded everything.
const MayLackEvents = "Nsight Systems noted that not all events might have been collected"
