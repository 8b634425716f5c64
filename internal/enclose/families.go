package enclose

import "github.com/traceconvert/trace-convert/convert/event"

// A familyTable holds the open ranges of a process whose ranges span threads. A call costs
// a step for each family that has an open range. The zero value is empty.
type familyTable struct {
	byName map[event.StringID]*familyRanges
	listed []*familyRanges // those that may have open ranges
}

// familyRanges holds the open ranges of one family, on all threads.
type familyRanges struct {
	ranges    tree[struct{}]
	latestEnd int64
	// latestEndOn has the same for each thread. The family has a range around a call of
	// that thread if the call ends no later.
	latestEndOn map[event.TrackID]int64
	isListed    bool
}

// open notes a range, and returns the tree that it must join.
func (t *familyTable) open(family event.StringID, track event.TrackID, end int64) *tree[struct{}] {
	f := t.byName[family]
	if f == nil {
		f = &familyRanges{latestEnd: end, latestEndOn: map[event.TrackID]int64{}}
		if t.byName == nil {
			t.byName = map[event.StringID]*familyRanges{}
		}
		t.byName[family] = f
	}
	if !f.isListed {
		f.isListed = true
		t.listed = append(t.listed, f)
	}
	f.latestEnd = max(f.latestEnd, end)
	if !f.reaches(track, end) {
		f.latestEndOn[track] = end
	}
	return &f.ranges
}

// reaches reports whether a range of the family on a thread lasts until end.
func (f *familyRanges) reaches(track event.TrackID, end int64) bool {
	latest, ok := f.latestEndOn[track]
	return ok && latest >= end
}

// credit gives the work of a call to the ranges around it, in each family that has none around
// it on the call's own thread. So they are all on other threads.
func (t *familyTable) credit(track event.TrackID, start, end int64, w Work) {
	stillOpen := t.listed[:0]
	for _, f := range t.listed {
		if f.latestEnd < start {
			f.isListed = false
			continue
		}
		stillOpen = append(stillOpen, f)
		if !f.reaches(track, end) {
			f.ranges.credit(end, w)
		}
	}
	t.listed = stillOpen
}
