package enclose

import (
	"cmp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/traceconvert/trace-convert/convert/event"
)

// A slice is a range, or a call that launched one operation.
type slice struct {
	start, end int64
	thread     event.TrackID
	isRange    bool
	family     event.StringID
}

// A rule says which calls of other threads a range owns.
type rule string

const (
	ownThread   rule = "own thread"
	across      rule = "across threads"
	spanThreads rule = "span threads"
)

func newTrace(threads int, r rule) *event.Trace {
	t := event.NewTrace()
	t.Processes, t.AcrossThreads = []event.Process{{RangesSpanThreads: r == spanThreads}}, r == across
	for tid := range threads {
		t.Thread(0, int64(tid))
	}
	return t
}

// bruteOwners returns the indexes of the ranges that own the call at an index.
func bruteOwners(all []slice, call int, by rule) (owners []int) {
	c := all[call]
	hasOwn := slices.ContainsFunc(all[:call], func(r slice) bool { return r.isRange && r.thread == c.thread && r.end >= c.start })
	for i, r := range all[:call] {
		inSameFamily := slices.ContainsFunc(all[:call], func(own slice) bool {
			return own.isRange && own.thread == c.thread && own.end >= c.end && own.family == r.family
		})
		if r.isRange && r.end >= c.end && (r.thread == c.thread || by == across && !hasOwn || by == spanThreads && !inSameFamily) {
			owners = append(owners, i)
		}
	}
	return owners
}

func TestSweepEqualsBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		by := rapid.SampledFrom([]rule{ownThread, across, spanThreads}).Draw(t, "rule")
		all := make([]slice, rapid.IntRange(60, 200).Draw(t, "count"))
		for i := range all {
			s := slice{start: int64(i * rapid.IntRange(1, 2).Draw(t, "pace")), isRange: rapid.Bool().Draw(t, "range")}
			s.end, s.thread = s.start+rapid.Int64Range(0, 5).Draw(t, "length"), event.TrackID(rapid.IntRange(0, 2).Draw(t, "thread"))
			if s.isRange { // long enough to cross more ranges than the stack takes
				s.end, s.thread = s.end+rapid.SampledFrom([]int64{90, 90, 0}).Draw(t, "more"), s.thread/2
				s.family = event.StringID(rapid.IntRange(1, 12).Draw(t, "family"))
			}
			all[i] = s
		}
		slices.SortStableFunc(all, func(a, b slice) int { return cmp.Compare(a.start, b.start) })

		got, want := map[int][]Work{}, map[int][]Work{}
		sweep := NewSweep(newTrace(3, by), func(i int, work []Work) {
			require.NotContains(t, got, i)
			got[i] = append([]Work(nil), work...)
		})
		for i, s := range all {
			if s.isRange {
				sweep.OpenRange(&event.Event{Track: s.thread, Start: s.start, End: s.end, Name: s.family}, i)
				want[i] = nil
				continue
			}
			w := Work{Site: uint32(i % 3), Start: s.start, End: s.end, Busy: int64(i), Operations: 1}
			owners := bruteOwners(all, i, by)
			for _, owner := range owners {
				want[owner] = add(want[owner], w)
			}
			sweep.Credit(s.thread, s.start, s.end, w)

			around, ok := sweep.Around(s.thread, s.start, s.end)
			require.Equal(t, len(owners) > 0, ok)
			for _, other := range owners {
				require.Contains(t, owners, around)
				require.True(t, all[other].thread != s.thread || all[around].thread == s.thread, "the call's own thread comes first")
				if all[other].thread == all[around].thread {
					require.True(t, all[around].end < all[other].end || all[around].end == all[other].end && around >= other)
				}
			}
		}
		sweep.Finish()
		require.Equal(t, want, got)
	})
}

func depth[R any](n *node[R]) int {
	if n == nil {
		return 0
	}
	return 1 + max(depth(n.left), depth(n.right))
}

// The work for a range or a call is bounded by the stack's crossings and the trees' depth.
func TestRangesThatAllCrossStayShallow(t *testing.T) {
	const ranges = 50_000
	sweep := NewSweep(newTrace(1, across), func(int, []Work) {})
	for i := range int64(ranges) {
		sweep.Open(0, i, ranges+i, 0)
	}
	require.LessOrEqual(t, len(sweep.threads[0].stack), maxCrossed+1)
	require.Less(t, depth(sweep.threads[0].crossing.root), 60)
	require.Less(t, depth(sweep.processes[0].ranges.root), 60)
}
