package analysis

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
)

func TestUsageIsAUnionOverStreams(t *testing.T) {
	trace := newTestTrace()
	trace.add(event.Kernel, "gemm", trace.otherGPU, 0, 1)
	trace.add(event.Kernel, "gemm", trace.stream, 10, 30)
	trace.add(event.Memcpy, "copy", trace.secondStream, 25, 40)
	trace.add(event.Kernel, "left out", trace.stream, 41, 45).Flags = event.Unselected
	trace.add(event.Kernel, "ncclAllReduce", trace.secondStream, 50, 70)
	trace.add(event.Graph, "graph", trace.stream, 60, 64)
	trace.add(event.Memset, "fill", trace.stream, 70, 72)

	usages := collect(trace, Split{}, NewGPUs).Usages()
	require.Len(t, usages, 2)
	u := usages[0] // GPU 0, though GPU 1 came first
	assert.Equal(t, []int64{5, 62}, []int64{u.Operations, u.Span()})
	assert.Equal(t, [activityCount]int64{AnyActivity: 52, Computing: 24, Copying: 15, Communicating: 20, Filling: 2}, u.Busy)
	assert.Equal(t, []int64{5, 4}, []int64{u.Hidden[Copying], u.Hidden[Communicating]})

	assert.Len(t, collect(trace, Split{Process: true}, NewGPUs).Usages(), 1)
	assert.Len(t, collect(trace, Split{Process: true, Device: true, Stream: true}, NewGPUs).Usages(), 3)
}
