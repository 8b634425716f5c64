package rocprof

import (
	"bytes"

	"github.com/traceconvert/trace-convert/sources/internal/csvscan"
)

// A csvKind is what a file's header says that it holds. Files are read in this order.
type csvKind int

const (
	notCSV csvKind = iota
	agentsCSV
	callsCSV
	countersCSV
	kernelsCSV
	copiesCSV
	allocationsCSV
	scratchCSV
	samplesCSV
	unknownCSV // timed records that we do not convert
	statisticsCSV
)

// csvSignatures has columns that only one kind has together.
var csvSignatures = []struct {
	kind    csvKind
	columns []string
}{
	{kind: unknownCSV, columns: []string{"counter_name", "dispatch_id", "timestamp"}}, // streamed counters
	{kind: countersCSV, columns: []string{"counter_name", "counter_value", "kernel_name"}},
	{kind: kernelsCSV, columns: []string{"kernel_name", "agent_id", "start_timestamp", "end_timestamp"}},
	{kind: callsCSV, columns: []string{"domain", "function", "start_timestamp", "end_timestamp"}},
	{kind: copiesCSV, columns: []string{"direction", "source_agent_id", "start_timestamp", "end_timestamp"}},
	{kind: scratchCSV, columns: []string{"alloc_flags", "operation", "start_timestamp", "end_timestamp"}},
	{kind: allocationsCSV, columns: []string{"allocation_size", "operation", "start_timestamp", "end_timestamp"}},
	{kind: samplesCSV, columns: []string{"sample_timestamp", "instruction"}},
	{kind: unknownCSV, columns: []string{"kind", "operation", "start_timestamp", "end_timestamp"}},
	{kind: unknownCSV, columns: []string{"kind", "operation", "timestamp"}},
	{kind: agentsCSV, columns: []string{"node_id", "agent_type"}},
	{kind: statisticsCSV, columns: []string{"calls", "totaldurationns"}},
}

func kindOf(h *csvscan.Header) csvKind {
	for _, signature := range csvSignatures {
		if h.Has(signature.columns...) {
			return signature.kind
		}
	}
	return notCSV
}

var csvDialect = &csvscan.Dialect{
	Writer:       "rocprofv3",
	HeaderWithin: 20,
	FreeText:     []string{"function", "kernel_name", "instruction_comment"},
	IsHeader:     func(h *csvscan.Header) bool { return kindOf(h) != notCSV },
}

// openHead returns the table that a file begins with.
func openHead(head []byte) *csvscan.Table { return csvscan.Open(bytes.NewReader(head), csvDialect) }

// isCSV reports whether a file is one of rocprofv3's CSV files.
func isCSV(head []byte) bool { return kindOf(openHead(head).Header) != notCSV }
