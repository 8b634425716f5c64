// Package outside holds a Source and a Sink as a user of release 671fa9f would write them.
// It uses that release's exported API only, and passes there too. A change to the library
// that needs an edit here breaks such users.
package outside

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sinks"
	"github.com/traceconvert/trace-convert/sinks/stats"
	"github.com/traceconvert/trace-convert/sources"
)

const epoch = 1_750_000_000_000_000_001

// A jobSource holds a profile for each of its ranks. Rank n starts 1000*n ns after epoch.
type jobSource struct {
	ranks []int
	// damaged adds a record that ends before it starts.
	damaged bool
}

func (s jobSource) Read(rec *event.Recorder) error {
	// Ids stay valid from one input of a source to the next.
	grid := rec.Intern("grid")
	for _, rank := range s.ranks {
		rec.BeginInput(event.Input{Path: fmt.Sprint("rank", rank), Format: "outside", Clock: event.UnixClock})
		process := rec.AddProcess(42, "app")
		rec.Processes[process].Rank = rank
		gpu := rec.GPU(process, rank)
		rec.Groups[gpu].Model = rec.Intern("Model X")
		thread, stream := rec.Thread(process, 43), rec.Stream(gpu, 7)
		zero := epoch + 1000*int64(rank)

		rec.Args.Triple(grid, 2, 3, 4)
		rec.Emit(event.Event{Kind: event.Kernel, Name: rec.Intern(fmt.Sprint("kernel", rank)), Track: stream, Start: zero + 50, End: zero + 90, Correlation: 1})
		rec.Args.Name(rec.Intern("mode"), rec.Intern("eager"))
		rec.Emit(event.Event{Kind: event.API, Name: rec.Intern("launch"), Domain: rec.Intern("driver"), Track: thread, Start: zero + 10, End: zero + 20, Correlation: 1})
		rec.String(rec.Intern("note"), []byte("warm"))
		rec.Args.Int(rec.Intern("size"), -5)
		rec.Emit(event.Event{Kind: event.Range, Name: rec.Intern("step"), Track: thread, Start: zero, End: zero + 30})

		send := event.Event{Kind: event.Other, Name: rec.Intern("send"), Track: thread, Start: zero + 100, End: zero + 110}
		receive := event.Event{Kind: event.Other, Name: rec.Intern("receive"), Track: rec.ProcessTrack(process, event.OtherTrack, "network"), Start: zero + 120, End: zero + 130}
		arrow := rec.NewArrowID()
		rec.Arrows = append(rec.Arrows, event.ArrowTo(&receive, arrow))
		rec.Emit(send)
		rec.Arrows = append(rec.Arrows, event.ArrowFrom(&send, arrow))
		rec.Emit(receive)

		heap := rec.ProcessTrack(process, event.CounterTrack, "heap")
		for _, time := range []int64{zero + 150, zero + 140} {
			rec.Emit(event.Event{Kind: event.Counter, Name: rec.Intern("heap"), Track: heap, Start: time, End: time, Value: 8, Flags: event.Delta})
		}
		if s.damaged {
			rec.Emit(event.Event{Kind: event.Kernel, Track: stream, Start: zero + 2, End: zero + 1})
		}
		if err := rec.Progress(1, 1); err != nil {
			return err
		}
	}
	return nil
}

func (jobSource) Close() error { return nil }

// A lineSink describes each event in a line.
type lineSink struct {
	trace     *event.Trace
	calls     []string
	lines     []string
	arrowEnds map[uint64]int
	failure   error // what Write returns
}

func (s *lineSink) Begin(t *event.Trace) error {
	s.trace, s.arrowEnds = t, map[uint64]int{}
	return s.called("Begin")
}

func (s *lineSink) Write(b *event.Batch) error {
	text := s.trace.Strings
	for i, e := range b.Events {
		var line strings.Builder
		fmt.Fprintf(&line, "%d+%d %s %s on %s", e.Start, e.Duration(), e.Kind, text[e.Name], s.trace.TrackName(e.Track))
		if e.Domain != 0 {
			fmt.Fprintf(&line, " in %s", text[e.Domain])
		}
		if e.Kind == event.Counter {
			fmt.Fprintf(&line, " = %v", e.Value)
		}
		var arg event.Arg
		for args := b.Args(i); len(args) > 0; {
			args = args.Next(&arg)
			fmt.Fprintf(&line, ", %s=%s", text[arg.Key], s.value(&arg))
		}
		for _, arrow := range b.Arrows(i) {
			direction := "from"
			if arrow.Out {
				direction = "to"
			}
			fmt.Fprintf(&line, ", %s %s at %d on %s", direction, text[arrow.Name], arrow.Start, s.trace.TrackName(arrow.Track))
			s.arrowEnds[arrow.ID]++
		}
		s.lines = append(s.lines, line.String())
	}
	return s.failure
}

func (s *lineSink) value(arg *event.Arg) string {
	switch arg.Type {
	case event.NameArg:
		return s.trace.Strings[arg.Int]
	case event.TextArg:
		return string(arg.Text)
	case event.TripleArg:
		return fmt.Sprint(arg.Int, arg.Y, arg.Z)
	default:
		return fmt.Sprint(arg.Int)
	}
}

func (s *lineSink) End() error    { return s.called("End") }
func (s *lineSink) Commit() error { return s.called("Commit") }
func (s *lineSink) Close() error  { return s.called("Close") }

