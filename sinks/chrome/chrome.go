// Package chrome writes Chrome trace JSON, in the dialect of PyTorch's profiler.
// Programs reach it through sinks.Create.
package chrome

import (
	"fmt"
	"io"
	"sync/atomic"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/sinks/internal/jsontext"
	"github.com/traceconvert/trace-convert/sinks/internal/output"
	"github.com/traceconvert/trace-convert/sinks/internal/timeline"
)

// New returns the encoder of a JSON file.
func New(w io.Writer) output.Encoder { return &encoder{w: w} }

type encoder struct {
	w io.Writer
	*timeline.Writer
	format *format
}

// format is the part that the timeline's goroutines share.
type format struct {
	rows
	deriver    timeline.Deriver
	escaped    []string     // the trace's strings, as they stand between quotes
	categories [256]string  // by kind
	kindRanks  [256]int     // the order of delivery
	started    bool         // an event has been written
	backward   atomic.Int64 // arrows left out
}

func (e *encoder) Begin(t *event.Trace) error {
	e.format = newFormat(t)
	if _, err := e.w.Write(header(t)); err != nil {
		return err
	}
	e.Writer = timeline.NewWriter(e.w, t, e.format, true)
	return nil
}

func (e *encoder) End() error {
	if err := e.Close(); err != nil {
		return err
	}
	t := e.format.trace
	if n := e.format.backward.Load(); n > 0 {
		t.Warnings = append(t.Warnings, fmt.Sprintf(
			"JSON cannot hold an arrow that points back in time, so it lacks %s; Perfetto output keeps them", human.Plural(n, "arrow")))
	}
	const exactSpan = 2e15 // viewers parse microseconds into a float64
	if t.Span > exactSpan {
		t.Warnings = append(t.Warnings, "the trace spans over 23 days, past which viewers round the times in JSON; Perfetto output stays exact")
	}
	_, err := io.WriteString(e.w, "\n]}\n")
	return err
}

// header returns all that comes before the events.
func header(t *event.Trace) []byte {
	b := fmt.Appendf(nil, `{"schemaVersion":1,"generator":"%s","displayTimeUnit":"ns","baseTimeNanoseconds":%d`, dialect.Generator, t.Origin)
	if len(t.Processes) == 1 && t.Processes[0].Rank != event.NoRank {
		// Holistic Trace Analysis finds the rank only with a space after the colon.
		b = fmt.Appendf(b, ",\n\"distributedInfo\": {\"rank\": %d}", t.Processes[0].Rank)
	}
	b = append(b, ",\n\"deviceProperties\":["...)
	listed := map[int]bool{}
	for _, g := range t.Groups {
		if g.Device == event.NoDevice || g.Model == 0 || listed[g.Device] {
			continue
		}
		if len(listed) > 0 {
			b = append(b, ',')
		}
		listed[g.Device] = true
		b = fmt.Appendf(b, "\n"+`{"id":%d,"name":"%s","totalGlobalMem":%d,"computeMajor":%d,"computeMinor":%d,"numSms":%d}`,
			g.Device, jsontext.Escape(t.Strings[g.Model]), g.MemoryBytes, g.ComputeMajor, g.ComputeMinor, g.Processors)
	}
	return append(b, "],\n\"traceEvents\":["...)
}

// Complete removes the comma before the file's first event.
func (f *format) Complete(p *timeline.Piece) {
	if !f.started && len(p.Head) > 0 {
		f.started, p.Head = true, p.Head[1:]
	}
}
