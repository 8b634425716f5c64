// Package dialect holds the words of our timeline files, for the sinks that write
// them and the sources that read them back. Chrome JSON speaks as PyTorch's
// profiler does.
package dialect

import (
	"strings"
	"time"

	"github.com/traceconvert/trace-convert/convert/event"
)

// Generator is the value of "generator" in our JSON files.
const Generator = "trace-convert"

// LaunchFlow is the category and the name of an arrow from a call to GPU work.
const LaunchFlow = "ac2g"

// BackwardFlow is the category of PyTorch's arrows from a forward operator to its backward one.
const BackwardFlow = "fwdbwd"

// CollectiveFlow is the category of the arrows from the rank that came last to a collective to the others.
const CollectiveFlow = "collective"

// PlainFlow is the category and the name of an arrow that has none of its own.
const PlainFlow = "flow"

// The top-level members of a PyTorch trace that both sides understand.
const (
	DistributedInfo  = "distributedInfo"
	DeviceProperties = "deviceProperties"
)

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

// PartialWavesKey is true in the manifest of an RCV directory whose waves lack the instructions that a
// selection left out. PartialWaves is the warning of such an input.
const (
	PartialWavesKey = "partial_waves"
	PartialWaves    = "a selection has left out some of its instructions, whose time now counts as idle or other, so take statistics from the original"
)

// MayLackEvents is the warning of an input whose profiler doubts that it recorded everything.
const MayLackEvents = "Nsight Systems noted that not all events might have been collected"

// PlausibleDelay bounds a GPU's smallest launch delay. One operation can queue for hours, but
// the first on an idle GPU starts within milliseconds. Beyond it, the clocks disagree.
const PlausibleDelay = 10 * time.Second

// InProgram stands between an HLO operation and its module in an operator's name, as in
// "fusion.1 @ jit_train_step".
const InProgram = " @ "
