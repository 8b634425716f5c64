package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/traceconvert/trace-convert/convert/event"
)

func (t *testTrace) addOfClass(class event.Class, name string, thread event.TrackID, start, end int64) *testEvent {
	e := t.add(event.Other, name, thread, start, end)
	e.Class = class
	return e
}

// addCallAndKernel adds a call of one tick, and a kernel that runs long after it.
func (t *testTrace) addCallAndKernel(thread event.TrackID, at int64, stream event.TrackID, duration int64) (call, kernel *testEvent) {
	call = t.add(event.API, "cudaLaunchKernel", thread, at, at+1)
	kernel = t.add(event.Kernel, "k", stream, 1000+at, 1000+at+duration)
	link(call, kernel)
	return call, kernel
}

func tieBackward(forward, backward *testEvent, id uint64) {
	out, in := event.ArrowTo(&backward.Event, id), event.ArrowFrom(&forward.Event, id)
	out.Type, in.Type = event.BackwardArrow, event.BackwardArrow
	forward.arrows = append(forward.arrows, out)
	backward.arrows = append(backward.arrows, in)
}

// inScanOrder sorts the events as a scan delivers them.
func (t *testTrace) inScanOrder() *testTrace {
	slices.SortStableFunc(t.events, func(a, b *testEvent) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End), cmp.Compare(a.Kind, b.Kind))
	})
	return t
}

func operatorFigures(rows []*OperatorRow) (lines []string) {
	for _, r := range rows {
		lines = append(lines, fmt.Sprintf("%s: count %d, host %d, self %d, gpu %d in %d", r.Name, r.Count, r.HostTime, r.GPUSelfTime, r.GPUTime, r.Operations))
	}
	return lines
}

func TestOperatorsOwnTheCallsWithinThem(t *testing.T) {
	trace := newTestTrace()
	trace.addOfClass(event.Operator, "outer, seq = 1, op_id = 1", trace.main, 0, 50)
	trace.addOfClass(event.Operator, "outer, op_id = 2", trace.main, 10, 40)
	trace.addOfClass(event.Operator, "inner", trace.main, 20, 30)
	trace.addOfClass(event.Operator, "never ends", trace.main, 60, 2000).Flags = event.Unclosed
	trace.addCallAndKernel(trace.main, 5, trace.stream, 1)
	collective, _ := trace.addCallAndKernel(trace.main, 15, trace.stream, 2)
	collective.arrows[0].Class = event.Communication
	trace.addCallAndKernel(trace.main, 29, trace.stream, 4)
	trace.addCallAndKernel(trace.helper, 25, trace.stream, 8)
	trace.addCallAndKernel(trace.main, 70, trace.stream, 16)

	operators := collect(trace.inScanOrder(), Split{}, NewOperators)
	assert.Equal(t, []string{
		"inner: count 1, host 10, self 4, gpu 4 in 1",
		"outer: count 2, host 80, self 3, gpu 7 in 3",
	}, operatorFigures(operators.Rows()))
	assert.Equal(t, int64(2), operators.Rows()[1].CommunicationSelfTime)
	assert.Equal(t, int64(31), operators.GPUTime())
	assert.Equal(t, int64(24), operators.UnownedTime())
}

func TestOperatorsFollowTheSelection(t *testing.T) {
	for name, test := range map[string]struct {
		leftOut []string
		want    []string
	}{
		"a kernel":     {leftOut: []string{"small"}, want: []string{"inner: count 1, host 10, self 4, gpu 4 in 1", "outer: count 1, host 50, self 0, gpu 4 in 1"}},
		"an operator":  {leftOut: []string{"inner"}, want: []string{"inner: count 0, host 0, self 4, gpu 4 in 1", "outer: count 1, host 50, self 1, gpu 5 in 2"}},
		"all GPU work": {leftOut: []string{"small", "large", "inner"}, want: []string{"outer: count 1, host 50, self 1, gpu 5 in 2"}},
	} {
		trace := newTestTrace()
		flags := func(name string) event.Flags {
			if slices.Contains(test.leftOut, name) {
				return event.Unselected
			}
			return 0
		}
		trace.addOfClass(event.Operator, "outer", trace.main, 0, 50)
		trace.addOfClass(event.Operator, "inner", trace.main, 20, 30).Flags = flags("inner")
		for kernelName, duration := range map[string]int64{"small": 1, "large": 4} {
			call, kernel := trace.addCallAndKernel(trace.main, 6*duration, trace.stream, duration)
			kernel.Flags = flags(kernelName)
			call.arrows[0].Unselected = kernel.Flags.Has(event.Unselected)
		}
		assert.Equal(t, test.want, operatorFigures(collect(trace.inScanOrder(), Split{}, NewOperators).Rows()), name)
	}
}

