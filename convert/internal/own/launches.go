package own

import (
	"cmp"
	"context"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/convert/internal/scan"
	"github.com/traceconvert/trace-convert/convert/internal/store"
	"github.com/traceconvert/trace-convert/internal/classify"
	"github.com/traceconvert/trace-convert/internal/memo"
	"github.com/traceconvert/trace-convert/internal/spill"
)

// A launchRecord tells one end of a launch's arrow what the slices around the call say.
type launchRecord struct {
	start int64 // of the event at that end
	arrow uint64
	owner event.Owner
	class event.Class // the kernel's, if it is from the operator
}

func launchKey(r *launchRecord) spill.Key { return spill.Key{Hi: spill.Signed(r.start), Lo: r.arrow} }

// A launchNoter makes the records of one shard, and sums up the work of its steps.
type launchNoter struct {
	*Index
	records *spill.Sorter[launchRecord]
	host    *hostTracker
	classes *memo.Memo[event.StringID, event.Class] // by operator
}

func (x *Index) noteLaunches(ctx context.Context, shard *store.Shard, records *spill.Sorter[launchRecord]) error {
	n := launchNoter{
		Index: x, records: records, host: newHostTracker(x),
		classes: memo.New(func(name event.StringID) event.Class { return classify.OfOperator(x.stored.Trace.Strings[name]) }),
	}
	err := eachEvent(ctx, x.scanForLaunches(shard), n.note)
	records.Flush()
	return cmp.Or(err, records.Err())
}

// scanForLaunches leaves out all but ranges and calls where it can. The rest are needed for
// operators and modules, and for the operations that the step of a whole trace owns without a call.
func (x *Index) scanForLaunches(shard *store.Shard) *scan.Scanner {
	classes := &x.stored.Summary.Classes
	needsAll := classes[event.Operator]+classes[event.Module] > 0
	for track := shard.FirstTrack; track < shard.EndTrack && !needsAll; track++ {
		needsAll = x.defaultOwner(track).Step != 0
	}
	if needsAll {
		return scan.OfShard(x.stored, shard)
	}
	return scan.OfLaunchers(x.stored, shard)
}

func (n *launchNoter) note(it *store.Item) {
	if it.Kind.IsOperation() {
		if n.withOwners && event.Launcher(it.Arrows) == nil {
			n.addWork(n.defaultOwner(it.Track).Step, it.Track, it.Start, it.End)
		}
		return
	}
	if len(it.Arrows) == 0 && it.Kind != event.Range && it.Class != event.Operator && it.Class != event.Module {
		return // it neither launches nor owns
	}
	owner, _ := n.host.place(it)
	if !it.Kind.CanLaunch() {
		return
	}
	for i := range it.Arrows {
		if a := &it.Arrows[i]; isLaunch(a) {
			n.noteLaunch(it.Start, a, owner)
		}
	}
}

func (n *launchNoter) noteLaunch(callStart int64, work *event.Arrow, owner event.Owner) {
	class := n.classByOperator(work, owner.Operator)
	if class != 0 {
		n.records.Put(launchRecord{start: callStart, arrow: work.ID, owner: owner, class: class})
	}
	if class != 0 || n.withOwners && owner != n.defaultOwner(work.Track) {
		n.records.Put(launchRecord{start: work.Start, arrow: work.ID, owner: owner, class: class})
	}
	n.addWork(owner.Step, work.Track, work.Start, work.End)
}

// classByOperator returns zero if a kernel's class stays as it is.
func (n *launchNoter) classByOperator(work *event.Arrow, operator event.StringID) event.Class {
	if work.Class != event.Unclassified || operator == 0 {
		return 0
	}
	if class := n.classes.Get(operator); class != event.Unclassified {
		return class
	}
	return 0
}

// addWork adds an operation to the work of a step, if there is one.
func (x *Index) addWork(id event.StepID, track event.TrackID, start, end int64) {
	if id == 0 {
		return
	}
	t := x.stored.Trace
	step, gpu := &t.Steps[id-1], t.Tracks[track].Group
	at, found := slices.BinarySearchFunc(step.Work, gpu, func(w event.StepWork, gpu event.GroupID) int { return cmp.Compare(w.Group, gpu) })
	if !found {
		step.Work = slices.Insert(step.Work, at, event.StepWork{Group: gpu, Start: start, End: end})
	}
	w := &step.Work[at]
	w.Start, w.End = min(w.Start, start), max(w.End, end)
	w.Busy += end - start
	w.Operations++
}

// defaultOwner returns the owner of an operation that has no record.
func (x *Index) defaultOwner(track event.TrackID) event.Owner {
	return event.Owner{Step: x.steps[x.stored.Trace.Tracks[track].Process].wholeTrace}
}
