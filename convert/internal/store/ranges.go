package store

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/enclose"
	"github.com/traceconvert/trace-convert/internal/family"
)

// NamedRanges gathers the ranges that a job names, to align by or to select. Families are
// known only once all inputs are loaded, so it keeps every range that could be of one.
type NamedRanges struct {
	wanted []string
	found  []NamedRange
	// isKept says of each name that has been seen whether it is wanted, or its family may be.
	isKept map[event.StringID]bool
	// others has a few of the other names, for when one is not found.
	others []string
}

// A NamedRange is a range, and the work that it launched on each GPU.
type NamedRange struct {
	Name  event.StringID
	Track event.TrackID
	// Encloses says that it can own launches, which a mark cannot.
	Encloses bool
	Times    Extent
	Work     []enclose.Work // whose sites are groups
}

// Span returns the extent of the range and of its work.
func (r *NamedRange) Span() Extent {
	span := r.Times
	for _, w := range r.Work {
		span = span.With(Extent{Start: w.Start, End: w.End})
	}
	return span
}

const namesListed = 12

func newNamedRanges(names []string) NamedRanges {
	wanted := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })
	return NamedRanges{wanted: wanted, isKept: map[event.StringID]bool{}}
}

// AnyWanted reports whether the job names a range.
func (n *NamedRanges) AnyWanted() bool { return len(n.wanted) > 0 }

// Note keeps a copy of a range if it may be wanted.
func (n *NamedRanges) Note(t *event.Trace, r NamedRange) {
	isKept, seen := n.isKept[r.Name]
	if !seen {
		name := t.Strings[r.Name]
		isKept = n.wants(name) || slices.ContainsFunc(family.Candidates(name), n.wants)
		n.isKept[r.Name] = isKept
		if !n.wants(name) {
			n.noteOther(name)
		}
	}
	if isKept {
		r.Work = slices.Clone(r.Work)
		n.found = append(n.found, r)
	}
}

func (n *NamedRanges) wants(name string) bool { return slices.Contains(n.wanted, name) }

func (n *NamedRanges) noteOther(name string) {
	if n.AnyWanted() && len(n.others) <= namesListed && !slices.Contains(n.others, name) {
		n.others = append(n.others, name)
	}
}

func (n *NamedRanges) appendFrom(other *NamedRanges, ids []event.StringID, trackOffset event.TrackID, groupOffset event.GroupID) {
	other.Each(func(r *NamedRange) {
		r.Name, r.Track = ids[r.Name], r.Track+trackOffset
		for i := range r.Work {
			if w := &r.Work[i]; w.Site != 0 {
				w.Site += uint32(groupOffset)
			}
		}
	})
	n.found = append(n.found, other.found...)
	for _, name := range other.others {
		n.noteOther(name)
	}
}

// Each lets change alter every range, in no particular order.
func (n *NamedRanges) Each(change func(*NamedRange)) {
	for i := range n.found {
		change(&n.found[i])
	}
}

// ByProcess returns the ranges of a name, each process's by start. Of an input that has no
// range of that very name, it returns those of the family.
func (n *NamedRanges) ByProcess(t *event.Trace, name string) map[event.ProcessID][]NamedRange {
	slices.SortStableFunc(n.found, func(a, b NamedRange) int { return cmp.Compare(a.Times.Start, b.Times.Start) })
	hasExact := map[*event.Input]bool{}
	for _, r := range n.found {
		if t.Strings[r.Name] == name {
			hasExact[InputOf(t, r.Track)] = true
		}
	}
	byProcess := map[event.ProcessID][]NamedRange{}
	for _, r := range n.found {
		if t.Strings[r.Name] == name || !hasExact[InputOf(t, r.Track)] && t.Strings[t.Family(r.Name)] == name {
			process := t.Tracks[r.Track].Process
			byProcess[process] = append(byProcess[process], r)
		}
	}
	return byProcess
}

// Missing is the error for a name that no range has.
func (n *NamedRanges) Missing(name string) error {
	if len(n.others) == 0 {
		return fmt.Errorf("there is no range named %q, and no other range", name)
	}
	var names []string
	for _, other := range n.others[:min(len(n.others), namesListed)] {
		names = append(names, strconv.Quote(other))
	}
	if len(n.others) > namesListed {
		names = append(names, "and more, which stats --report ranges lists")
	}
	return fmt.Errorf("there is no range named %q; the ranges are %s", name, strings.Join(names, ", "))
}
