package timeline

import (
	"cmp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func placeAll(boxes []box) (placed []int) {
	var ls lanes
	for _, b := range boxes {
		placed = append(placed, ls.place(b))
	}
	return placed
}

func TestLanes(t *testing.T) {
	span := func(start, end int64) box { return box{start: start, end: end} }
	anchor := func(start, end int64) box { return box{start: start, end: end, anchored: true} }
	for _, c := range []struct {
		name  string
		boxes []box
		want  []int
	}{
		{"nested slices share a lane", []box{span(0, 10), span(0, 5), span(6, 10)}, []int{0, 0, 0}},
		{"a slice may start where one ends", []box{span(0, 5), span(5, 9)}, []int{0, 0}},
		{"crossing slices do not", []box{span(0, 5), span(3, 9), span(4, 12)}, []int{0, 1, 2}},
		{"a lane is used again", []box{span(0, 5), span(3, 9), span(6, 12), span(10, 14)}, []int{0, 1, 0, 1}},
		{"nothing starts with an anchor", []box{anchor(0, 10), span(0, 5), span(1, 2)}, []int{0, 1, 0}},
		{"nor with an anchored instant", []box{anchor(3, 3), anchor(3, 3), span(4, 5)}, []int{0, 1, 0}},
	} {
		require.Equal(t, c.want, placeAll(c.boxes), c.name)
	}
}

func TestDeepNestingGoesOnInTheNextLane(t *testing.T) {
	var boxes []box
	for i := range int64(maxDepth + 1) {
		boxes = append(boxes, box{start: i, end: 1000 - i})
	}
	require.Equal(t, []int{0, 1}, placeAll(boxes)[maxDepth-1:])
}

func TestNoTwoSlicesOfALaneCross(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		boxes := make([]box, rapid.IntRange(0, 150).Draw(t, "count"))
		for i := range boxes {
			start := rapid.Int64Range(0, 200).Draw(t, "start")
			boxes[i] = box{start: start, end: start + rapid.Int64Range(90, 100).Draw(t, "length")}
		}
		slices.SortFunc(boxes, func(a, b box) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end)) })
		placed := placeAll(boxes)
		for i, b := range boxes {
			for j, earlier := range boxes[:i] {
				require.False(t, placed[i] == placed[j] && b.start < earlier.end && earlier.end < b.end, "%v and %v", earlier, b)
			}
		}
	})
}
