package load

import (
	"cmp"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/convert/internal/store"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/internal/enclose"
	"github.com/traceconvert/trace-convert/internal/memo"
	"github.com/traceconvert/trace-convert/internal/spill"
)

// A projector adds, for each range and each GPU on which it launched work, a slice from
// the first start to the last end of that work. It also finds the ranges that the job names.
type projector struct {
	trace   *event.Trace
	summary *store.Summary
	shard   *store.Shard

	// These are by process. An input that brought projected ranges keeps its own.
	hasRanges, hasProjections []bool
	derives                   bool // some process has the first and not the second
}

// A rangeRecord is a range whose work is being gathered.
type rangeRecord struct {
	nth          uint64 // its place among the ranges, by start
	name, domain event.StringID
	thread       event.TrackID
	encloses     bool
	times        store.Extent
}

// A projection is a range's work on one GPU.
type projection struct {
	nth          uint64
	name, domain event.StringID
	work         enclose.Work
}

func newProjector(t *event.Trace, summary *store.Summary, shard *store.Shard, firstTrack event.TrackID) *projector {
	p := &projector{
		trace: t, summary: summary, shard: shard,
		hasRanges: make([]bool, len(t.Processes)), hasProjections: make([]bool, len(t.Processes)),
	}
	for id := int(firstTrack); id < len(t.Tracks); id++ {
		process, track := t.Tracks[id].Process, &summary.Tracks[id]
		p.hasRanges[process] = p.hasRanges[process] || track.HasRanges
		p.hasProjections[process] = p.hasProjections[process] || track.HasProjectedRanges
	}
	for process, hasRanges := range p.hasRanges {
		p.derives = p.derives || hasRanges && !p.hasProjections[process]
	}
	return p
}

func (p *projector) run(budget *spill.Budget, check checkpoint) error {
	if !p.derives && !p.summary.Ranges.AnyWanted() {
		return nil
	}
	if slices.ContainsFunc(p.trace.Processes, func(process event.Process) bool { return process.RangesSpanThreads }) {
		p.summary.Families.Apply(p.trace) // as far as they are known; later inputs may add to them
	}
	// Ranges close from the inside out. Putting them back in the order of their
	// opening keeps a parent around a child that has the very same work.
	projections := spill.New(budget, func(r *projection) spill.Key { return spill.Key{Hi: r.nth} })
	defer projections.Close()
	sweep := enclose.NewSweep(p.trace, func(r rangeRecord, work []enclose.Work) {
		p.noteNamed(r, work)
		for _, w := range work {
			if w.Site != 0 && !p.hasProjections[p.trace.Groups[w.Site].Process] {
				projections.Put(projection{nth: r.nth, name: r.name, domain: r.domain, work: w})
			}
		}
	})
	if err := p.feed(sweep, check); err != nil {
		return err
	}
	if p.derives {
		p.summary.Launches += sweep.Total
		p.summary.Strays += sweep.Strays
	}
	p.emit(projections)
	return projections.Close()
}

// feed gives the sweep all ranges and calls.
func (p *projector) feed(sweep *enclose.Sweep[rangeRecord], check checkpoint) error {
	gpuOf := func(track event.TrackID) uint32 { return uint32(p.trace.Tracks[track].Group) }
	pass := p.shard.Launchers.Read()
	var it store.Item
	var work []enclose.Work
	for n := int64(0); ; n++ {
		if _, ok := pass.Next(&it); !ok {
			break
		}
		if it.Kind == event.Range {
			r := rangeRecord{nth: uint64(n), name: it.Name, domain: it.Domain, thread: it.Track, times: store.Extent{Start: it.Start, End: it.End}}
			r.encloses = enclose.Encloses(&it.Event)
			if r.encloses {
				sweep.OpenRange(&it.Event, r)
			} else {
				p.noteNamed(r, nil)
			}
		}
		if len(it.Arrows) > 0 && p.hasRanges[p.trace.Tracks[it.Track].Process] {
			work = enclose.Launched(work[:0], it.Arrows, gpuOf)
			for _, w := range work {
				sweep.Credit(it.Track, it.Start, it.End, w)
			}
		}
		if n%checkInterval == 0 {
			if err := check(n, p.shard.Launchers.Len()); err != nil {
				return err
			}
		}
	}
	sweep.Finish()
	return cmp.Or(pass.Err(), check(0, 0))
}

func (p *projector) noteNamed(r rangeRecord, work []enclose.Work) {
	if named := &p.summary.Ranges; named.AnyWanted() {
		named.Note(p.trace, store.NamedRange{Name: r.name, Track: r.thread, Encloses: r.encloses, Times: r.times, Work: work})
	}
}

func (p *projector) emit(projections *spill.Sorter[projection]) {
	operations, busy := p.trace.Intern("operations"), p.trace.Intern("gpu time (ns)")
	rows := memo.New(func(g event.GroupID) event.TrackID {
		return p.trace.GroupTrack(g, event.RangesTrack, dialect.RangesRow)
	})
	var args event.Args
	for r, _ := projections.Next(); r != nil; r, _ = projections.Next() {
		args = args[:0]
		args.Int(operations, r.work.Operations)
		args.Int(busy, r.work.Busy)
		p.shard.Push(&event.Event{
			Kind: event.GPURange, Start: r.work.Start, End: r.work.End,
			Track: rows.Get(event.GroupID(r.work.Site)), Name: r.name, Domain: r.domain,
		}, args, nil)
	}
}
