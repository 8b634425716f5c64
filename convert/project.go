package convert

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/internal/enclose"
	"github.com/traceconvert/trace-convert/internal/memo"
	"github.com/traceconvert/trace-convert/internal/spill"
)

// An outline is as much of a range, or of a call's work on one GPU, as
// projection needs.
type outline struct {
	start, end int64
	thread     event.TrackID
	label      rangeLabel   // of a range
	work       enclose.Work // of a call
}

type rangeLabel struct{ name, domain event.StringID }

func (o *outline) isCall() bool { return o.work.Operations > 0 }

// outlineKey orders by start, ranges before calls, and then longest first.
func outlineKey(o *outline) spill.Key {
	key := spill.Key{Hi: spill.Signed(o.start), Lo: math.MaxInt64 - uint64(o.end-o.start)}
	if o.isCall() {
		key.Lo |= 1 << 63
	}
	return key
}

func (p *pipeline) outlineRange(it *item) {
	p.nesting.Put(outline{start: it.Start, end: it.End, thread: it.Track, label: rangeLabel{it.Name, it.Domain}})
}

func (p *pipeline) outlineCall(it *item) {
	// A call with arrows of its own can come before its process's ranges are read.
	if !p.census.processes[it.process].hasRanges && p.census.highestArrow == 0 {
		return
	}
	var gpus [4]enclose.Work
	for _, w := range enclose.Launched(gpus[:0], it.arrows, p.gpuOf) {
		p.nesting.Put(outline{start: it.Start, end: it.End, thread: it.Track, work: w})
	}
}

func (p *pipeline) gpuOf(track event.TrackID) uint32 { return uint32(p.trace.Tracks[track].Group) }

// An opened range knows its place among all ranges.
type opened struct {
	nth    uint64
	label  rangeLabel
	thread event.TrackID
	times  extent
}

type projection struct {
	nth   uint64
	label rangeLabel
	work  enclose.Work
}

// project adds, for each range and each GPU on which it launched work, a slice
// from the first start to the last end of that work.
func (p *pipeline) project() error {
	p.progress.begin(projectShare)
	// Ranges close from the inside out. Putting them back in the order of their
	// opening keeps a parent around a child that has the very same work.
	projections := spill.New(p.budget, func(r *projection) spill.Key { return spill.Key{Hi: r.nth} })
	defer projections.Close()
	err := p.sweepRanges(func(r opened, work []enclose.Work) {
		p.landmarks.note(r.label.name, r.thread, r.times, work)
		for _, w := range work {
			if w.Site != 0 && !p.census.processes[p.trace.Groups[w.Site].Process].projected {
				projections.Put(projection{r.nth, r.label, w})
			}
		}
	})
	if err != nil {
		return err
	}
	operations, busy := p.trace.Intern("operations"), p.trace.Intern("gpu time (ns)")
	rows := memo.New(func(g event.GroupID) event.TrackID {
		return p.trace.GroupTrack(g, event.RangesTrack, dialect.RangesRow)
	})
	it := item{Event: &event.Event{Kind: event.GPURange}}
	for r, _ := projections.Next(); r != nil; r, _ = projections.Next() {
		it.Start, it.End, it.Track, it.Name, it.Domain = r.work.Start, r.work.End, rows.Get(event.GroupID(r.work.Site)), r.label.name, r.label.domain
		it.process, it.args = p.trace.Groups[r.work.Site].Process, it.args[:0]
		it.args.Int(operations, r.work.Operations)
		it.args.Int(busy, r.work.Busy)
		p.ordered.push(&it)
	}
	p.census.grow(p.trace)
	return projections.Close()
}

func (p *pipeline) sweepRanges(closed func(opened, []enclose.Work)) error {
	sweep := enclose.NewSweep(p.trace, closed)
	for n := uint64(0); ; n++ {
		o, _ := p.nesting.Next()
		if o == nil {
			break
		}
		if o.isCall() {
			sweep.Credit(o.thread, o.start, o.end, o.work)
		} else {
			sweep.Open(o.thread, o.start, o.end, opened{n, o.label, o.thread, extent{o.start, o.end}})
		}
		if n%progressInterval == 0 {
			if err := cmp.Or(p.err(), p.progress.step(0, 1)); err != nil {
				return err
			}
		}
	}
	sweep.Finish()
	derives := slices.ContainsFunc(p.census.processes, func(c processCensus) bool { return c.hasRanges && !c.projected })
	if largeShare := sweep.Strays*5 > sweep.Total; largeShare && derives && !p.job.AcrossThreads {
		p.trace.Notes = append(p.trace.Notes, fmt.Sprintf("%d%% of the GPU operations were launched from a thread with no open range, "+
			"as PyTorch does in backward; --project process credits them to the ranges of the other threads", 100*sweep.Strays/sweep.Total))
	}
	return p.nesting.Close()
}
