package main

import (
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/convert/event"
)

// A joiner is a source that can take over the raw thread-trace file of another.
type joiner interface {
	Join(other convert.Source) bool
}

// joinDispatches makes one source of the raw files of each dispatch, which a shell's pattern
// names one by one. It takes the place of the first.
func joinDispatches(sources []convert.Source) []convert.Source {
	for i := len(sources) - 1; i >= 0; i-- {
		for j, source := range sources {
			if to, ok := source.(joiner); ok && j != i && to.Join(sources[i]) {
				sources = slices.Delete(sources, i, i+1)
				break
			}
		}
	}
	return sources
}

func isRaw(in *event.Input) bool { return strings.HasPrefix(in.Format, "raw thread trace") }

// unusedRawFlags returns a warning for each flag that needs a raw thread trace, if there is none.
func (r *runner) unusedRawFlags(t *event.Trace) (warnings []string) {
	if len(t.Inputs) == 0 || slices.ContainsFunc(t.Inputs, isRaw) {
		return nil
	}
	warn := func(flag string) {
		warnings = append(warnings, "warning: "+t.Inputs[0].Path+": "+flag+" has no effect, as this is not read as a raw thread trace")
	}
	if r.reading.Code != "" {
		warn("--att-code")
	}
	if r.reading.Decoder != "" {
		warn("--att-decoder")
	}
	return warnings
}
