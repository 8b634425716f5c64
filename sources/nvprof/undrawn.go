package nvprof

import (
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
)

// undrawn are the tables that we know and leave out, with the timed ones first.
var undrawn = []sqlite.Undrawn{
	{Table: activity + "CUDA_EVENT", What: "records of CUDA events"},
	{Table: activity + "PC_SAMPLING", What: "counts of GPU samples by instruction"},
	{Table: activity + "INSTRUCTION_EXECUTION", What: "counts of executions by instruction"},
	{Table: activity + "BRANCH", What: "counts of branches by instruction"},
	{Table: activity + "GLOBAL_ACCESS", What: "counts of global memory accesses by instruction"},
	{Table: activity + "SHARED_ACCESS", What: "counts of shared memory accesses by instruction"},
}

// lookups are the tables that only describe the machine, the program or other rows.
var lookups = []string{
	"CONTEXT", "DEVICE_ATTRIBUTE", "EXTERNAL_CORRELATION", "FUNCTION", "INSTRUCTION_CORRELATION",
	"MODULE", "NVLINK", "PCIE", "SOURCE_LOCATOR", "STREAM",
}

func isLookup(table string) bool {
	return slices.Contains(lookups, strings.TrimPrefix(table, activity))
}

// accountForRest counts the rows that give no events, and what CUPTI says that it dropped.
func (r *reader) accountForRest(db *sqlite.DB) error {
	sampling := sqlite.Rows(activity+"PC_SAMPLING_RECORD_INFO", func(row *struct{ DroppedSamples int64 }) {
		r.Input.Lose("GPU samples that nvprof says it dropped", max(row.DroppedSamples, 0))
	})
	if err := db.ScanAll(r.Input, sampling); err != nil {
		return err
	}
	if err := db.SkipKnown(r.Input, undrawn); err != nil {
		return err
	}
	if err := db.IgnoreLookups(isLookup); err != nil {
		return err
	}
	return db.AccountForRest(r.Input, func(string) bool { return false })
}
