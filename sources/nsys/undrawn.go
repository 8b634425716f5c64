package nsys

import (
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
)

// undrawn are the tables that we know and leave out, with the timed ones first.
var undrawn = []sqlite.Undrawn{
	{Table: "SCHED_EVENTS", What: "scheduler events"},
	{Table: "COMPOSITE_EVENTS", What: "CPU samples"},
	{Table: "GPU_CONTEXT_SWITCH_EVENTS", What: "GPU context switches"},
	{Table: "OSRT_FILE_ACCESS_EVENTS", What: "details of file accesses"},
	{Table: activity + "CUDA_EVENT", What: "records of CUDA events"},
	{Table: "CUDA_GRAPH_EVENTS", What: "creations of CUDA graphs"},
	{Table: "CUDA_GRAPH_NODE_EVENTS", What: "creations of CUDA graph nodes"},
	{Table: "CUDA_GPU_MEMORY_POOL_EVENTS", What: "changes to memory pools"},
	{Table: "MPI_COMMUNICATORS", What: "creations of MPI communicators"},
	{Table: "NvtxPushPopRanges", What: "copies of ranges, made by nsys stats"},
	{Table: "SAMPLING_CALLCHAINS", What: "stack frames of CPU samples"},
	{Table: "CUDA_CALLCHAINS", What: "stack frames of CUDA calls"},
	{Table: "OSRT_CALLCHAINS", What: "stack frames of system calls"},
}

func isUndrawn(table string) bool {
	return slices.ContainsFunc(undrawn, func(u sqlite.Undrawn) bool { return u.Table == table })
}

// The tables that only describe the machine, the recording or other rows, and those
// in which old versions of nsys stats left their sums.
var (
	lookupPrefixes = []string{"ENUM_", "TARGET_INFO_", "META_DATA_", "NVTX_PAYLOAD_", "GENERIC_EVENT_TYPE"}
	lookups        = []string{
		"ANALYSIS_FILE", "GENERIC_EVENT_SOURCES", "NIC_ID_MAP", "NVTX_SCOPES", "OSRT_FILE_ACCESS_DESCRIPTORS", "ProcessStreams",
		"UnwindMethodType", "DomainStrings", "MemcpyOperationStrings", "estEnd", "me", "ms",
	}
)

func isLookup(table string) bool {
	return slices.Contains(lookups, table) || strings.HasSuffix(table, "Stats") ||
		slices.ContainsFunc(lookupPrefixes, func(prefix string) bool { return strings.HasPrefix(table, prefix) })
}

// accountForRest counts the rows that give no events.
func accountForRest(db *sqlite.DB, in *event.Input) error {
	if err := db.SkipKnown(in, undrawn); err != nil {
		return err
	}
	if err := db.IgnoreLookups(isLookup); err != nil {
		return err
	}
	return db.AccountForRest(in, func(string) bool { return false })
}
