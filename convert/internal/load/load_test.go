package load_test

import (
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/convert/internal/load"
	"github.com/traceconvert/trace-convert/convert/internal/scan"
	"github.com/traceconvert/trace-convert/convert/internal/stagetest"
	"github.com/traceconvert/trace-convert/convert/internal/store"
)

var call, kernel, userRange = stagetest.Call, stagetest.Kernel, stagetest.Range

type stageCase struct {
	name    string
	records []stagetest.Record
	want    []string
}

func check(t *testing.T, acrossThreads bool, cases []stageCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			opts := stagetest.Options(t)
			opts.AcrossThreads = acrossThreads
			s := stagetest.Load(t, opts, stagetest.Input("in", event.UnixClock, c.records...))
			require.Equal(t, c.want, stagetest.Lines(t, s))
		})
	}
}

func TestCloseUnclosed(t *testing.T) {
	check(t, false, []stageCase{{
		name:    "a slice with no end runs to that of its input",
		records: []stagetest.Record{userRange("open", 1, 0).With(event.Unclosed), call("c", 2, 30, 0)},
		want:    []string{"range open 1-30", "api c 2-30"},
	}, {
		name:    "unless its source gave it a length",
		records: []stagetest.Record{userRange("open", 1, 5).With(event.Unclosed), call("c", 2, 30, 0)},
		want:    []string{"range open 1-5", "api c 2-30"},
	}})
}

func TestLink(t *testing.T) {
	wait := stagetest.Record{Kind: event.Sync, Name: "wait", Start: 2, End: 3, On: 9, Correlation: 1, Flags: event.InCall | event.NamedByCall}
	check(t, false, []stageCase{{
		name:    "a call gets all its work, however late or early",
		records: []stagetest.Record{kernel("late", 1e15, 1e15, 1), kernel("early", 0, 1, 1), call("c", 5, 6, 1)},
		want:    []string{"kernel early 0-1 <c@5", "api c 5-6 >late@1000000000000000 >early@0", "kernel late 1000000000000000-1000000000000000 <c@5"},
	}, {
		name:    "other ids and no id stay apart",
		records: []stagetest.Record{call("c", 0, 1, 1), kernel("k", 2, 3, 2), call("d", 4, 5, 0), kernel("l", 6, 7, 0)},
		want:    []string{"api c 0-1", "kernel k 2-3", "api d 4-5", "kernel l 6-7"},
	}, {
		name:    "the outer of two calls launches",
		records: []stagetest.Record{call("driver", 2, 3, 1), call("runtime", 1, 4, 1), kernel("k", 5, 6, 1)},
		want:    []string{"api runtime 1-4 >k@5", "api driver 2-3", "kernel k 5-6 <runtime@1"},
	}, {
		name:    "a wait takes the name of its call",
		records: []stagetest.Record{wait, call("sync", 1, 4, 1)},
		want:    []string{"api sync 1-4", "sync sync 2-3"},
	}})
}

func TestLinkAcrossChunks(t *testing.T) {
	const launches, graphKernels = 10_000, 40_000
	var records []stagetest.Record
	for i := range int64(launches) {
		records = append(records, call("c", i, i, uint64(i+1)), kernel("k", i+1, i+2, uint64(i+1)))
	}
	for i := range int64(graphKernels) {
		records = append(records, kernel("k", launches+i, launches+i, launches/2))
	}
	events := scan.New(stagetest.Load(t, stagetest.Options(t), stagetest.Input("in", event.UnixClock, records...)))
	callOf, ends := map[uint64]uint64{}, 0
	for it := (store.Item{}); events.Next(&it); {
		for _, a := range it.Arrows {
			if a.Out {
				callOf[a.ID] = it.Correlation
			} else if callOf[a.ID] == it.Correlation {
				ends++
			}
		}
	}
	require.Len(t, callOf, launches+graphKernels)
	require.Equal(t, launches+graphKernels, ends)
}

func TestHoist(t *testing.T) {
	inner := call("hsa", 2, 3, 2).With(event.Inner)
	check(t, false, []stageCase{{
		name:    "work goes to the call around",
		records: []stagetest.Record{call("hip", 1, 4, 1), inner, kernel("k", 5, 6, 2)},
		want:    []string{"api hip 1-4 >k@5", "api hsa 2-3", "kernel k 5-6 <hip@1"},
	}, {
		name:    "but not to one of another thread",
		records: []stagetest.Record{call("hip", 1, 4, 1).Moved(1), inner, kernel("k", 5, 6, 2)},
		want:    []string{"api hip 1-4", "api hsa 2-3 >k@5", "kernel k 5-6 <hsa@2"},
	}})
}

