package analysis

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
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
		assert.Less(t, len(gpus.threads[trace.main].calls.slices), 300, "ended events are dropped")
	}
}

func TestAGapIsBlamedOnTheLaunchingThreadsInnermostSlice(t *testing.T) {
	trace := newTestTrace()
	trace.add(event.Other, "<module>", trace.main, 0, 9000)
	link(trace.add(event.API, "launch", trace.helper, 0, 1), trace.add(event.Kernel, "k", trace.stream, 5, 1000))
	trace.add(event.API, "sleep", trace.helper, 900, 3100)
	trace.add(event.Other, "load", trace.main, 1100, 2800)
	trace.add(event.API, "read", trace.main, 1200, 2300)
	trace.add(event.API, "decode", trace.main, 2300, 2700)
	link(trace.add(event.API, "launch", trace.main, 2900, 2950), trace.add(event.Kernel, "k", trace.stream, 3000, 3001))

	gaps := collect(trace, Split{}, NewGPUs).Gaps()
	require.Len(t, gaps, 1)
	assert.Equal(t, "read", trace.Strings[gaps[0].Call.Name])
	assert.Equal(t, int64(1100), gaps[0].Call.Covered)
	assert.Equal(t, trace.main, gaps[0].Thread)
}

// sortEvents puts the events in the order of delivery.
func (t *testTrace) sortEvents() {
	slices.SortStableFunc(t.events, func(a, b *testEvent) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End)) })
}

// bruteCause looks at every slice of a kind on a thread.
func bruteCause(trace *testTrace, gap Gap, thread event.TrackID, kind event.Kind) Overlap {
	var innermost, widest Overlap
	for _, e := range trace.events {
		covered := min(e.End, gap.Start+gap.Length) - max(e.Start, gap.Start)
		if e.Track != thread || e.Kind != kind || covered <= 0 {
			continue
		}
		overlap := Overlap{Name: e.Name, Covered: covered, duration: e.Duration()}
		if 2*covered > gap.Length {
			innermost = overlap
		}
		if covered >= widest.Covered {
			widest = overlap
		}
	}
	return cmp.Or(innermost, widest)
}

func TestCausesOfGapsEqualBruteForce(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		trace := newTestTrace()
		threads := []event.TrackID{trace.main, trace.helper}
		const span = 20_000
		// There are so many slices to a gap that they are pruned while it is open.
		longest := []int{3, 8, 12}[seed%3]
		for i := range 3000 {
			start := random.Int64N(span)
			length := random.Int64N(2 << random.IntN(longest))
			kind := []event.Kind{event.API, event.Range}[random.IntN(2)]
			trace.add(kind, fmt.Sprint("slice ", i), threads[random.IntN(2)], start, start+length)
		}
		type operationStart struct {
			group event.GroupID
			time  int64
		}
		launchers := map[operationStart]event.TrackID{}
		for _, place := range random.Perm(span / 10)[:12] {
			start := int64(place) * 10
			stream := []event.TrackID{trace.stream, trace.secondStream, trace.otherGPU}[random.IntN(3)]
			call := trace.add(event.API, "launch", threads[random.IntN(2)], start-5, start-2)
			link(call, trace.add(event.Kernel, "k", stream, start, start+random.Int64N(300)))
			launchers[operationStart{group: trace.Tracks[stream].Group, time: start}] = call.Track
		}
		trace.sortEvents()

		gpus := collect(trace, Split{}, NewGPUs)
		require.NotEmpty(t, gpus.Gaps())
		for _, gap := range gpus.Gaps() {
			thread := launchers[operationStart{group: gpus.Sites.Get(gap.Site).Group, time: gap.Start + gap.Length}]
			require.Equal(t, thread, gap.Thread, "seed %d", seed)
			require.Equal(t, bruteCause(trace, gap, thread, event.API), gap.Call, "seed %d", seed)
			require.Equal(t, bruteCause(trace, gap, thread, event.Range), gap.Range, "seed %d", seed)
		}
		assert.Less(t, len(gpus.threads[trace.main].calls.slices), 300, "ended slices are dropped")
	}
}
