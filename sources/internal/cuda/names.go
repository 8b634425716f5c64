package cuda

import "strconv"

// directions is indexed by a copy's kind. H is the host, D a device, A an array
// and P a peer device.
var directions = []string{"Unknown", "HtoD", "DtoH", "HtoA", "AtoH", "AtoA", "AtoD", "DtoA", "DtoD", "HtoH", "PtoP"}

// MigrationCauses says why unified memory moved, by CUPTI's number.
var MigrationCauses = []string{"unknown", "user prefetch", "page fault", "speculative prefetch", "eviction", "access counters"}

// The rows that both profilers have, other than threads and streams.
const (
	MigrationsRow = "Unified memory"
	PageFaultsRow = "Page faults"
	OverheadRow   = "Profiler overhead"
	WaitsRow      = "Synchronization"
)

// The names of unified memory's events.
const (
	MigrationHtoD = "Unified HtoD"
	MigrationDtoH = "Unified DtoH"
	MigrationDtoD = "Unified DtoD"
	CPUPageFault  = "CPU page fault"
	GPUPageFaults = "GPU page faults"
	Thrashing     = "Page thrashing"
	Throttling    = "Page throttling"
	RemoteMap     = "Remote map"
)

// Label returns names[i]. For a number from a newer CUDA it returns the noun and
// that number, so the record is kept and can still be told from others.
func Label(names []string, i int64, noun string) string {
	if i >= 0 && i < int64(len(names)) && names[i] != "" {
		return names[i]
	}
	return noun + " " + strconv.FormatInt(i, 10)
}

// None is the id of no stream, no event and no device (which is the CPU), after [U32].
const None = 1<<32 - 1