func (s *lineSink) called(method string) error {
	s.calls = append(s.calls, method)
	return nil
}

// rankLines returns what a lineSink makes of one rank.
func rankLines(rank int) []string {
	at := func(time int) int { return 1000*rank + time }
	return []string{
		fmt.Sprintf("%d+30 range step on Thread 43, note=warm, size=-5", at(0)),
		fmt.Sprintf("%d+10 api launch on Thread 43 in driver, mode=eager, to kernel%d at %d on GPU %[2]d Stream 7", at(10), rank, at(50)),
		fmt.Sprintf("%d+40 gpu_range step on GPU %d Ranges, operations=1, gpu time (ns)=40", at(50), rank),
		fmt.Sprintf("%d+40 kernel kernel%d on GPU %[2]d Stream 7, grid=2 3 4, from launch at %d on Thread 43", at(50), rank, at(10)),
		fmt.Sprintf("%d+10 other send on Thread 43, to receive at %d on network", at(100), at(120)),
		fmt.Sprintf("%d+10 other receive on network, from send at %d on Thread 43", at(120), at(100)),
		fmt.Sprintf("%d+0 counter heap on heap = 8", at(140)),
		fmt.Sprintf("%d+0 counter heap on heap = 16", at(150)),
	}
}

func TestOwnSourcesIntoOwnSink(t *testing.T) {
	var sink lineSink
	report, err := convert.Run(t.Context(), convert.Job{
		Sources: []convert.Source{jobSource{ranks: []int{2, 0}}, jobSource{ranks: []int{1}}},
		Sinks:   []convert.Sink{&sink},
	})
	require.NoError(t, err)

	var want []string
	for rank := range 3 {
		want = append(want, rankLines(rank)...)
	}
	assert.Equal(t, want, sink.lines)
	assert.Equal(t, []string{"Begin", "End", "Commit"}, sink.calls)
	assert.Len(t, sink.arrowEnds, 6)
	for id, ends := range sink.arrowEnds {
		assert.Equal(t, 2, ends, "the ends of arrow %d", id)
	}

	assert.EqualValues(t, 24, report.Total())
	assert.EqualValues(t, 3, report.Events[event.Kernel])
	assert.EqualValues(t, 6, report.Arrows)
	assert.EqualValues(t, epoch, report.Trace.Origin)
	assert.EqualValues(t, 2150, report.Trace.Span)
	var processes []string
	for _, group := range report.Trace.Groups[1:] {
		process := report.Trace.Processes[group.Process]
		processes = append(processes, fmt.Sprint(process.Input.Path, " ", process.Rank, " ", report.Trace.Strings[group.Model]))
	}
	assert.Equal(t, []string{"rank2 2 Model X", "rank0 0 Model X", "rank1 1 Model X"}, processes)
}

func TestOwnSourceIntoTheLibrarysSinks(t *testing.T) {
	timelinePath, statsPath := filepath.Join(t.TempDir(), "out.pftrace"), filepath.Join(t.TempDir(), "out.csv")
	timeline, err := sinks.Create(timelinePath, sinks.Options{})
	require.NoError(t, err)
	defer timeline.Close()
	table, err := stats.Create(statsPath, stats.Options{Reports: []string{"kernels"}, Format: "csv"})
	require.NoError(t, err)
	defer table.Close()
	_, err = convert.Run(t.Context(), convert.Job{Sources: []convert.Source{jobSource{ranks: []int{0}}}, Sinks: []convert.Sink{timeline, table}})
	require.NoError(t, err)

	printed, err := os.ReadFile(statsPath)
	require.NoError(t, err)
	assert.Contains(t, string(printed), "\nkernel0,1,40,")

	source, err := sources.Open(t.Context(), timelinePath, sources.Options{})
	require.NoError(t, err)
	defer source.Close()
	var sink lineSink
	_, err = convert.Run(t.Context(), convert.Job{Sources: []convert.Source{source}, Sinks: []convert.Sink{&sink}})
	require.NoError(t, err)
	require.Len(t, sink.lines, len(rankLines(0)))
	for i, line := range rankLines(0) {
		timesAndKind := strings.Fields(line)[:2]
		assert.Equal(t, timesAndKind, strings.Fields(sink.lines[i])[:2])
	}
}

func TestStrictJobWritesNothing(t *testing.T) {
	var sink lineSink
	report, err := convert.Run(t.Context(), convert.Job{
		Sources: []convert.Source{jobSource{ranks: []int{0}, damaged: true}},
		Sinks:   []convert.Sink{&sink},
		Strict:  true,
	})
	require.ErrorIs(t, err, convert.ErrStrict)
	assert.Equal(t, []event.Tally{{What: "kernel records that end before they start", Count: 1}}, report.Trace.Inputs[0].Losses)
	assert.Empty(t, sink.calls)
}

func TestFailingSinkCommitsNoOther(t *testing.T) {
	full := errors.New("full")
	var other lineSink
	_, err := convert.Run(t.Context(), convert.Job{
		Sources: []convert.Source{jobSource{ranks: []int{0}}},
		Sinks:   []convert.Sink{&other, &lineSink{failure: full}},
	})
	require.ErrorIs(t, err, full)
	assert.NotContains(t, other.calls, "Commit")
}
