package stats

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/verdict"
)

const (
	// namedFailures is the number of failures that a line names before it counts the rest.
	namedFailures = 3
	// sentenceNameWidth is the room for a name within a sentence.
	sentenceNameWidth = 48
)

// FailureLine says in one short line why the gate fails: the worst of [Diff.Failures], and how
// many more there are. It is "" if there are none.
func (d *Diff) FailureLine() string {
	// A slower kernel slows every range around it, and those must not crowd out their cause.
	var causes, ranges []failure
	for _, f := range d.failures {
		if f.noun == rangesReport.comparison.gatedAs {
			ranges = append(ranges, f)
		} else {
			causes = append(causes, f)
		}
	}
	named := slices.Concat(causes, ranges)[:min(len(d.failures), namedFailures)]
	names := make([]string, len(named))
	for i, f := range named {
		names[i] = f.name
	}
	names = nameColumn.Shorten(names, sentenceNameWidth)
	var phrases []string
	for i, f := range named {
		if f.kind == slowerRow || f.kind == slowerStep {
			f.name = names[i]
		}
		phrases = append(phrases, human.Printable(f.String()))
	}
	if more := len(d.failures) - len(named); more > 0 {
		phrases = append(phrases, fmt.Sprintf("and %s more", human.Count(int64(more))))
	}
	return strings.Join(phrases, "; ")
}

// verdictLines returns the sentences that open the screen: the gate's answer, the headline, and the notes.
func (d *Diff) verdictLines(named []string) []string {
	lines := slices.Concat(d.gateLines(), d.headlines(), d.notes(named))
	for i, line := range lines {
		lines[i] = human.Printable(line)
	}
	return lines
}

// gateLines returns the gate's answer, if there is a gate.
func (d *Diff) gateLines() []string {
	switch {
	case len(d.failures) > 0:
		return []string{fmt.Sprintf("FAILED at %g%%: %s.", d.limit, d.FailureLine())}
	case d.hasGate() && d.caveats.lacksGPUTime():
		return []string{fmt.Sprintf("Passed at %g%%, but only in the reports that were saved. To check all GPU work, save without --report.", d.limit)}
	case d.hasGate():
		return []string{fmt.Sprintf("Passed at %g%%: none of the checked times is clearly over %[1]g%% longer.", d.limit)}
	}
	return nil
}

// headlines returns the main figures of both sides, and what they are figures of.
func (d *Diff) headlines() (lines []string) {
	for _, steps := range d.steps[:min(len(d.steps), verdict.MostFamilies)] {
		name := rangeNameColumn.Shorten([]string{steps.family}, sentenceNameWidth)[0]
		lines = append(lines, headline(fmt.Sprintf("Median step (%s)", name), steps.lengths(), steps.judgement, steps.isNoise()))
	}
	if gpuTime := &d.gpuTime; gpuTime.before > 0 || gpuTime.after > 0 {
		lines = append(lines, headline(d.gpuTimeSubject(), gpuTime.judged, gpuTime.judgement, false))
	}
	lines = append(lines, d.dispatchLines()...)
	if d.hasSeveralRuns() {
		lines = append(lines, fmt.Sprintf("Figures are medians of %s before and %s after.",
			human.Plural(int64(d.runsBefore), "run"), human.Count(int64(d.runsAfter))))
	}
	if len(d.steps) > 0 && d.steps[0].before.count != d.steps[0].after.count {
		lines = append(lines, fmt.Sprintf("There are %s before and %s after. The tables' totals and counts are of whole captures.",
			human.Plural(int64(d.steps[0].before.count), "step"), human.Count(int64(d.steps[0].after.count))))
	}
	return lines
}

func (d *Diff) gpuTimeSubject() string {
	switch {
	case d.gpuTime.isPerStep:
		return "GPU time per step"
	case d.caveats.lacksGPUTime():
		return "GPU time in the saved reports"
	}
	return "Total GPU time"
}

// isNoise reports whether the median step has moved, but by no more than chance would move it.
func (c *stepChange) isNoise() bool { return !c.isSignificant && c.growth() != 0 }

// headline words a time on both sides.
func headline(subject string, m measure, j judgement, isNoise bool) string {
	before, after := m.medians()
	line := fmt.Sprintf("%s: %s before, %s after", subject, human.Nanoseconds(before), human.Nanoseconds(after))
	if before == 0 {
		return line + "."
	}
	details := fmt.Sprintf("%+.1f%%", m.growth())
	if interval := j.interval(); interval != "" {
		details += ", 95% interval " + interval
	}
	if isNoise {
		details += ", within noise"
	}
	return line + " (" + details + ")."
}

// interval returns the confidence interval of the change, or "" if there are too few runs for one.
func (j judgement) interval() string {
	runs := j.betweenRuns
	if !runs.IsTested || runs.Before == 0 {
		return ""
	}
	return fmt.Sprintf("%+.1f..%+.1f%%", runs.Percent(runs.Low), runs.Percent(runs.High))
}

// A stepPartsRow is the median step of one side, or the difference between the two.
type stepPartsRow struct {
	label string
	verdict.Parts
	isDifference bool
}

// stepPartsTable shows which parts of the median step have changed.
func (d *Diff) stepPartsTable() *table.Table {
	before, after := d.steps[0].before.Parts, d.steps[0].after.Parts
	difference := verdict.Parts{
		Compute: after.Compute - before.Compute, Communication: after.Communication - before.Communication,
		Copy: after.Copy - before.Copy, Host: after.Host - before.Host, Queued: after.Queued - before.Queued,
	}
	b := table.NewBuilder([]stepPartsRow{
		{label: "before", Parts: before},
		{label: "after", Parts: after},
		{label: "change", Parts: difference, isDifference: true},
	})
	b.AddString(table.Column{Title: "Side", Unit: table.Text}, func(r stepPartsRow) string { return r.label })
	addPart := func(title string, part func(verdict.Parts) int64) {
		b.AddString(table.Column{Title: title, Unit: table.Figure}, func(r stepPartsRow) string {
			if r.isDifference {
				return signedTime(part(r.Parts), false)
			}
			return human.Nanoseconds(float64(part(r.Parts)))
		})
	}
	addPart("Length", verdict.Parts.Wall)
	for _, part := range stepParts {
		addPart(part.Label, part.time)
	}
	t := b.Table()
	t.Title = d.stepPartsTitle()
	return t
}

func (d *Diff) stepPartsTitle() string {
	if d.hasSeveralRuns() {
		return "The median run's median step, on the average GPU"
	}
	return "The median step, on the average GPU"
}

// signedTime returns a change of a time, with its sign.
func signedTime(change int64, inCycles bool) string {
	text := timeText(math.Abs(float64(change)), inCycles)
	switch cmp.Compare(change, 0) {
	case 1:
		return "+" + text
	case -1:
		return "-" + text
	}
	return text
}

func timeText(time float64, inCycles bool) string {
	if inCycles {
		return human.Count(int64(math.Round(time)))
	}
	return human.Nanoseconds(time)
}