func TestRatesAreOfProductsWhoseWorkIsAllThere(t *testing.T) {
	trace := newTestTrace()
	product := func(start int64, shapes string) {
		e := trace.addOfClass(event.Operator, "aten::mm", trace.main, start, start+9)
		e.args.JSON(trace.Intern("Input Dims"), []byte(shapes))
		e.args.JSON(trace.Intern("Input type"), []byte(`["float","float"]`))
		trace.addCallAndKernel(trace.main, start+1, trace.stream, 1+start/10)
	}
	product(0, "[[10,10],[10,10]]")
	product(10, "[[10, 10], [10, 10]]")
	product(20, "[[10,10],[10,10]]")
	trace.add(event.API, "cuLaunchKernel", trace.main, 25, 26)
	product(30, "[[1,1],[1,1]]")
	trace.add(event.API, "cuLaunchKernel", trace.main, 35, 36)
	trace.addOfClass(event.Operator, "aten::mm, op_id = 1, sizes = [[5, 10], [10, 10]]", trace.main, 40, 49)
	trace.addCallAndKernel(trace.main, 41, trace.stream, 2)
	trace.addOfClass(event.Operator, "aten::mm", trace.main, 50, 59)
	trace.addCallAndKernel(trace.main, 51, trace.stream, 1)

	var got []string
	for _, r := range collect(trace.inScanOrder(), Split{Shape: true}, NewOperators).Rows() {
		rate, known := r.TeraflopsPerSecond()
		got = append(got, fmt.Sprint(r.Count, "|", r.Shape, "|", r.DataType, "|", rate, known))
	}
	assert.Equal(t, []string{
		"3|[[10, 10], [10, 10]]|float, float|1.5 true",
		"1|[[1, 1], [1, 1]]|float, float|0 false",
		"1|[[5, 10], [10, 10]]||0.5 true",
		"1|||0 false",
	}, got)
	assert.Len(t, collect(trace, Split{}, NewOperators).Rows(), 1)
	assert.Empty(t, trace.Notes)
}

func TestAbsentShapesAreNoted(t *testing.T) {
	trace := checkpointedTrace()
	collect(trace, Split{}, NewOperators)
	assert.Empty(t, trace.Notes)
	collect(trace, Split{Shape: true}, NewOperators)
	require.Len(t, trace.Notes, 1)
	assert.Contains(t, trace.Notes[0], "record_shapes=True")
}

// checkpointedTrace has a forward pass, and a backward pass that runs a module once more.
func checkpointedTrace() *testTrace {
	trace := newTestTrace()
	trace.addOfClass(event.Module, "Net", trace.main, 0, 50)
	trace.addOfClass(event.Module, "Linear", trace.main, 10, 30)
	product := trace.addOfClass(event.Operator, "aten::mm", trace.main, 11, 20)
	trace.addCallAndKernel(trace.main, 12, trace.stream, 1)
	sum := trace.addOfClass(event.Operator, "aten::add", trace.main, 40, 45)
	loss := trace.addOfClass(event.Operator, "aten::mse_loss", trace.main, 60, 65)

	tieBackward(loss, trace.addOfClass(event.Operator, "MseLossBackward0", trace.helper, 70, 75), 10)
	trace.addCallAndKernel(trace.helper, 71, trace.stream, 2)
	tieBackward(sum, trace.addOfClass(event.Operator, "AddBackward0", trace.helper, 80, 85), 11)
	trace.addCallAndKernel(trace.helper, 81, trace.stream, 4)
	tieBackward(product, trace.addOfClass(event.Operator, "MmBackward0", trace.helper, 90, 120), 12)
	trace.addOfClass(event.Module, "Linear", trace.helper, 91, 96)
	trace.addCallAndKernel(trace.helper, 92, trace.stream, 8)
	trace.addCallAndKernel(trace.helper, 100, trace.stream, 16)
	return trace.inScanOrder()
}

