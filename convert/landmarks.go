package convert

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/enclose"
)

// landmarks gathers the ranges that a job names, to align by or to select.
type landmarks struct {
	trace *event.Trace
	found map[string][]landmark
	// others has a few of the other names, for when one is not found.
	others []event.StringID
}

type landmark struct {
	track event.TrackID
	times extent
	work  []enclose.Work
}

func newLandmarks(t *event.Trace, job Job) landmarks {
	l := landmarks{trace: t, found: map[string][]landmark{}}
	for _, name := range []string{job.Align.Range, job.Select.Range} {
		if name != "" {
			l.found[name] = nil
		}
	}
	return l
}

const namesListed = 12

func (l *landmarks) note(name event.StringID, track event.TrackID, times extent, work []enclose.Work) {
	if len(l.found) == 0 {
		return
	}
	text := l.trace.Strings[name]
	if list, wanted := l.found[text]; wanted {
		l.found[text] = append(list, landmark{track, times, slices.Clone(work)})
	} else if len(l.others) <= namesListed && !slices.Contains(l.others, name) {
		l.others = append(l.others, name)
	}
}

// named returns the ranges of a name by process, each list by start.
func (l *landmarks) named(name string) map[event.ProcessID][]landmark {
	list := l.found[name]
	slices.SortStableFunc(list, func(a, b landmark) int { return cmp.Compare(a.times.start, b.times.start) })
	byProcess := map[event.ProcessID][]landmark{}
	for _, mark := range list {
		process := l.trace.Tracks[mark.track].Process
		byProcess[process] = append(byProcess[process], mark)
	}
	return byProcess
}

// missing is the error for a name that no range has.
func (l *landmarks) missing(name string) error {
	if len(l.others) == 0 {
		return fmt.Errorf("there is no range named %q, and no other range", name)
	}
	var names []string
	for _, id := range l.others[:min(len(l.others), namesListed)] {
		names = append(names, strconv.Quote(l.trace.Strings[id]))
	}
	if len(l.others) > namesListed {
		names = append(names, "and more, which stats --report ranges lists")
	}
	return fmt.Errorf("there is no range named %q; the ranges are %s", name, strings.Join(names, ", "))
}
