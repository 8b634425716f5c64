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
	{Name: "MFMA", Counter: "VALU_MFMA_BUSY_CYCLES", Factor: 0.25},
	{Name: "VALU", Counter: "ACTIVE_INST_VALU", Factor: 1},
	{Name: "LDS", Counter: "ACTIVE_INST_LDS", Factor: 2},
	{Name: "VMEM", Counter: "ACTIVE_INST_VMEM", Factor: 2},
	{Name: "FLAT", Counter: "ACTIVE_INST_FLAT", Factor: 2},
	{Name: "SCA", Counter: "ACTIVE_INST_SCA", Factor: 1},
	{Name: "MISC", Counter: "ACTIVE_INST_MISC", Factor: 1},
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