func TestModulesOwnTheirBackwardWork(t *testing.T) {
	modules := collect(checkpointedTrace(), Split{}, NewModules)
	assert.Equal(t, []string{
		"Linear: count 2, host 25, self 25, gpu 25 in 3",
		"Net: count 1, host 50, self 4, gpu 29 in 4",
	}, operatorFigures(modules.Rows()))
	assert.Equal(t, int64(2), modules.UnownedTime())
	assert.Empty(t, modules.ofSelectedWork.ties.pending)
}

func TestPendingTiesAreBounded(t *testing.T) {
	trace := checkpointedTrace()
	modules := collect(trace, Split{}, func(p *Pass) *Modules {
		m := NewModules(p)
		m.ofSelectedWork.ties.limit = 1
		return m
	})
	assert.Equal(t, int64(2+4), modules.UnownedTime())
	require.Len(t, trace.Warnings, 1)
	assert.Contains(t, trace.Warnings[0], "modules lack the backward work of 1 operator,")
}

// The operators nest, touch, cross and repeat their names at random.
func TestOperatorsByBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		trace := newTestTrace()
		threads := rapid.SampledFrom([]event.TrackID{trace.main, trace.helper})
		streams := rapid.SampledFrom([]event.TrackID{trace.stream, trace.secondStream, trace.otherGPU})
		for range rapid.IntRange(1, 12).Draw(t, "operators") {
			start := rapid.Int64Range(0, 20).Draw(t, "start")
			end := start + rapid.Int64Range(0, 20).Draw(t, "length")
			trace.addOfClass(event.Operator, rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "name"), threads.Draw(t, "thread"), start, end)
		}
		for range rapid.IntRange(1, 12).Draw(t, "calls") {
			start := rapid.Int64Range(0, 30).Draw(t, "start")
			call := trace.add(event.API, "call", threads.Draw(t, "thread"), start, start+rapid.Int64Range(0, 4).Draw(t, "length"))
			for range rapid.IntRange(0, 3).Draw(t, "kernels") {
				link(call, trace.add(event.Kernel, "k", streams.Draw(t, "stream"), 100, 100+rapid.Int64Range(0, 999).Draw(t, "duration")))
			}
		}
		split := rapid.SampledFrom([]Split{{}, byDevice}).Draw(t, "split")
		operators := collect(trace.inScanOrder(), split, NewOperators)

		want, launchedTime := operatorsByBruteForce(trace, operators.Sites())
		var selfTime int64
		for _, row := range operators.Rows() {
			selfTime += row.GPUSelfTime
		}
		assert.ElementsMatch(t, want, operators.Rows())
		assert.Equal(t, launchedTime, selfTime)
		assert.Equal(t, operators.GPUTime(), selfTime+operators.UnownedTime())
	})
}

// operatorsByBruteForce tries each operator on each kernel. It also returns the time of the
// kernels that any operator launched.
func operatorsByBruteForce(trace *testTrace, sites *Sites) (rows []*OperatorRow, launchedTime int64) {
	rowOf := func(operator *testEvent, site SiteID) *OperatorRow {
		name := trace.Strings[operator.Name]
		if i := slices.IndexFunc(rows, func(r *OperatorRow) bool { return r.Name == name && r.Site == site }); i >= 0 {
			return rows[i]
		}
		rows = append(rows, &OperatorRow{Name: name, Site: site})
		return rows[len(rows)-1]
	}
	rowsWithWork := map[*testEvent]map[*OperatorRow]bool{}
	for _, e := range trace.events {
		if e.Class == event.Operator {
			rowsWithWork[e] = map[*OperatorRow]bool{}
		}
	}
	for _, kernel := range trace.events {
		if kernel.Kind != event.Kernel {
			continue
		}
		call := event.Launcher(kernel.arrows)
		owners := map[*OperatorRow]bool{}
		var innermost *OperatorRow
		for _, e := range trace.events {
			if e.Class == event.Operator && e.Track == call.Track && e.Start <= call.Start && call.End <= e.End {
				innermost = rowOf(e, sites.ofTrack(kernel.Track))
				owners[innermost] = true
				rowsWithWork[e][innermost] = true
			}
		}
		for row := range owners {
			row.GPUTime += kernel.Duration()
			row.Operations++
		}
		if innermost != nil {
			innermost.GPUSelfTime += kernel.Duration()
			launchedTime += kernel.Duration()
		}
	}
	for operator, counted := range rowsWithWork {
		if len(counted) == 0 {
			counted[rowOf(operator, sites.ofTrack(operator.Track))] = true
		}
		for row := range counted {
			row.Count++
			row.HostTime += operator.Duration()
		}
	}
	return rows, launchedTime
}
