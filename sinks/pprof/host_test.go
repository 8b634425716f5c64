package pprof_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sinks/internal/output"
	"github.com/traceconvert/trace-convert/sinks/pprof"
)

// A hostSlice is a range, a launching call, or a slice in one of PyTorch's categories.
type hostSlice struct {
	category, name string
	start, end     int64
	thread         int64
}

type hostSource []hostSlice

func (source hostSource) Read(rec *event.Recorder) error {
	rec.BeginInput(event.Input{Path: "in"})
	process := rec.AddProcess(1, "app")
	for i, s := range source {
		e := event.Event{Kind: event.Range, Name: rec.Intern(s.name), Start: s.start, End: s.end, Track: rec.Thread(process, s.thread)}
		switch s.category {
		case "range":
		case "call":
			e.Kind, e.Correlation = event.API, uint64(i+1)
			stream := rec.Stream(rec.GPU(process, 0), 7)
			rec.Emit(event.Event{Kind: event.Kernel, Name: rec.Intern("k"), Start: 1000, End: 1010, Track: stream, Correlation: e.Correlation})
		default:
			e.Kind, e.Domain = event.Other, rec.Intern(s.category)
		}
		rec.Emit(e)
	}
	return nil
}

func (hostSource) Close() error { return nil }

// stacksOf returns the GPU time of each stack, whose frames are joined from the root.
func stacksOf(t *testing.T, source hostSource) map[string]int64 {
	t.Helper()
	var file bytes.Buffer
	sink := output.CreateWriter(&file, output.Stream{NewEncoder: pprof.New})
	defer sink.Close()
	_, err := convert.Run(t.Context(), convert.Job{Sources: []convert.Source{source}, Sinks: []convert.Sink{sink}, AcrossThreads: true})
	require.NoError(t, err)
	p, err := profile.Parse(&file)
	require.NoError(t, err)
	times := map[string]int64{}
	for _, sample := range p.Sample {
		var names []string
		for _, location := range slices.Backward(sample.Location) {
			names = append(names, location.Line[0].Function.Name)
		}
		times[strings.Join(names, ";")] += sample.Value[0]
	}
	return times
}

func TestStacksHaveModulesAndOperators(t *testing.T) {
	call := func(start, thread int64) hostSlice {
		return hostSlice{category: "call", name: "launch", start: start, end: start + 1, thread: thread}
	}
	for name, c := range map[string]struct {
		source hostSource
		want   map[string]int64
	}{
		"in the order of their nesting, and no other Python frame": {
			source: hostSource{
				{category: "range", name: "step", end: 100},
				{category: "python_function", name: "nn.Module: Net_0", start: 1, end: 90},
				{category: "python_function", name: "net.py(3): forward", start: 2, end: 89},
				{category: "range", name: "head", start: 3, end: 50},
				{category: "cpu_op", name: "aten::linear", start: 4, end: 40},
				{category: "cpu_op", name: "aten::mm", start: 5, end: 20},
				call(6, 0), call(8, 0), call(30, 0), call(60, 0), call(95, 0),
			},
			want: map[string]int64{
				"step;nn.Module: Net_0;head;aten::linear;aten::mm;launch;k": 20,
				"step;nn.Module: Net_0;head;aten::linear;launch;k":          10,
				"step;nn.Module: Net_0;launch;k":                            10,
				"step;launch;k":                                             10,
			},
		},
		"without the suffixes of emit_nvtx": {
			source: hostSource{
				{category: "range", name: "aten::mm, seq = 1, op_id = 5", end: 10},
				{category: "range", name: "aten::mm, seq = 2, op_id = 6", start: 20, end: 30},
				call(1, 0), call(21, 0),
			},
			want: map[string]int64{"aten::mm;launch;k": 20},
		},
		"below the range of another thread": {
			source: hostSource{
				{category: "range", name: "backward", end: 50},
				{category: "cpu_op", name: "MmBackward0", start: 5, end: 30, thread: 1},
				{category: "range", name: "reduce", start: 10, end: 20, thread: 1},
				{category: "cpu_op", name: "late", start: 40, end: 70, thread: 1},
				call(6, 1), call(11, 1), call(41, 1), call(60, 1),
			},
			want: map[string]int64{
				"backward;MmBackward0;launch;k": 10, "backward;MmBackward0;reduce;launch;k": 10,
				"backward;late;launch;k": 10, "late;launch;k": 10,
			},
		},
		"where a range crosses an operator": {
			source: hostSource{
				{category: "cpu_op", name: "op", end: 20},
				{category: "range", name: "r", start: 10, end: 30},
				call(1, 0), call(11, 0), call(21, 0),
			},
			want: map[string]int64{"op;launch;k": 10, "r;op;launch;k": 10, "r;launch;k": 10},
		},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.want, stacksOf(t, c.source)) })
	}
}
