// Package sq derives utilizations from the SQ counters of an AMD thread trace, as
// the ROCprof Compute Viewer does.
package sq

import "strings"

// Busy counts the cycles in which a compute unit had work.
const Busy = "BUSY_CU_CYCLES"

// A Utilization is a counter's share of the busy cycles, times a factor.
type Utilization struct {
	Name, Counter string
	Factor        float64
}

// Utilizations are all that RCV derives from one counter each.
var Utilizations = []Utilization{
	{"MFMA", "VALU_MFMA_BUSY_CYCLES", 0.25},
	{"VALU", "ACTIVE_INST_VALU", 1},
	{"LDS", "ACTIVE_INST_LDS", 2},
	{"VMEM", "ACTIVE_INST_VMEM", 2},
	{"FLAT", "ACTIVE_INST_FLAT", 2},
	{"SCA", "ACTIVE_INST_SCA", 1},
	{"MISC", "ACTIVE_INST_MISC", 1},
}

// Percent returns the utilization for values of its counter and of Busy.
func (u Utilization) Percent(value, busy float64) float64 { return 100 * u.Factor * value / busy }

// Overall combines utilizations, in percent and by name, into that of the GPU.
func Overall(percent map[string]float64) float64 {
	matrix := percent["MFMA"] / 100
	return max(percent["LDS"], percent["VMEM"], percent["FLAT"], min(100, percent["MFMA"]+percent["VALU"]*(1-matrix)/(1.7-matrix)))
}

// Short returns a counter's name as RCV shows it.
func Short(name string) string { return strings.TrimPrefix(name, "SQ_") }
