// Package family finds the ranges that differ only in one running number.
//
// A number is running if it does not follow "=", and on every thread each range with it has a
// higher one than the range before. It takes two names to make a family, unless a name says
// that it counts iterations, as ProfilerStep#6 does. The suffixes of emit_nvtx never count.
package family

import (
	"cmp"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/classify"
)

// A Finder takes ranges in any order. It holds an entry for each name, and for each thread
// on which a name with a number occurs just once. The zero value is ready.
type Finder struct {
	stemOf []event.StringID // by name; 0 if no range has it
	stems  []stemState      // by stem, which is a name without the suffixes of emit_nvtx
	starts map[occurrence]int64
}

type stemState uint8

const (
	unseen     stemState = iota
	unnumbered           // it has no number that could be running
	single               // no series has it twice
	recurring
)

// A series is the ranges among which a number must rise.
type series struct {
	track  event.TrackID
	domain event.StringID // only ever compared within a track, so a merge need not translate it
	isMark bool
}

// An occurrence is a stem in a series.
type occurrence struct {
	series
	stem event.StringID
}

// Add takes a range. It may add to the trace's strings.
func (f *Finder) Add(t *event.Trace, e *event.Event) {
	stem := f.stem(t, e.Name)
	if f.stems[stem] != single {
		return
	}
	key := occurrence{series: series{track: e.Track, domain: e.Domain, isMark: e.Flags.Has(event.Mark)}, stem: stem}
	if _, seen := f.starts[key]; seen {
		f.stems[stem] = recurring
		return
	}
	f.setStart(key, e.Start)
}

func (f *Finder) setStart(key occurrence, start int64) {
	if f.starts == nil {
		f.starts = map[occurrence]int64{}
	}
	f.starts[key] = start
}

// stem returns the stem of a name, and notes both if they are new.
func (f *Finder) stem(t *event.Trace, name event.StringID) event.StringID {
	if int(name) < len(f.stemOf) && f.stemOf[name] != 0 {
		return f.stemOf[name]
	}
	stem, text := name, classify.OperatorName(t.Strings[name])
	if text != t.Strings[name] {
		stem = t.Intern(text)
	}
	f.stemOf, f.stems = grown(f.stemOf, name), grown(f.stems, stem)
	f.stemOf[name] = stem
	if f.stems[stem] == unseen {
		f.stems[stem] = unnumbered
		if len(numbersOf(nil, text)) > 0 {
			f.stems[stem] = single
		}
	}
	return stem
}

// grown returns a list that has an entry for id.
func grown[T any](list []T, id event.StringID) []T {
	return append(list, make([]T, max(int(id)+1-len(list), 0))...)
}

// Append adds the ranges of another trace that has been appended to this finder's. ids has
// the new id for each of its strings.
func (f *Finder) Append(other *Finder, ids []event.StringID, trackOffset event.TrackID) {
	for name, stem := range other.stemOf {
		if stem != 0 {
			f.stemOf, f.stems = grown(f.stemOf, ids[name]), grown(f.stems, ids[stem])
			f.stemOf[ids[name]] = ids[stem]
			f.stems[ids[stem]] = max(f.stems[ids[stem]], other.stems[stem])
		}
	}
	for key, start := range other.starts {
		key.track, key.stem = key.track+trackOffset, ids[key.stem]
		if f.stems[key.stem] == single {
			f.setStart(key, start)
		}
	}
}

// Apply gives the trace the family of every range so far, in place of any that it had.
func (f *Finder) Apply(t *event.Trace) {
	families := f.choose(t, f.findRisingPatterns(t))
	for name, stem := range f.stemOf {
		if stem != 0 {
			t.SetFamily(event.StringID(name), cmp.Or(families[stem], stem))
		}
	}
}

// A patternState is what is known of the names that fit a pattern.
type patternState struct {
	// names counts them, and chosen counts those that no other pattern suits better.
	names, chosen int32
	falls         bool // or recurs

	hasLast    bool
	lastSeries series
	lastValue  uint64
}

// findRisingPatterns finds out of each pattern whether its number only rises.
func (f *Finder) findRisingPatterns(t *event.Trace) map[pattern]patternState {
	patterns := map[pattern]patternState{}
	var numbers []number
	update := func(stem event.StringID, change func(*patternState, number)) {
		numbers = numbersOf(numbers[:0], t.Strings[stem])
		for _, n := range numbers {
			key := n.patternIn(t.Strings[stem])
			state := patterns[key]
			change(&state, n)
			patterns[key] = state
		}
	}
	for stem, state := range f.stems {
		if state >= single {
			update(event.StringID(stem), func(p *patternState, _ number) {
				p.names++
				p.falls = p.falls || state == recurring
			})
		}
	}
	for _, o := range f.inOrder(t) {
		update(o.stem, func(p *patternState, n number) {
			p.falls = p.falls || p.hasLast && p.lastSeries == o.series && n.value <= p.lastValue
			p.hasLast, p.lastSeries, p.lastValue = true, o.series, n.value
		})
	}
	return patterns
}

type timedOccurrence struct {
	occurrence
	start int64
}

// inOrder returns the occurrences by series, and then by start. Of those that start together,
// the lower number comes first.
func (f *Finder) inOrder(t *event.Trace) []timedOccurrence {
	list := make([]timedOccurrence, 0, len(f.starts))
	for key, start := range f.starts {
		if f.stems[key.stem] == single {
			list = append(list, timedOccurrence{occurrence: key, start: start})
		}
	}
	slices.SortFunc(list, func(a, b timedOccurrence) int {
		switch {
		case a.series != b.series:
			return compareSeries(a.series, b.series)
		case a.start != b.start:
			return cmp.Compare(a.start, b.start)
		}
		x, y := t.Strings[a.stem], t.Strings[b.stem]
		return cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y))
	})
	return list
}

func compareSeries(a, b series) int {
	if order := cmp.Or(cmp.Compare(a.track, b.track), cmp.Compare(a.domain, b.domain)); order != 0 {
		return order
	}
	if a.isMark {
		return 1
	}
	return -1
}

// choose returns the family of each stem that has a running number, and otherwise 0.
func (f *Finder) choose(t *event.Trace, patterns map[pattern]patternState) []event.StringID {
	type choice struct {
		stem event.StringID
		number
	}
	var choices []choice
	for stem, state := range f.stems {
		if state < single {
			continue
		}
		name := t.Strings[stem]
		if n, ok := runningNumber(name, patterns); ok {
			choices = append(choices, choice{stem: event.StringID(stem), number: n})
			key := n.patternIn(name)
			p := patterns[key]
			p.chosen++
			patterns[key] = p
		}
	}
	families := make([]event.StringID, len(f.stems))
	for _, c := range choices {
		name := t.Strings[c.stem]
		if patterns[c.patternIn(name)].chosen > 1 || c.isNamedAsCounter(name) {
			families[c.stem] = t.Intern(c.removedFrom(name))
		}
	}
	return families
}

// runningNumber returns, of a name's running numbers, the one that makes the largest family,
// and of several the last.
func runningNumber(name string, patterns map[pattern]patternState) (best number, ok bool) {
	var most int32
	for _, n := range numbersOf(nil, name) {
		p := patterns[n.patternIn(name)]
		if n.isProfilerStep(name) || !p.falls && p.names > most {
			best, most = n, p.names
		}
	}
	return best, most > 0
}
