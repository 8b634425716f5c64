package convert

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/convert/internal/store"
	"github.com/traceconvert/trace-convert/internal/human"
)

// A numbering is one way to select tracks, such as by device.
type numbering struct {
	noun    string
	present map[int64]bool // the numbers that have events
}

// numberings are all of them.
type numberings struct{ pids, devices, engines, simds numbering }

func findNumberings(s *store.Store) numberings {
	empty := func(noun string) numbering { return numbering{noun: noun, present: map[int64]bool{}} }
	n := numberings{pids: empty("pid"), devices: empty("device"), engines: empty("shader engine"), simds: empty("SIMD")}
	for id, summary := range s.Summary.Tracks {
		if summary.Events == 0 {
			continue
		}
		track := &s.Trace.Tracks[id]
		n.pids.add(s.Trace.Processes[track.Process].PID)
		n.devices.add(int64(s.Trace.Groups[track.Group].Device))
		if track.Unit != nil {
			n.engines.add(int64(track.Unit.Engine))
			n.simds.add(int64(track.Unit.SIMD))
		}
	}
	return n
}

// add notes a number, unless it is a negative one that stands for none.
func (n numbering) add(number int64) {
	if number >= 0 {
		n.present[number] = true
	}
}

func (n numbering) String() string {
	const most = 16
	numbers := slices.Sorted(maps.Keys(n.present))
	if len(numbers) == 0 {
		return "no " + n.noun
	}
	var words []string
	for _, number := range numbers[:min(len(numbers), most)] {
		words = append(words, strconv.FormatInt(number, 10))
	}
	if len(numbers) > most {
		words = append(words, "...")
	}
	return n.noun + " " + strings.Join(words, ", ")
}

// warnOfAbsentHardware is needed because host events stay, so the output is not empty.
func warnOfAbsentHardware(s *store.Store, selection *Selection) {
	warn := func(n numbering, wanted []int64) {
		for _, number := range wanted {
			if !n.present[number] {
				s.Trace.Warnings = append(s.Trace.Warnings, fmt.Sprintf("nothing ran on %s %d; the trace has %s", n.noun, number, n))
			}
		}
	}
	n := findNumberings(s)
	warn(n.devices, selection.Devices)
	warn(n.engines, selection.Engines)
	warn(n.simds, selection.SIMDs)
}

// describeContents says what there is to select from.
func describeContents(s *store.Store) string {
	span := human.Nanoseconds(float64(s.Trace.Span))
	if s.Trace.Clock() == event.CycleClock {
		span = human.Plural(s.Trace.Span, "cycle")
	}
	var kinds []string
	for _, kind := range event.Kinds() {
		if n := s.Summary.Kinds[kind]; n > 0 {
			kinds = append(kinds, fmt.Sprintf("%s (%s)", kind, human.Count(n)))
		}
	}
	parts := []string{"the trace spans " + span + " and holds " + strings.Join(kinds, ", ")}
	all := findNumberings(s)
	for _, n := range []numbering{all.pids, all.devices, all.engines, all.simds} {
		if len(n.present) > 0 {
			parts = append(parts, n.String())
		}
	}
	return strings.Join(parts, "; ")
}
