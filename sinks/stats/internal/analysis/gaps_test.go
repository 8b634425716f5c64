package analysis

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
)

func TestOnlyTheLongestGapsAreKept(t *testing.T) {
	trace := newTestTrace()
	for i := range int64(15) {
		trace.add(event.Kernel, "k", trace.stream, i*i, i*i+1)
	}
	var lengths []int64
	for _, gap := range collect(trace, Split{}, NewGPUs).Gaps() {
		lengths = append(lengths, gap.Length)
	}
	assert.Equal(t, []int64{26, 24, 22, 20, 18, 16, 14, 12, 10, 8}, lengths)
}

func TestCauseOfAGap(t *testing.T) {
	// Each case adds the host's events during a gap from 1000 to 3000.
	for name, c := range map[string]struct {
		host func(*testTrace)
		want string
	}{
		"nothing": {host: func(*testTrace) {}, want: `"" for 0 in ""`},
		"the call that covers most": {
			host: func(t *testTrace) {
				t.add(event.API, "short", t.main, 1000, 1100)
				t.add(event.Sync, "a wait is no call", t.main, 1100, 3000)
				t.add(event.API, "long", t.main, 2500, 9000)
			},
			want: `"long" for 500 in ""`,
		},
		"the shortest range that covers over half": {
			host: func(t *testTrace) {
				t.add(event.Range, "epoch", t.main, 1000, 9000)
				t.add(event.Range, "load", t.main, 1100, 2500)
				t.add(event.Range, "decode", t.main, 1200, 1300)
			},
			want: `"" for 0 in "load"`,
		},
		"not a thread that never launches": {
			host: func(t *testTrace) {
				t.add(event.API, "sleep", t.helper, 1000, 3000)
				launch := t.add(event.API, "launch", t.main, 2900, 2950)
				launch.arrows = []event.Arrow{{Out: true, Kind: event.Kernel}}
			},
			want: `"launch" for 50 in ""`,
		},
		"a call that many others follow": {
			host: func(t *testTrace) {
				t.add(event.API, "malloc", t.main, 1000, 1200)
				for at := int64(1200); at < 3000; at++ {
					t.add(event.API, "poll", t.main, at, at+1)
				}
			},
			want: `"malloc" for 200 in ""`,
		},
	} {
		trace := newTestTrace()
		trace.add(event.Kernel, "k", trace.stream, 0, 1000)
		c.host(trace)
		trace.add(event.Kernel, "k", trace.stream, 3000, 3001)
		gpus := collect(trace, Split{}, NewGPUs)
		require.Len(t, gpus.Gaps(), 1, name)
		gap := gpus.Gaps()[0]
		assert.Equal(t, c.want, fmt.Sprintf("%q for %d in %q", trace.Strings[gap.Call.Name], gap.Call.Covered, trace.Strings[gap.Range.Name]), name)
		assert.Less(t, len(gpus.hosts[0].recent), 300, "ended events are dropped")
	}
}
