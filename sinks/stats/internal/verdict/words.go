package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/internal/collective"
	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
)

// MostFamilies is the number of families of steps that get a line each, and on a page a chart.
const MostFamilies = 2

const (
	// fewSteps is the number of steps from which a median says what is usual.
	fewSteps = 3
	// notablePercent is the least share of a step or of the GPU time that is worth words.
	notablePercent = 5
	// nameWidth is the room for a name within a line.
	nameWidth = 40
)

// Lines returns the verdict in at most five lines: the steps of up to two families, the work, the
// ranks, and what the capture lacks.
func (v *Verdict) Lines() []string {
	if v.Capture.Operations == 0 {
		return []string{"There is no GPU work to sum up."}
	}
	var lines []string
	for _, steps := range v.Steps[:min(len(v.Steps), MostFamilies)] {
		lines = append(lines, v.stepsLine(steps))
	}
	lines = append(lines, v.Work.line(), v.Ranks.line(), v.limitsLine())
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

func (v *Verdict) stepsLine(s Steps) string {
	wall := s.Median.Wall()
	if wall == 0 {
		return ""
	}
	where, subject := "", "The GPU"
	if s.GPUs > 1 {
		where, subject = " "+s.where(), "The average GPU"
	}
	if s.IsWholeTrace {
		span := "spans " + duration(wall)
		if isNotable(s.Lead, s.Lead+wall) && !v.Capture.ClocksDisagree {
			span = "starts after " + duration(s.Lead) + " and " + span
		}
		if s.GPUs > 1 {
			span += ", on average"
		}
		work := "GPU work"
		if s.IsPartlySelected {
			work = "In the whole trace, whatever is selected, GPU work"
		}
		return fmt.Sprintf("No steps found%s. %s %s. %s %s.", where, work, span, subject, v.partsClause(s.Median.Parts, "that span"))
	}
	opening := fmt.Sprintf("%s of %s%s", human.Plural(int64(s.Count), "step"), duration(wall), where)
	whole := "a step"
	if s.Count == 1 {
		whole = "it"
	}
	if isUneven := s.Longest.Wall()/2 >= s.Shortest.Wall(); isUneven {
		opening = fmt.Sprintf("%s of %s to %s%s", human.Plural(int64(s.Count), "step"), duration(s.Shortest.Wall()), duration(s.Longest.Wall()), where)
		whole = "the median step (" + duration(wall) + ")"
	}
	if len(v.Steps) > 1 {
		opening = shortened(table.Column{KeepsNumbers: true}, v.familyNames())[slices.Index(v.Steps, s)] + ": " + opening
	}
	return fmt.Sprintf("%s. %s %s.", opening, subject, v.partsClause(s.Median.Parts, whole))
}

// where says where the steps ran. Processes that each use one GPU may share it, so then it counts the processes.
func (s Steps) where() string {
	if s.Processes == s.GPUs {
		return "in " + human.Count(int64(s.Processes)) + " processes"
	}
	return "on " + human.Plural(int64(s.GPUs), "GPU")
}

func (v *Verdict) familyNames() (names []string) {
	for _, s := range v.Steps {
		names = append(names, s.Family)
	}
	return names
}

// partsClause says how long the GPU computes, and then its two largest other parts if they are notable.
func (v *Verdict) partsClause(p Parts, whole string) string {
	type part struct {
		verb string
		time int64
	}
	idleVerb := "idles with work queued"
	if v.Capture.Unlaunched > 0 || v.Capture.ClocksDisagree || v.Capture.Shortfall() != "" {
		// Without every launch and operation, nothing says that work was only queued.
		idleVerb = "idles"
		if p.Host > 0 {
			idleVerb = "idles with no known cause"
		}
	}
	others := []part{
		{verb: "waits for the host", time: p.Host},
		{verb: "only communicates", time: p.Communication},
		{verb: "only copies", time: p.Copy},
		{verb: idleVerb, time: p.Queued},
	}
	slices.SortStableFunc(others, func(a, b part) int { return cmp.Compare(b.time, a.time) })
	clauses := []string{fmt.Sprintf("computes for %s of %s", percent(p.Compute, p.Wall()), whole)}
	for _, other := range others[:2] {
		if isNotable(other.time, p.Wall()) {
			clauses = append(clauses, other.verb+" for "+percent(other.time, p.Wall()))
		}
	}
	return joinClauses(clauses)
}

func (w *Work) line() string {
	if w.Total == 0 || len(w.Largest) == 0 {
		return ""
	}
	var names []string
	for i, c := range w.Largest {
		if i == 0 || c.Time >= w.Total/100 {
			names = append(names, c.Name)
		}
	}
	names = shortened(table.Column{}, names)
	for i := range names {
		names[i] += " " + percent(w.Largest[i].Time, w.Total)
	}
	opening := "Most GPU time"
	if w.Grouping == ByClass {
		opening += ", by class"
	}
	line := opening + ": " + strings.Join(names, ", ") + "."
	if w.HasOperators && isNotable(w.Total-w.ByOperators, w.Total) {
		line += fmt.Sprintf(" Operators launched %s of the GPU time.", percent(w.ByOperators, w.Total))
	}
	return line
}

func (r *Ranks) line() string {
	switch r.Answer {
	case collective.StandsOut:
		line := fmt.Sprintf("The others wait for %s: it %s, and they waited %s for it.", human.Printable(r.Name), r.arrivals(), duration(r.WaitedFor))
		if isNotable(r.Caused-r.WaitedFor, r.Wait) {
			line += " The ranks that it delays then delay others."
		}
		return line
	case collective.NoneStandsOut:
		return fmt.Sprintf("No rank stands out as the one that the others wait for, in %s.", human.Plural(int64(r.Collectives), "collective"))
	case collective.TooShort:
		if r.Doubt == collective.MayBeChance {
			return fmt.Sprintf("The others waited %s for %s, which %s, but these are too few to rule out chance.", duration(r.WaitedFor), human.Printable(r.Name), r.arrivals())
		}
		if r.isWorthALook() {
			return fmt.Sprintf("Too few collectives to tell a slow rank from chance; %s %s.", human.Printable(r.Name), r.arrivals())
		}
		return "Too few collectives to tell a slow rank from chance."
	case collective.TooPartial:
		if r.Doubt == collective.MayBeClock {
			return fmt.Sprintf("Cannot tell which rank the others wait for: %s starts late but also ends late, so its clock may run ahead.%s",
				human.Printable(r.Name), r.alignHint())
		}
		if r.Unmatched == 0 || r.Doubt == collective.MayBeOthers {
			return "The collectives that were captured do not tell which rank the others wait for."
		}
		line := fmt.Sprintf("Cannot tell which rank the others wait for: %s of %s have no matching peer.",
			human.Count(int64(r.Unmatched)), human.Plural(int64(r.Kernels), "communication kernel"))
		if r.GPUs >= r.WorldSize {
			line += r.alignHint()
		}
		return line
	}
	return ""
}

func (r *Ranks) alignHint() string {
	if !r.HasSeveralClocks {
		return ""
	}
	return " If clocks differ, use --align collectives."
}

// isWorthALook reports whether a capture that is too short for a finding points at one rank all the
// same: among several, it came last to most collectives.
func (r *Ranks) isWorthALook() bool {
	const leastGPUs, leastArrivals = 4, 5
	return r.GPUs >= leastGPUs && r.CameLast >= leastArrivals && 2*r.CameLast > r.Joined
}

func (r *Ranks) arrivals() string {
	return fmt.Sprintf("came last to %s of its %s", human.Count(int64(r.CameLast)), human.Plural(int64(r.Joined), "collective"))
}

// limitsLine says in which ways the capture is too short or too partial.
func (v *Verdict) limitsLine() string {
	var sentences []string
	c := v.Capture
	if sentence := v.missedWorkSentence(); sentence != "" {
		sentences = append(sentences, sentence)
	}
	hasSteps := slices.ContainsFunc(v.Steps, func(s Steps) bool { return !s.IsWholeTrace })
	if hasSteps && c.StepTime < v.Work.Total/2 {
		sentences = append(sentences, fmt.Sprintf("These steps own %s of the GPU time.", percent(c.StepTime, v.Work.Total)))
	}
	if len(v.Steps) > 0 && !v.Steps[0].IsWholeTrace && v.Steps[0].Count < fewSteps {
		sentences = append(sentences, "Too few steps to tell what is usual.")
	}
	if slices.ContainsFunc(v.Steps, func(s Steps) bool { return s.IsPartlySelected }) {
		caveat := "Steps include the work that is not selected."
		if v.Steps[0].IsWholeTrace {
			caveat = "For the busy and idle time of the selection alone, see the report gpus."
		}
		sentences = append(sentences, caveat)
	}
	if isNotable(int64(c.EmptySteps), int64(c.AllSteps)) {
		sentences = append(sentences, fmt.Sprintf("Left out for having no GPU work: %s of %s.",
			human.Count(int64(c.EmptySteps)), human.Plural(int64(c.AllSteps), "step")))
	}
	if len(v.Steps) > MostFamilies {
		sentences = append(sentences, fmt.Sprintf("There are %s families of steps.", human.Count(int64(len(v.Steps)))))
	}
	switch {
	case c.Unlaunched == c.Operations:
		sentences = append(sentences, "No launches are recorded, so idle time has no known cause.")
	case c.ClocksDisagree:
		sentences = append(sentences, "The clocks of GPU and host disagree, so idle time has no known cause.")
	case isNotable(c.UnlaunchedTime, v.Work.Total):
		sentences = append(sentences, fmt.Sprintf("%s of the GPU time has no launch in the capture.", percent(c.UnlaunchedTime, v.Work.Total)))
	}
	if c.Ranks < c.JobRanks {
		sentences = append(sentences, fmt.Sprintf("The trace has only %s of the job's %s ranks.", human.Count(int64(c.Ranks)), human.Count(int64(c.JobRanks))))
	}
	return strings.Join(sentences, " ")
}

func shortened(c table.Column, names []string) []string {
	printable := make([]string, len(names))
	for i, name := range names {
		printable[i] = human.Printable(name)
	}
	return c.Shorten(printable, nameWidth)
}

func joinClauses(clauses []string) string {
	last := len(clauses) - 1
	if last == 0 {
		return clauses[0]
	}
	return strings.Join(clauses[:last], ", ") + ", and " + clauses[last]
}

func isNotable(part, whole int64) bool {
	return part > 0 && 100*float64(part) >= notablePercent*float64(whole)
}

// percent rounds a share to a whole number, but never to none or all if it is not.
func percent(part, whole int64) string {
	share := 100 * float64(part) / float64(whole)
	switch {
	case part > 0 && share <= 0.5:
		return "under 1%"
	case part < whole && share >= 99.5:
		return "over 99%"
	}
	return fmt.Sprintf("%.0f%%", share)
}

func duration(ns int64) string { return human.Nanoseconds(float64(ns)) }
