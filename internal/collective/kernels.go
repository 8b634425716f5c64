// Package collective finds the communication kernels of several GPUs that did one collective
// together, and works out from them who waited for whom and how far the hosts' clocks differ.
//
// A [Log] gathers the kernels while the inputs load. [Offsets] needs no shared clock. [Match]
// does, and its result serves the timelines, the reports and [Finder.Straggler].
package collective

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/traceconvert/trace-convert/convert/event"
)

// A Kernel is the compact record of one communication kernel.
type Kernel struct {
	Start, End int64
	// Bytes is the larger of its input and its output, or 0 if that is not recorded.
	Bytes int64
	Track event.TrackID
	// Collective is an index into [Matching.Collectives], or Unmatched.
	Collective int32

	call uint32 // an index into the calls of the log or the matching
	// number counts the kernels of a matching.
	number uint32
	// hasArrow says that its input already ties it to another communication kernel.
	hasArrow bool
}

// Unmatched is the Collective of a kernel whose peers were not found.
const Unmatched = -1

// Duration returns End - Start.
func (k *Kernel) Duration() int64 { return k.End - k.Start }

// A Call is what many kernels have in common: their name, and what PyTorch records of them.
type Call struct {
	Kernel string
	// Operation is the recorded name of the collective, or else Kernel.
	Operation string
	// Group and Ranks are the name and the list of members of the process group, as recorded.
	Group, Ranks string
	// GroupSize is 0 if it is not recorded.
	GroupSize int
}

func (c *Call) hasGroup() bool { return c.Group != "" || c.Ranks != "" }

// A Log gathers the communication kernels of a trace. The zero value is empty.
type Log struct {
	// InputsApart says that the times of different inputs cannot be compared, so that only GPUs of one input match.
	InputsApart bool

	tracks  [][]Kernel // by track
	calls   []Call
	callIDs map[Call]uint32
}

// Add records a communication kernel. One that never ended says nothing of its peers, and is left out.
func (l *Log) Add(t *event.Trace, e *event.Event, args event.Args, arrows []event.Arrow) {
	if e.Flags.Has(event.Unclosed) {
		return
	}
	call, bytes := describe(t, args)
	call.Kernel = cmp.Or(t.Strings[e.Name], "(unnamed)") // as a scan calls it
	call.Operation = cmp.Or(call.Operation, call.Kernel)
	k := Kernel{Start: e.Start, End: e.End, Bytes: bytes, Track: e.Track, Collective: Unmatched, call: l.callID(call)}
	for i := range arrows {
		k.hasArrow = k.hasArrow || arrows[i].Class == event.Communication
	}
	l.grow(int(e.Track) + 1)
	l.tracks[e.Track] = append(l.tracks[e.Track], k)
}

func (l *Log) grow(tracks int) {
	for len(l.tracks) < tracks {
		l.tracks = append(l.tracks, nil)
	}
}

func (l *Log) callID(call Call) uint32 {
	id, known := l.callIDs[call]
	if !known {
		if l.callIDs == nil {
			l.callIDs = map[Call]uint32{}
		}
		id = uint32(len(l.calls))
		l.callIDs[call] = id
		l.calls = append(l.calls, call)
	}
	return id
}

// Append takes over the kernels of a trace that has been appended, whose tracks now begin at firstTrack.
func (l *Log) Append(other *Log, firstTrack event.TrackID) {
	ids := make([]uint32, len(other.calls))
	for id, call := range other.calls {
		ids[id] = l.callID(call)
	}
	for track, kernels := range other.tracks {
		for i := range kernels {
			kernels[i].Track += firstTrack
			kernels[i].call = ids[kernels[i].call]
		}
		l.grow(int(firstTrack) + track + 1)
		l.tracks[int(firstTrack)+track] = slices.Clone(kernels) // without the room to grow
	}
}

// Inputs returns the inputs that have communication kernels.
func (l *Log) Inputs(t *event.Trace) map[*event.Input]bool {
	inputs := map[*event.Input]bool{}
	for track, kernels := range l.tracks {
		if len(kernels) > 0 {
			inputs[t.Processes[t.Tracks[track].Process].Input] = true
		}
	}
	return inputs
}

// Move adds to the times of a track's kernels.
func (l *Log) Move(track event.TrackID, by int64) {
	if int(track) >= len(l.tracks) {
		return
	}
	for i := range l.tracks[track] {
		k := &l.tracks[track][i]
		k.Start += by
		k.End += by
	}
}

// describe reads the arguments that PyTorch gives a kernel of NCCL or RCCL.
func describe(t *event.Trace, args event.Args) (call Call, bytes int64) {
	var elements, elementSize int64
	for arg := (event.Arg{}); len(args) > 0; {
		args = args.Next(&arg)
		switch t.Strings[arg.Key] {
		case "Collective name":
			call.Operation = textOf(t, &arg)
		case "Process Group Name":
			call.Group = textOf(t, &arg)
		case "Process Group Ranks":
			call.Ranks = textOf(t, &arg)
		case "Group size":
			call.GroupSize = int(min(countOf(&arg), math.MaxInt32))
		case "In msg nelems", "Out msg nelems":
			elements = max(elements, countOf(&arg))
		case "dtype":
			elementSize = sizeOfType(textOf(t, &arg))
		}
	}
	if call.Ranks == "[]" {
		call.Ranks = ""
	}
	if elementSize == 0 || elements > math.MaxInt64/elementSize {
		return call, 0
	}
	return call, elements * elementSize
}

func textOf(t *event.Trace, arg *event.Arg) string {
	switch arg.Type {
	case event.NameArg:
		return t.Strings[arg.Int]
	case event.TextArg, event.JSONArg:
		return string(arg.Text)
	case event.IntArg, event.UintArg:
		return strconv.FormatInt(arg.Int, 10)
	}
	return ""
}

func countOf(arg *event.Arg) int64 {
	if arg.Type != event.IntArg && arg.Type != event.UintArg {
		return 0
	}
	return max(arg.Int, 0)
}
