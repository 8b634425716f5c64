package main

import (
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/classify"
)

func classNames() (names []string) {
	for _, class := range event.Classes() {
		names = append(names, class.String())
	}
	return names
}

// kindsAndClasses reads a flag that lists both.
func (f *flags) kindsAndClasses(name string) (kinds []event.Kind, classes []event.Class) {
	for _, word := range values(f, name, oneOf(slices.Concat(kindNames(), classNames())...)) {
		if i := slices.Index(kindNames(), word); i >= 0 {
			kinds = append(kinds, event.Kind(i))
		} else {
			classes = append(classes, classify.Parse(word))
		}
	}
	return kinds, classes
}
