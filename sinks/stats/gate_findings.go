package stats

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/internal/human"
)

// A failureKind is a reason for the gate to fail. Failures are listed in this order.
type failureKind int

const (
	nothingCompared failureKind = iota
	noGPUWork
	noKernels
	idleDevices
	missingGPU
	missingWaves
	unfinishedWaves
	slowerStep
	slowerGPU
	slowerRow
	slowerTotal
)

// A failure is one reason why the gate fails.
type failure struct {
	kind failureKind
	// noun and name say what grew, such as "kernel" and "gemm", and part where. For missing
	// work, name is the run that lacks it, and part the first GPU that is missing. For missing
	// or unfinished waves, noun is that run, name the kernel and part the dispatch.
	noun, name, part string
	// growth is in percent. timeLost is the growth of a row's total.
	growth   float64
	timeLost int64
	// gpus counts the GPUs, if one is missing.
	gpus sides[int]
}

func (f failure) String() string {
	switch f.kind {
	case nothingCompared:
		if f.name != "" {
			return "the inputs have nothing that can be compared: " + f.name + " lacks reports, so save it without --report"
		}
		return "the inputs have nothing that can be compared"
	case noGPUWork:
		return f.name + " has no GPU work"
	case noKernels:
		return f.name + " has no kernels"
	case idleDevices:
		return "nothing ran on the GPUs that --device selects"
	case missingGPU:
		return fmt.Sprintf("%s is missing from %s (%d of %d GPUs have work)", f.part, f.name, f.gpus.after, f.gpus.before)
	case missingWaves:
		return f.noun + " has no traced waves of " + f.namedPart()
	case unfinishedWaves:
		return f.noun + " is cut short: half or more of the traced waves of " + f.namedPart() + " never end"
	default:
		subject := strings.TrimSpace(f.noun + " " + f.namedPart())
		if math.IsInf(f.growth, 0) {
			return subject + " (up from 0)"
		}
		return fmt.Sprintf("%s (%+.1f%%)", subject, f.growth)
	}
}

// namedPart returns the name, with where it is from if the failure says.
func (f failure) namedPart() string {
	if f.part == "" {
		return briefName(f.name)
	}
	return briefName(f.name) + " in " + f.part
}

// briefName shortens a name for a sentence.
func briefName(name string) string {
	const longest = 80
	if len(name) > longest && strings.HasSuffix(name, ")") {
		name = withoutParameters(name) + "(…)"
	}
	if letters := []rune(name); len(letters) > longest {
		return string(letters[:longest-1]) + "…"
	}
	return name
}

// caveats are what people must know to read a comparison rightly.
type caveats struct {
	hasNothingToJudge bool
	// missingWork is a run without GPU work, or without one of the GPUs. It may be nil, as may the other pointers.
	missingWork   *failure
	differentWork *differentWork
	// hasUnpairedSteps says that some run has steps, but no family of them is in all runs.
	hasUnpairedSteps bool
	// stepsHoldUnselected says that the steps were not judged, as they own more than was compared.
	stepsHoldUnselected bool
	// outsideSteps is the GPU time that the totals per step leave out.
	outsideSteps *sides[float64]
	// lacksGPUTimes says that several GPUs could not be judged one by one.
	lacksGPUTimes bool
	// lacksDispatches names saved statistics of a thread trace that lack that report.
	lacksDispatches string
	// hasSamples says that some run has PC samples.
	hasSamples bool
	// hasMixedUnits says that only some of the runs count cycles.
	hasMixedUnits bool
	lackedReports []lackedReport
	// hasMinDuration says that short events were left out, so that one which grows may only now be counted.
	hasMinDuration bool
	// sharedGPU describes a run whose processes share a GPU and have no ranks, as repeated runs in one folder do.
	sharedGPU *sharedGPU
	// summary is nil unless some run is one.
	summary *summaryCaveat
}

// lacks reports whether some run was saved without a report.
func (c *caveats) lacks(r *report) bool {
	return slices.ContainsFunc(c.lackedReports, func(lacked lackedReport) bool { return lacked.report == r })
}

// lacksGPUTime reports whether some of the GPU time was not compared, since a run was saved without it.
func (c *caveats) lacksGPUTime() bool {
	return slices.ContainsFunc(c.lackedReports, func(lacked lackedReport) bool { return lacked.mayHoldGPUTime && !lacked.isOfSummary })
}

