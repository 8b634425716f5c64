package verdict

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/traceconvert/trace-convert/internal/cycles"
	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/sinks/internal/table"
)

const (
	// indent begins each line that details the one above it.
	indent = "  "
	// kernelWidth, instructionWidth and sourceWidth are the room for a kernel's name, an
	// instruction's text and a source line's text.
	kernelWidth, instructionWidth, sourceWidth = 72, 52, 80
	// namedOpcodes and namedLines limit the list of what a wait waited for.
	namedOpcodes, namedLines = 2, 3
)

// Lines returns the answer as text.
func (k *Kernel) Lines() []string { return linesOf(k.Sentences()) }

// Sentences returns the answer: the kernel, its loop, its use of the hardware, each main cause with
// its places, and the limits of these.
func (k *Kernel) Sentences() []Sentence {
	sentences := slices.Concat(
		plainSentences(k.headline(), k.unfinishedLine(), k.dispatchLine()), k.loopSentences(), plainSentences(k.hardwareLine()))
	for i, c := range k.Causes {
		whole := ""
		if i == 0 {
			whole = " of " + k.whole()
		}
		meaning := c.Cause.Meaning()
		if c.Cause == cycles.Other && !k.HasCode {
			meaning = "waits, barriers and the rest"
		}
		share := fmt.Sprintf("%s%s: %s (%s).", capitalized(percent(c.Total, k.Cycles)), whole, meaning, c.Cause)
		sentences = append(sentences, Sentence{plain(share)})
		if k.HasCode {
			sentences = append(sentences, c.sentences(k.Cycles, c.Cause == cycles.Idle)...)
		}
	}
	return append(sentences, plainSentences(k.limitLines()...)...)
}

func (k *Kernel) unfinishedLine() string {
	if k.Unfinished == 0 {
		return ""
	}
	return fmt.Sprintf("The trace ends before %s of these waves do, so the figures cover only their first part.", human.Count(k.Unfinished))
}

// whole names what shares are of.
func (k *Kernel) whole() string {
	if k.IsPart {
		return "the selected cycles"
	}
	return "the waves' time"
}

func (k *Kernel) headline() string {
	name := "Unnamed kernel"
	if k.Name != "" {
		name = "Kernel " + table.Column{}.Shorten([]string{human.Printable(k.Name)}, kernelWidth)[0]
	}
	switch k.Waves {
	case 0:
		return name + ": no traced wave, so nothing says where its cycles went."
	case 1:
		return fmt.Sprintf("%s: %s in its 1 traced wave.", name, human.Plural(k.WaveCycles, "cycle"))
	}
	return fmt.Sprintf("%s: %s per wave, the median of %s.", name, human.Plural(k.WaveCycles, "cycle"), human.Plural(k.Waves, "traced wave"))
}

func (k *Kernel) dispatchLine() string {
	if k.Dispatches < 2 {
		return ""
	}
	which := fmt.Sprintf("the longest of %s dispatches", human.Count(int64(k.Dispatches)))
	if !k.IsLongest {
		which = fmt.Sprintf("one of %s dispatches; longer ones are untraced, lack code or are the runtime's own", human.Count(int64(k.Dispatches)))
	}
	return fmt.Sprintf("This is %s, %s. --kernel chooses by name.", human.Printable(k.Dispatch), which)
}

func (k *Kernel) loopSentences() []Sentence {
	l := k.MainLoop
	switch {
	case k.HasNoLoop:
		return plainSentences("No loop ran in the traced waves.")
	case l == nil:
		return nil
	}
	opening := "Main loop: "
	if !isNotable(l.Cycles, k.Cycles) {
		opening = "Largest loop: "
	}
	span := Phrase{Text: fmt.Sprintf("lines %d-%d", l.FirstLine, l.LastLine), Line: l.FirstLine, IsLine: true}
	return []Sentence{{plain(opening), span, plain(k.loopFigures(l))}}
}

// loopFigures returns what follows a loop's lines.
func (k *Kernel) loopFigures(l *Loop) string {
	line := fmt.Sprintf(", %s of %s.", percent(l.Cycles, k.Cycles), k.whole())
	if l.Iterations == 0 {
		return line
	}
	line += fmt.Sprintf(" %s per iteration (median)", human.Plural(l.MedianCycles, "cycle"))
	if k.IsPart {
		return line + "."
	}
	count := human.Plural(l.Iterations/l.Waves, "iteration")
	if l.Iterations%l.Waves != 0 {
		count = fmt.Sprintf("%.1f iterations", float64(l.Iterations)/float64(l.Waves))
	}
	if l.Waves < k.Waves {
		return fmt.Sprintf("%s, and %s per wave in %s of the waves.", line, count, human.Count(l.Waves))
	}
	return fmt.Sprintf("%s, and %s per wave.", line, count)
}

func (k *Kernel) hardwareLine() string {
	var sentences []string
	if k.MatrixHeld > 0 {
		sentences = append(sentences, fmt.Sprintf("The matrix cores are held for %s of the time.", percent(k.MatrixHeld, k.MatrixSpan)))
	}
	if sentence := k.Residency.sentence(); sentence != "" {
		sentences = append(sentences, sentence)
	}
	return strings.Join(sentences, " ")
}

func (r Residency) sentence() string {
	var clauses []string
	if r.Seen > 0 {
		clauses = append(clauses, fmt.Sprintf("at most %d seen", r.Seen))
	}
	if r.Limit > 0 {
		resources := strings.NewReplacer("vgprs", "VGPRs", "lds", "LDS").Replace(strings.Join(r.LimitedBy, " and "))
		clauses = append(clauses, fmt.Sprintf("a limit of %d set by %s", r.Limit, resources))
	}
	if len(clauses) == 0 {
		return ""
	}
	return "Waves per SIMD: " + joinClauses(clauses) + "."
}

