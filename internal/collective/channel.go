package collective

import (
	"cmp"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
)

// A GPU is one device as one process used it: a rank, where each process has one.
type GPU struct {
	Process event.ProcessID
	Group   event.GroupID
}

// A sequence is kernels of one GPU, by start. It is never empty.
type sequence []*Kernel

func (s sequence) input(t *event.Trace) *event.Input {
	return t.Processes[t.Tracks[s[0].Track].Process].Input
}

// A channel is the kernels that may be matched with each other: those of one operation and
// one process group.
type channel struct {
	// sequences has one for each GPU, the longest first.
	sequences []sequence
	// isRecorded says that the trace states that all these GPUs take part in every collective.
	isRecorded bool
	hasOneSize bool
}

// sameSize reports whether the sizes of two kernels allow them to be of one collective.
func (c *channel) sameSize(a, b *Kernel) bool { return !c.hasOneSize || a.Bytes == b.Bytes }

// splitByInput returns a channel for each input.
func (c *channel) splitByInput(t *event.Trace) (parts []*channel) {
	byInput := map[*event.Input]*channel{}
	for _, s := range c.sequences {
		in := s.input(t)
		if byInput[in] == nil {
			byInput[in] = &channel{isRecorded: c.isRecorded, hasOneSize: c.hasOneSize}
			parts = append(parts, byInput[in])
		}
		byInput[in].sequences = append(byInput[in].sequences, s)
	}
	return parts
}

type channelKey struct{ operation, group, ranks string }

// A layout is the kernels of a log, sorted into GPUs and channels.
type layout struct {
	gpus       []GPU
	gpuOfTrack []int32
	channels   []*channel
}

func (l *layout) gpuOf(k *Kernel) int32 { return l.gpuOfTrack[k.Track] }

// newLayout sorts each track of the log, and points into them.
func newLayout(t *event.Trace, log *Log) *layout {
	l := &layout{gpuOfTrack: make([]int32, len(log.tracks))}
	channelOfCall := l.addChannels(log.calls)
	for _, tracks := range l.addGPUs(t, log) {
		own := map[*channel]sequence{}
		for _, track := range tracks {
			kernels := log.tracks[track]
			slices.SortStableFunc(kernels, func(a, b Kernel) int { return byStart(&a, &b) })
			for i := range kernels {
				c := channelOfCall[kernels[i].call]
				own[c] = append(own[c], &kernels[i])
			}
		}
		for c, kernels := range own {
			slices.SortStableFunc(kernels, byStart)
			c.sequences = append(c.sequences, kernels)
		}
	}
	for _, c := range l.channels {
		sortLongestFirst(c.sequences)
	}
	return l
}

// addChannels returns the channel of each call.
func (l *layout) addChannels(calls []Call) []*channel {
	channelOfCall := make([]*channel, len(calls))
	channels := map[channelKey]*channel{}
	for id, call := range calls {
		key := channelKey{operation: call.Operation, group: call.Group, ranks: call.Ranks}
		pattern := patternOf(call.Operation)
		isRecorded := call.hasGroup()
		if pattern == pointToPoint && call.Operation != call.Kernel {
			// A send meets a receive, and only in a group of two is it known whose.
			key.operation = "send"
			isRecorded = isRecorded && call.GroupSize == 2
		}
		if channels[key] == nil {
			channels[key] = &channel{isRecorded: isRecorded, hasOneSize: pattern.hasOneSize()}
			l.channels = append(l.channels, channels[key])
		}
		channelOfCall[id] = channels[key]
	}
	return channelOfCall
}

// addGPUs numbers the GPUs that have kernels, and returns the tracks of each.
func (l *layout) addGPUs(t *event.Trace, log *Log) (tracksOfGPU [][]event.TrackID) {
	ids := map[GPU]int32{}
	for track, kernels := range log.tracks {
		if len(kernels) == 0 {
			continue
		}
		gpu := GPU{Process: t.Tracks[track].Process, Group: t.Tracks[track].Group}
		id, known := ids[gpu]
		if !known {
			id = int32(len(l.gpus))
			ids[gpu] = id
			l.gpus = append(l.gpus, gpu)
			tracksOfGPU = append(tracksOfGPU, nil)
		}
		l.gpuOfTrack[track] = id
		tracksOfGPU[id] = append(tracksOfGPU[id], event.TrackID(track))
	}
	return tracksOfGPU
}

func byStart(a, b *Kernel) int {
	if a.Start != b.Start {
		return cmp.Compare(a.Start, b.Start)
	}
	return cmp.Compare(b.End, a.End)
}

func sortLongestFirst(sequences []sequence) {
	slices.SortStableFunc(sequences, func(a, b sequence) int { return cmp.Compare(len(b), len(a)) })
}

// splitByStream returns a sequence for each stream that has at least some kernels, the longest first.
func splitByStream(sequences []sequence, least int) (split []sequence) {
	places := map[event.TrackID]int{}
	for _, s := range sequences {
		for _, k := range s {
			place, known := places[k.Track]
			if !known {
				place = len(split)
				places[k.Track] = place
				split = append(split, nil)
			}
			split[place] = append(split[place], k)
		}
	}
	split = slices.DeleteFunc(split, func(s sequence) bool { return len(s) < least })
	sortLongestFirst(split)
	return split
}

func overlap(a, b *Kernel) bool { return a.Start < b.End && b.Start < a.End }

// endTolerance returns how far apart the ends of one collective's kernels may be, if the
// shorter of them takes this long. Real ones differ by up to 26 µs after 90 µs, and 0.8% after 40 ms.
func endTolerance(duration int64) int64 { return 40_000 + duration/50 }

// endTogether reports whether two kernels overlap and their ends coincide.
func endTogether(a, b *Kernel) bool {
	return overlap(a, b) && abs(a.End-b.End) <= endTolerance(min(a.Duration(), b.Duration()))
}

func abs(n int64) int64 { return max(n, -n) }

// median sorts the values, which must not be empty, and returns the middle one.
func median(values []int64) int64 {
	slices.Sort(values)
	low, high := values[(len(values)-1)/2], values[len(values)/2]
	return low + (high-low)/2
}
