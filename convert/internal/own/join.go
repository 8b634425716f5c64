package own

import (
	"cmp"
	"math"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/convert/internal/store"
	"github.com/traceconvert/trace-convert/internal/spill"
)

// A Join gives the events of one scan what the index knows of them.
type Join struct {
	index   *Index
	host    *hostTracker
	records *spill.Reader[launchRecord]
	next    *launchRecord // nil after the last

	// due has the records of the events that start at dueStart, by arrow.
	due      []launchRecord
	dueStart int64
}

// Join starts a join. It returns nil if there is nothing to tell.
func (x *Index) Join() *Join {
	if !x.withOwners && !x.classifies {
		return nil
	}
	j := &Join{index: x, host: newHostTracker(x), dueStart: math.MinInt64}
	var parts []spill.Part[launchRecord]
	for _, sorter := range x.launches {
		if sorter != nil {
			parts = append(parts, spill.Part[launchRecord]{Sorter: sorter})
		}
	}
	if len(parts) > 0 {
		j.records = spill.Merge(parts...)
		j.next, _, _ = j.records.Next()
	}
	return j
}

// Place takes the scan's next event. It completes the class of a kernel, on the kernel and on
// its call's arrow. If the index has owners, it returns the event's owner and nesting.
func (j *Join) Place(it *store.Item) (owner event.Owner, nesting event.Nesting) {
	if it.Kind.IsOperation() {
		return j.placeOperation(it), nesting
	}
	if j.index.classifies && it.Kind.CanLaunch() {
		j.classifyArrows(it)
	}
	if !j.index.withOwners {
		return owner, nesting
	}
	return j.host.place(it)
}

func (j *Join) placeOperation(it *store.Item) event.Owner {
	if call := event.Launcher(it.Arrows); call != nil {
		if r := j.find(it.Start, call.ID); r != nil {
			it.Class = cmp.Or(r.class, it.Class)
			return r.owner
		}
	}
	if !j.index.withOwners {
		return event.Owner{}
	}
	return j.index.defaultOwner(it.Track)
}

func (j *Join) classifyArrows(call *store.Item) {
	for i := range call.Arrows {
		a := &call.Arrows[i]
		if !isLaunch(a) || a.Class != event.Unclassified {
			continue
		}
		if r := j.find(call.Start, a.ID); r != nil {
			a.Class = cmp.Or(r.class, a.Class)
		}
	}
}

// find returns the record for an arrow of an event, or nil. Starts must not fall.
func (j *Join) find(start int64, arrow uint64) *launchRecord {
	if start != j.dueStart {
		j.due, j.dueStart = j.due[:0], start
		for ; j.next != nil && j.next.start <= start; j.next, _, _ = j.records.Next() {
			if j.next.start == start {
				j.due = append(j.due, *j.next)
			}
		}
	}
	at, found := slices.BinarySearchFunc(j.due, arrow, func(r launchRecord, arrow uint64) int { return cmp.Compare(r.arrow, arrow) })
	if !found {
		return nil
	}
	return &j.due[at]
}

// Err returns the first failure to read the records. A nil join has none.
func (j *Join) Err() error {
	if j == nil || j.records == nil {
		return nil
	}
	return j.records.Err()
}
