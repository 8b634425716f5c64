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
	extdata   []byte // only for the driver's events

	// These hold what has not been used yet.
	samples  []sampleRow
	values   []counterValue
	streamed []storedValue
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
	d.arguments, d.extdata = d.arguments[:0], d.extdata[:0]
	d.samples, d.values, d.streamed = d.samples[:0], d.values[:0], d.streamed[:0]
	for info := s.events.take(id); info != nil; info = s.events.take(id) {
		d.eventInfo, d.listed = *info, true
		d.extdata = append(d.extdata[:0], s.events.tail...)
	}
	for s.arguments.take(id) != nil {
		d.arguments = append(d.arguments, s.arguments.tail...)
	}
	hasSamples := s.samples.nextKey() == id
	for v := s.values.take(id); v != nil; v = s.values.take(id) {
		if v.sample > 0 && hasSamples && d.driverKind == notFromDriver {
			d.streamed = append(d.streamed, *v)
			continue
		}
		if v.sample > 0 && !hasSamples {
			s.Input.Flaw(valuesWithNoSample)
		}
		d.values = append(d.values, v.counterValue)
	}
}

// takeSamples emits the event's samples, unless they are the times of streamed values.
func (s *rocpdSet) takeSamples(id int64, d *eventDetails) {
	hasValues := len(d.values)+len(d.streamed) > 0 && d.driverKind == notFromDriver
	for r := s.samples.take(id); r != nil; r = s.samples.take(id) {
		if hasValues {
			d.samples = append(d.samples, *r)
		} else {
			s.emitInstant(r, d)
		}
	}
	if len(d.samples) > 0 && len(d.streamed) == 0 {
		s.emitTelemetry(d)
	}
}

func (s *rocpdSet) emitRecords(id int64, d *eventDetails) {
	s.takeSamples(id, d)
	agent := int64(absent)
	for r := s.regions.take(id); r != nil; r = s.regions.take(id) {
		s.emitRegion(r, d)
	}
	for r := s.kernels.take(id); r != nil; r = s.kernels.take(id) {
		agent = r.Agent
		s.emitKernel(r, d)
	}
	if len(d.streamed) > 0 {
		s.emitStreamed(d, agent)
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
	if d.driverKind != notFromDriver {
		s.emitFromDriver(s.process(r.PID), times, s.name(r.Name), d)
		return
	}
	s.Args = append(s.Args, d.arguments...)
	s.sumCounters(d)
	s.Args = s.sums.moveTo(s.Args)
	s.process(r.PID).emitRegion(&region{span: times, thread: s.thread(r.TID), category: d.category, name: s.name(r.Name), message: d.message})
}

func (s *rocpdSet) emitInstant(r *sampleRow, d *eventDetails) {
	track := s.tracks[r.Track]
	times := s.spanOf(sqlite.Instant(r.Timestamp), d)
	name := cmp.Or(s.trackName(r), d.category) // the operation for OpenMP, and otherwise the category
	if d.driverKind != notFromDriver {
		s.emitFromDriver(s.processOf(track), times, name, d)
		return
	}
	s.Args = append(s.Args, d.arguments...)
	s.processOf(track).emitRegion(&region{span: times, thread: s.thread(track.TID), category: d.category, name: name, message: d.message})
}

func (s *rocpdSet) emitKernel(r *kernelRow, d *eventDetails) {
	p := s.process(r.PID)
	kernel := dispatch{
		span:      s.spanOf(r.Span, d),
		symbol:    p.symbolOf(&s.symbols, r.Symbol),
		graphNode: graphNode{graph: r.Graph, node: r.Node},
		id:        r.Dispatch,
		agent:     r.Agent,
		queue:     r.Queue.Or(absent),
		stream:    r.Stream.Or(absent),
		grid:      [3]int64{r.GridX, r.GridY, r.GridZ},
		workgroup: [3]int64{r.WorkgroupX, r.WorkgroupY, r.WorkgroupZ},
		lds:       r.LDS,
		scratch:   r.Scratch,
	}
	if r.Rename != 0 && s.renamesKernels[r.PID] {
		kernel.rename = s.strings.get(r.Rename)
	}
	s.sumCounters(d)
	s.sums.declare(s.Recorder)
	d.arguments = s.sums.moveTo(d.arguments)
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

func (s *rocpdSet) trackName(r *sampleRow) event.StringID {
	return s.strings.get(s.tracks[r.Track].Name)
}

// processOf returns the process of a track, or the first if the track names none.
func (s *rocpdSet) processOf(track trackRow) *process { return s.process(cmp.Or(track.PID, s.firstID)) }
