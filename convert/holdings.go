package convert

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/human"
)

// A numbering is one way to select tracks, such as by device.
type numbering struct {
	noun       string
	wanted, in []int64
}

// numberings lists the processes and the hardware that have events.
func (p *pipeline) numberings() []numbering {
	s, t := &p.job.Select, p.trace
	list := []numbering{{noun: "pid", wanted: s.PIDs}, {noun: "device", wanted: s.Devices}, {noun: "shader engine", wanted: s.Engines}, {noun: "SIMD", wanted: s.SIMDs}}
	for id, counted := range p.census.tracks {
		track := &t.Tracks[id]
		numbers := []int64{t.Processes[track.Process].PID, int64(t.Groups[track.Group].Device)}
		if track.Unit != nil {
			numbers = append(numbers, int64(track.Unit.Engine), int64(track.Unit.SIMD))
		}
		for i, n := range numbers {
			if at, listed := slices.BinarySearch(list[i].in, n); counted.events > 0 && n >= 0 && !listed {
				list[i].in = slices.Insert(list[i].in, at, n)
			}
		}
	}
	return list
}

func (n numbering) String() string {
	const most = 16
	if len(n.in) == 0 {
		return "no " + n.noun
	}
	var words []string
	for _, number := range n.in[:min(len(n.in), most)] {
		words = append(words, strconv.FormatInt(number, 10))
	}
	if len(n.in) > most {
		words = append(words, "...")
	}
	return n.noun + " " + strings.Join(words, ", ")
}

// warnOfAbsentHardware is needed because host events stay, so the output is not empty.
func (p *pipeline) warnOfAbsentHardware() {
	for _, n := range p.numberings()[1:] {
		for _, wanted := range n.wanted {
			if !slices.Contains(n.in, wanted) {
				p.trace.Warnings = append(p.trace.Warnings, fmt.Sprintf("nothing ran on %s %d; the trace has %s", n.noun, wanted, n))
			}
		}
	}
}

// holdings says what there is to select from.
func (p *pipeline) holdings() string {
	span := human.Nanoseconds(float64(p.trace.Span))
	if p.trace.Clock() == event.CycleClock {
		span = human.Plural(p.trace.Span, "cycle")
	}
	var kinds []string
	for kind, n := range p.census.kinds {
		if n > 0 {
			kinds = append(kinds, fmt.Sprintf("%s (%s)", event.Kind(kind), human.Count(n)))
		}
	}
	parts := []string{"the trace spans " + span + " and holds " + strings.Join(kinds, ", ")}
	for _, n := range p.numberings() {
		if len(n.in) > 0 {
			parts = append(parts, n.String())
		}
	}
	return strings.Join(parts, "; ")
}
