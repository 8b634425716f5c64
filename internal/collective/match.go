package collective

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
)

// A Collective is kernels of two or more GPUs that worked together. All ran at one instant.
type Collective struct {
	// Kernels are by start, so the last of them came last.
	Kernels []*Kernel

	// members numbers its set of GPUs.
	members int32
	// isCertain says that its group is recorded or steady, and that no captured member is missing.
	isCertain bool
}

// Last returns the kernel that started last.
func (c *Collective) Last() *Kernel { return c.Kernels[len(c.Kernels)-1] }

// Transfer returns the time from the last start to the last end.
func (c *Collective) Transfer() int64 {
	end := c.Last().End
	for _, k := range c.Kernels {
		end = max(end, k.End)
	}
	return end - c.Last().Start
}

// A Matching is the communication kernels of a trace, and the collectives that they form.
// It does not change, so any goroutine may read it.
type Matching struct {
	// Collectives are in the order of their last starts.
	Collectives []Collective

	trace      *event.Trace
	tracks     [][]Kernel
	kernels    int // in all tracks
	calls      []Call
	names      []event.StringID // by call
	gpus       []GPU
	gpuOfTrack []int32
}

// A User is a sink that wants the matching. It gets it before it begins.
type User interface{ UseCollectives(*Matching) }

// Match matches the kernels of a log whose inputs are on one axis, and takes the log over.
// Times then count from the trace's origin.
func Match(t *event.Trace, log *Log) *Matching {
	for track := range log.tracks {
		log.Move(event.TrackID(track), -t.Origin)
	}
	m := &matcher{layout: newLayout(t, log), memberSets: map[string]int32{}}
	for _, c := range m.channels {
		if log.InputsApart {
			for _, part := range c.splitByInput(t) {
				m.match(part)
			}
		} else {
			m.match(c)
		}
		c.sequences = nil
	}
	slices.SortFunc(m.found, func(a, b Collective) int {
		return cmp.Or(byStart(a.Last(), b.Last()), cmp.Compare(a.Last().Track, b.Last().Track))
	})
	for id, c := range m.found {
		for _, k := range c.Kernels {
			k.Collective = int32(id)
		}
	}
	result := &Matching{Collectives: m.found, trace: t, tracks: log.tracks, calls: log.calls, gpus: m.gpus, gpuOfTrack: m.gpuOfTrack}
	for _, call := range log.calls {
		result.names = append(result.names, t.Intern(call.Kernel))
	}
	for _, kernels := range log.tracks {
		for i := range kernels {
			kernels[i].number = uint32(result.kernels)
			result.kernels++
		}
	}
	return result
}

// Call returns the name and the recorded arguments of a kernel.
func (m *Matching) Call(k *Kernel) *Call { return &m.calls[k.call] }

// Wait returns the time from a kernel's start until the last rank came, or 0 if it is unmatched.
func (m *Matching) Wait(k *Kernel) int64 {
	if k.Collective == Unmatched {
		return 0
	}
	return m.Collectives[k.Collective].Last().Start - k.Start
}

// A matcher gathers the collectives of one channel after another.
type matcher struct {
	*layout
	found      []Collective
	memberSets map[string]int32
}

func (m *matcher) match(c *channel) {
	switch {
	case len(c.sequences) < 2:
	case c.isRecorded:
		m.matchRecorded(c)
	default:
		m.matchInferred(c)
	}
}

// accept makes a collective of kernels, and keeps the slice.
func (m *matcher) accept(kernels []*Kernel, isCertain bool) {
	slices.SortFunc(kernels, func(a, b *Kernel) int { return cmp.Or(byStart(a, b), cmp.Compare(a.Track, b.Track)) })
	for _, k := range kernels {
		k.Collective = int32(len(m.found))
	}
	m.found = append(m.found, Collective{Kernels: kernels, members: m.memberSet(kernels), isCertain: isCertain})
}

// memberSet returns a number that is the same for kernels of the same GPUs.
func (m *matcher) memberSet(kernels []*Kernel) int32 {
	gpus := make([]int32, len(kernels))
	for i, k := range kernels {
		gpus[i] = m.gpuOf(k)
	}
	slices.Sort(gpus)
	key := make([]byte, 0, 2*len(gpus))
	for _, gpu := range gpus {
		key = binary.AppendUvarint(key, uint64(gpu))
	}
	id, known := m.memberSets[string(key)]
	if !known {
		id = int32(len(m.memberSets))
		m.memberSets[string(key)] = id
	}
	return id
}

// matchRecorded matches the kernels of a process group in order. Captures that share no
// time with the longest get a turn of their own.
func (m *matcher) matchRecorded(c *channel) {
	for rest := c.sequences; len(rest) > 1; {
		var sets [][]*Kernel
		sets, rest = pairInOrder(c, rest)
		for _, kernels := range sets {
			if kernels = runningTogether(kernels); len(kernels) > 1 {
				m.accept(kernels, len(kernels) == len(c.sequences))
			}
		}
	}
}
