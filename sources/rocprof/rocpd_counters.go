package rocprof

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
)

// A value of a counter belongs to an event, which is one of three things. If it is a kernel
// or a region, the sums become arguments. If the value names a sample, it is streamed: all
// samples taken during a kernel share that kernel's event. Otherwise the event is one tick
// of the Systems Profiler's telemetry.

// A storedValue is what is kept of a counterValueRow.
type storedValue struct {
	counterValue
	sample int64 // 0 unless it is streamed
}

func (s *rocpdSet) counter(id int64) counterInfo {
	c, listed := s.counters[id]
	if !listed {
		return counterInfo{name: unlistedCounter(s.Recorder, id), agent: absent}
	}
	return c
}

// sumCounters uses up the event's values, and leaves their sums in s.sums.
func (s *rocpdSet) sumCounters(d *eventDetails) {
	for _, v := range d.values {
		s.sums.add(s.counter(v.counter).name, v.value)
	}
	d.values = d.values[:0]
}

// emitStreamed uses up the event's streamed values, as one point for each sample and
// counter. agent is that of the event's kernel, or absent.
func (s *rocpdSet) emitStreamed(d *eventDetails, agent int64) {
	slices.SortStableFunc(d.streamed, func(a, b storedValue) int { return cmp.Compare(a.sample, b.sample) })
	slices.SortFunc(d.samples, func(a, b sampleRow) int { return cmp.Compare(a.ID, b.ID) })
	values := d.streamed
	for i := range d.samples {
		sample := &d.samples[i]
		var counters []counterInfo // one for each sum
		for ; len(values) > 0 && values[0].sample <= sample.ID; values = values[1:] {
			if values[0].sample < sample.ID {
				s.Input.Lose(valuesWithNoSample, 1)
				continue
			}
			c := s.counter(values[0].counter)
			s.sums.add(c.name, values[0].value)
			if len(s.sums.list) > len(counters) {
				counters = append(counters, c)
			}
		}
		for j, c := range counters {
			if agent != absent { // GPUs of one model may share a row of counters
				c.agent = agent
			}
			s.emitPoint(sample, counterRowKey{counter: c}, s.sums.list[j].value)
		}
		s.sums.reset()
	}
	s.Input.Lose(valuesWithNoSample, int64(len(values)))
	d.streamed, d.samples = d.streamed[:0], d.samples[:0]
}

const valuesWithNoSample = "counter values whose sample is not listed"

// emitTelemetry uses up the event's values and samples as points of counters. All values of
// one tick can share an event, with a sample for each.
func (s *rocpdSet) emitTelemetry(d *eventDetails) {
	first := &d.samples[0]
	var trackName event.StringID
	if name := s.trackName(first); len(d.samples) == 1 && name != d.category {
		trackName = name
	}
	hasOneTime := !slices.ContainsFunc(d.samples, func(r sampleRow) bool { return r.Timestamp != first.Timestamp })
	for _, v := range d.values {
		if !hasOneTime {
			s.Input.Flaw("counter values with several times, of which the first is used")
		}
		s.emitPoint(first, counterRowKey{counter: s.counter(v.counter), track: trackName}, v.value)
	}
	d.values, d.samples = d.values[:0], d.samples[:0]
}

func (s *rocpdSet) emitPoint(sample *sampleRow, row counterRowKey, value float64) {
	p := s.processOf(s.tracks[sample.Track])
	name := s.counterRowNames.Get(row)
	time := sample.Timestamp.Or(0)
	track := p.trackAt(p.places.Get(row.counter.agent), event.CounterTrack, name)
	p.emit(span{start: time, end: time}, event.Event{Kind: event.Counter, Name: name, Track: track, Value: value})
}

// A counterRowKey identifies a row of points. All cores of a CPU can share one counter, and
// then only the names of their tracks tell them apart.
type counterRowKey struct {
	counter counterInfo
	track   event.StringID // 0 if it says nothing
}

func (s *rocpdSet) nameCounterRow(row counterRowKey) event.StringID {
	name, track := s.Strings[row.counter.name], s.Strings[row.track]
	if a := s.agents[row.counter.agent]; a.isGPU { // the row is drawn under that GPU
		track = strings.TrimSuffix(track, " ["+strconv.FormatInt(a.number, 10)+"]")
	}
	switch {
	case strings.Contains(track, name):
		name = track
	case track != "":
		name += ", " + track
	}
	if row.counter.units != 0 {
		name += " (" + s.Strings[row.counter.units] + ")"
	}
	return s.Intern(name)
}
