package stats

import (
	"fmt"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/analysis"
)

// A gpuIdentity pairs a GPU with that of another run, whose processes have other pids.
type gpuIdentity struct {
	// Rank may be event.NoRank, and Device event.NoDevice.
	Rank   int `json:"rank"`
	Device int `json:"device"`
	// Nth counts, from 1, the processes that have this rank and use this device.
	Nth int `json:"nth"`
}

// label returns the GPU's name for people, such as "GPU 2 of rank 2".
func (g gpuIdentity) label() string {
	label := "the GPU"
	if g.Device != event.NoDevice {
		label = fmt.Sprintf("GPU %d", g.Device)
	}
	if g.Rank != event.NoRank {
		label += fmt.Sprintf(" of rank %d", g.Rank)
	}
	if g.Nth > 1 {
		label += fmt.Sprintf(" (its process number %d)", g.Nth)
	}
	return label
}

// A gpuTime is one GPU's part of the totals of the reports kernels, graphs and memory.
type gpuTime struct {
	gpuIdentity
	Count   int64 `json:"count"`
	Kernels int64 `json:"kernels_ns"`
	Graphs  int64 `json:"graphs_ns"`
	Memory  int64 `json:"memory_ns"`
	// Communication is the part of Kernels that communicates, and so may wait for other GPUs.
	Communication int64 `json:"communication_ns"`
}

func (g gpuTime) total() int64 { return g.Kernels + g.Graphs + g.Memory }

// gpuTimesOf returns the time of each GPU, once the pass has finished.
func gpuTimesOf(t *event.Trace, totals *analysis.GPUTotals) []gpuTime {
	times := []gpuTime{}
	seen := map[gpuIdentity]int{}
	for _, total := range totals.Rows() {
		identity := gpuIdentity{Rank: t.Processes[total.Site.Process].Rank, Device: int(t.Groups[total.Site.Group].Device)}
		seen[identity]++
		identity.Nth = seen[identity]
		times = append(times, gpuTime{
			gpuIdentity: identity, Count: total.Count,
			Kernels: total.Kernels, Graphs: total.Graphs, Memory: total.Memory, Communication: total.Communication,
		})
	}
	return times
}
