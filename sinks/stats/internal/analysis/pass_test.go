package analysis

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/classify"
)

// A testTrace is one process with two threads and two GPUs, and a list of events.
type testTrace struct {
	*event.Trace
	main, helper event.TrackID
	// stream and secondStream are on GPU 0, and otherGPU is a stream of GPU 1.
	stream, secondStream, otherGPU event.TrackID
	events                         []*testEvent
}

type testEvent struct {
	event.Event
	args   event.Args
	arrows []event.Arrow
}

func newTestTrace() *testTrace {
	t := &testTrace{Trace: event.NewTrace()}
	t.Processes = []event.Process{{Input: &event.Input{}, Rank: event.NoRank}}
	t.main = t.Thread(0, 1)
	t.helper = t.Thread(0, 2)
	t.otherGPU = t.Stream(t.GPU(0, 1), 7)
	t.stream = t.Stream(t.GPU(0, 0), 7)
	t.secondStream = t.Stream(t.GPU(0, 0), 8)
	return t
}

// add adds an event. A test adds them by start.
func (t *testTrace) add(kind event.Kind, name string, track event.TrackID, start, end int64) *testEvent {
	e := &testEvent{Event: event.Event{Kind: kind, Name: t.Intern(name), Track: track, Start: start, End: end}}
	e.Class = classify.New(t.Trace, nil).Of(&e.Event)
	t.events = append(t.events, e)
	return e
}

// link draws an arrow from a call to an operation.
func link(call, operation *testEvent) {
	call.arrows = append(call.arrows, event.ArrowTo(&operation.Event, 1))
	operation.arrows = append(operation.arrows, event.ArrowFrom(&call.Event, 1))
}

// feed gives a pass the events, two to a batch, and finishes it.
func (t *testTrace) feed(p *Pass) {
	var b event.Batch
	for i, e := range t.events {
		b.Add(&e.Event, e.args, e.arrows)
		if i%2 == 1 {
			p.Add(&b)
			b.Reset()
		}
	}
	p.Add(&b)
	p.Finish()
}

// collect runs one collector over the events.
func collect[C Collector](t *testTrace, split Split, create func(*Pass) C) C {
	p := NewPass(t.Trace, split)
	c := Use(p, create)
	t.feed(p)
	return c
}

var byDevice = Split{Process: true, Device: true}

func TestCollectorsAreSharedAndFedOnce(t *testing.T) {
	trace := newTestTrace()
	trace.add(event.Kernel, "k", trace.stream, 0, 5)
	p := NewPass(trace.Trace, Split{})
	gpus := Use(p, NewGPUs)
	Use(p, NewLaunches)
	assert.Same(t, gpus, Use(p, NewGPUs))
	assert.Len(t, p.collectors, 2)
	trace.feed(p)
	assert.Equal(t, int64(1), gpus.Usages()[0].Operations)
}

func TestSites(t *testing.T) {
	trace := newTestTrace()
	for split, want := range map[Split][]SiteID{
		{}:                            {0, 0, 0, 0, 0},
		{Process: true}:               {0, 0, 0, 0, 0},
		{Process: true, Device: true}: {0, 0, 1, 2, 2},
		{Process: true, Device: true, Stream: true}: {0, 0, 1, 2, 3},
	} {
		assert.Equal(t, want, NewSites(trace.Trace, split).byTrack, "%+v", split)
	}
}

func TestRowIndex(t *testing.T) {
	var index rowIndex[int]
	keys := []Key{{Name: 9}, {Name: 2}, {Name: 9, Domain: 1}, {Name: 9, Site: 1}}
	for round := range 2 {
		for i, key := range keys {
			row, isNew := index.get(key)
			assert.Equal(t, round == 0, isNew)
			*row += i
		}
	}
	assert.Equal(t, []*int{new(0), new(2), new(4), new(6)}, index.rows)
}
