// Package stagetest lets the tests of the stages write inputs and results as short lines.
package stagetest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/convert/internal/load"
	"github.com/traceconvert/trace-convert/convert/internal/scan"
	"github.com/traceconvert/trace-convert/convert/internal/store"
	"github.com/traceconvert/trace-convert/internal/spill"
)

// A Record is an event with names in place of ids. On is a thread, or for a GPU operation a device.
type Record struct {
	Kind        event.Kind
	Name        string
	Start, End  int64
	On          int
	Correlation uint64
	Flags       event.Flags
	Value       float64
}

// Range returns a range on thread 0.
func Range(name string, start, end int64) Record {
	return Record{Kind: event.Range, Name: name, Start: start, End: end}
}

// Call returns a call on thread 0.
func Call(name string, start, end int64, correlation uint64) Record {
	return Record{Kind: event.API, Name: name, Start: start, End: end, Correlation: correlation}
}

// Kernel returns a kernel on GPU 0.
func Kernel(name string, start, end int64, correlation uint64) Record {
	return Record{Kind: event.Kernel, Name: name, Start: start, End: end, Correlation: correlation}
}

// With returns the record with flags.
func (r Record) With(flags event.Flags) Record {
	r.Flags = flags
	return r
}

// Moved returns the record on another thread or GPU.
func (r Record) Moved(on int) Record {
	r.On = on
	return r
}

// Input returns an input of one process.
func Input(path string, clock event.Clock, records ...Record) load.Input {
	return InputWith(event.Input{Path: path, Clock: clock}, records...)
}

// InputWith is Input with any account.
func InputWith(account event.Input, records ...Record) load.Input {
	path := account.Path
	return load.Input{Read: func(rec *event.Recorder) error {
		rec.BeginInput(account)
		process := rec.AddProcess(1, path)
		for _, r := range records {
			e := event.Event{Kind: r.Kind, Name: rec.Intern(r.Name), Start: r.Start, End: r.End, Correlation: r.Correlation, Flags: r.Flags, Value: r.Value}
			switch {
			case r.Kind == event.Counter:
				e.Track = rec.ProcessTrack(process, event.CounterTrack, r.Name)
			case r.Kind.IsOperation() || r.Kind == event.GPURange:
				e.Track = rec.Stream(rec.GPU(process, r.On), 7)
			default:
				e.Track = rec.Thread(process, int64(r.On))
			}
			rec.Args.Name(rec.Intern("from "+path), e.Name)
			rec.Emit(e)
		}
		return nil
	}}
}

// Options returns options that spill all but a few events.
func Options(t *testing.T) load.Options {
	return load.Options{Budget: spill.NewBudget(4<<10, t.TempDir()), Progress: func(float64) {}}
}

// Load loads inputs that must be good.
func Load(t *testing.T, opts load.Options, inputs ...load.Input) *store.Store {
	t.Helper()
	s, err := load.All(t.Context(), inputs, opts)
	require.NoError(t, err)
	t.Cleanup(s.Close)
	return s
}

// Lines scans a store. A line is "kind name start-end", and then ">name@start" for each arrow
// that starts there and "<name@start" for each that ends there.
func Lines(t *testing.T, s *store.Store) (lines []string) {
	t.Helper()
	events := scan.New(s)
	for it := (store.Item{}); events.Next(&it); {
		words := []string{fmt.Sprintf("%s %s %d-%d", it.Kind, s.Trace.Strings[it.Name], it.Start, it.End)}
		for _, a := range it.Arrows {
			direction := "<"
			if a.Out {
				direction = ">"
			}
			words = append(words, fmt.Sprintf("%s%s@%d", direction, s.Trace.Strings[a.Name], a.Start))
		}
		lines = append(lines, strings.Join(words, " "))
	}
	require.NoError(t, events.Err())
	return lines
}
