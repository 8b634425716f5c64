package stats

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/cycles"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/analysis"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/verdict"
)

const (
	// namedCauses is the most causes that the answer names. All but the first need leastCausePercent.
	namedCauses, leastCausePercent = 3, 5
	// namedInstructions is the most instructions that it names for a cause. Each needs 1% of the whole.
	namedInstructions = 2
)

// kernelCollectors are the collectors that the answer for a thread trace or PC samples is made
// from. It shares them with the reports.
type kernelCollectors struct {
	trace      *event.Trace
	code       *analysis.Code
	stalls     *analysis.Stalls
	dispatches *analysis.Dispatches
	loops      *analysis.Loops
	pipes      *analysis.Pipes
}

// prepareKernelVerdict asks a pass for the collectors, before its first batch.
func prepareKernelVerdict(p *analysis.Pass) *kernelCollectors {
	return &kernelCollectors{
		trace:      p.Trace,
		code:       analysis.Use(p, analysis.NewCode),
		stalls:     analysis.Use(p, analysis.NewStalls),
		dispatches: analysis.Use(p, analysis.NewDispatches),
		loops:      analysis.Use(p, analysis.NewLoops),
		pipes:      analysis.Use(p, analysis.NewPipes),
	}
}

// kernel returns the findings on one dispatch, or nil if the trace has no waves.
func (c *kernelCollectors) kernel() *verdict.Kernel {
	all := c.dispatches.Rows()
	if len(all) == 0 {
		return nil
	}
	chosen := c.chosenDispatch()
	k := c.kernelOf(chosen)
	k.Dispatches = len(all)
	k.IsLongest = compareLengths(chosen, slices.MaxFunc(all, compareLengths)) == 0
	return k
}

// chosenDispatch returns the dispatch that the answer is about, of at least one. It takes the longest,
// and prefers those with traced waves, among them the program's own kernels, and among those the ones with code.
func (c *kernelCollectors) chosenDispatch() *analysis.Dispatch {
	return slices.MaxFunc(c.dispatches.Rows(), func(a, b *analysis.Dispatch) int {
		return cmp.Or(cmp.Compare(c.preference(a), c.preference(b)), compareLengths(a, b))
	})
}

func (c *kernelCollectors) preference(d *analysis.Dispatch) int {
	switch {
	case d.Waves == 0:
		return 0
	case isRuntimeKernel(d.Kernel):
		return 1
	case !c.stalls.ByProcess[d.Process].HasCode():
		return 2
	}
	return 3
}

// isRuntimeKernel reports whether a kernel is one of HIP's own, which copy and fill.
func isRuntimeKernel(name string) bool { return strings.HasPrefix(name, "__amd_rocclr_") }

func compareLengths(a, b *analysis.Dispatch) int {
	return cmp.Or(cmp.Compare(a.Cycles, b.Cycles), cmp.Compare(a.WaveCyclesMedian, b.WaveCyclesMedian))
}

func (c *kernelCollectors) kernelOf(d *analysis.Dispatch) *verdict.Kernel {
	input := c.trace.Processes[d.Process].Input
	breakdown := &c.stalls.ByProcess[d.Process]
	total := breakdown.WavesTime()
	k := &verdict.Kernel{
		Name:       d.Kernel,
		Dispatch:   filepath.Base(input.Path),
		Waves:      d.Waves,
		WaveCycles: d.WaveCyclesMedian,
		Unfinished: d.Unfinished,
		Cycles:     total,
		IsPart:     total != d.WavesTime,
		HasCode:    breakdown.HasCode(),
		Residency:  verdict.Residency{Seen: d.Recorded.WavesSeen, Limit: d.Recorded.WaveLimit, LimitedBy: d.Recorded.LimitedBy},
	}
	if total == 0 {
		return k
	}
	if loop := c.loops.Main(d.Process); loop != nil {
		k.MainLoop = &verdict.Loop{
			FirstLine:    loop.FirstLine,
			LastLine:     loop.LastLine,
			Waves:        loop.Waves,
			Iterations:   loop.Iterations,
			Cycles:       cyclesOfLoop(c.stalls, loop),
			MedianCycles: loop.MedianCycles,
		}
	}
	k.HasNoLoop = k.HasCode && input.ThreadTrace != nil && len(input.ThreadTrace.Loops) == 0
	if held, span, ok := c.pipes.MatrixHeld(d.Process); ok {
		k.MatrixHeld, k.MatrixSpan = held, span
	}
	c.addCauses(k, breakdown)
	return k
}

// cyclesOfLoop returns the cycles of a loop's selected instructions, so that they are a part of the causes' total.
func cyclesOfLoop(stalls *analysis.Stalls, loop *analysis.Loop) int64 {
	causes := stalls.OfLines(loop.Process, loop.FirstLine, loop.LastLine)
	return causes.Total()
}

// addCauses adds the main causes, and the figures that qualify them.
func (c *kernelCollectors) addCauses(k *verdict.Kernel, breakdown *analysis.Breakdown) {
	code := c.codeOf(func(p event.ProcessID) bool { return p == breakdown.Process })
	for i, ranked := range analysis.RankCauses(&breakdown.Causes) {
		if !isMainCause(i, ranked.Cycles, k.Cycles) {
			break
		}
		places := code.places(k.Cycles, ranked.Cause, func(in *analysis.Instruction) int64 { return in.Cost.Causes[ranked.Cause] })
		if 2*places.Total < ranked.Cycles { // most is the waves' rest, which no instruction owns
			places.Count = 0
		}
		places.Total = ranked.Cycles
		k.Causes = append(k.Causes, verdict.Cause{Cause: ranked.Cause, Places: places})
	}
	cost := &c.code.ByProcess[breakdown.Process]
	k.NotIssuing, k.Hidden = cost.Stall+cost.Idle, cost.HiddenStall+cost.HiddenIdle
	k.AtEnd = breakdown.Waves.Rest
	for _, in := range code.instructions {
		if strings.HasPrefix(strings.TrimSpace(code.text(in)), "s_endpgm") {
			k.AtEnd += in.Cost.Causes[cycles.Other]
		}
		if len(code.waitedFor(in, cycles.WaitLDS))+len(code.waitedFor(in, cycles.WaitSMEM)) > 0 {
			k.MixedWaits += in.Cost.Causes[cycles.WaitVMEM]
		}
	}
}

// isMainCause reports whether the answer names the cause that has this place among all, from 0.
func isMainCause(place int, part, whole int64) bool {
	return part > 0 && (place == 0 || place < namedCauses && 100*float64(part) >= leastCausePercent*float64(whole))
}

// samples returns the findings on the PC samples of all processes, or nil if there are none.
func (c *kernelCollectors) samples() *verdict.Samples {
	if c.code.Total.Samples == 0 {
		return nil
	}
	s := &verdict.Samples{Total: c.code.Total.Samples, Stalled: c.code.Total.Stalled}
	code := c.codeOf(func(event.ProcessID) bool { return true })
	var reasons []verdict.StallReason
	for number, name := range dialect.StallReasons {
		places := code.places(s.Total, cycles.Other, func(in *analysis.Instruction) int64 {
			if number >= len(in.Code.Stalls) {
				return 0
			}
			return in.Code.Stalls[number]
		})
		reasons = append(reasons, verdict.StallReason{Name: name, Places: places})
	}
	slices.SortStableFunc(reasons, func(a, b verdict.StallReason) int { return cmp.Compare(b.Total, a.Total) })
	for i, reason := range reasons {
		if isMainCause(i, reason.Total, s.Total) {
			s.Reasons = append(s.Reasons, reason)
		}
	}
	return s
}