// limitLines qualifies the causes that were named.
func (k *Kernel) limitLines() []string {
	if k.Waves > 0 && k.Cycles == 0 {
		return []string{"No cycle has a known cause: no instruction is recorded or selected, or this is a timeline of the first release."}
	}
	if !k.HasCode && k.Cycles > 0 {
		return []string{"The code is missing, so waits have no cause, and loops and lines are unknown. --att-code supplies it."}
	}
	var lines []string
	for _, c := range k.Causes {
		switch {
		case c.Cause == cycles.WaitVMEM && isNotable(k.MixedWaits, k.Cycles):
			lines = append(lines, fmt.Sprintf("wait_vmem is an upper bound: %s of %s is at waits that also retire LDS or scalar operations.",
				percent(k.MixedWaits, k.Cycles), k.whole()))
		case c.Cause == cycles.Other && 2*k.AtEnd > c.Total:
			lines = append(lines, fmt.Sprintf("Most of other is the waves' end: %s of %s is at s_endpgm or after the last instruction.", percent(k.AtEnd, k.Cycles), k.whole()))
		}
	}
	if 2*k.Hidden > k.NotIssuing {
		lines = append(lines, fmt.Sprintf("The SIMD did other work during %s of the stalls, waits and gaps.", percent(k.Hidden, k.NotIssuing)))
	}
	return lines
}

// Lines returns the answer as text.
func (s *Samples) Lines() []string { return linesOf(s.Sentences()) }

// Sentences returns the answer: the share of stalled samples, and each main reason with its places.
func (s *Samples) Sentences() []Sentence {
	count := human.Plural(s.Total, "PC sample")
	if s.Stalled == 0 {
		return plainSentences(count + ". None tells of a stall, so they show where waves were and not why.")
	}
	sentences := plainSentences(fmt.Sprintf("%s, %s of them of a stalled wave.", count, percent(s.Stalled, s.Total)))
	for i, r := range s.Reasons {
		whole := ""
		if i == 0 {
			whole = " of the samples"
		}
		share := fmt.Sprintf("%s%s: %s (%s).", capitalized(percent(r.Total, s.Total)), whole, reasonMeaning(r.Name), r.Name)
		sentences = append(sentences, Sentence{plain(share)})
		sentences = append(sentences, r.sentences(s.Total, false)...)
	}
	return sentences
}

// reasonMeaning explains one of dialect.StallReasons.
func reasonMeaning(name string) string {
	switch name {
	case "NO_INSTRUCTION_AVAILABLE":
		return "waiting for the next instruction to be fetched"
	case "ALU_DEPENDENCY":
		return "waiting for an earlier instruction's result"
	case "WAITCNT":
		return "waiting for memory"
	case "BARRIER_WAIT":
		return "waiting at barriers"
	case "ARBITER_NOT_WIN":
		return "ready, but another wave issued"
	case "ARBITER_WIN_EX_STALL":
		return "chosen to issue, but the pipe was full"
	case "INTERNAL_INSTRUCTION":
		return "at an internal instruction, such as s_nop"
	case "SLEEP_WAIT":
		return "sleeping"
	}
	return "stalled for no stated reason"
}

// sentences lists the places as shares of a whole. areGaps says that the time comes before its instruction.
func (p *Places) sentences(whole int64, areGaps bool) []Sentence {
	preposition := "at"
	if areGaps {
		preposition = "before"
	}
	var sentences []Sentence
	for _, in := range p.Instructions {
		share := fmt.Sprintf("%s%3s %s ", indent, percent(in.Part, whole), preposition)
		place := Sentence{plain(share), citing("line %d", in.Line), plain(", " + clipped(in.Text, instructionWidth))}
		sentences = append(sentences, append(place, waitClause(in.WaitsFor)...))
	}
	if len(sentences) == 0 && p.Count > 1 {
		sentences = plainSentences(fmt.Sprintf("%sSpread over %s, each under 1%%", indent, human.Plural(int64(p.Count), "instruction")))
	}
	if s := p.Source; s != nil {
		line := fmt.Sprintf("%s%3s from %s", indent, percent(s.Part, whole), human.Printable(path.Base(s.Place)))
		if text := clipped(s.Text, sourceWidth); text != "" {
			line += ": " + text
		}
		sentences = append(sentences, Sentence{plain(line)})
	}
	return sentences
}

// waitClause lists the operations by opcode, such as ", for ds_read_b64 at 12, 14".
func waitClause(operations []Operation) (clause Sentence) {
	var opcodes []string
	linesByOpcode := map[string][]int64{}
	for _, o := range operations {
		opcode, _, _ := strings.Cut(clipped(o.Text, instructionWidth), " ")
		if linesByOpcode[opcode] == nil {
			opcodes = append(opcodes, opcode)
		}
		linesByOpcode[opcode] = append(linesByOpcode[opcode], o.Line)
	}
	unnamed := len(operations)
	opening := ", for "
	for _, opcode := range opcodes[:min(len(opcodes), namedOpcodes)] {
		lines := linesByOpcode[opcode]
		before := opening + opcode + " at "
		for _, line := range lines[:min(len(lines), namedLines)] {
			clause = append(clause, plain(before), citing("%d", line))
			before = ", "
			unnamed--
		}
		opening = "; "
	}
	if unnamed > 0 {
		clause = append(clause, plain(fmt.Sprintf(" and %d more", unnamed)))
	}
	return clause
}

// clipped returns text from a trace with single spaces, and cut to a width.
func clipped(text string, width int) string {
	return runewidth.Truncate(human.Printable(strings.Join(strings.Fields(text), " ")), width, "…")
}

func capitalized(ascii string) string { return strings.ToUpper(ascii[:1]) + ascii[1:] }
