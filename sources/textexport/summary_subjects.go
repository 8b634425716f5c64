package textexport

import (
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/lazy"
	"github.com/traceconvert/trace-convert/sources/internal/cuda"
	"github.com/traceconvert/trace-convert/sources/internal/gpu"
)

// A summarySubject says what a row sums up.
type summarySubject uint8

const (
	otherSubject    summarySubject = iota
	activitySubject                // kernels, copies and fills, told apart by their names
	kernelSubject
	memorySubject
	callSubject
)

var kindsOfSubject = map[summarySubject][]event.Kind{
	activitySubject: {event.Kernel, event.Memcpy, event.Memset},
	kernelSubject:   {event.Kernel},
	memorySubject:   {event.Memcpy, event.Memset, event.Migration},
	callSubject:     {event.API},
}

var cudaCallName = lazy.Regexp(`^_*cu(da)?[A-Z]\w*$`)

// nsysSubject tells a report from its columns and its current row, since a file does not name it.
func nsysSubject(t *table) summarySubject {
	switch {
	case t.has("range") || t.has("source") || t.has("category") || t.has("style"):
	case t.has("operation"):
		return memorySubject
	case t.has("instances", "name") && (t.title == "" || strings.Contains(t.title, "kern")):
		return kernelSubject
	case t.has("num_calls", "name") && cudaCallName().Match(t.Word(t.index("name"))):
		return callSubject
	}
	return otherSubject
}

// nvprofSubject returns the subject of the current row. Before CUDA 9 there was no column for it,
// and the calls had a table of their own.
func nvprofSubject(t *table) summarySubject {
	switch word := string(t.Word(t.index("type"))); {
	case word == "API calls", !t.has("type") && t.title == "" && cudaCallName().Match(t.Word(t.index("name"))):
		return callSubject
	case word == "GPU activities", !t.has("type"):
		return activitySubject
	}
	return otherSubject
}

var summedCopy = lazy.Regexp(`^\[CUDA (Unified Memory memcpy|memcpy Unified|memcpy) ([\w-]+)\]$`)

// describeSummaryRow returns a row's kind, and the name that its events have in a trace.
func describeSummaryRow(name string, subject summarySubject) event.SummaryRow {
	if subject == callSubject {
		return event.SummaryRow{Kind: event.API, Name: cuda.PlainCallName(name), Domain: libraryOfSummedCall(name)}
	}
	parts := summedCopy().FindStringSubmatch(name)
	switch {
	case name == "[CUDA memset]":
		return event.SummaryRow{Kind: event.Memset, Name: "Memset"}
	case parts != nil && parts[1] == "memcpy":
		return event.SummaryRow{Kind: event.Memcpy, Name: "Memcpy " + shortDirections.Replace(parts[2])}
	case parts != nil:
		return event.SummaryRow{Kind: event.Migration, Name: "Unified " + shortDirections.Replace(parts[2])}
	case subject == memorySubject:
		return event.SummaryRow{Kind: event.Memcpy, Name: name}
	}
	return event.SummaryRow{Kind: event.Kernel, Name: name}
}

func libraryOfSummedCall(name string) string {
	if strings.HasPrefix(name, "hsa_") {
		return gpu.HSA
	}
	return cuda.LibraryOfCall(name)
}
