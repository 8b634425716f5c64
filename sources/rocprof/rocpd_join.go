package rocprof

import (
	"cmp"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
)

// eventDetails is what the tables without times say of one event.
type eventDetails struct {
	eventInfo
	listed    bool
	arguments event.Args
	values    []counterValue // those that no record has used yet
}

// join walks all tables in step, one event id at a time, and emits their records.
func (s *rocpdSet) join() error {
	const progressInterval = 1 << 14
	s.storeArguments()
	var details eventDetails
	for n := 0; ; n++ {
		id := s.nextEvent()
		if id == noKey {
			break
		}
		s.takeDetails(id, &details)
		s.emitRecords(id, &details)
		if n%progressInterval == 0 {
			if err := s.Progress(0, 0); err != nil {
				return err
			}
		}
	}
	for _, p := range s.order {
		if err := p.finish(); err != nil {
			return err
		}
	}
	return s.storedTables.close()
}

func (s *rocpdSet) takeDetails(id int64, d *eventDetails) {
	d.eventInfo, d.listed = eventInfo{}, false
	d.arguments, d.values = d.arguments[:0], d.values[:0]
	for info := s.events.take(id); info != nil; info = s.events.take(id) {
		d.eventInfo, d.listed = *info, true
	}
	for s.arguments.take(id) != nil {
		d.arguments = append(d.arguments, s.arguments.tail...)
	}
	for v := s.values.take(id); v != nil; v = s.values.take(id) {
		d.values = append(d.values, *v)
	}
}

func (s *rocpdSet) emitRecords(id int64, d *eventDetails) {
	isTelemetry := len(d.values) > 0
	for r := s.samples.take(id); r != nil; r = s.samples.take(id) {
		// All values of one instant can share an event, with a sample for each.
		if isTelemetry {
			s.emitTelemetry(r, d)
		} else {
			s.emitInstant(r, d)
		}
	}
	for r := s.regions.take(id); r != nil; r = s.regions.take(id) {
		s.emitRegion(r, d)
	}
	for r := s.kernels.take(id); r != nil; r = s.kernels.take(id) {
		s.emitKernel(r, d)
	}
	for r := s.copies.take(id); r != nil; r = s.copies.take(id) {
		s.emitCopy(r, d)
	}
	for r := s.allocations.take(id); r != nil; r = s.allocations.take(id) {
		a := r.allocation
		a.span = s.spanOf(r.times, d)
		s.process(r.pid).addAllocation(&a)
	}
	for r := s.graphLaunches.take(id); r != nil; r = s.graphLaunches.take(id) {
		s.emitGraphLaunch(r, d)
	}
	if len(d.values) > 0 {
		s.Input.Lose("counter values that belong to no record", int64(len(d.values)))
	}
}

// spanOf returns a record's times with its event's correlation id, or nothing if a time is missing.
func (s *rocpdSet) spanOf(times sqlite.Span, d *eventDetails) span {
	if !d.listed {
		s.Input.Flaw("records whose event is not listed")
	}
	if times.Start == sqlite.Null || times.End == sqlite.Null {
		return span{}
	}
	return span{start: int64(times.Start), end: int64(times.End), correlation: d.stack}
}

func (s *rocpdSet) emitRegion(r *regionRow, d *eventDetails) {
	times := s.spanOf(r.Span, d)
	s.Args = append(s.Args, d.arguments...)
	s.Args = s.moveCounters(s.Args, d)
	s.process(r.PID).emitRegion(&region{span: times, thread: s.thread(r.TID), category: d.category, name: s.name(r.Name), message: d.message})
}

func (s *rocpdSet) emitInstant(r *sampleRow, d *eventDetails) {
	track := s.tracks[r.Track]
	times := s.spanOf(sqlite.Instant(r.Timestamp), d)
	s.Args = append(s.Args, d.arguments...)
	s.processOf(track).emitRegion(&region{span: times, thread: s.thread(track.TID), category: d.category, name: d.category, message: d.message})
}

func (s *rocpdSet) emitKernel(r *kernelRow, d *eventDetails) {
	p := s.process(r.PID)
	kernel := dispatch{
		span:      s.spanOf(r.Span, d),
		symbol:    p.symbolOf(s.symbols, r.Symbol),
		graphNode: graphNode{graph: r.Graph, node: r.Node},
		rename:    s.strings[r.Rename],
		id:        r.Dispatch,
		agent:     r.Agent,
		queue:     r.Queue.Or(absent),
		stream:    r.Stream.Or(absent),
		grid:      [3]int64{r.GridX, r.GridY, r.GridZ},
		workgroup: [3]int64{r.WorkgroupX, r.WorkgroupY, r.WorkgroupZ},
		lds:       r.LDS,
		scratch:   r.Scratch,
	}
	d.arguments = s.moveCounters(d.arguments, d)
	p.emitDispatch(&kernel, d.arguments)
}

func (s *rocpdSet) emitCopy(r *copyRow, d *eventDetails) {
	s.process(r.PID).emitTransfer(&transfer{
		span:      s.spanOf(r.Span, d),
		graphNode: graphNode{graph: r.Graph, node: r.Node},
		operation: s.name(r.Name),
		from:      r.From.Or(absent),
		to:        r.To.Or(absent),
		stream:    r.Stream.Or(absent),
		bytes:     r.Size.Or(absent),
	})
}

func (s *rocpdSet) emitGraphLaunch(r *graphLaunchRow, d *eventDetails) {
	p := s.process(r.PID)
	p.addIfPositive(p.keys.kernels, r.Kernels)
	p.addIfPositive(p.keys.Graph, r.Graph)
	p.emit(s.spanOf(r.Span, d), event.Event{Kind: event.Other, Name: p.names.graphLaunch, Track: p.threads.Get(s.thread(r.TID))})
}

func (s *rocpdSet) counter(id int64) counterInfo {
	c, listed := s.counters[id]
	if !listed {
		name := unlistedCounter(s.Recorder, id)
		return counterInfo{name: name, nameWithUnits: name, agent: absent}
	}
	return c
}

// moveCounters uses up the event's values, and appends their sums as arguments.
func (s *rocpdSet) moveCounters(args event.Args, d *eventDetails) event.Args {
	for _, v := range d.values {
		s.sums.add(s.counter(v.counter).name, v.value)
	}
	d.values = d.values[:0]
	return s.sums.moveTo(args)
}

// emitTelemetry uses up the event's values as points of counters.
func (s *rocpdSet) emitTelemetry(r *sampleRow, d *eventDetails) {
	p := s.processOf(s.tracks[r.Track])
	time := r.Timestamp.Or(0)
	for _, v := range d.values {
		c := s.counter(v.counter)
		track := p.trackAt(p.places.Get(c.agent), event.CounterTrack, c.nameWithUnits)
		p.emit(span{start: time, end: time}, event.Event{Kind: event.Counter, Name: c.nameWithUnits, Track: track, Value: v.value})
	}
	d.values = d.values[:0]
}

// processOf returns the process of a track, or the first if the track names none.
func (s *rocpdSet) processOf(track trackRow) *process { return s.process(cmp.Or(track.PID, s.firstID)) }
