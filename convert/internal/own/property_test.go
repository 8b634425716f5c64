package own_test

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/convert/internal/align"
	"github.com/traceconvert/trace-convert/convert/internal/own"
	"github.com/traceconvert/trace-convert/internal/classify"
)

// TestMain makes the property tests repeat exactly, unless -rapid.seed asks for other cases.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	m.Run()
}

// drawInput returns slices that nest, cross and coincide on three threads, and kernels that
// start before their calls, with them or hours later.
func drawInput(t *rapid.T) []record {
	base := rapid.Int64Range(0, 50).Draw(t, "base") + int64(10*time.Hour)
	gpuClock := rapid.SampledFrom([]int64{0, -40, int64(3 * time.Hour), -int64(time.Hour)}).Draw(t, "GPU clock")
	drawTimes := func(r record, longest int64) record {
		r.start = base + rapid.Int64Range(0, 40).Draw(t, "start")
		r.end = r.start + rapid.Int64Range(0, longest).Draw(t, "length")
		r.on = rapid.IntRange(0, 2).Draw(t, "on")
		return r
	}
	records := []record{userRange("outer", base, base+1)}
	for i := range rapid.IntRange(1, 50).Draw(t, "slices") {
		r := rapid.SampledFrom([]record{
			userRange("turn", 0, 0), userRange("a", 0, 0), userRange("b", 0, 0),
			operator("aten::mm", 0, 0), operator("aten::conv2d", 0, 0), operator("custom", 0, 0), module("A", 0, 0), module("B", 0, 0),
			{kind: event.API}, {kind: event.API}, {kind: event.API}, {kind: event.Kernel, name: "unlaunched"},
		}).Draw(t, "slice")
		if r.kind != event.API {
			records = append(records, drawTimes(r, 30))
			continue
		}
		r.name, r.correlation = "launch", uint64(i+1)
		records = append(records, drawTimes(r, 4))
		for range rapid.IntRange(0, 3).Draw(t, "kernels") {
			name := rapid.SampledFrom([]string{"mystery", "ncclKernel"}).Draw(t, "kernel")
			kernel := drawTimes(record{kind: event.Kernel, name: name, correlation: r.correlation}, 3)
			kernel.start, kernel.end = kernel.start+gpuClock, kernel.end+gpuClock
			records = append(records, kernel)
		}
	}
	return records
}

// A bruteForce answers by looking at every event.
type bruteForce struct {
	trace  *event.Trace
	events []placedEvent
}

func (b bruteForce) process(track event.TrackID) event.ProcessID {
	return b.trace.Tracks[track].Process
}

func (b bruteForce) step(e *event.Event) (found event.StepID) {
	isOwn := false
	for i, step := range b.trace.Steps {
		owns := step.IsWholeTrace || e.Kind != event.Kernel && step.Start <= e.Start && e.Start < step.End
		if owns && b.process(step.Track) == b.process(e.Track) && (step.Track == e.Track || !isOwn) {
			found, isOwn = event.StepID(i+1), step.Track == e.Track
		}
	}
	return found
}

// hostOwner takes the operator and the module that began last, and the range that ends first.
func (b bruteForce) hostOwner(at int) event.Owner {
	e := &b.events[at]
	owner := event.Owner{Step: b.step(&e.Event)}
	var rangeEnd int64
	for _, outer := range b.events[:at+1] {
		switch {
		case outer.Track != e.Track || outer.End < e.End:
		case outer.Class == event.Operator:
			owner.Operator = outer.Name
		case outer.Class == event.Module:
			owner.Module = outer.Name
		case outer.Kind == event.Range && (owner.Range == 0 || outer.End <= rangeEnd):
			owner.Range, rangeEnd = outer.Name, outer.End
		}
	}
	return owner
}

func (b bruteForce) owner(at int) event.Owner {
	e := &b.events[at]
	if e.Kind == event.GPURange {
		return event.Owner{}
	}
	if e.Kind != event.Kernel {
		return b.hostOwner(at)
	}
	call := slices.IndexFunc(b.events, func(c placedEvent) bool {
		return c.Kind == event.API && c.Correlation == e.Correlation && b.process(c.Track) == b.process(e.Track)
	})
	if call < 0 {
		return event.Owner{Step: b.step(&e.Event)}
	}
	return b.hostOwner(call)
}

func (b bruteForce) work(id event.StepID) (all []event.StepWork) {
	for group := range b.trace.Groups {
		sum := event.StepWork{Group: event.GroupID(group), Start: b.trace.Span}
		for at, e := range b.events {
			if e.Kind == event.Kernel && b.trace.Tracks[e.Track].Group == sum.Group && b.owner(at).Step == id {
				sum.Start, sum.End = min(sum.Start, e.Start), max(sum.End, e.End)
				sum.Busy += e.Duration()
				sum.Operations++
			}
		}
		if sum.Operations > 0 {
			all = append(all, sum)
		}
	}
	return all
}

func (b bruteForce) class(at int) event.Class {
	if class := classify.OfKernel(b.trace.Strings[b.events[at].Name]); class != event.Unclassified {
		return class
	}
	return classify.OfOperator(b.trace.Strings[b.owner(at).Operator])
}

func TestOwnersAgreeWithBruteForce(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		inputs := rapid.SliceOfN(rapid.Custom(drawInput), 1, 3).Draw(rt, "inputs")
		j := job{
			align: align.Options{Start: rapid.Bool().Draw(rt, "align starts"), GPUs: rapid.Bool().Draw(rt, "align GPUs")},
			own:   own.Options{Owners: rapid.IntRange(0, 3).Draw(rt, "owners") > 0},
		}
		isTurn := func(r record) bool { return r.name == "turn" }
		turns := len(slices.DeleteFunc(slices.Concat(inputs...), func(r record) bool { return !isTurn(r) }))
		if turns > 0 {
			j.own.Step = "turn"
		}
		trace, placed, err := j.run(t, inputs...)
		require.NoError(rt, err)
		b := bruteForce{trace: trace, events: placed}

		classes := map[uint64]event.Class{} // by arrow
		for at, e := range placed {
			if j.own.Owners {
				require.Equal(rt, b.owner(at), e.owner, "%+v", e)
			}
			if e.Kind == event.Kernel {
				require.Equal(rt, b.class(at), e.Class, "%+v", e)
				for _, a := range e.arrows {
					classes[a.ID] = e.Class
				}
			}
		}
		for _, e := range placed {
			for _, a := range e.arrows {
				if a.Out {
					require.Equal(rt, classes[a.ID], a.Class, "on the call's arrow")
				}
			}
		}
		if !j.own.Owners {
			return
		}
		for i, step := range trace.Steps {
			require.Equal(rt, b.work(event.StepID(i+1)), step.Work, fmt.Sprint("step ", i+1))
			if trace.Strings[step.Name] == "turn" {
				turns--
			}
		}
		if j.own.Step != "" {
			require.Zero(rt, turns, "each range of the name is a step")
		}
	})
}
