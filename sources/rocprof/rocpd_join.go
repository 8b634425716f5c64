package rocprof

import (
	"cmp"
	"fmt"
	"math"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/spill"
	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
)

// A byEvent is a table's rows, sorted by event id.
type byEvent[T any] struct {
	*spill.Sorter[keyed[T]]
	head    *keyed[T]
	tail    []byte
	pending bool // head is yet to be read
}

type keyed[T any] struct {
	row   T
	event int64
}

func newByEvent[T any](b *spill.Budget) *byEvent[T] {
	return &byEvent[T]{Sorter: spill.New(b, func(k *keyed[T]) spill.Key { return spill.Key{Hi: spill.Signed(k.event)} }), pending: true}
}

func (b *byEvent[T]) put(event int64, row T) { b.Put(keyed[T]{row, event}) }

// noEvent is the next id of a table that has no more rows.
const noEvent = math.MaxInt64

func (b *byEvent[T]) next() int64 {
	if b.pending {
		b.head, b.tail = b.Next()
		b.pending = false
	}
	if b.head == nil {
		return noEvent
	}
	return min(b.head.event, noEvent-1)
}

// take returns the next row if it belongs to the event, and otherwise nil.
func (b *byEvent[T]) take(event int64) *T {
	if b.next() != event {
		return nil
	}
	b.pending = true
	return &b.head.row
}

// A joined is what the tables without times say of one event.
type joined struct {
	eventInfo
	listed    bool
	arguments event.Args
	values    []valueRow
}

// join walks all tables in step, one event id at a time.
func (s *rocpdSet) join() error {
	s.storeArguments()
	var j joined
	for n := 0; ; n++ {
		id := min(s.events.next(), s.arguments.next(), s.values.next(), s.regions.next(), s.samples.next(),
			s.kernels.next(), s.copies.next(), s.allocations.next(), s.graphs.next())
		if id == noEvent {
			break
		}
		j = joined{arguments: j.arguments[:0], values: j.values[:0]}
		for info := s.events.take(id); info != nil; info = s.events.take(id) {
			j.eventInfo, j.listed = *info, true
		}
		for s.arguments.take(id) != nil {
			j.arguments = append(j.arguments, s.arguments.tail...)
		}
		for v := s.values.take(id); v != nil; v = s.values.take(id) {
			j.values = append(j.values, *v)
		}
		s.emitRows(id, &j)
		if n%(1<<14) == 0 {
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
	return s.rocpdRows.close()
}

// begin returns a row's process and span.
func (s *rocpdSet) begin(r *timedRow, j *joined) (*process, span) {
	if !j.listed {
		s.Input.Flaw("records whose event is not listed")
	}
	if r.Start == sqlite.Null || r.End == sqlite.Null {
		return s.process(r.PID), span{}
	}
	return s.process(r.PID), span{int64(r.Start), int64(r.End), j.stack}
}

func (s *rocpdSet) emitRows(id int64, j *joined) {
	isTelemetry := len(j.values) > 0
	for r := s.samples.take(id); r != nil; r = s.samples.take(id) {
		// All values of one instant can share an event, with a sample for each.
		if isTelemetry {
			s.telemetry(r, j)
		} else {
			s.instant(r, j)
		}
	}
	for r := s.regions.take(id); r != nil; r = s.regions.take(id) {
		p, times := s.begin(&r.timedRow, j)
		s.Args = s.counterArguments(append(s.Args, j.arguments...), j)
		p.emitRegion(&region{times, s.thread(r.TID), j.category, s.name(r.Name), j.message})
	}
	for r := s.kernels.take(id); r != nil; r = s.kernels.take(id) {
		s.kernel(r, j)
	}
	for r := s.copies.take(id); r != nil; r = s.copies.take(id) {
		p, times := s.begin(&r.timedRow, j)
		p.emitTransfer(&transfer{
			times, graphNode{r.Graph, r.Node}, s.Strings[s.name(r.Name)], r.From.Or(absent), r.To.Or(absent), r.Stream.Or(absent), r.Size.Or(absent),
		})
	}
	for r := s.allocations.take(id); r != nil; r = s.allocations.take(id) {
		p, times := s.begin(&r.timedRow, j)
		r.span = times
		p.memory.changes.Put(r.allocation)
	}
	for r := s.graphs.take(id); r != nil; r = s.graphs.take(id) {
		p, times := s.begin(&r.timedRow, j)
		p.positive(p.Intern("kernels"), r.Kernels)
		p.positive(p.Graph, r.Graph)
		p.emit(times, event.Event{Kind: event.Other, Name: s.Intern("HIP graph launch"), Track: p.threads.Get(s.thread(r.TID))})
	}
	s.Input.Lose("counter values that belong to no record", int64(len(j.values)))
}

func (s *rocpdSet) kernel(r *kernelRow, j *joined) {
	p, times := s.begin(&r.timedRow, j)
	d := dispatch{
		span: times, symbol: p.symbolOf(s.symbols, r.Symbol), graphNode: graphNode{r.Graph, r.Node}, rename: s.strings[r.Rename],
		id: r.Dispatch, agent: r.Agent, queue: r.Queue.Or(absent), stream: r.Stream.Or(absent), lds: r.LDS, scratch: r.Scratch,
		grid: [3]int64{r.GridX, r.GridY, r.GridZ}, workgroup: [3]int64{r.WorkgroupX, r.WorkgroupY, r.WorkgroupZ},
	}
	j.arguments = s.counterArguments(j.arguments, j)
	p.emitDispatch(&d, j.arguments)
}

func (s *rocpdSet) counter(id int64) counterInfo {
	c, ok := s.counters[id]
	if !ok {
		s.Input.Flaw("values of counters that are not listed")
		return counterInfo{name: s.Intern(fmt.Sprint("counter ", id)), agent: absent}
	}
	return c
}

// counterArguments uses up the event's values as arguments.
func (s *rocpdSet) counterArguments(args event.Args, j *joined) event.Args {
	var sums counterSums
	for _, v := range j.values {
		sums.add(s.counter(v.Counter).name, v.Value)
	}
	j.values = j.values[:0]
	return sums.moveTo(args)
}

// telemetry uses up the event's values as points of counters.
func (s *rocpdSet) telemetry(r *sampleRow, j *joined) {
	p := s.process(cmp.Or(s.tracks[r.Track].PID, s.firstID))
	for _, v := range j.values {
		c := s.counter(v.Counter)
		name := s.Strings[c.name]
		if c.units != "" {
			name += " (" + c.units + ")"
		}
		time, track := r.Timestamp.Or(0), p.row(p.places.Get(c.agent), event.CounterTrack, name)
		p.emit(span{start: time, end: time}, event.Event{Kind: event.Counter, Name: s.Intern(name), Track: track, Value: v.Value})
	}
	j.values = j.values[:0]
}

func (s *rocpdSet) instant(r *sampleRow, j *joined) {
	track := s.tracks[r.Track]
	p, times := s.begin(&timedRow{Span: sqlite.Instant(r.Timestamp), PID: cmp.Or(track.PID, s.firstID)}, j)
	s.Args = append(s.Args, j.arguments...)
	p.emitRegion(&region{times, s.thread(track.TID), j.category, j.category, j.message})
}
