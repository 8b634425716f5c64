package analysis

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
)

// A steppedTrace is a testTrace with steps, and the owners of its events.
type steppedTrace struct {
	*testTrace
	ownerOf map[*testEvent]event.Owner
}

func newSteppedTrace() *steppedTrace {
	return &steppedTrace{testTrace: newTestTrace(), ownerOf: map[*testEvent]event.Owner{}}
}

func (t *steppedTrace) addStep(name, family string, start, end int64) event.StepID {
	t.Steps = append(t.Steps, event.Step{Track: t.main, Name: t.Intern(name), Family: t.Intern(family), Start: start, End: end})
	return event.StepID(len(t.Steps))
}

// own gives an operation to a step.
func (t *steppedTrace) own(id event.StepID, operation *testEvent) *testEvent {
	t.ownerOf[operation] = event.Owner{Step: id}
	step := &t.Steps[id-1]
	group := t.Tracks[operation.Track].Group
	i := slices.IndexFunc(step.Work, func(w event.StepWork) bool { return w.Group == group })
	if i < 0 {
		i = len(step.Work)
		step.Work = append(step.Work, event.StepWork{Group: group, Start: operation.Start, End: operation.End})
	}
	work := &step.Work[i]
	work.Start = min(work.Start, operation.Start)
	work.End = max(work.End, operation.End)
	work.Busy += operation.Duration()
	work.Operations++
	return operation
}

// runWithOwners gives the events with their owners to a collector.
func runWithOwners[C Collector](t *steppedTrace, split Split, create func(*Pass) C) C {
	t.sortEvents()
	p := NewPass(t.Trace, split)
	c := Use(p, create)
	for events := range slices.Chunk(t.events, 3) {
		var b event.Batch
		for _, e := range events {
			b.Add(&e.Event, e.args, e.arrows)
			b.Owners = append(b.Owners, t.ownerOf[e])
		}
		p.Add(&b)
	}
	p.Finish()
	return c
}

func TestPartsOfAStep(t *testing.T) {
	trace := newSteppedTrace()
	step := trace.addStep("step 1", "step", 0, 100)
	trace.add(event.Kernel, "left over", trace.stream, 2, 10)
	link(trace.add(event.API, "launch", trace.main, 14, 17), trace.own(step, trace.add(event.Kernel, "gemm", trace.stream, 19, 40)))
	trace.own(step, trace.add(event.Kernel, "ncclAllReduce", trace.secondStream, 30, 50)).Class = event.Communication
	trace.own(step, trace.add(event.Memcpy, "copy", trace.stream, 45, 56))
	trace.own(step, trace.add(event.Memset, "fill of an unknown call", trace.stream, 60, 61))
	// Nothing says when in its range an untraced call began.
	link(trace.add(event.Range, "range", trace.main, 63, 90), trace.own(step, trace.add(event.Graph, "graph", trace.stream, 70, 120)))
	trace.add(event.Kernel, "after the last step", trace.stream, 130, 140)

	rows := runWithOwners(trace, Split{}, NewSteps).Rows()
	require.Len(t, rows, 1)
	assert.Equal(t, int64(10), rows[0].Start)
	assert.Equal(t, StepParts{Compute: 71, Communication: 10, Copy: 7, IdleHost: 4 + 2, IdleQueued: 5 + 4 + 7, IdleLaunch: 3}, rows[0].StepParts)
	assert.Equal(t, []int64{110, 100, 103, 5}, []int64{rows[0].Wall(), rows[0].HostTime(), rows[0].GPUTime, rows[0].Operations})
}

func TestFamiliesOfStepsAreSummedUpApart(t *testing.T) {
	trace := newSteppedTrace()
	trace.own(trace.addStep("prefill", "prefill", 0, 10), trace.add(event.Kernel, "k", trace.stream, 0, 10))
	trace.own(trace.addStep("decode", "decode", 10, 20), trace.add(event.Kernel, "k", trace.stream, 12, 30))
	trace.addStep("decode", "decode", 20, 30)
	trace.own(trace.addStep("decode", "decode", 30, 40), trace.add(event.Kernel, "k", trace.stream, 30, 35))

	steps := runWithOwners(trace, Split{}, NewSteps)
	require.Len(t, steps.Families(), 2)
	decode := steps.Families()[0]
	assert.Equal(t, "decode", trace.Strings[decode.Family])
	assert.Equal(t, []int{2, 1}, []int{decode.Steps, decode.GPUs})
	assert.Equal(t, StepParts{Compute: 23, IdleQueued: 2}, decode.Total)
	assert.Equal(t, []uint32{3, 1}, []uint32{decode.Rows[0].Nth, decode.Rows[1].Nth})
	without, all := steps.WithoutWork()
	assert.Equal(t, []int{1, 4}, []int{without, all})
}

