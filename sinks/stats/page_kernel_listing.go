package stats

import (
	"fmt"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/sinks/internal/page"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/analysis"
)

// A codeMeasure is what the costs of a listing count.
type codeMeasure struct {
	column    table.Column
	costOf    func(*analysis.Cost) int64
	whole     int64
	wholeName string
	// meaning is a sentence for the reader.
	meaning string
}

// measureOf returns the best measure that a process has.
func (k *kernelPage) measureOf(a answer, process event.ProcessID) codeMeasure {
	total := &k.code.ByProcess[process]
	switch {
	case a.kernel != nil && a.kernel.Cycles > 0:
		return codeMeasure{
			column: ownedCyclesColumn, costOf: (*analysis.Cost).Cycles, whole: a.kernel.Cycles, wholeName: wholeOf(a),
			meaning: "An instruction's cycles are the gap before it, its stall and its issue, in all traced waves. " +
				"Its share is of " + wholeOf(a) + ", and so differs from that in the table Instructions, which is of latency and idle time.",
		}
	case total.Samples > 0:
		return codeMeasure{
			column: table.Column{Key: "samples", Title: "Samples"}, costOf: func(c *analysis.Cost) int64 { return c.Samples },
			whole: k.code.Total.Samples, wholeName: "the samples",
			meaning: "An instruction's share is of all PC samples.",
		}
	}
	return codeMeasure{
		column: latencyColumn, costOf: func(c *analysis.Cost) int64 { return c.Latency }, whole: total.Latency, wholeName: "the latency",
		meaning: "This input does not say which instruction owns each cycle, so shares are of the instructions' latency, without the gaps between them.",
	}
}

// wholeOf names what the shares of a dispatch's cycles are of.
func wholeOf(a answer) string {
	if a.kernel.IsPart {
		return "the selected cycles"
	}
	return "the waves' time"
}

// makeListing sets the listing and its notes, unless that is done.
func (k *kernelPage) makeListing(a answer) {
	process, ok := k.subject(a)
	if !ok || k.listingNotes != nil {
		return
	}
	measure := k.measureOf(a, process)
	switch {
	case measure.whole == 0:
		k.listingNotes = []string{"There is no listing, since no instruction is recorded or selected."}
		return
	case a.kernel != nil && a.kernel.Cycles > 0 && !a.kernel.HasCode:
		k.listingNotes = []string{"There is no listing, since the code is missing. --att-code supplies it."}
		return
	}
	code := page.Code{
		Lines:     k.codeLines(process, measure),
		Loops:     k.codeLoops(process, measure),
		Whole:     measure.whole,
		WholeName: measure.wholeName,
		CostKey:   measure.column.Key,
		CostTitle: measure.column.Title,
		Cited:     citedLines(a.codeSentences()),
	}
	k.listing = page.NewListing(code)
	k.listingNotes = []string{measure.meaning + " Lines with 1% or more are bold, and those with no cost are grey."}
	if others := k.countOthersWithCost(process); others > 0 {
		k.listingNotes = append(k.listingNotes, fmt.Sprintf("This is the code of one dispatch or process. The tables below also have that of %s more; "+
			"name one as the input, or choose with --kernel or --pid, for its listing.", human.Count(others)))
	}
}

// countOthersWithCost counts the other processes whose instructions cost something.
func (k *kernelPage) countOthersWithCost(process event.ProcessID) (count int64) {
	for id := range k.code.ByProcess {
		if event.ProcessID(id) != process && k.code.ByProcess[id].Weight() > 0 {
			count++
		}
	}
	return count
}

func (k *kernelPage) codeLines(process event.ProcessID, measure codeMeasure) []page.CodeLine {
	texts := analysis.NewSourceTexts(k.trace)
	// Many instructions have the same source.
	type source struct {
		frames []string
		text   string
	}
	sources := map[event.StringID]source{}
	instructions := slices.DeleteFunc(slices.Clone(k.code.Instructions), func(in *analysis.Instruction) bool { return in.Process != process })
	lines := make([]page.CodeLine, 0, len(instructions))
	for _, in := range instructions {
		line := page.CodeLine{
			Number:    in.Code.Line,
			Text:      k.trace.Strings[in.Code.Text],
			IsLabel:   in.Code.IsLabel,
			Cost:      measure.costOf(&in.Cost),
			Hits:      in.Cost.Hits,
			WaitsFor:  in.Code.WaitsFor,
			Target:    in.Code.Target,
			HasTarget: in.Code.HasTarget,
		}
		if line.Cost > 0 {
			line.Cause = largestCause(&in.Cost, k.code.SampleCauses(in))
			line.Color = causeSeries(line.Cause).Color
		}
		if !line.IsLabel {
			s, isKnown := sources[in.Code.Source]
			if !isKnown {
				s.frames = in.Code.Frames(k.trace)
				if len(s.frames) > 0 {
					s.text = texts.Text(process, s.frames[0])
				}
				sources[in.Code.Source] = s
			}
			line.Frames, line.SourceText = s.frames, s.text
		}
		lines = append(lines, line)
	}
	return lines
}

func (k *kernelPage) codeLoops(process event.ProcessID, measure codeMeasure) []page.CodeLoop {
	mainLoop := k.loops.Main(process)
	var loops []page.CodeLoop
	for _, loop := range k.loops.Rows() {
		if loop.Process != process {
			continue
		}
		remark := fmt.Sprintf("%.1f%% of %s", 100*float64(loop.Cycles)/float64(measure.whole), measure.wholeName)
		if loop.Iterations > 0 {
			remark += fmt.Sprintf("; %s in %s, with a median of %s", human.Plural(loop.Iterations, "iteration"),
				human.Plural(loop.Waves, "wave"), human.Plural(loop.MedianCycles, "cycle"))
		}
		isMain := loop == mainLoop && isMainLoopShare(loop.Cycles, measure.whole)
		loops = append(loops, page.CodeLoop{FirstLine: loop.FirstLine, LastLine: loop.LastLine, Remark: remark, IsMain: isMain})
	}
	return loops
}

// isMainLoopShare reports whether the largest loop has enough of the cycles for the answer to call it the main one.
func isMainLoopShare(cycles, whole int64) bool {
	return 100*float64(cycles) >= leastCausePercent*float64(whole)
}
