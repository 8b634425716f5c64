package own_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/convert/internal/align"
	"github.com/traceconvert/trace-convert/convert/internal/load"
	"github.com/traceconvert/trace-convert/convert/internal/own"
	"github.com/traceconvert/trace-convert/convert/internal/scan"
	"github.com/traceconvert/trace-convert/convert/internal/store"
	"github.com/traceconvert/trace-convert/internal/spill"
)

// A record is an event with names in place of ids. On is a thread, or for a kernel a device.
type record struct {
	kind         event.Kind
	name, domain string
	start, end   int64
	on           int
	correlation  uint64
	// backwardOf is the place among the records, counted from 1, of its forward operator.
	backwardOf int
}

func userRange(name string, start, end int64) record {
	return record{kind: event.Range, name: name, start: start, end: end}
}

func operator(name string, start, end int64) record {
	return record{kind: event.Other, domain: "cpu_op", name: name, start: start, end: end}
}

func module(name string, start, end int64) record {
	return record{kind: event.Other, domain: "python_function", name: "nn.Module: " + name, start: start, end: end}
}

// launches returns a call at each time, and its kernel.
func launches(times ...int64) (records []record) {
	for _, at := range times {
		records = append(records,
			record{kind: event.API, name: "launch", start: at, end: at + 1, correlation: uint64(at + 1)},
			record{kind: event.Kernel, name: fmt.Sprint("k", at), start: at + 1000, end: at + 1001, correlation: uint64(at + 1)})
	}
	return records
}

func input(records []record) load.Input {
	return load.Input{Read: func(rec *event.Recorder) error {
		rec.BeginInput(event.Input{Path: "in", Clock: event.UnixClock})
		process := rec.AddProcess(1, "app")
		events, arrows := make([]event.Event, len(records)), make([][]event.Arrow, len(records))
		for i, r := range records {
			e := &events[i]
			*e = event.Event{Kind: r.kind, Name: rec.Intern(r.name), Domain: rec.Intern(r.domain), Start: r.start, End: r.end, Correlation: r.correlation}
			if r.kind.IsOperation() {
				e.Track = rec.Stream(rec.GPU(process, r.on), 7)
			} else {
				e.Track = rec.Thread(process, int64(r.on))
			}
			if forward := r.backwardOf - 1; forward >= 0 {
				id := rec.NewArrowID()
				to, from := event.ArrowTo(e, id), event.ArrowFrom(&events[forward], id)
				to.Type, from.Type = event.BackwardArrow, event.BackwardArrow
				arrows[forward], arrows[i] = append(arrows[forward], to), append(arrows[i], from)
			}
		}
		for i := range events {
			rec.Arrows = append(rec.Arrows, arrows[i]...)
			rec.Emit(events[i])
		}
		return nil
	}}
}

// A placedEvent is an event as a sink gets it.
type placedEvent struct {
	event.Event
	arrows []event.Arrow
	owner  event.Owner
}

// A job says how inputs are aligned and indexed. Its budget spills all but a few records.
type job struct {
	align align.Options
	own   own.Options
}

func (j job) run(t *testing.T, inputs ...[]record) (trace *event.Trace, placed []placedEvent, err error) {
	t.Helper()
	budget := spill.NewBudget(4<<10, t.TempDir())
	var sources []load.Input
	for _, records := range inputs {
		sources = append(sources, input(records))
	}
	s, err := load.All(t.Context(), sources, load.Options{Budget: budget, Progress: func(float64) {}})
	require.NoError(t, err)
	defer s.Close()
	_, err = align.Apply(t.Context(), s, j.align, budget)
	require.NoError(t, err)

	events := scan.New(s)
	j.own.Budget = budget
	index, err := own.Build(t.Context(), s, j.own)
	if err != nil {
		return nil, nil, err
	}
	defer index.Close()
	join := index.Join()
	for it := (store.Item{}); events.Next(&it); {
		var owner event.Owner
		if join != nil {
			owner, _ = join.Place(&it)
		}
		placed = append(placed, placedEvent{Event: it.Event, arrows: append([]event.Arrow(nil), it.Arrows...), owner: owner})
	}
	require.NoError(t, events.Err())
	require.NoError(t, join.Err())
	return s.Trace, placed, nil
}

