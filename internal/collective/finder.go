package collective

import (
	"cmp"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
)

// A Finder finds the records of the kernels in one pass over the events.
type Finder struct {
	matching *Matching
	found    []bool // by the kernels' numbers
}

// NewFinder starts a pass.
func (m *Matching) NewFinder() *Finder {
	return &Finder{matching: m, found: make([]bool, m.kernels)}
}

// Find returns the record of an event, or nil if it has none. Each record is returned once,
// even if two events are alike.
func (f *Finder) Find(e *event.Event) *Kernel {
	if e.Class != event.Communication || int(e.Track) >= len(f.matching.tracks) {
		return nil
	}
	kernels := f.matching.tracks[e.Track]
	first, _ := slices.BinarySearchFunc(kernels, e, func(k Kernel, e *event.Event) int {
		return cmp.Or(cmp.Compare(k.Start, e.Start), cmp.Compare(e.End, k.End))
	})
	for i := first; i < len(kernels) && kernels[i].Start == e.Start && kernels[i].End == e.End; i++ {
		if k := &kernels[i]; !f.found[k.number] && f.matching.names[k.call] == e.Name {
			f.found[k.number] = true
			return k
		}
	}
	return nil
}

// Straggler says whether one rank stands out as the one that the others wait for. It judges by
// the kernels that have been found, and by the collectives that have only such kernels.
func (f *Finder) Straggler() Finding {
	return f.matching.straggler(func(k *Kernel) bool { return f.found[k.number] })
}
