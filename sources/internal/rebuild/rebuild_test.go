package rebuild

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/internal/spill"
)

// A testPart is a Part with text in place of ids.
type testPart struct {
	shape          Shape
	row            RowID
	stack          uint64
	correlation    uint64
	name, category string
	time, end      int64
	args           []string // keys and values in turn, all as text
	flows          []Flow
	flowCategory   string
}

// emitted is what a timeline emits.
type emitted struct {
	trace  *event.Trace
	events []event.Event
	slices []string // as "name start..end key=value"
	arrows []string // as "from>to category", by their starts
	types  []event.ArrowType
	ends   map[uint64][]event.Arrow
}

func (out *emitted) Progress(_, _ int64) error { return nil }

func (out *emitted) Receive(e *event.Event, args event.Args, arrows []event.Arrow) {
	name := out.trace.Strings[e.Name]
	text := fmt.Sprintf("%s %d..%d", name, e.Start, e.End)
	if e.Flags.Has(event.Unclosed) {
		text += " unclosed"
	}
	for arg := (event.Arg{}); len(args) > 0; {
		args = args.Next(&arg)
		text += fmt.Sprintf(" %s=%s", out.trace.Strings[arg.Key], arg.Text)
	}
	out.events, out.slices = append(out.events, *e), append(out.slices, text)
	for _, a := range arrows {
		out.ends[a.ID] = append(out.ends[a.ID], a)
		if a.Out {
			out.arrows = append(out.arrows, strings.TrimSpace(name+">"+out.trace.Strings[a.Name]+" "+out.trace.Strings[a.Category]))
			out.types = append(out.types, a.Type)
		}
	}
}

// rebuilt runs the parts through a timeline with two threads of one process.
func rebuilt(t *testing.T, memory int64, parts []testPart) (*emitted, *event.Input) {
	t.Helper()
	out := &emitted{trace: event.NewTrace(), ends: map[uint64][]event.Arrow{}}
	rec := event.NewRecorder(out.trace, out)
	rec.BeginInput(event.Input{KeepsTimes: true})
	timeline := New(rec, spill.NewBudget(memory, t.TempDir()))
	defer timeline.Close()
	for _, p := range parts {
		part := Part{Shape: p.shape, Row: p.row, Stack: p.stack, Time: p.time, End: p.end, Name: rec.Intern(p.name), Category: rec.Intern(p.category)}
		part.Correlation = p.correlation
		for i := 0; i < len(p.args); i += 2 {
			part.Args.Text(rec.Intern(p.args[i]), []byte(p.args[i+1]))
		}
		for _, f := range p.flows {
			f.Category = rec.Intern(p.flowCategory)
			part.Flows = append(part.Flows, f)
		}
		timeline.Add(&part)
	}
	owner := &Owner{PID: 1, Rank: event.NoRank}
	require.NoError(t, timeline.Emit([]*Row{{Owner: owner, IsThread: true, TID: 1}, {Owner: owner, IsThread: true, TID: 2}}))
	for _, ends := range out.ends {
		require.Len(t, ends, 2)
		require.NotEqual(t, ends[0].Out, ends[1].Out)
		require.Equal(t, ends[0].Type, ends[1].Type)
		require.Equal(t, ends[0].Category, ends[1].Category)
	}
	return out, rec.Input
}

const plenty = 16 << 20

func count(tallies []event.Tally) (n int64) {
	for _, tally := range tallies {
		n += tally.Count
	}
	return n
}

func begin(name string, time int64, args ...string) testPart {
	return testPart{shape: Begin, name: name, time: time, args: args}
}

func end(time int64, args ...string) testPart { return testPart{shape: End, time: time, args: args} }

func whole(name string, time, end int64, args ...string) testPart {
	return testPart{shape: Complete, name: name, time: time, end: end, args: args}
}

func point(time int64, role FlowRole) testPart { return testPart{shape: Point, time: time}.with(role) }

func (p testPart) with(role FlowRole) testPart {
	p.flows = []Flow{{Key: 7, Role: role}}
	return p
}

func (p testPart) on(row RowID, stack uint64) testPart {
	p.row, p.stack = row, stack
	return p
}

func (p testPart) in(category string) testPart {
	p.category, p.flowCategory = category, category
	return p
}

func TestPairing(t *testing.T) {
	cases := []struct {
		name  string
		parts []testPart
		want  []string
		lost  int64
	}{
		{name: "nested", parts: []testPart{begin("a", 1), begin("b", 2), end(3), end(4)}, want: []string{"a 1..4", "b 2..3"}},
		{name: "out of order", parts: []testPart{end(4), begin("b", 2), end(3), begin("a", -1)}, want: []string{"b 2..3", "a -1..4"}},
		{name: "one instant keeps the file's order", parts: []testPart{begin("a", 1), end(2), begin("b", 2), end(2)}, want: []string{"a 1..2", "b 2..2"}},
		{name: "arguments of both halves", parts: []testPart{begin("a", 1, "x", "1"), end(2, "y", "2")}, want: []string{"a 1..2 x=1 y=2"}},
		{name: "a known argument on the end", parts: []testPart{begin("a", 1), end(2, "correlation", "5")}, want: []string{"a 1..2"}},
		{name: "never closed", parts: []testPart{begin("a", 1), begin("b", 2), end(3)}, want: []string{"a 1..1 unclosed", "b 2..3"}},
		{name: "never begun", parts: []testPart{end(1), whole("a", 0, 5)}, want: []string{"a 0..5"}, lost: 1},
		{name: "ends before it starts", parts: []testPart{whole("a", 5, 4)}, lost: 1},
		{
			name:  "rows and stacks are apart",
			parts: []testPart{begin("a", 1), begin("b", 2).on(1, 0), begin("c", 3).on(0, 9), end(4), end(5).on(1, 0), end(6).on(0, 9)},
			want:  []string{"a 1..4", "b 2..5", "c 3..6"},
		},
		{
			name:  "equal times keep the file's order",
			parts: []testPart{whole("a", 1, 5).with(FlowStart), whole("b", 1, 5), begin("c", 1), begin("d", 1), end(5), end(5), point(2, FlowFan)},
			want:  []string{"a 1..5", "b 1..5", "c 1..5", "d 1..5"},
		},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			out, in := rebuilt(t, plenty, c.parts)
			require.Equal(t, c.want, out.slices)
			require.Equal(t, c.lost, count(in.Losses))
		})
	}
}

