package align

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/convert/internal/store"
	"github.com/traceconvert/trace-convert/internal/collective"
	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/internal/human"
)

// shiftByCollectives sets each input's Shift so that the kernels of a collective end together.
// The first input stays where it is.
func shiftByCollectives(s *store.Store) error {
	t, extents := s.Trace, s.Summary.InputExtents(s.Trace)
	inputs := slices.DeleteFunc(slices.Clone(t.Inputs), func(in *event.Input) bool {
		_, filled := extents[in]
		return !filled
	})
	if len(inputs) < 2 {
		t.Notes = append(t.Notes, "--align collectives moves whole inputs, so one input stays as it is")
		return nil
	}
	const otherWays = "--align clock keeps the recorded times, and --align range:NAME lines up a range"
	communicating := s.Summary.Collectives.Inputs(t)
	for _, in := range inputs {
		if !communicating[in] {
			return fault.In(in.Path, errors.New("cannot align by collectives: it has no communication kernels; --communication names further ones, "+otherWays))
		}
	}
	clocks := collective.Offsets(t, &s.Summary.Collectives, inputs)
	if n := len(clocks.Unlinked); n > 0 {
		return fault.In(clocks.Unlinked[0].Path, fmt.Errorf("cannot align by collectives: none tie it to %s (untied: %d of %d inputs). "+
			"Captures must share four or more whose ends are spaced alike, at one place in their order only; %s",
			inputs[0].Path, n, len(inputs), otherWays))
	}
	var largest time.Duration
	for in, shift := range clocks.Shifts {
		in.Shift = shift
		largest = max(largest, time.Duration(shift).Abs())
	}
	t.Notes = append(t.Notes, fmt.Sprintf("aligned %d inputs by their collectives, moving them by up to %s", len(inputs), human.Nanoseconds(float64(largest))))
	const tolerable = 100 * time.Microsecond
	if clocks.Disagreement > int64(tolerable) {
		t.Warnings = append(t.Warnings, fmt.Sprintf("process groups disagree on the clocks by up to %s, so shorter waits mean nothing",
			human.Nanoseconds(float64(clocks.Disagreement))))
	}
	return nil
}
