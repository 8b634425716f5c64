package amd

import (
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/lazy"
)

var (
	// blockCounter matches the name of a hardware block's counter, such as SQ_WAVES, of one
	// instance of it, and of its sum over the instances.
	blockCounter = lazy.Regexp(`^(?:CP[CFG]|GDS|GL[12][AC]|GRBM|SPI|SQC?|TA|TC[ACP]|TD)_[A-Z0-9_]+(?:_sum|\[\d+\])?$`)
	// blockRatio matches the ratios that are named like a block's counter, such as TA_UTIL.
	blockRatio = lazy.Regexp(`_(?:UTIL|UTILIZATION|PERCENT|RATE|RATIO|AVG)(?:_sum)?$`)
	// derivedCounts are the derived counters that count bytes, requests, operations or waves.
	derivedCounts = []string{
		"FETCH_SIZE", "FetchSize", "RDATA1_SIZE", "WDATA1_SIZE", "WRITE_SIZE", "WriteSize", "MemWrites32B", "WRITE_REQ_32B",
		"MfmaFlops", "MfmaFlopsBF16", "MfmaFlopsF16", "MfmaFlopsF32", "MfmaFlopsF64", "TOTAL_16_OPS", "TOTAL_32_OPS", "TOTAL_64_OPS", "ValuIops",
		"Wavefronts",
	}
)

// isAdditive reports whether a counter is known to count something. Most of AMD's derived
// counters are percentages or averages instead. No output of rocprofv3 says which: CSV has the
// name alone, and the others only say whether a counter is derived, as sums are too.
func isAdditive(name string) bool {
	return blockCounter().MatchString(name) && !blockRatio().MatchString(name) || slices.Contains(derivedCounts, name)
}

// DeclareCounter says that the argument of this name is a hardware counter of the input's kernels.
func DeclareCounter(in *event.Input, name string) {
	if _, declared := in.KernelCounters[name]; declared {
		return
	}
	if in.KernelCounters == nil {
		in.KernelCounters = map[string]event.KernelCounter{}
	}
	in.KernelCounters[name] = event.KernelCounter{Additive: isAdditive(name)}
}