// differentWork says that runs without steps hold different numbers of GPU operations.
type differentWork struct {
	operations sides[int64]
	// example is the row whose count changes the total most. It is nil if only unpaired rows differ.
	example *change
}

// A sharedGPU is one that several processes of a run use.
type sharedGPU struct {
	run, gpu  string
	processes int
}

// A lackedReport is one that was not compared, because saved statistics do not hold it.
type lackedReport struct {
	report         *report
	run            string
	othersHaveRows bool
	// mayHoldGPUTime says that the report is a part of the GPU time, and that no run shows it to be empty.
	mayHoldGPUTime bool
	// isOfSummary says that the run lacks it for being a summary, and not for the way it was saved.
	isOfSummary bool
}

// notes returns the caveats as sentences. named has the reports that were asked for, if any.
func (d *Diff) notes(named []string) (notes []string) {
	c := &d.caveats
	notes = d.runsNotes()
	if c.summary != nil {
		notes = append(notes, c.summary.notes(d.hasSeveralRuns())...)
	}
	if c.missingWork != nil && len(d.failures) == 0 {
		notes = append(notes, "Work is missing: "+c.missingWork.String()+".")
	}
	if c.hasNothingToJudge && c.missingWork == nil && len(d.failures) == 0 {
		notes = append(notes, "The inputs share no GPU work, ranges or calls that can be compared.")
	}
	if t := &d.gpuTime; !t.fails && t.lacksRuns() && t.judged.growth() > d.limit {
		notes = append(notes, "The GPU time grew by more than the limit, but within the spread of its kernels; several runs a side would tell.")
	}
	if c.differentWork != nil {
		notes = append(notes, c.differentWork.String())
	}
	if c.hasUnpairedSteps {
		notes = append(notes, "The inputs share no family of steps, so their whole totals are compared.")
	}
	if c.stepsHoldUnselected {
		notes = append(notes, "Steps are measured whole, with GPU work that is not compared here, so their length is not judged.")
	}
	if c.outsideSteps != nil {
		notes = append(notes, fmt.Sprintf("The GPU time per step leaves out work that no step launched: %s before, %s after.",
			human.Nanoseconds(c.outsideSteps.before), human.Nanoseconds(c.outsideSteps.after)))
	}
	if c.hasMinDuration {
		notes = append(notes, "Under --min-duration, an operation that crosses that length counts on one side only, which distorts means and totals.")
	}
	if s := c.sharedGPU; s != nil {
		notes = append(notes, fmt.Sprintf("%s is one run of %d processes on %s. If those are repeated runs, name each: diff old/* --vs new/*, or stats --by file.",
			s.run, s.processes, s.gpu))
	}
	if c.lacksGPUTimes {
		notes = append(notes, "The saved statistics lack each GPU's time, so a slow or missing GPU can go unseen; save them again.")
	}
	return slices.Concat(notes, d.dispatchNotes(), c.lackedReportNotes(named))
}

// lackedReportNotes has a sentence for each run that lacks a named report, or with none named,
// one that matters: others have rows of it, or it is a part of the GPU time.
func (c *caveats) lackedReportNotes(named []string) (notes []string) {
	var runs []string
	reportsOf := map[string][]string{}
	for _, lacked := range c.lackedReports {
		matters := lacked.othersHaveRows || lacked.mayHoldGPUTime
		if lacked.isOfSummary || !slices.Contains(named, lacked.report.name) && (len(named) > 0 || !matters) {
			continue
		}
		if reportsOf[lacked.run] == nil {
			runs = append(runs, lacked.run)
		}
		reportsOf[lacked.run] = append(reportsOf[lacked.run], lacked.report.name)
	}
	for _, name := range runs {
		notes = append(notes, fmt.Sprintf("Not compared, because %s was saved without them: %s.", name, strings.Join(reportsOf[name], ", ")))
	}
	return notes
}

func (w *differentWork) String() string {
	text := fmt.Sprintf("The inputs hold different work: %s GPU operations before and %s after", human.Count(w.operations.before), human.Count(w.operations.after))
	if c := w.example; c != nil {
		name := c.name
		if c.report.comparison.hasFunctions {
			name = bareName(name)
		}
		text += fmt.Sprintf(", with %s and %s of %s", human.Count(c.before.count), human.Count(c.after.count), briefName(name))
	}
	return text + ". Compare means, not totals."
}
