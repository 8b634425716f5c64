package rocprof

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/spill"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// An eventLog keeps a line for each event: its name, its start, its value and its floats.
type eventLog struct {
	trace *event.Trace
	lines []string
}

func (l *eventLog) Receive(e *event.Event, args event.Args, _ []event.Arrow) {
	line := fmt.Sprintf("%s at %d", l.trace.Strings[e.Name], e.Start)
	if e.Value != 0 {
		line += fmt.Sprint(": ", e.Value)
	}
	var arg event.Arg
	for len(args) > 0 {
		args = args.Next(&arg)
		if arg.Type == event.FloatArg {
			line += fmt.Sprintf(" %s=%v", l.trace.Strings[arg.Key], arg.Float)
		}
	}
	l.lines = append(l.lines, line)
}

func (l *eventLog) Progress(_, _ int64) error { return nil }

// loggedProcess returns a process whose agent 1 is a GPU.
func loggedProcess(t *testing.T) (*process, *eventLog) {
	log := &eventLog{trace: event.NewTrace()}
	rec := event.NewRecorder(log.trace, log)
	rec.BeginInput(event.Input{})
	p := newProcess(&input.Env{Budget: spill.NewBudget(1<<20, t.TempDir())}, rec, 40)
	p.agents[1] = agent{isGPU: true}
	t.Cleanup(p.close)
	return p, log
}

func TestKernelJoin(t *testing.T) {
	type part struct {
		key, start int64
		cycles     float64 // 0 in a trace record
	}
	cases := []struct {
		name  string
		parts []part
		want  []string
	}{
		{name: "the trace record has the times", parts: []part{{1, 10, 2}, {1, 10, 3}, {1, 11, 0}}, want: []string{"brew at 11 cycles=5"}},
		{name: "counters alone", parts: []part{{2, 20, 1}, {1, 10, 2}, {2, 21, 4}}, want: []string{"brew at 10 cycles=2", "brew at 20 cycles=5"}},
		{name: "a kernel with no counters", parts: []part{{2, 20, 1}, {2, 20, 0}, {1, 10, 0}}, want: []string{"brew at 10", "brew at 20 cycles=1"}},
		{name: "two kernels with one key", parts: []part{{1, 10, 2}, {1, 10, 0}, {1, 20, 0}}, want: []string{"brew at 10 cycles=2", "brew at 20"}},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			p, log := loggedProcess(t)
			for _, part := range c.parts {
				d := dispatch{span: span{start: part.start, end: part.start + 5}, symbol: bareSymbol(p.Intern("brew")), agent: 1}
				if part.cycles == 0 {
					p.kernels.traced.add(part.key, &d, nil)
					continue
				}
				var values event.Args
				values.Float(p.Intern("cycles"), part.cycles)
				p.kernels.counted.add(part.key, &d, values)
			}
			require.NoError(t, p.finish())
			assert.Equal(t, c.want, log.lines)
		})
	}
}

func TestReleasesMatchTheirAllocations(t *testing.T) {
	const inUse = "Device memory in use (bytes)"
	allocate := func(start, end, bytes int64) allocation {
		return allocation{span: span{start: start, end: end}, agent: 1, bytes: bytes, address: 0x100}
	}
	free := func(start, end int64) allocation {
		return allocation{span: span{start: start, end: end}, memoryOperation: memoryOperation{frees: true}, address: 0x100}
	}
	cases := []struct {
		name  string
		calls []allocation
		want  []string
	}{
		{name: "no allocation", calls: []allocation{free(1, 2)}, want: []string{"Free at 1"}},
		{
			name:  "the release is listed first, and starts as the allocation ends",
			calls: []allocation{free(2, 3), allocate(1, 2, 64)},
			want:  []string{inUse + " at 2: 64", "Allocate at 1: 64", inUse + " at 3: -64", "Free at 2: 64"},
		},
		{
			name:  "the address is reused before its release returns",
			calls: []allocation{allocate(1, 2, 64), allocate(4, 5, 8), free(3, 9)},
			want:  []string{inUse + " at 2: 64", "Allocate at 1: 64", inUse + " at 9: -64", "Free at 3: 64", inUse + " at 5: 8", "Allocate at 4: 8"},
		},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			p, log := loggedProcess(t)
			for _, call := range c.calls {
				p.addAllocation(&call)
			}
			require.NoError(t, p.finish())
			assert.Equal(t, c.want, log.lines)
		})
	}
}

func TestSumsOfManyCounters(t *testing.T) {
	var sums counterSums
	for _, counters := range []int{500, 3} {
		var want []counterSum
		for i := range 2 * counters {
			sums.add(event.StringID(i%counters), float64(i))
		}
		for i := range counters {
			want = append(want, counterSum{name: event.StringID(i), value: float64(2*i + counters)})
		}
		assert.Equal(t, want, sums.list)
		sums.reset()
	}
}