func TestProject(t *testing.T) {
	otherThread := []stagetest.Record{userRange("r", 0, 9), call("c", 1, 2, 1).Moved(1), kernel("k", 20, 25, 1)}
	check(t, false, []stageCase{{
		name:    "a parent stays around a child with the same work",
		records: []stagetest.Record{userRange("inner", 1, 8), userRange("outer", 0, 9), call("c", 1, 2, 1), kernel("k", 20, 25, 1)},
		want:    []string{"range outer 0-9", "range inner 1-8", "api c 1-2 >k@20", "gpu_range outer 20-25", "gpu_range inner 20-25", "kernel k 20-25 <c@1"},
	}, {
		name:    "a slice for each GPU",
		records: []stagetest.Record{userRange("r", 0, 9), call("c", 1, 2, 1), kernel("k", 20, 25, 1), kernel("l", 30, 35, 1).Moved(1)},
		want:    []string{"range r 0-9", "api c 1-2 >k@20 >l@30", "gpu_range r 20-25", "kernel k 20-25 <c@1", "gpu_range r 30-35", "kernel l 30-35 <c@1"},
	}, {
		name:    "a call that outlasts the range is not in it",
		records: []stagetest.Record{userRange("r", 0, 9), call("c", 8, 10, 1), kernel("k", 20, 25, 1)},
		want:    []string{"range r 0-9", "api c 8-10 >k@20", "kernel k 20-25 <c@8"},
	}, {
		name:    "nor is one of another thread",
		records: otherThread,
		want:    []string{"range r 0-9", "api c 1-2 >k@20", "kernel k 20-25 <c@1"},
	}, {
		name:    "an input keeps its own projections",
		records: []stagetest.Record{userRange("r", 0, 9), call("c", 1, 2, 1), kernel("k", 20, 25, 1), {Kind: event.GPURange, Name: "own", Start: 19, End: 26}},
		want:    []string{"range r 0-9", "api c 1-2 >k@20", "gpu_range own 19-26", "kernel k 20-25 <c@1"},
	}})
	check(t, true, []stageCase{{
		name:    "across threads",
		records: otherThread,
		want:    []string{"range r 0-9", "api c 1-2 >k@20", "gpu_range r 20-25", "kernel k 20-25 <c@1"},
	}})
}

func TestInputsJoinInOrderWhicheverIsDoneFirst(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	var inputs []load.Input
	for i := range int64(5) {
		inputs = append(inputs, stagetest.Input(fmt.Sprint("rank", i), event.UnixClock, call(fmt.Sprint("c", i), i, i, 1), kernel("k", 10+i, 10+i, 1)))
	}
	inputs[3].Outside = true
	first, third, thirdIsRead := inputs[0].Read, inputs[2].Read, make(chan struct{})
	inputs[0].Read = func(rec *event.Recorder) error {
		<-thirdIsRead
		return first(rec)
	}
	inputs[2].Read = func(rec *event.Recorder) error {
		defer close(thirdIsRead)
		return third(rec)
	}

	s := stagetest.Load(t, stagetest.Options(t), inputs...)
	events, ends := scan.New(s), map[uint64]int{}
	n := 0
	for it := (store.Item{}); events.Next(&it); n++ {
		var arg event.Arg
		it.Args.Next(&arg)
		path := fmt.Sprint("rank", n%5)
		require.Same(t, s.Trace.Inputs[n%5], store.InputOf(s.Trace, it.Track))
		require.Equal(t, path, store.InputOf(s.Trace, it.Arrows[0].Track).Path)
		require.Equal(t, "from "+path, s.Trace.Strings[arg.Key])
		require.Equal(t, it.Name, event.StringID(arg.Int))
		require.Equal(t, event.LaunchArrow, it.Arrows[0].Type)
		ends[it.Arrows[0].ID]++
	}
	require.Equal(t, []int{2, 2, 2, 2, 2}, slices.Collect(maps.Values(ends)))
	for id, p := range s.Trace.Processes {
		tracks := len(s.Trace.Tracks)
		stream := s.Trace.Stream(s.Trace.GPU(event.ProcessID(id), 0), 7)
		require.Same(t, p.Input, store.InputOf(s.Trace, stream))
		require.Len(t, s.Trace.Tracks, tracks, "the joined trace finds the tracks that it has")
	}
}

func TestDispatchesAreNumberedThroughAllInputs(t *testing.T) {
	dispatch := load.Input{Read: func(rec *event.Recorder) error {
		rec.BeginInput(event.Input{ThreadTrace: &event.ThreadTrace{}})
		rec.AddProcess(int64(len(rec.Processes)+1), "")
		return nil
	}}
	s := stagetest.Load(t, stagetest.Options(t), dispatch, dispatch, dispatch)
	require.Len(t, s.Trace.Processes, 3)
	for i, p := range s.Trace.Processes {
		require.Equal(t, int64(i+1), p.PID)
	}
}

func TestTheFirstInputsErrorIsReported(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	secondFailed := make(chan struct{})
	_, err := load.All(t.Context(), []load.Input{
		{Read: func(*event.Recorder) error {
			<-secondFailed
			return errors.New("first")
		}},
		{Read: func(*event.Recorder) error {
			defer close(secondFailed)
			return errors.New("second")
		}},
	}, stagetest.Options(t))
	require.EqualError(t, err, "first")
}
