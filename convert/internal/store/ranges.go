package store

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/enclose"
)

// NamedRanges gathers the ranges that a job names, to align by or to select.
type NamedRanges struct {
	found map[string][]NamedRange
	// others has a few of the other names, for when one is not found.
	others []string
}

// A NamedRange is a range, and the work that it launched on each GPU.
type NamedRange struct {
	Track event.TrackID
	Times Extent
	Work  []enclose.Work // whose sites are groups
}

const namesListed = 12

func newNamedRanges(names []string) NamedRanges {
	n := NamedRanges{found: map[string][]NamedRange{}}
	for _, name := range names {
		if name != "" {
			n.found[name] = nil
		}
	}
	return n
}

// AnyWanted reports whether the job names a range.
func (n *NamedRanges) AnyWanted() bool { return len(n.found) > 0 }

// Note keeps a copy of a range if its name is wanted.
func (n *NamedRanges) Note(name string, r NamedRange) {
	if list, wanted := n.found[name]; wanted {
		r.Work = slices.Clone(r.Work)
		n.found[name] = append(list, r)
	} else {
		n.noteOther(name)
	}
}

func (n *NamedRanges) noteOther(name string) {
	if n.AnyWanted() && len(n.others) <= namesListed && !slices.Contains(n.others, name) {
		n.others = append(n.others, name)
	}
}

func (n *NamedRanges) appendFrom(other *NamedRanges, trackOffset event.TrackID, groupOffset event.GroupID) {
	other.Each(func(r *NamedRange) {
		r.Track += trackOffset
		for i := range r.Work {
			if w := &r.Work[i]; w.Site != 0 {
				w.Site += uint32(groupOffset)
			}
		}
	})
	for name, list := range other.found {
		n.found[name] = append(n.found[name], list...)
	}
	for _, name := range other.others {
		n.noteOther(name)
	}
}

// Each lets change alter every range, in no particular order.
func (n *NamedRanges) Each(change func(*NamedRange)) {
	for _, list := range n.found {
		for i := range list {
			change(&list[i])
		}
	}
}

// ByProcess returns the ranges of a name, each process's by start.
func (n *NamedRanges) ByProcess(t *event.Trace, name string) map[event.ProcessID][]NamedRange {
	list := n.found[name]
	slices.SortStableFunc(list, func(a, b NamedRange) int { return cmp.Compare(a.Times.Start, b.Times.Start) })
	byProcess := map[event.ProcessID][]NamedRange{}
	for _, r := range list {
		process := t.Tracks[r.Track].Process
		byProcess[process] = append(byProcess[process], r)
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