func TestJoiningFlows(t *testing.T) {
	a, b, c := whole("a", 10, 20), whole("b", 30, 40), whole("c", 50, 60)
	call := whole("call", 10, 20, "correlation", "3").in("cuda_runtime")
	kernel := func(correlation string) testPart {
		return whole("kernel", 30, 40, "correlation", correlation).in("kernel").on(1, 0)
	}
	launch := []testPart{point(10, FlowStart).in("ac2g"), point(30, FlowFan).in("ac2g").on(1, 0)}
	cases := []struct {
		name     string
		parts    []testPart
		want     []string
		types    []event.ArrowType // if not all plain
		unpaired int64
	}{
		{name: "a chain", parts: []testPart{c.with(FlowEnd), b.with(FlowStep), a.with(FlowStep)}, want: []string{"b>c", "a>b"}},
		{name: "a fan", parts: []testPart{a.with(FlowStart), b.with(FlowFan), c.with(FlowFan)}, want: []string{"a>b", "a>c"}},
		{name: "behind the end", parts: []testPart{a.with(FlowStep), b.with(FlowEnd), c.with(FlowEnd)}, want: []string{"a>b"}, unpaired: 1},
		{name: "a second start", parts: []testPart{a.with(FlowStart), b.with(FlowStart), c.with(FlowFan)}, want: []string{"b>c"}, unpaired: 1},
		{name: "the innermost slice", parts: []testPart{point(15, FlowStart), whole("outer", 0, 99), a, b, point(40, FlowFan)}, want: []string{"a>b"}},
		{name: "a begun slice", parts: []testPart{a, begin("d", 12), point(13, FlowStart), end(14), b.with(FlowFan)}, want: []string{"d>b"}},
		{name: "the next slice", parts: []testPart{a.with(FlowStart), b, c, testPart{shape: NextPoint, time: 35}.with(FlowFan)}, want: []string{"a>c"}},
		{name: "no next slice", parts: []testPart{a, testPart{shape: NextPoint, time: 35}.with(FlowFan)}, unpaired: 1},
		{name: "in no slice", parts: []testPart{a, b, point(25, FlowStart), point(30, FlowFan)}, unpaired: 2},
		{name: "a launch is left to the pipeline", parts: append([]testPart{call, kernel("3")}, launch...)},
		{name: "a launch with another id", parts: append([]testPart{call, kernel("4")}, launch...), want: []string{"call>kernel ac2g"}},
		{
			name:  "forward to backward",
			parts: []testPart{a, b, point(10, FlowStart).in("fwdbwd"), point(30, FlowFan).in("fwdbwd")},
			want:  []string{"a>b fwdbwd"},
			types: []event.ArrowType{event.BackwardArrow},
		},
		{
			name:  "a wait",
			parts: []testPart{a.in("instruction"), b.in("instruction"), point(10, FlowStart), point(30, FlowFan)},
			want:  []string{"a>b"},
			types: []event.ArrowType{event.WaitArrow},
		},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			out, in := rebuilt(t, plenty, c.parts)
			require.Equal(t, c.want, out.arrows)
			require.Equal(t, c.unpaired, count(in.Undrawn))
			if c.types == nil {
				c.types = make([]event.ArrowType, len(c.want))
			}
			require.ElementsMatch(t, c.types, out.types)
		})
	}
}

func TestKnownArguments(t *testing.T) {
	out, _ := rebuilt(t, plenty, []testPart{
		whole("copy", 1, 2, "a", "x", "correlation", "12", "b", "y", "bytes", "64").in("gpu_memcpy"),
		whole("pc", 3, 3, dialect.ExecMask, "0xff").in("sample"),
		whole("stack", 4, 4).in("sample"),
	})
	require.Equal(t, []string{"copy 1..2 a=x b=y", "pc 3..3 exec mask=0xff", "stack 4..4"}, out.slices)
	require.Equal(t, uint64(12), out.events[0].Correlation)
	require.InDelta(t, 64, out.events[0].Value, 0)
	require.True(t, out.events[1].Flags.Has(event.PCSample))
	require.False(t, out.events[2].Flags.Has(event.PCSample))
}

func TestSpillingChangesNothing(t *testing.T) {
	const pairs = 2000
	var parts []testPart
	for i := range int64(pairs) {
		time := i * 7919 % pairs * 10
		from, to := point(time, FlowStart), whole(fmt.Sprint("to", i), time+5, time+6).with(FlowFan).on(1, 0)
		parts = append(parts, to, end(time+2, "n", fmt.Sprint(i)), from, begin(fmt.Sprint("from", i), time))
	}
	want, _ := rebuilt(t, plenty, parts)
	got, _ := rebuilt(t, 4<<10, parts)
	require.Len(t, want.arrows, pairs)
	require.Equal(t, "from1>to1", want.arrows[1])
	require.Equal(t, want.slices, got.slices)
	require.Equal(t, want.ends, got.ends)
}