func TestASelectionPicksStepsAndLeavesTheirFigures(t *testing.T) {
	trace := newSteppedTrace()
	first := trace.addStep("step 1", "step", 0, 10)
	second := trace.addStep("step 2", "step", 10, 20)
	trace.own(first, trace.add(event.Kernel, "k", trace.stream, 0, 10)).Flags = event.Unselected
	trace.own(second, trace.add(event.Kernel, "k", trace.stream, 10, 15)).Flags = event.Unselected
	trace.own(second, trace.add(event.Memcpy, "copy", trace.stream, 15, 18))

	steps := runWithOwners(trace, Split{}, NewSteps)
	require.Len(t, steps.Rows(), 1)
	assert.Equal(t, StepParts{Compute: 5, Copy: 3}, steps.Rows()[0].StepParts)
	assert.True(t, steps.Families()[0].IsPartlySelected)
}

// randomSteps returns a short trace in which times often coincide, work of several steps
// overlaps, and some operations have no step or no call.
func randomSteps(random *rand.Rand) *steppedTrace {
	trace := newSteppedTrace()
	const stepLength = 40
	steps := 1 + random.Int64N(5)
	for i := range steps {
		trace.addStep(fmt.Sprint("step ", i), "step", (i+1)*stepLength, (i+2)*stepLength-random.Int64N(10))
	}
	for range random.IntN(40) {
		callStart := random.Int64N((steps + 2) * stepLength)
		start := callStart - 3 + random.Int64N(2<<random.IntN(6))
		kind := []event.Kind{event.Kernel, event.Kernel, event.Graph, event.Memcpy, event.Memset}[random.IntN(5)]
		stream := []event.TrackID{trace.stream, trace.secondStream, trace.otherGPU}[random.IntN(3)]
		operation := trace.add(kind, "operation", stream, start, start+random.Int64N(2<<random.IntN(6)))
		if kind == event.Kernel && random.IntN(2) == 0 {
			operation.Class = event.Communication
		}
		if random.IntN(6) == 0 {
			continue
		}
		link(trace.add(event.API, "launch", trace.helper, callStart, callStart+random.Int64N(8)), operation)
		if i := slices.IndexFunc(trace.Steps, func(s event.Step) bool { return s.Start <= callStart && callStart < s.End }); i >= 0 {
			trace.own(event.StepID(i+1), operation)
		}
	}
	return trace
}

// bruteWindow works out a step's window from its definition.
func bruteWindow(trace *steppedTrace, operations []*testEvent, id event.StepID) (start, end int64) {
	first := id
	for _, e := range operations {
		if owner := trace.ownerOf[e].Step; owner != 0 {
			first = min(first, owner)
		}
	}
	firstBegan := operations[slices.IndexFunc(operations, func(e *testEvent) bool { return trace.ownerOf[e].Step == first })].Start
	start = trace.Steps[first-1].Start
	end = math.MinInt64
	for _, e := range operations {
		owner := trace.ownerOf[e].Step
		if e.Start < firstBegan && e.End <= firstBegan || owner != 0 && owner < id {
			start = max(start, e.End)
		}
		if owner != 0 && owner <= id {
			end = max(end, e.End)
		}
	}
	return start, max(start, end)
}

// bruteInstant returns the part that one nanosecond counts in.
func bruteInstant(operations []*testEvent, at int64) StepParts {
	var computes, communicates, copies bool
	for _, e := range operations {
		if e.Start <= at && at < e.End {
			isCopy := e.Kind == event.Memcpy || e.Kind == event.Memset
			copies = copies || isCopy
			communicates = communicates || e.Class == event.Communication
			computes = computes || !isCopy && e.Class != event.Communication
		}
	}
	switch {
	case computes:
		return StepParts{Compute: 1}
	case communicates:
		return StepParts{Communication: 1}
	case copies:
		return StepParts{Copy: 1}
	}
	next := operations[slices.IndexFunc(operations, func(e *testEvent) bool { return e.Start > at })]
	switch call := event.Launcher(next.arrows); {
	case call == nil || at >= call.End:
		return StepParts{IdleQueued: 1}
	case at >= call.Start:
		return StepParts{IdleQueued: 1, IdleLaunch: 1}
	}
	return StepParts{IdleHost: 1}
}

func TestPartsOfStepsEqualBruteForce(t *testing.T) {
	var seen StepParts
	for seed := range uint64(1000) {
		trace := randomSteps(rand.New(rand.NewPCG(seed, 0)))
		rows := runWithOwners(trace, Split{}, NewSteps).Rows()
		wantedRows := 0
		for _, step := range trace.Steps {
			wantedRows += len(step.Work)
		}
		require.Len(t, rows, wantedRows, "seed %d", seed)
		for _, row := range rows {
			operations := slices.DeleteFunc(slices.Clone(trace.events), func(e *testEvent) bool { return trace.Tracks[e.Track].Group != row.Group })
			start, end := bruteWindow(trace, operations, row.id)
			var want StepParts
			for at := start; at < end; at++ {
				want.add(bruteInstant(operations, at))
			}
			require.Equal(t, []int64{start, end - start}, []int64{row.Start, row.Wall()}, "seed %d, step %d", seed, row.id)
			require.Equal(t, want, row.StepParts, "seed %d, step %d", seed, row.id)
			seen.add(want)
		}
	}
	assert.Positive(t, min(seen.Compute, seen.Communication, seen.Copy, seen.IdleHost, seen.IdleLaunch, seen.WaitInQueue()))
}
