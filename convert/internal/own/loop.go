package own

import (
	"cmp"
	"container/heap"
	"maps"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/convert/internal/store"
)

// libraryPrefixes begin the names of the ranges that libraries make outside any NVTX domain.
var libraryPrefixes = []string{
	"nccl", "rccl", "gloo:", "ucc:", "mpi:",
	"Optimizer.", "DistributedDataParallel.", "DataParallel.", "FullyShardedDataParallel.", "FSDP::", "enumerate(DataLoader)#",
	"Torch-Compiled Region", "## Call CompiledFxGraph",
}

// isLibraryRange reports whether a range is a library's own. Libraries have NVTX domains of
// their own, so a range in one counts as theirs unless it has a running number.
func isLibraryRange(t *event.Trace, e *event.Event) bool {
	if e.Domain != 0 && t.Family(e.Name) == e.Name {
		return true
	}
	return slices.ContainsFunc(libraryPrefixes, func(prefix string) bool { return strings.HasPrefix(t.Strings[e.Name], prefix) })
}

// A loopFinder finds each process's main loop: the outermost family that repeats and owns over
// half of the launches. Here a family owns as steps do, whatever starts inside one of its ranges.
type loopFinder struct {
	trace     *event.Trace
	processes []processFamilies
}

// processFamilies is what a loopFinder knows of one process.
type processFamilies struct {
	byName   map[event.StringID]*familyCount
	open     openFamilies
	launches int64 // so far
	openings int64 // the number of times that a family has become open
}

// A familyCount sums up the ranges of one family in one process.
type familyCount struct {
	name     event.StringID
	firstEnd int64 // the earliest end of its ranges
	repeats  bool  // a range began after that
	// launches counts those that it owns. While it is open, the process's count is to be added.
	launches int64
	// outermost counts the launches around which it had been open the longest.
	outermost int64

	isOpen  bool
	end     int64 // the latest of its ranges so far
	opening int64 // the process's count when it last became open
	place   int   // in the heap
}

func newLoopFinder(t *event.Trace) *loopFinder {
	return &loopFinder{trace: t, processes: make([]processFamilies, len(t.Processes))}
}

func (l *loopFinder) processOf(e *event.Event) *processFamilies {
	return &l.processes[l.trace.Tracks[e.Track].Process]
}

// canBeTurn reports whether an event may be a turn of a main loop.
func (l *loopFinder) canBeTurn(e *event.Event) bool {
	return canBeStep(l.trace, e) && e.Class != event.Operator && !isLibraryRange(l.trace, e)
}

// count takes the next range or call of the first pass.
func (l *loopFinder) count(it *store.Item) {
	p := l.processOf(&it.Event)
	p.closeEnded(it.Start)
	if l.canBeTurn(&it.Event) {
		f := p.family(l.trace.Family(it.Name), it.End)
		f.repeats = f.repeats || f.opening > 0 && it.Start >= f.firstEnd
		f.firstEnd = min(f.firstEnd, it.End)
		p.openUntil(f, it.End)
	}
	p.launches += countLaunches(it.Arrows)
}

// keepCandidates ends the first pass. It keeps, for the wanted processes, the families that
// repeat and own over half of the launches, and returns the most that any process has.
func (l *loopFinder) keepCandidates(wanted func(event.ProcessID) bool) (most int) {
	for id := range l.processes {
		p := &l.processes[id]
		for len(p.open) > 0 {
			p.closeFirst()
		}
		maps.DeleteFunc(p.byName, func(_ event.StringID, f *familyCount) bool {
			return !f.repeats || 2*f.launches <= p.launches || !wanted(event.ProcessID(id))
		})
		most = max(most, len(p.byName))
	}
	return most
}

// countOutermost takes the next range or call of a second pass, for a choice among candidates.
func (l *loopFinder) countOutermost(it *store.Item) {
	p := l.processOf(&it.Event)
	p.closeEnded(it.Start)
	if l.isKept(&it.Event) {
		p.openUntil(p.byName[l.trace.Family(it.Name)], it.End)
	}
	if n := countLaunches(it.Arrows); n > 0 && len(p.open) > 0 {
		slices.MinFunc(p.open, func(a, b *familyCount) int { return cmp.Compare(a.opening, b.opening) }).outermost += n
	}
}

// keepOutermost keeps one candidate in each process that has any.
func (l *loopFinder) keepOutermost() {
	for id := range l.processes {
		p := &l.processes[id]
		if len(p.byName) < 2 {
			continue
		}
		best := slices.MinFunc(slices.Collect(maps.Values(p.byName)), func(a, b *familyCount) int {
			return cmp.Or(cmp.Compare(b.outermost, a.outermost), cmp.Compare(l.trace.Strings[a.name], l.trace.Strings[b.name]))
		})
		p.byName = map[event.StringID]*familyCount{best.name: best}
	}
}

// isKept reports whether an event is a range of a family that is still a candidate.
func (l *loopFinder) isKept(e *event.Event) bool {
	return e.Kind == event.Range && l.processOf(e).byName[l.trace.Family(e.Name)] != nil && l.canBeTurn(e)
}

func countLaunches(arrows []event.Arrow) (n int64) {
	for i := range arrows {
		if isLaunch(&arrows[i]) {
			n++
		}
	}
	return n
}

// family returns the count of a family. If it is new, end is that of its first range.
func (p *processFamilies) family(name event.StringID, end int64) *familyCount {
	f := p.byName[name]
	if f == nil {
		if p.byName == nil {
			p.byName = map[event.StringID]*familyCount{}
		}
		f = &familyCount{name: name, firstEnd: end}
		p.byName[name] = f
	}
	return f
}

func (p *processFamilies) openUntil(f *familyCount, end int64) {
	if f.isOpen {
		f.end = max(f.end, end)
		heap.Fix(&p.open, f.place)
		return
	}
	p.openings++
	f.isOpen, f.end, f.opening = true, end, p.openings
	f.launches -= p.launches
	heap.Push(&p.open, f)
}

func (p *processFamilies) closeEnded(time int64) {
	for len(p.open) > 0 && p.open[0].end <= time {
		p.closeFirst()
	}
}

func (p *processFamilies) closeFirst() {
	f := p.open[0]
	heap.Pop(&p.open)
	f.isOpen = false
	f.launches += p.launches
}

// openFamilies is a heap of the families that have an open range, by their ends.
type openFamilies []*familyCount

func (h *openFamilies) Len() int           { return len(*h) }
func (h *openFamilies) Less(i, j int) bool { return (*h)[i].end < (*h)[j].end }

func (h *openFamilies) Swap(i, j int) {
	list := *h
	list[i], list[j] = list[j], list[i]
	list[i].place, list[j].place = i, j
}

func (h *openFamilies) Push(value any) {
	if f, ok := value.(*familyCount); ok {
		f.place = len(*h)
		*h = append(*h, f)
	}
}

func (h *openFamilies) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
