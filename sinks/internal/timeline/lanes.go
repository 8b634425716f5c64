package timeline

import "container/heap"

// Viewers drop or bend slices that partly overlap on one row. So a track is drawn
// on as many lanes as it takes for every two slices of a lane to nest or to follow
// each other, and no time is ever changed.

const (
	// maxDepth keeps nesting below the 255 levels at which Perfetto v47 stops.
	maxDepth = 250
	// searchedLanes are tried in turn. Trying all would take quadratic time when
	// thousands of slices overlap.
	searchedLanes = 16
)

// A box is a slice as lanes see it.
type box struct {
	start, end int64
	// anchored says that an arrow finds this slice by its start time, so nothing
	// within it may start at the same instant.
	anchored bool
	// empty says that an arrow finds this slice by a later time, so nothing may be within it.
	empty bool
}

// A lane is the stack of its slices that are still open, outermost first.
type lane []box

// take adds b if it nests in the lane or follows it.
func (l *lane) take(b box) bool {
	open := *l
	for len(open) > 0 && open[len(open)-1].overBy(b.start) {
		open = open[:len(open)-1]
	}
	*l = open
	if n := len(open); n > 0 {
		if parent := &open[n-1]; n == maxDepth || parent.empty || parent.end < b.end || parent.anchored && parent.start == b.start {
			return false
		}
	}
	open = append(open, box{})
	added := &open[len(open)-1] // filled in place, since a copy would wait for its own fields
	added.start, added.end, added.anchored, added.empty = b.start, b.end, b.anchored, b.empty
	*l = open
	return true
}

func (b *box) overBy(t int64) bool { return b.end <= t && (!b.anchored || b.start < t) }

// lanes places the slices of one track. They must come by start, longest first.
type lanes struct {
	all []lane
	// Lanes past the searched ones are taken again only by nesting in the one
	// last opened, or once they are empty.
	latest int
	busy   busyLanes
}

// place returns the lane for b.
func (ls *lanes) place(b box) int {
	for i := range searchedLanes {
		if i == len(ls.all) {
			ls.all = append(ls.all, nil)
		}
		if ls.all[i].take(b) {
			return i
		}
	}
	if ls.latest > 0 {
		if l := &ls.all[ls.latest]; !(*l)[0].overBy(b.start) && l.take(b) {
			return ls.latest
		}
	}
	if len(ls.busy) > 0 && ls.busy[0].outermost.overBy(b.start) {
		ls.latest = heap.Pop(&ls.busy).(busyLane).lane
	} else {
		ls.latest, ls.all = len(ls.all), append(ls.all, nil)
	}
	heap.Push(&ls.busy, busyLane{outermost: b, lane: ls.latest})
	ls.all[ls.latest] = append(ls.all[ls.latest][:0], b)
	return ls.latest
}

type busyLane struct {
	outermost box
	lane      int
}

// busyLanes is a heap, with the lane that ends first on top.
type busyLanes []busyLane

func (h busyLanes) Len() int           { return len(h) }
func (h busyLanes) Less(i, j int) bool { return h[i].outermost.end < h[j].outermost.end }
func (h busyLanes) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *busyLanes) Push(x any)        { *h = append(*h, x.(busyLane)) }

func (h *busyLanes) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
