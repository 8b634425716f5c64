// Package classify gives events their classes: host slices by their category and name, and
// kernels by a table of patterns.
package classify

import (
	"regexp"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/symbol"
)

// A Classifier gives classes to the events of one trace. It looks each name up once.
type Classifier struct {
	trace         *event.Trace
	communication *regexp.Regexp
	byName        []nameClasses
}

// nameClasses is what is known of one name.
type nameClasses struct {
	asKernel        event.Class // 0 until it is looked up
	isCommunication bool        // by the user's pattern
	asRange         event.Class
	hasRangeClass   bool
}

// New returns a classifier for the events of t. Kernels whose names match communication,
// which may be nil, are in that class.
func New(t *event.Trace, communication *regexp.Regexp) *Classifier {
	return &Classifier{trace: t, communication: communication}
}

// Of returns an event's class, or 0 if it has none. One that the event has already stays,
// if it suits the kind and the user's pattern does not overrule it.
func (c *Classifier) Of(e *event.Event) event.Class {
	if e.Kind == event.Other && !Suits(e.Class, e.Kind) {
		return OfHostSlice(c.trace.Strings[e.Domain], c.trace.Strings[e.Name])
	}
	return c.byKindAndName(e.Kind, e.Name, e.Class)
}

// OfOtherEnd is Of for the event that an arrow describes. An arrow has no domain, so a
// slice of the kind Other has only the class that the arrow states.
func (c *Classifier) OfOtherEnd(a *event.Arrow) event.Class {
	return c.byKindAndName(a.Kind, a.Name, a.Class)
}

func (c *Classifier) byKindAndName(kind event.Kind, name event.StringID, stated event.Class) event.Class {
	switch {
	case kind == event.Kernel:
		known := c.classesOfKernel(name)
		if known.isCommunication || stated == event.Unclassified || !Suits(stated, kind) {
			return known.asKernel
		}
		return stated
	case Suits(stated, kind):
		return stated
	case kind == event.Range:
		return c.classOfRange(name)
	}
	return 0
}

// Suits reports whether an event of a kind can have a class.
func Suits(class event.Class, kind event.Kind) bool {
	switch class {
	case 0:
		return false
	case event.Operator, event.Module, event.Python:
		return kind == event.Other || kind == event.Range
	}
	return kind == event.Kernel && class.String() != ""
}

func (c *Classifier) entry(name event.StringID) *nameClasses {
	if missing := int(name) + 1 - len(c.byName); missing > 0 {
		c.byName = append(c.byName, make([]nameClasses, missing)...)
	}
	return &c.byName[name]
}

func (c *Classifier) classesOfKernel(name event.StringID) *nameClasses {
	known := c.entry(name)
	if known.asKernel != 0 {
		return known
	}
	text := c.trace.Strings[name]
	known.isCommunication = c.communication != nil && (c.communication.MatchString(text) || c.communication.MatchString(symbol.Readable(text)))
	if known.isCommunication {
		known.asKernel = event.Communication
	} else {
		known.asKernel = OfKernel(text)
	}
	return known
}

func (c *Classifier) classOfRange(name event.StringID) event.Class {
	known := c.entry(name)
	if !known.hasRangeClass {
		known.asRange, known.hasRangeClass = ofRange(c.trace.Strings[name]), true
	}
	return known.asRange
}

// Parse returns the class that a word names, or 0.
func Parse(word string) event.Class {
	for class := event.Operator; class.String() != ""; class++ {
		if class.String() == word {
			return class
		}
	}
	return 0
}
