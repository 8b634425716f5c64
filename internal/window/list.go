package window

import (
	"cmp"
	"slices"
	"sort"
)

// A List is windows that do not overlap, by start.
type List []Window

// Union returns the list that covers some windows, which it reorders.
func Union(windows []Window) List {
	slices.SortFunc(windows, func(a, b Window) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End)) })
	var list List
	for _, w := range windows {
		if last := len(list) - 1; last >= 0 && w.Start < list[last].End {
			list[last].End = max(list[last].End, w.End)
		} else {
			list = append(list, w)
		}
	}
	return list
}

// Holds reports whether one of the windows holds an event.
func (l List) Holds(start, end int64) bool {
	first := sort.Search(len(l), func(i int) bool { return l[i].End >= start })
	for _, w := range l[first:] {
		if w.Start > end {
			break
		}
		if w.Holds(start, end) {
			return true
		}
	}
	return false
}
