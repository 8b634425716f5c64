package stats

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/collective"
	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/internal/window"
	"github.com/traceconvert/trace-convert/sinks/internal/page"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/analysis"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/verdict"
)

const (
	// gapsToOpen is the number of gaps that get a command.
	gapsToOpen = 2
	// mostInputBytes is the room for the inputs in a command.
	mostInputBytes = 3000
	// inputsPlaceholder stands for inputs that a command cannot spell out.
	inputsPlaceholder = "INPUT..."
)

// inputArguments are the words of a command line that say what to read, and how.
type inputArguments struct {
	paths []string
	// flags are those that change the events or their times, and none that selects among them.
	flags []string
}

// UseInputArguments takes the words with which another command reads the same trace.
func (e *encoder) UseInputArguments(paths, flags []string) {
	e.arguments = &inputArguments{paths: paths, flags: flags}
}

// spelledPaths returns the inputs as words of a command, or false if they cannot be copied from a page.
func (a *inputArguments) spelledPaths() (words []string, ok bool) {
	for _, path := range a.paths {
		if path == "-" || human.Printable(path) != path {
			return nil, false
		}
		if strings.HasPrefix(path, "-") {
			path = "./" + path
		}
		words = append(words, path)
	}
	return words, len(human.Command(words...)) <= mostInputBytes
}

// introduceCommands returns the words for the inputs in commands, and the blocks that stand above those.
func (a *inputArguments) introduceCommands() (paths []string, introduction []page.Block) {
	note := "A click selects a whole command. Run it in the folder where this page was made."
	paths, ok := a.spelledPaths()
	if !ok {
		paths = []string{inputsPlaceholder}
		note = fmt.Sprintf("In place of %s, give the %s of this page, in the same order.", inputsPlaceholder, human.Plural(int64(len(a.paths)), "input"))
	}
	return paths, []page.Block{page.Text{Text: "Open in Perfetto", Tone: page.Heading}, page.Text{Text: note, Tone: page.Note}}
}

// A findingWindow is the stretch of time that shows a finding.
type findingWindow struct {
	label string
	window.Window
	// flags narrow the view further.
	flags []string
}

// commands returns the blocks below the verdict that open its findings in Perfetto. They pick by
// time and not by a range's name, which other ranges may have too.
func (c *pageCharts) commands(a answer) []page.Block {
	if !hasCharts(a) || c.arguments == nil {
		return nil
	}
	findings := slices.Concat(c.stepWindows(a.steps), c.waitWindows(a.steps), c.gapWindows())
	if len(findings) == 0 {
		return nil
	}
	paths, blocks := c.arguments.introduceCommands()
	if c.hasSelection {
		blocks = append(blocks, page.Text{Text: "A command shows all events of its window, also any that this page leaves out.", Tone: page.Note})
	}
	for _, f := range findings {
		// Without --clip, one long range around the window would make it a sliver of the first view.
		start := []string{"trace-convert", "open", "--start", timeArgument(max(f.Start, 0)), "--end", timeArgument(f.End), "--clip"}
		blocks = append(blocks, page.Command{Label: f.label, Line: human.Command(slices.Concat(start, f.flags, c.arguments.flags, paths)...)})
	}
	return blocks
}

// timeArgument spells nanoseconds exactly, as --start takes them.
func timeArgument(ns int64) string {
	const perMillisecond = 1_000_000
	text := fmt.Sprintf("%d.%06d", ns/perMillisecond, ns%perMillisecond)
	return strings.TrimSuffix(strings.TrimRight(text, "0"), ".") + "ms"
}

