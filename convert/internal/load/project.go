package load

import (
	"cmp"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/convert/internal/store"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/internal/enclose"
	"github.com/traceconvert/trace-convert/internal/memo"
	"github.com/traceconvert/trace-convert/internal/parallel"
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

// A sweepStep is a range, or else the work of a call on one GPU.
type sweepStep struct {
	isRange bool
	// record has only the thread and the times if it is of a call.
	record rangeRecord
	work   enclose.Work
}

// feed gives the sweep all ranges and calls. It reads them on one core and sweeps on another.
func (p *projector) feed(sweep *enclose.Sweep[rangeRecord], check checkpoint) error {
	sweeper := parallel.NewPipeline(func(steps *[]sweepStep) error {
		for i := range *steps {
			p.take(sweep, &(*steps)[i])
		}
		return nil
	})
	defer sweeper.Close()
	reader := launcherReader{projector: p, pass: p.shard.Launchers.Read()}
	for !reader.hasEnded {
		err := sweeper.Submit(func(steps *[]sweepStep) { *steps = reader.appendSteps((*steps)[:0]) })
		if err := cmp.Or(err, check(reader.count, p.shard.Launchers.Len())); err != nil {
			return err
		}
	}
	if err := sweeper.Close(); err != nil {
		return err
	}
	sweep.Finish()
	return reader.pass.Err()
}

func (p *projector) take(sweep *enclose.Sweep[rangeRecord], step *sweepStep) {
	switch r := &step.record; {
	case !step.isRange:
		sweep.Credit(r.thread, r.times.Start, r.times.End, step.work)
	case r.encloses:
		sweep.OpenRange(&event.Event{Track: r.thread, Start: r.times.Start, End: r.times.End, Name: r.name}, *r)
	default:
		p.noteNamed(*r, nil)
	}
}

// A launcherReader turns a shard's ranges and calls into the steps of a sweep.
type launcherReader struct {
	*projector
	pass     store.Pass
	count    int64
	hasEnded bool

	item store.Item
	work []enclose.Work
}

// appendSteps appends the steps of the next events.
func (l *launcherReader) appendSteps(steps []sweepStep) []sweepStep {
	const eventsAtOnce = 1024
	gpuOf := func(track event.TrackID) uint32 { return uint32(l.trace.Tracks[track].Group) }
	it := &l.item
	for range eventsAtOnce {
		if _, ok := l.pass.Next(it); !ok {
			l.hasEnded = true
			break
		}
		record := rangeRecord{nth: uint64(l.count), name: it.Name, domain: it.Domain, thread: it.Track, times: store.Extent{Start: it.Start, End: it.End}}
		l.count++
		if it.Kind == event.Range {
			record.encloses = enclose.Encloses(&it.Event)
			steps = append(steps, sweepStep{isRange: true, record: record})
		}
		if len(it.Arrows) > 0 && l.hasRanges[l.trace.Tracks[it.Track].Process] {
			l.work = enclose.Launched(l.work[:0], it.Arrows, gpuOf)
			for _, w := range l.work {
				steps = append(steps, sweepStep{record: record, work: w})
			}
		}
	}
	return steps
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
