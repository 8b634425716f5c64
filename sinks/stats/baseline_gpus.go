package stats

import (
	"fmt"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/analysis"
)

// A gpuIdentity pairs a GPU with that of another run, whose processes have other pids.
type gpuIdentity struct {
	// Rank may be event.NoRank, and Device event.NoDevice.
	Rank   int
	Device int
	// Nth counts, from 1, the processes that have this rank and use this device.
	Nth int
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
	Count   int64
	Kernels int64
	Graphs  int64
	Memory  int64
	// Communication is the part of Kernels that communicates, and so may wait for other GPUs.
	Communication int64
}

func (g gpuTime) total() int64 { return g.Kernels + g.Graphs + g.Memory }

// gpuTimesOf returns the time of each GPU, once the pass has finished.
func gpuTimesOf(t *event.Trace, totals *analysis.GPUTotals) []gpuTime {
	times := []gpuTime{}
	seen := map[gpuIdentity]int{}
	for _, total := range totals.Rows() {
		identity := gpuIdentity{Rank: t.Processes[total.Site.Process].Rank, Device: t.Groups[total.Site.Group].Device}
		seen[identity]++
		identity.Nth = seen[identity]
		times = append(times, gpuTime{
			gpuIdentity: identity, Count: total.Count,
			Kernels: total.Kernels, Graphs: total.Graphs, Memory: total.Memory, Communication: total.Communication,
		})
	}
	return times
}

// gpuTimesKey is the field of the JSON that has the table of GPU times.
const gpuTimesKey = "gpu_times"

// The columns of that table, after the rank. All but the device are in every row.
var (
	gpuDeviceColumn        = table.Column{Key: "device", Unit: table.Number}
	gpuNthColumn           = table.Column{Key: "nth", Unit: table.Number}
	gpuKernelsColumn       = table.Column{Key: "kernels_ns", Unit: table.Time}
	gpuGraphsColumn        = table.Column{Key: "graphs_ns", Unit: table.Time}
	gpuMemoryColumn        = table.Column{Key: "memory_ns", Unit: table.Time}
	gpuCommunicationColumn = table.Column{Key: "communication_ns", Unit: table.Time}
)

// gpuTimesTable returns the times as they are saved.
func gpuTimesTable(times []gpuTime) *table.Table {
	b := table.NewBuilder(times)
	b.Add(rankColumn, func(g gpuTime) table.Value { return rankCell(g.Rank) })
	b.Add(gpuDeviceColumn, func(g gpuTime) table.Value { return intIf(g.Device != event.NoDevice, int64(g.Device)) })
	b.AddInt(gpuNthColumn, func(g gpuTime) int64 { return int64(g.Nth) })
	b.AddInt(countColumn, func(g gpuTime) int64 { return g.Count })
	b.AddInt(gpuKernelsColumn, func(g gpuTime) int64 { return g.Kernels })
	b.AddInt(gpuGraphsColumn, func(g gpuTime) int64 { return g.Graphs })
	b.AddInt(gpuMemoryColumn, func(g gpuTime) int64 { return g.Memory })
	b.AddInt(gpuCommunicationColumn, func(g gpuTime) int64 { return g.Communication })
	return b.Table()
}

// checkGPUTimes fails if a row of a saved table lacks a number, or has a negative one.
func checkGPUTimes(t *table.Table) error {
	for row := range t.Rows {
		for _, c := range []table.Column{gpuNthColumn, countColumn, gpuKernelsColumn, gpuGraphsColumn, gpuMemoryColumn, gpuCommunicationColumn} {
			if cell := t.Get(row, c); cell.IsEmpty() || cell.Int() < 0 {
				return fmt.Errorf("row %d has a missing or negative %s", row+1, c.Key)
			}
		}
	}
	return nil
}

// gpuTimesIn is the reverse of gpuTimesTable.
func gpuTimesIn(t *table.Table) []gpuTime {
	times := []gpuTime{}
	for row := range t.Rows {
		number := func(c table.Column) int64 { return t.Get(row, c).Int() }
		identity := gpuIdentity{Rank: event.NoRank, Device: event.NoDevice, Nth: int(number(gpuNthColumn))}
		if !t.Get(row, rankColumn).IsEmpty() {
			identity.Rank = int(number(rankColumn))
		}
		if !t.Get(row, gpuDeviceColumn).IsEmpty() {
			identity.Device = int(number(gpuDeviceColumn))
		}
		times = append(times, gpuTime{
			gpuIdentity: identity, Count: number(countColumn), Kernels: number(gpuKernelsColumn),
			Graphs: number(gpuGraphsColumn), Memory: number(gpuMemoryColumn), Communication: number(gpuCommunicationColumn),
		})
	}
	return times
}
