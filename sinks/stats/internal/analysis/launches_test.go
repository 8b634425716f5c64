package analysis

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
)

func TestLaunches(t *testing.T) {
	trace := newTestTrace()
	link(trace.add(event.API, "launch", trace.main, 0, 4), trace.add(event.Kernel, "k", trace.stream, 10, 11))
	// This kernel starts within its call, and so has no time in the queue.
	link(trace.add(event.API, "launch", trace.main, 20, 28), trace.add(event.Kernel, "k", trace.stream, 22, 23))
	link(trace.add(event.Range, "no call", trace.main, 30, 40), trace.add(event.Kernel, "k", trace.stream, 31, 32))
	link(trace.add(event.API, "copy", trace.main, 50, 51), trace.add(event.Memcpy, "no kernel", trace.stream, 52, 53))
	trace.add(event.Kernel, "never launched", trace.stream, 60, 61)

	rows := collect(trace, Split{}, NewLaunches).Rows()
	require.Len(t, rows, 1)
	assert.Equal(t, *distributionOf(4, 8), rows[0].Call)
	assert.Equal(t, *distributionOf(10, 2), rows[0].Delay)
	assert.Equal(t, *distributionOf(6), rows[0].Queue)
}