func TestWhichRangesAreSteps(t *testing.T) {
	inDomain := func(r record) record {
		r.domain = "library"
		return r
	}
	onThread := func(r record, thread int) record {
		r.on = thread
		return r
	}
	loop := []record{userRange("main", 0, 100), userRange("it 1", 1, 40), userRange("fwd", 2, 30), userRange("it 2", 50, 90), userRange("fwd", 51, 80)}
	const whole = "(whole trace):4"
	for name, c := range map[string]struct {
		ranges     []record
		step       string
		want       []string // the family and the operations of each step
		wantsError string
	}{
		"the outermost family that repeats": {ranges: loop, want: []string{"it:2", "it:2"}},
		"the outermost, though an inner one owns more": {
			ranges: []record{userRange("fwd", 0, 15), userRange("it 1", 16, 40), userRange("fwd", 17, 30), userRange("it 2", 50, 90), userRange("fwd", 51, 80)},
			want:   []string{"it:1", "it:2"},
		},
		"the profiler's before any other": {ranges: append(loop[1:3:3], userRange("ProfilerStep#9", 55, 65)), want: []string{"ProfilerStep:1"}},
		"the profiler's, as operators":    {ranges: []record{operator("ProfilerStep#1", 0, 30), operator("ProfilerStep#2", 30, 65)}, want: []string{"ProfilerStep:2", "ProfilerStep:1"}},
		"launches of other threads count": {ranges: []record{onThread(userRange("a", 0, 30), 1), onThread(userRange("a", 50, 65), 1)}, want: []string{"a:2", "a:1"}},
		"half is too little":              {ranges: []record{userRange("a", 0, 15), userRange("a", 50, 65)}, want: []string{whole}},
		"side by side is no repetition":   {ranges: []record{userRange("a", 0, 99), onThread(userRange("a", 1, 99), 1)}, want: []string{whole}},
		"no operators":                    {ranges: []record{userRange("aten::mm, op_id = 1", 0, 40), userRange("aten::mm, op_id = 2", 50, 90)}, want: []string{whole}},
		"no library's, by domain":         {ranges: []record{inDomain(userRange("enqueue", 0, 40)), inDomain(userRange("enqueue", 50, 90))}, want: []string{whole}},
		"no library's, by name":           {ranges: []record{userRange("nccl:all_reduce", 0, 40), userRange("nccl:all_reduce", 50, 90)}, want: []string{whole}},
		"numbered in a domain":            {ranges: []record{inDomain(userRange("it 1", 0, 40)), inDomain(userRange("it 2", 50, 90))}, want: []string{"it:2", "it:2"}},
		"no ranges":                       {want: []string{whole}},
		"a given family":                  {ranges: loop, step: "fwd", want: []string{"fwd:2", "fwd:2"}},
		"a given name":                    {ranges: loop, step: "it 2", want: []string{"it:2"}},
		"a name before a pattern":         {ranges: []record{userRange("a", 0, 15), userRange("ab", 50, 90)}, step: "a", want: []string{"a:1"}},
		"a pattern over two families":     {ranges: []record{userRange("prefill", 0, 15), userRange("decode", 50, 90)}, step: "fill|code", want: []string{"prefill:1", "decode:2"}},
		"a pattern that matches nothing":  {ranges: loop, step: "epoch", wantsError: `no range or family matches "epoch"`},
		"neither a name nor a pattern":    {ranges: loop, step: "it[", wantsError: "it is not a pattern"},
	} {
		t.Run(name, func(t *testing.T) {
			trace, _, err := job{own: own.Options{Owners: true, Step: c.step}}.run(t, append(launches(10, 20, 60, 70), c.ranges...))
			if c.wantsError != "" {
				require.ErrorContains(t, err, c.wantsError)
				return
			}
			require.NoError(t, err)
			var got []string
			for _, step := range trace.Steps {
				require.Len(t, step.Work, 1)
				got = append(got, fmt.Sprintf("%s:%d", trace.Strings[step.Family], step.Work[0].Operations))
			}
			assert.Equal(t, c.want, got)
		})
	}
}

// kernelOwners returns "range/operator/module" by the name of each kernel.
func kernelOwners(t *testing.T, records []record) map[string]string {
	t.Helper()
	trace, placed, err := job{own: own.Options{Owners: true}}.run(t, records)
	require.NoError(t, err)
	owners := map[string]string{}
	for _, p := range placed {
		if p.Kind == event.Kernel {
			owners[trace.Strings[p.Name]] = trace.Strings[p.owner.Range] + "/" + trace.Strings[p.owner.Operator] + "/" + trace.Strings[p.owner.Module]
		}
	}
	return owners
}

func TestRangesOfEmitNVTXAreOperators(t *testing.T) {
	records := append(launches(5, 15), userRange("forward", 0, 30), userRange("aten::linear, seq = 3", 1, 20), userRange("aten::mm, seq = 3, op_id = 8", 2, 10))
	assert.Equal(t, map[string]string{"k5": "forward/aten::mm/", "k15": "forward/aten::linear/"}, kernelOwners(t, records))
}

func TestBackwardWorkHasTheModuleOfItsForwardOperator(t *testing.T) {
	backward := operator("MmBackward0", 50, 70)
	backward.backwardOf = 2
	records := append([]record{module("Linear_0", 0, 20), operator("aten::mm", 1, 10), backward, operator("aten::mm", 51, 60)}, launches(5, 55, 80)...)
	assert.Equal(t, map[string]string{"k5": "/aten::mm/nn.Module: Linear_0", "k55": "/aten::mm/nn.Module: Linear_0", "k80": "//"}, kernelOwners(t, records))
}

func TestNothingIsJoinedUnlessNeeded(t *testing.T) {
	budget := spill.NewBudget(4<<10, t.TempDir())
	withoutOperators := input(append(launches(5), userRange("ProfilerStep#1", 0, 10)))
	s, err := load.All(t.Context(), []load.Input{withoutOperators}, load.Options{Budget: budget, Progress: func(float64) {}})
	require.NoError(t, err)
	defer s.Close()
	index, err := own.Build(t.Context(), s, own.Options{Budget: budget})
	require.NoError(t, err)
	defer index.Close()
	assert.Nil(t, index.Join())
	assert.Empty(t, s.Trace.Steps)
}