// stepWindows returns the median and the longest step of the families that the verdict describes.
func (c *pageCharts) stepWindows(v *verdict.Verdict) (found []findingWindow) {
	families := c.steps.Families()
	for i, family := range families[:min(len(families), verdict.MostFamilies)] {
		if family.IsWholeTrace {
			continue
		}
		steps := jobSteps(family)
		add := func(role string, described verdict.Step) {
			step := steps[slices.IndexFunc(steps, func(s *jobStep) bool { return c.isStep(s, described) })]
			label := fmt.Sprintf("The %s step, %s: %s", role, c.stepLabel(step), human.Nanoseconds(float64(described.Wall())))
			found = append(found, findingWindow{label: label, Window: step.extent()})
		}
		described := v.Steps[i]
		if len(steps) == 1 {
			add("only", described.Median)
			continue
		}
		add("median", described.Median)
		if described.Longest != described.Median {
			add("longest", described.Longest)
		}
	}
	return found
}

// extent returns the time that holds a step's ranges, the work that it owns, and its windows on the GPUs.
func (s *jobStep) extent() window.Window {
	w := window.Window{Start: s.start, End: s.start}
	for _, row := range s.rows {
		w.Start = min(w.Start, row.Start)
		w.End = max(w.End, row.Step.End, row.Start+row.Wall())
		for _, work := range row.Step.Work {
			w.Start = min(w.Start, work.Start)
			w.End = max(w.End, work.End)
		}
	}
	return w
}

// waitWindows returns the collective in which the others waited longest for the straggler, or for
// any rank if none stands out.
func (c *pageCharts) waitWindows(v *verdict.Verdict) []findingWindow {
	var longest analysis.LateArrival
	for arrival := range c.lateness.Arrivals {
		isCandidate := v.Ranks.Answer != collective.StandsOut || arrival.GPU == v.Ranks.GPU
		if isCandidate && arrival.Arrival-arrival.Start > longest.Arrival-longest.Start {
			longest = arrival
		}
	}
	if longest.OthersWait == 0 {
		return nil
	}
	ranks := c.collectives.Ranks()
	rank := ranks[slices.IndexFunc(ranks, func(r *analysis.RankRow) bool { return r.GPU == longest.GPU })]
	name := page.Clip(rank.Name, stepLabelBytes)
	lateness := human.Nanoseconds(float64(longest.Arrival - longest.Start))
	label := fmt.Sprintf("The longest wait in a collective: %s came %s after the first", name, lateness)
	if v.Ranks.Answer == collective.StandsOut {
		label = fmt.Sprintf("The longest wait for %s: it came to a collective %s after the first", name, lateness)
	}
	return []findingWindow{{label: label, Window: withMargin(longest.Start, longest.End)}}
}

// gapWindows returns the longest times in which a GPU ran nothing, each in its own process.
func (c *pageCharts) gapWindows() (found []findingWindow) {
	t := c.trace
	gaps := c.gpus.Gaps()
	for i, gap := range gaps[:min(len(gaps), gapsToOpen)] {
		site := c.gpus.Sites.Get(gap.Site)
		where := deviceName(t, site)
		if site.HasStream {
			where = fmt.Sprintf("stream %d of %s", t.Tracks[site.Stream].ID, where)
		}
		f := findingWindow{Window: withMargin(gap.Start, gap.Start+gap.Length)}
		pid := t.Processes[site.Process].PID
		if pid >= 0 && slices.ContainsFunc(t.Processes, func(p event.Process) bool { return p.PID != pid }) {
			f.flags = []string{"--pid", strconv.FormatInt(pid, 10)}
		}
		if len(t.Processes) > 1 {
			where += " of " + t.ProcessName(site.Process)
		}
		which := "longest"
		if i > 0 {
			which = "next longest"
		}
		f.label = fmt.Sprintf("The %s gap: %s on %s", which, human.Nanoseconds(float64(gap.Length)), page.Clip(where, 2*stepLabelBytes))
		if gap.Call.Covered > gap.Length/2 {
			f.label += ", with the host in " + page.Clip(t.Strings[gap.Call.Name], stepLabelBytes)
		}
		found = append(found, f)
	}
	return found
}

// withMargin widens a stretch of time by a tenth on each side, so that what bounds it shows too.
func withMargin(start, end int64) window.Window {
	margin := (end-start)/10 + 1
	return window.Window{Start: start - margin, End: end + margin}
}
