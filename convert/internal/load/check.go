package load

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
)

// A checker finds what a source gets wrong, so that it ends in an error and not in a panic
// or a broken output. Each error continues the words "the source".
type checker struct {
	trace *event.Trace
	// noInput is the recorder's account until the source begins one.
	noInput *event.Input
	// Entries of the tables from these on are the source's own.
	firstInput, firstProcess, firstGroup, firstTrack int

	// uses has, by track, what has been found to suit it.
	uses  []trackUse
	kinds [256]trackUse // what each kind needs; unusable for a number that is no kind
}

type trackUse uint8

const (
	unchecked trackUse = iota
	forSlices
	forCounters
)

var errNoInput = errors.New("records something before it calls BeginInput")

func newChecker(t *event.Trace) checker {
	c := checker{
		trace: t, noInput: &event.Input{},
		firstInput: len(t.Inputs), firstProcess: len(t.Processes), firstGroup: len(t.Groups), firstTrack: len(t.Tracks),
	}
	for _, kind := range event.Kinds() {
		c.kinds[kind] = forSlices
	}
	c.kinds[event.Counter] = forCounters
	return c
}

// isKnownGood is the quick test, which all but the first event of each track pass.
func (c *checker) isKnownGood(e *event.Event) bool {
	return int(e.Track) < len(c.uses) && c.uses[e.Track] != unchecked && c.uses[e.Track] == c.kinds[e.Kind]
}

func (c *checker) checkEvent(e *event.Event, args event.Args, arrows []event.Arrow) error {
	if err := cmp.Or(c.checkPlace(e.Track, e.Kind), c.checkStrings(e.Name, e.Domain)); err != nil {
		return err
	}
	for arg := (event.Arg{}); len(args) > 0; {
		args = args.Next(&arg)
		value := arg.Key
		if arg.Type == event.NameArg {
			value = event.StringID(arg.Int)
		}
		if err := c.checkStrings(arg.Key, value); err != nil {
			return err
		}
	}
	for _, a := range arrows {
		if err := cmp.Or(c.checkPlace(a.Track, a.Kind), c.checkStrings(a.Name, a.Category)); err != nil {
			return fmt.Errorf("%w, at the other end of an arrow", err)
		}
	}
	return nil
}

// checkPlace makes sure that a track exists, and suits a kind.
func (c *checker) checkPlace(id event.TrackID, kind event.Kind) error {
	t := c.trace
	switch {
	case len(t.Inputs) == c.firstInput:
		return errNoInput
	case c.kinds[kind] == unchecked:
		return fmt.Errorf("emits an event of kind number %d, which does not exist", kind)
	case int(id) >= len(t.Tracks):
		return fmt.Errorf("names track %d, which does not exist", id)
	case int(id) < c.firstTrack:
		return fmt.Errorf("names track %d, which belongs to another source", id)
	}
	c.uses = append(c.uses, make([]trackUse, len(t.Tracks)-len(c.uses))...)
	if c.uses[id] == unchecked {
		if err := c.checkTrack(&t.Tracks[id]); err != nil {
			return err
		}
		c.uses[id] = forSlices
		if t.Tracks[id].Role == event.CounterTrack {
			c.uses[id] = forCounters
		}
	}
	if c.uses[id] != c.kinds[kind] {
		return fmt.Errorf("puts an event of the kind %s on the track %q; counters, and only counters, go on a CounterTrack", kind, t.TrackName(id))
	}
	return nil
}

func (c *checker) checkTrack(track *event.Track) error {
	t := c.trace
	switch {
	case int(track.Group) >= len(t.Groups):
		return fmt.Errorf("names group %d, which does not exist", track.Group)
	case track.Group != 0 && int(track.Group) < c.firstGroup:
		return fmt.Errorf("names group %d, which belongs to another source", track.Group)
	case int(track.Row) >= len(t.Tracks):
		return fmt.Errorf("names track %d as a row, and it does not exist", track.Row)
	}
	return cmp.Or(c.checkProcess(track.Process), c.checkStrings(track.Name))
}

func (c *checker) checkProcess(id event.ProcessID) error {
	switch {
	case int(id) >= len(c.trace.Processes):
		return fmt.Errorf("names process %d, which does not exist", id)
	case int(id) < c.firstProcess:
		return fmt.Errorf("names process %d, which belongs to another source", id)
	}
	p := &c.trace.Processes[id]
	if !slices.Contains(c.trace.Inputs[c.firstInput:], p.Input) {
		return errNoInput
	}
	return c.checkStrings(p.Name, p.Host)
}

func (c *checker) checkStrings(ids ...event.StringID) error {
	if id := slices.Max(ids); int(id) >= len(c.trace.Strings) {
		return fmt.Errorf("names string %d, which has not been interned", id)
	}
	return nil
}

// checkTables checks all that the source has added, with or without events.
func (c *checker) checkTables() (err error) {
	t, in := c.trace, c.noInput
	if len(in.Losses)+len(in.Flaws)+len(in.Undrawn)+len(in.Warnings) > 0 {
		return errNoInput
	}
	for id := c.firstProcess; id < len(t.Processes) && err == nil; id++ {
		err = c.checkProcess(event.ProcessID(id))
	}
	for id := c.firstGroup; id < len(t.Groups) && err == nil; id++ {
		err = cmp.Or(c.checkProcess(t.Groups[id].Process), c.checkStrings(t.Groups[id].Model))
	}
	for id := c.firstTrack; id < len(t.Tracks) && err == nil; id++ {
		err = c.checkTrack(&t.Tracks[id])
	}
	return err
}
