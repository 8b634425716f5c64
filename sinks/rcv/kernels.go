package rcv

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/internal/memo"
	"github.com/traceconvert/trace-convert/internal/spill"
)

// The viewer has no timeline of kernels, so each run is passed off as a wave: its
// GPU as a shader engine, its stream as a compute unit, and the lane that keeps it
// from overlapping another as a SIMD and a slot.
const (
	computeUnits = 256
	slotsPerSIMD = 32
	lanesPerUnit = 4 * slotsPerSIMD
	// exactSpan is as far as the viewer's plots, which use float32, tell times apart.
	exactSpan = 10_000_000
)

// A kernelRun is a kernel that waits for the unit of time to be known.
type kernelRun struct {
	start, end int64
	track      event.TrackID
	name       event.StringID
}

func kernelRunKey(r *kernelRun) spill.Key { return spill.Key{Hi: spill.Signed(r.start)} }

func (s *sink) addKernel(e *event.Event) {
	s.span.count++
	if s.span.count == 1 {
		s.span.first = e.Start
	}
	s.span.last = max(s.span.last, e.End)
	s.kernels.Put(kernelRun{start: e.Start, end: e.End, track: e.Track, name: e.Name})
}

// An engine is a GPU. busyUntil is by compute unit and lane.
type engine struct {
	number, streams int
	busyUntil       [computeUnits][]int64
}

// place finds a free lane on a stream's own compute unit or, failing that, on the next.
func (g *engine) place(cu int, start, end int64) (event.Unit, bool) {
	for range computeUnits {
		lanes := g.busyUntil[cu]
		lane := slices.IndexFunc(lanes, func(until int64) bool { return until <= start })
		if lane < 0 && len(lanes) < lanesPerUnit {
			lane = len(lanes)
			lanes = append(lanes, 0)
		}
		if lane >= 0 {
			lanes[lane] = end
			g.busyUntil[cu] = lanes
			return event.Unit{Engine: g.number, CU: cu, SIMD: lane / slotsPerSIMD, Slot: lane % slotsPerSIMD}, true
		}
		cu = (cu + 1) % computeUnits
	}
	return event.Unit{}, false
}

// placeKernels makes occupancy entries of the kernels.
func (s *sink) placeKernels(p *part) error {
	unit := int64(1)
	for (s.span.last-s.span.first)/unit > exactSpan {
		unit *= 10
	}
	var gpus []string
	engines := memo.New(func(owner [2]uint32) *engine {
		name := cmp.Or(s.trace.GroupName(event.GroupID(owner[1])), "kernels")
		if len(s.trace.Processes) > 1 {
			name += " of " + s.trace.ProcessName(event.ProcessID(owner[0]))
		}
		gpus = append(gpus, fmt.Sprintf("SE%d is %s", len(gpus), name))
		return &engine{number: len(gpus) - 1}
	})
	engineOf := func(track event.TrackID) *engine {
		return engines.Get([2]uint32{uint32(s.trace.Tracks[track].Process), uint32(s.trace.Tracks[track].Group)})
	}
	streams := memo.New(func(track event.TrackID) int {
		g := engineOf(track)
		g.streams++
		return (g.streams - 1) % computeUnits
	})
	p.tables.Kernels = map[int64]string{0: "0 / 0x0"}
	ids := memo.New(func(name event.StringID) int64 {
		id := int64(len(p.tables.Kernels))
		p.tables.Kernels[id] = s.trace.Strings[name]
		return id
	})

	var crowdedOut int64
	for r, _ := s.kernels.Next(); r != nil; r, _ = s.kernels.Next() {
		start := (r.start - s.span.first) / unit
		end := max((r.end-s.span.first)/unit, start+1) // or its end would sort before its start
		at, placed := engineOf(r.track).place(streams.Get(r.track), start, end)
		if !placed {
			crowdedOut++
			continue
		}
		opening := position{part: p.index, section: occupancySection, file: uint32(at.Engine), time: start, isLate: true, unit: at}
		closing := position{part: p.index, section: occupancySection, file: uint32(at.Engine), time: end, unit: at}
		s.entries.put(&opening, waveStarts, ids.Get(r.name))
		s.entries.put(&closing, waveEnds, ids.Get(r.name))
	}
	s.explainKernels(unit, gpus, crowdedOut)
	return s.kernels.Close()
}

func (s *sink) explainKernels(unit int64, gpus []string, crowdedOut int64) {
	const mostNamed = 8
	if len(gpus) == 0 {
		s.trace.Warnings = append(s.trace.Warnings, s.name+" is empty, since there are no kernels, waves or PC samples to show")
		return
	}
	if len(gpus) > mostNamed {
		gpus = append(gpus[:mostNamed], "and so on")
	}
	s.trace.Notes = append(s.trace.Notes, fmt.Sprintf(
		"%s: in the viewer, open the tabs Global View and Kernel Dispatch; a cycle there is %s, a wave is a kernel, a CU is a stream, %s",
		s.name, time.Duration(unit), strings.Join(gpus, ", ")))
	if crowdedOut > 0 {
		s.trace.Warnings = append(s.trace.Warnings, fmt.Sprintf("%s: left out %s, since the viewer shows at most %s at once on a GPU; a shorter window has a finer unit of time",
			s.name, human.Plural(crowdedOut, "kernel"), human.Count(computeUnits*lanesPerUnit)))
	}
}
