package parquet

import (
	"bytes"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
)

func TestEachValueIsInItsColumn(t *testing.T) {
	trace := event.NewTrace()
	trace.Origin = 1000
	trace.Processes = []event.Process{{Input: &event.Input{Path: "in.nvvp", Shift: 100}, PID: 42, Host: trace.Intern("node"), Rank: 3}}
	call := event.Event{
		Kind: event.API, Name: trace.Intern("cudaMemcpy"), Domain: trace.Intern("runtime"), Track: trace.Thread(0, 5),
		Start: 10, End: 30, Correlation: 9, Flags: event.Unclosed,
	}
	upload := event.Event{
		Kind: event.Memcpy, Name: trace.Intern("upload"), Track: trace.Stream(trace.GPU(0, 1), 7),
		Start: 14, End: 20, Correlation: 9, Flags: event.Sized, Value: 256,
	}
	power := event.Event{
		Kind: event.Counter, Name: trace.Intern("power"), Track: trace.ProcessTrack(0, event.CounterTrack, "Power"),
		Start: 40, End: 40, Value: 1.5,
	}
	step := event.Event{Kind: event.Range, Name: trace.Intern("step 8"), Track: call.Track, Start: 40, End: 50}
	product := event.Event{Kind: event.Kernel, Class: event.GEMM, Name: trace.Intern("sgemm"), Track: upload.Track, Start: 45, End: 47}
	leftOut := event.Event{Kind: event.Kernel, Name: product.Name, Track: upload.Track, Start: 48, End: 49, Flags: event.Unselected}
	trace.SetFamily(step.Name, trace.Intern("step"))
	trace.Steps = []event.Step{{Track: call.Track, Name: trace.Intern("step 7")}, {Track: call.Track, Name: step.Name}}
	var args event.Args
	args.Int(trace.Intern("context"), 2)
	var first, second event.Batch
	first.Add(&call, nil, []event.Arrow{event.ArrowTo(&upload, 1)})
	first.Add(&upload, args, []event.Arrow{event.ArrowFrom(&call, 1)})
	first.Owners = make([]event.Owner, 2)
	for _, e := range []*event.Event{&power, &step, &product, &leftOut} {
		second.Add(e, nil, nil)
	}
	second.Owners = []event.Owner{
		{},
		{Step: 2, Range: step.Name},
		{Step: 1, Range: trace.Intern("forward"), Operator: trace.Intern("aten::mm"), Module: trace.Intern("nn.Module: Linear_0")},
		{Step: 2},
	}

	var file bytes.Buffer
	encoder := New(&file)
	defer encoder.Close()
	require.NoError(t, encoder.Begin(trace))
	require.NoError(t, encoder.Write(&first))
	require.NoError(t, encoder.Write(&second))
	require.NoError(t, encoder.End())
	rows, err := parquet.Read[schema](bytes.NewReader(file.Bytes()), int64(file.Len()))
	require.NoError(t, err)

	want := []schema{
		{
			Track: "Thread 5", Thread: new(int64(5)), Kind: "api", Name: "cudaMemcpy", Domain: new("runtime"),
			Start: 10, Duration: 20, Correlation: new(int64(9)), Unclosed: true,
		},
		{
			Track: "GPU 1 Stream 7", Device: new(int64(1)), Stream: new(int64(7)), Kind: "memcpy", Name: "upload",
			Start: 14, Duration: 6, Correlation: new(int64(9)), Delay: new(int64(4)), Bytes: new(int64(256)), Args: new(`{"context":2}`),
		},
		{Track: "Power", Kind: "counter", Name: "power", Start: 40, Value: new(1.5)},
		{
			Track: "Thread 5", Thread: new(int64(5)), Kind: "range", Name: "step 8", Start: 40, Duration: 10,
			Step: new("step 8"), StepIndex: new(int64(2)), Range: new("step 8"), Family: new("step"),
		},
		{
			Track: "GPU 1 Stream 7", Device: new(int64(1)), Stream: new(int64(7)), Kind: "kernel", Name: "sgemm", Start: 45, Duration: 2,
			Class: new("gemm"), Step: new("step 7"), StepIndex: new(int64(1)), Range: new("forward"),
			Operator: new("aten::mm"), Module: new("nn.Module: Linear_0"),
		},
	}
	for i := range want {
		row := &want[i]
		row.File = "in.nvvp"
		row.Host = new("node")
		row.Process = "Rank 3: Process 42"
		row.PID = 42
		row.Rank = new(int64(3))
		row.Origin = 900
	}
	assert.Equal(t, want, rows)
}
