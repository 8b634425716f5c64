package stats

import (
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/sinks/internal/page"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/verdict"
)

// codeSentences returns the part of an answer that is on a kernel or on PC samples.
func (a answer) codeSentences() []verdict.Sentence {
	switch {
	case a.kernel != nil:
		return a.kernel.Sentences()
	case a.samples != nil:
		return a.samples.Sentences()
	}
	return nil
}

// findings returns the paragraphs of a summary. Those on a kernel or on PC samples
// link to the lines that they name.
func (k *kernelPage) findings(a answer, summary string) []page.Block {
	blocks := verdictBlocks(summary)
	k.makeListing(a)
	process, _ := k.subject(a)
	// The answer on PC samples is of all processes, whose lines have the same numbers.
	if k.listing == nil || a.kernel == nil && k.countOthersWithCost(process) > 0 {
		return blocks
	}
	sentences := a.codeSentences()
	for i, block := range blocks {
		text, _ := block.(page.Text)
		at := slices.IndexFunc(sentences, func(s verdict.Sentence) bool { return strings.TrimSpace(s.String()) == text.Text })
		if at >= 0 {
			blocks[i] = k.listing.Cite(text.Tone, phrasesOf(sentences[at]))
		}
	}
	return blocks
}

// citedLines returns the lines of the listing that some sentences name.
func citedLines(sentences []verdict.Sentence) (lines []int64) {
	for _, phrase := range slices.Concat(sentences...) {
		if phrase.IsLine {
			lines = append(lines, phrase.Line)
		}
	}
	return lines
}

// phrasesOf returns a sentence for the page, which indents by a paragraph's tone.
func phrasesOf(sentence verdict.Sentence) (phrases []page.Phrase) {
	for _, phrase := range sentence {
		phrases = append(phrases, page.Phrase(phrase))
	}
	phrases[0].Text = strings.TrimLeft(phrases[0].Text, " ")
	return phrases
}
