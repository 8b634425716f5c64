package convert

import (
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
)

// A kindSet says for each kind and class whether such events are selected.
type kindSet [1 << 8][1 << 8]bool

// selectedKinds works out the lists of kinds and classes. Each names events to keep or to drop:
// one is kept if its kind or its class is in the first, and neither is in the second.
func (s *Selection) selectedKinds() *kindSet {
	var set kindSet
	keepsAll := len(s.Only)+len(s.OnlyClasses) == 0
	for _, kind := range event.Kinds() {
		for _, class := range append(event.Classes(), 0) {
			isWanted := keepsAll || slices.Contains(s.Only, kind) || slices.Contains(s.OnlyClasses, class)
			set[kind][class] = isWanted && !slices.Contains(s.Exclude, kind) && !slices.Contains(s.ExcludeClasses, class)
		}
	}
	return &set
}
