package stats

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/kerneldiff"
)

// kernelNameWidth is the room for a kernel's name on a line of its own.
const kernelNameWidth = 100

// basisWords says what the cycles of each basis are. key is its name for programs.
var basisWords = map[kerneldiff.Basis]struct{ key, unit, headline string }{
	kerneldiff.MedianWave: {key: "median_wave", unit: "per wave", headline: "Cycles per wave (median)"},
	kerneldiff.MeanWave:   {key: "mean_wave", unit: "per wave", headline: "Cycles per wave (mean)"},
	kerneldiff.AllWaves:   {key: "all_waves", unit: "in all waves", headline: "Cycles in all waves"},
}

// rankedDispatches returns the dispatches that fail, and then the others by the size of their change,
// with the runtime's own kernels last.
func (d *Diff) rankedDispatches() []*dispatchChange {
	size := func(c *dispatchChange) float64 {
		if !c.IsPaired() {
			return -1
		}
		return math.Abs(c.Cycles.Change())
	}
	var failing, others, ofRuntime []*dispatchChange
	for _, c := range d.dispatches {
		switch {
		case c.fails:
			failing = append(failing, c)
		case c.Latest().IsOfRuntime:
			ofRuntime = append(ofRuntime, c)
		default:
			others = append(others, c)
		}
	}
	bySize := func(a, b *dispatchChange) int { return cmp.Compare(size(b), size(a)) }
	slices.SortStableFunc(failing, bySize)
	slices.SortStableFunc(others, bySize)
	slices.SortStableFunc(ofRuntime, bySize)
	return slices.Concat(failing, others, ofRuntime)
}

// leadingDispatch returns the dispatch that the screen explains, or nil if none is on both sides.
// A kernel of the runtime's own does not stand in for one of the program that is on one side only.
func (d *Diff) leadingDispatch() *dispatchChange {
	ranked := d.rankedDispatches()
	for _, c := range ranked {
		isStandIn := c.Latest().IsOfRuntime && !c.fails && !ranked[0].Latest().IsOfRuntime
		if c.IsPaired() && !isStandIn {
			return c
		}
	}
	return nil
}

// dispatchLines returns the headline of thread traces.
func (d *Diff) dispatchLines() (lines []string) {
	c := d.leadingDispatch()
	if c == nil {
		return nil
	}
	if line := c.kernelLine(); line != "" {
		lines = append(lines, line)
	}
	if len(d.dispatches) > 1 {
		lines = append(lines, fmt.Sprintf("Of %s dispatches, this is %s; --kernel picks others.", human.Count(int64(len(d.dispatches))), c.Latest().Name))
	}
	lines = append(lines, c.cyclesLine())
	if len(c.Loops) > 0 && c.Loops[0].IsPaired() && !math.IsNaN(c.Loops[0].IterationCycles.Growth()) {
		main := &c.Loops[0]
		lines = append(lines, fmt.Sprintf("Cycles per iteration (median) of the main loop: %s before, %s after (%s).",
			cyclesText(main.IterationCycles.Before), cyclesText(main.IterationCycles.After), growthText(main.IterationCycles)))
	}
	if c.Basis == kerneldiff.MedianWave && c.MatrixHeld.IsKnown() {
		lines = append(lines, fmt.Sprintf("Matrix core held: %s before, %s after.", heldText(c.MatrixHeld.Before), heldText(c.MatrixHeld.After)))
	}
	if len(c.Listing) > 0 && !c.LacksCode {
		lines = append(lines, c.alignmentLine())
	}
	return lines
}

func (c *dispatchChange) kernelLine() string {
	before, after := c.Dispatch.Before, c.Dispatch.After
	switch {
	case before.Kernel == "" && after.Kernel == "":
		return ""
	case before.Kernel == after.Kernel:
		return "Kernel: " + nameColumn.Shorten([]string{after.Kernel}, kernelNameWidth)[0]
	case withoutParameters(before.Kernel) == withoutParameters(after.Kernel):
		return "Kernel: " + nameColumn.Shorten([]string{withoutParameters(after.Kernel)}, kernelNameWidth)[0] + ", whose parameter list has changed"
	}
	names := nameColumn.Shorten([]string{cmp.Or(before.Kernel, "(unnamed)"), cmp.Or(after.Kernel, "(unnamed)")}, sentenceNameWidth)
	return fmt.Sprintf("Kernel: %s before, %s after", names[0], names[1])
}

func (c *dispatchChange) cyclesLine() string {
	details := growthText(c.Cycles)
	if interval := c.interval(); interval != "" {
		details += ", 95% interval " + interval
	}
	if !c.isSignificant && c.Cycles.Change() != 0 {
		details += ", within noise"
	}
	line := fmt.Sprintf("%s: %s before, %s after (%s)", basisWords[c.Basis].headline, cyclesText(c.Cycles.Before), cyclesText(c.Cycles.After), details)
	if c.Basis != kerneldiff.AllWaves {
		line += "; traced waves: " + bothText(c.Waves, meanCountText)
	}
	return line + "."
}

func (c *dispatchChange) alignmentLine() string {
	counts := map[string]int64{}
	var onOneSide int64
	for i := range c.Listing {
		row := &c.Listing[i]
		ranBefore, ranAfter := row.Hits.Before > 0, row.Hits.After > 0
		// A timeline lists only the instructions that ran.
		if ranBefore || ranAfter {
			counts[presenceOf(row)]++
		}
		if ranBefore != ranAfter && presenceOf(row) == "" {
			onOneSide++
		}
	}
	aligned := human.Count(counts[""]) + " aligned by opcode"
	if onOneSide > 0 {
		aligned += fmt.Sprintf(" (%s of them ran on one side only)", human.Count(onOneSide))
	}
	return fmt.Sprintf("Instructions that ran: %s, %s new, %s vanished.", aligned, human.Count(counts["new"]), human.Count(counts["vanished"]))
}

