package collective

import (
	"slices"
	"strconv"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
)

// An Annotator gives the kernels of one pass their arrows, and says on each how long it waited and for whom.
type Annotator struct {
	matching *Matching
	finder   *Finder
	// firstArrows has, by collective, the id of the arrow to its first kernel.
	firstArrows []uint64
	gpuNames    []event.StringID

	category, waitKey, lastKey event.StringID
	args, scratch              event.Args
}

// NewAnnotator starts a pass whose arrows have ids above usedIDs. It adds to the trace's strings.
func (m *Matching) NewAnnotator(usedIDs uint64) *Annotator {
	a := &Annotator{matching: m, finder: m.NewFinder()}
	if len(m.gpus) < 2 {
		return a
	}
	a.category = m.trace.Intern(dialect.CollectiveFlow)
	a.waitKey = m.trace.Intern(dialect.CollectiveWait)
	a.lastKey = m.trace.Intern(dialect.CameLast)
	for _, name := range Names(m.trace, m.gpus) {
		a.gpuNames = append(a.gpuNames, m.trace.Intern(name))
	}
	for _, c := range m.Collectives {
		a.firstArrows = append(a.firstArrows, usedIDs+1)
		usedIDs += uint64(len(c.Kernels) - 1)
	}
	return a
}

// Annotate returns the arguments and the arrows of a communication kernel, valid until the next
// call. It may change and append to arrows. Kernels that their input already ties get no more arrows.
func (a *Annotator) Annotate(e *event.Event, args event.Args, arrows []event.Arrow) (event.Args, []event.Arrow) {
	for i := range arrows {
		if own := &arrows[i]; a.isCollective(e, own) {
			own.Type, own.Category = event.CollectiveArrow, a.category
			if own.Start != e.Start { // Perfetto's format does not keep the direction
				own.Out = own.Start < e.Start
			}
		}
	}
	k := a.finder.Find(e)
	if k == nil || k.Collective == Unmatched {
		return args, arrows
	}
	c := &a.matching.Collectives[k.Collective]
	firstID, last := a.firstArrows[k.Collective], c.Last()
	switch {
	case k == last:
		for i, other := range c.Kernels[:len(c.Kernels)-1] {
			if !other.hasArrow || !last.hasArrow {
				arrows = append(arrows, a.arrow(other, firstID+uint64(i), true))
			}
		}
	case !k.hasArrow || !last.hasArrow:
		arrows = append(arrows, a.arrow(last, firstID+uint64(slices.Index(c.Kernels, k)), false))
	}

	a.scratch, a.args = a.scratch[:0], a.args[:0]
	a.scratch.AppendWithout(args, a.waitKey)
	a.args.AppendWithout(a.scratch, a.lastKey)
	a.args.Int(a.waitKey, a.matching.Wait(k))
	a.args.Name(a.lastKey, a.gpuNames[a.matching.gpuOf(last)])
	return a.args, arrows
}

// isCollective reports whether an arrow that the input holds is one that we wrote.
func (a *Annotator) isCollective(e *event.Event, own *event.Arrow) bool {
	isRightCategory := own.Category == 0 || own.Category == a.category
	return isRightCategory && own.Class == event.Communication && own.Track != e.Track && own.Start < e.End && e.Start < own.End
}

func (a *Annotator) arrow(other *Kernel, id uint64, out bool) event.Arrow {
	return event.Arrow{
		ID: id, Start: other.Start, End: other.End, Track: other.Track, Name: a.matching.names[other.call],
		Kind: event.Kernel, Class: event.Communication, Type: event.CollectiveArrow, Category: a.category, Out: out,
	}
}

// Names returns the shortest names that tell GPUs apart: "rank 3" if each has a rank of its
// own, else "GPU 1" if each has a number of its own, and else the process as well.
func Names(t *event.Trace, gpus []GPU) []string {
	byRank := func(gpu GPU) string {
		if rank := t.Processes[gpu.Process].Rank; rank != event.NoRank {
			return "rank " + strconv.Itoa(rank)
		}
		return ""
	}
	byDevice := func(gpu GPU) string { return t.Groups[gpu.Group].Label }
	byProcess := func(gpu GPU) string { return t.ProcessName(gpu.Process) + ", " + byDevice(gpu) }
	names := make([]string, len(gpus))
	for _, nameOf := range []func(GPU) string{byRank, byDevice, byProcess} {
		distinct := map[string]bool{}
		for i, gpu := range gpus {
			names[i] = nameOf(gpu)
			distinct[names[i]] = true
		}
		if len(distinct) == len(gpus) && !distinct[""] {
			break
		}
	}
	return names
}
