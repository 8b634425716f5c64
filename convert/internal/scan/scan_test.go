package scan_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/convert/internal/scan"
	"github.com/traceconvert/trace-convert/convert/internal/stagetest"
	"github.com/traceconvert/trace-convert/convert/internal/store"
)

var call, userRange = stagetest.Call, stagetest.Range

func TestEveryScanGivesTheSameStream(t *testing.T) {
	var records []stagetest.Record
	for i := range int64(500) {
		records = append(records, stagetest.Record{Kind: event.Counter, Start: 500 - i, End: 500 - i, Value: 2, Flags: event.Delta})
	}
	s := stagetest.Load(t, stagetest.Options(t), stagetest.Input("in", event.UnixClock, records...))
	for range 3 {
		events, n := scan.New(s), 0
		for it := (store.Item{}); events.Next(&it); {
			n++
			require.Equal(t, int64(n), it.Start)
			require.Equal(t, float64(2*n), it.Value, "changes are summed")
			require.Equal(t, "(unnamed)", s.Trace.Strings[it.Name])
		}
		require.NoError(t, events.Err())
		require.Equal(t, 500, n)
	}
}

// A placed event has the names of its parent and its range, as a sink would look them up.
type placed struct {
	event.Event
	name, parent, inRange string
}

func placeAll(s *store.Store) (all []placed, slots int) {
	events, nester := scan.New(s), scan.NewNester(s.Trace)
	open := map[event.Slot]string{}
	for it := (store.Item{}); events.Next(&it); {
		nesting, name := nester.Place(&it.Event), s.Trace.Strings[it.Name]
		all = append(all, placed{Event: it.Event, name: name, parent: open[nesting.Parent], inRange: open[nesting.Range]})
		if nesting.Slot != 0 {
			open[nesting.Slot] = name
		}
	}
	return all, len(open)
}

func TestNesting(t *testing.T) {
	operator := stagetest.Record{Kind: event.Other, Name: "op", Start: 2, End: 8}
	for _, c := range []struct {
		name          string
		acrossThreads bool
		records       []stagetest.Record
		want          string // the parent and the range of the last event
	}{
		{name: "in an operator in a range", records: []stagetest.Record{userRange("r", 0, 9), operator, call("c", 3, 4, 0)}, want: "op r"},
		{name: "with the same times", records: []stagetest.Record{call("c", 0, 9, 0), userRange("r", 0, 9)}, want: "r r"},
		{name: "after a sibling", records: []stagetest.Record{userRange("r", 0, 9), call("b", 1, 3, 0), call("c", 3, 4, 0)}, want: "r r"},
		{name: "outlasting", records: []stagetest.Record{userRange("r", 0, 9), call("c", 8, 10, 0)}, want: " "},
		{name: "on another thread", records: []stagetest.Record{userRange("r", 0, 9), call("c", 3, 4, 0).Moved(1)}, want: " "},
		{name: "across threads", acrossThreads: true, records: []stagetest.Record{userRange("r", 0, 9), call("c", 3, 4, 0).Moved(1)}, want: " r"},
		{name: "a kernel has no parent", records: []stagetest.Record{stagetest.Kernel("k", 0, 9, 0), stagetest.Kernel("l", 3, 4, 0)}, want: " "},
	} {
		opts := stagetest.Options(t)
		opts.AcrossThreads = c.acrossThreads
		all, _ := placeAll(stagetest.Load(t, opts, stagetest.Input("in", event.UnixClock, c.records...)))
		last := all[len(all)-1]
		require.Equal(t, c.want, last.parent+" "+last.inRange, c.name)
	}
}

func TestParentsAreThoseOfBruteForce(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		records := make([]stagetest.Record, rapid.IntRange(1, 40).Draw(r, "count"))
		for i := range records {
			start := rapid.Int64Range(0, 40).Draw(r, "start")
			records[i] = stagetest.Record{
				Kind: rapid.SampledFrom([]event.Kind{event.Range, event.Other, event.API}).Draw(r, "kind"), Name: fmt.Sprint(i),
				Start: start, End: start + rapid.Int64Range(1, 20).Draw(r, "length"), On: rapid.IntRange(0, 1).Draw(r, "thread"),
			}
		}
		all, _ := placeAll(stagetest.Load(t, stagetest.Options(t), stagetest.Input("in", event.UnixClock, records...)))
		for i, e := range all {
			var parent, inRange placed
			for _, around := range all[:i] {
				if around.Track != e.Track || around.End < e.End {
					continue
				}
				parent = around
				if around.Kind == event.Range && (inRange.name == "" || around.End <= inRange.End) {
					inRange = around
				}
			}
			require.Equal(r, parent.name, e.parent)
			require.Equal(r, inRange.name, e.inRange)
		}
	})
}

func TestSlotsAreUsedAgain(t *testing.T) {
	var records []stagetest.Record
	for i := range int64(300) {
		records = append(records, userRange("r", 10*i, 10*i+9), call("c", 10*i+1, 10*i+2, 0))
	}
	_, slots := placeAll(stagetest.Load(t, stagetest.Options(t), stagetest.Input("in", event.UnixClock, records...)))
	require.Equal(t, 2, slots)
}