// dispatchNotes returns what one must know of the thread traces and PC samples.
func (d *Diff) dispatchNotes() (notes []string) {
	count := func(matches func(*dispatchChange) bool) (n int64) {
		for _, c := range d.dispatches {
			if matches(c) {
				n++
			}
		}
		return n
	}
	if name := d.caveats.lacksDispatches; name != "" {
		notes = append(notes, name+" lacks the report dispatches, so cycles are the instructions' latency and idle time, and there are no loops or stall causes; save it again.")
	}
	if count(func(c *dispatchChange) bool { return c.IsPaired() && c.Basis == kerneldiff.AllWaves }) > 0 {
		notes = append(notes, "The number of waves is not known, so totals are compared; they also grow if more waves were traced.")
	}
	if n := count(func(c *dispatchChange) bool { return len(c.Traced.Before) == 0 }); n > 0 {
		notes = append(notes, fmt.Sprintf("Dispatches not judged, because BEFORE has no traced waves of them: %s.", human.Count(n)))
	}
	if count((*dispatchChange).hasUnfinishedWaves) > 0 {
		notes = append(notes, "A trace ends before some of its waves do, so their cycles are too few; a larger --att-buffer-size of rocprofv3 may help.")
	}
	if i := slices.IndexFunc(d.dispatches, (*dispatchChange).hasNewStragglers); i >= 0 {
		c := d.dispatches[i]
		notes = append(notes, fmt.Sprintf("The mean wave of %s changed by %s and the median by %s: some waves have become much slower than the others.",
			c.Latest().Name, growthText(c.MeanCycles), growthText(c.Cycles)))
	}
	if count(func(c *dispatchChange) bool { return c.HasMixedCode }) > 0 {
		notes = append(notes, "The runs of one side have different code; the instructions are those of its first run.")
	}
	if count(func(c *dispatchChange) bool { return c.LacksCode }) > 0 {
		notes = append(notes, "A trace lacks its code, so it has no loops or kinds of waits, and its instructions are known only by type.")
	}
	sharesName := func(c *dispatchChange) bool {
		return slices.ContainsFunc(slices.Concat(c.Traced.Before, c.Traced.After), func(d *kerneldiff.Dispatch) bool { return d.SharesName })
	}
	if count(sharesName) > 0 {
		notes = append(notes, "Some dispatches of one run have the same name, so their loops and stall causes are not compared; compare them one at a time.")
	}
	if d.caveats.hasSamples {
		notes = append(notes, "PC samples count no cycles, so they are not compared.")
	}
	if d.caveats.hasMixedUnits {
		notes = append(notes, "Some runs count cycles and others time, so the other slices are not compared.")
	}
	return notes
}

func (c *dispatchChange) hasUnfinishedWaves() bool {
	return slices.ContainsFunc(slices.Concat(c.Traced.Before, c.Traced.After), func(d *kerneldiff.Dispatch) bool { return d.Unfinished > 0 })
}

// hasNewStragglers reports whether the mean wave grew, and by far more than the median.
func (c *dispatchChange) hasNewStragglers() bool {
	const points = 10 // of percent
	return c.Basis == kerneldiff.MedianWave && c.MeanCycles.Growth() > max(c.Cycles.Growth(), 0)+points
}

// presenceOf returns "new" or "vanished", or "" for an instruction that is on both sides.
func presenceOf(row *kerneldiff.InstructionChange) string {
	switch {
	case row.Before() == nil:
		return "new"
	case row.After() == nil:
		return "vanished"
	}
	return ""
}

func lineText(i *kerneldiff.Instruction) string {
	if i == nil {
		return ""
	}
	return fmt.Sprint(i.Line)
}

// fromTo joins the texts of both sides, unless they are the same or one is empty.
func fromTo(before, after string) string {
	if before == after || before == "" || after == "" {
		return cmp.Or(before, after)
	}
	return before + " → " + after
}

func bothText(f kerneldiff.Figure, text func(float64) string) string {
	return fromTo(text(f.Before), text(f.After))
}

// cyclesText rounds cycles, and keeps a decimal only of those that would become 0.
func cyclesText(cycles float64) string {
	switch {
	case math.IsNaN(cycles):
		return ""
	case cycles > 0 && cycles < 0.5:
		return fmt.Sprintf("%.1g", cycles)
	}
	return timeText(cycles, true)
}

// meanCountText words a count per wave, which may have a fraction.
func meanCountText(count float64) string {
	if math.IsNaN(count) || count >= 100 || count < 0.5 {
		return cyclesText(count)
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", count), ".0")
}

func changeText(f kerneldiff.Figure) string {
	switch change := f.Change(); {
	case change > 0:
		return "+" + cyclesText(change)
	case change < 0:
		return "-" + cyclesText(-change)
	}
	return ""
}

func growthText(f kerneldiff.Figure) string {
	growth := f.Growth()
	switch {
	case math.IsNaN(growth):
		return ""
	case math.IsInf(growth, 0):
		return "up from 0"
	}
	return fmt.Sprintf("%+.1f%%", growth)
}

func heldText(percent float64) string {
	if math.IsNaN(percent) {
		return "none known"
	}
	return fmt.Sprintf("%.1f%%", percent)
}
