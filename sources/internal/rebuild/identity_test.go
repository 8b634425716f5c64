package rebuild

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/spill"
)

func TestReusedCorrelationIDs(t *testing.T) {
	call := func(start, end int64, thread event.TrackID) event.Event {
		return event.Event{Kind: event.API, Correlation: 1, Start: start, End: end, Track: thread}
	}
	for _, c := range []struct {
		name  string
		calls []event.Event
		want  bool
	}{
		{name: "one call", calls: []event.Event{call(1, 9, 0)}},
		{name: "a driver call within a runtime call", calls: []event.Event{call(2, 3, 0), call(1, 9, 0)}},
		{name: "a range and a call", calls: []event.Event{{Kind: event.Range, Correlation: 1, End: 1}, call(2, 3, 0)}},
		{name: "one after the other", calls: []event.Event{call(1, 2, 0), call(3, 4, 0)}, want: true},
		{name: "two within a third", calls: []event.Event{call(2, 3, 0), call(1, 9, 0), call(4, 5, 0)}, want: true},
		{name: "on two threads", calls: []event.Event{call(1, 9, 0), call(2, 3, 1)}, want: true},
	} {
		ids := newCallIDs(spill.NewBudget(plenty, t.TempDir()))
		ids.add(1, new(call(20, 30, 5)))
		for i := range c.calls {
			ids.add(0, &c.calls[i])
		}
		require.NoError(t, ids.findReused())
		require.Equal(t, c.want, ids.isReused(0, 1), c.name)
		require.False(t, ids.isReused(1, 1), c.name)
	}
}

func TestAPointChoosesAmongSlicesOfNoLength(t *testing.T) {
	from := point(5, FlowStart)
	from.correlation = 1
	out, _ := rebuilt(t, plenty, []testPart{
		whole("first", 5, 5, "correlation", "1"), whole("second", 5, 5, "correlation", "2"), from, whole("target", 8, 9).with(FlowFan),
	})
	require.Equal(t, []string{"first>target"}, out.arrows)
}

func TestProcessNames(t *testing.T) {
	for _, c := range []struct {
		name, want string
		ours       bool
	}{
		{name: "MPI Rank 3", want: "MPI Rank 3"},
		{name: "Markers and Ranges", want: "Markers and Ranges"},
		{name: "./pot secret", want: "pot"},
		{name: "python train.py [a --b.json]", ours: true, want: "python train.py [a --b.json]"},
		{name: "any name of ours", ours: true, want: "any name of ours"},
		{name: "pot --key secret [a.nvvp]", ours: true, want: "pot [a.nvvp]"},
		{name: "pot key=secret", ours: true, want: "pot"},
	} {
		require.Equal(t, c.want, processName(c.name, c.ours))
	}
}

func TestAgents(t *testing.T) {
	c := classifier{trace: event.NewTrace()}
	for text, want := range map[string]site{
		"4":       {agent: 4, device: unknown},
		"Agent-4": {agent: 4, device: unknown},
		"GPU-0":   {agent: unknown, device: 0},
		"CPU-0":   {agent: unknown, device: unknown},
		"Agent-":  {agent: unknown, device: unknown},
	} {
		got := site{agent: unknown, device: unknown}
		c.applyAgent(&event.Arg{Type: event.TextArg, Text: []byte(text)}, &got)
		require.Equal(t, want, got, text)
	}
}
