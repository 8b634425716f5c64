package verdict

import (
	"fmt"
	"strings"
)

// A Sentence is a line of an answer, divided where it names lines of the listing.
type Sentence []Phrase

// A Phrase is a part of a sentence. It names a line of the listing if IsLine.
type Phrase struct {
	Text   string
	Line   int64
	IsLine bool
}

func (s Sentence) String() string {
	var text strings.Builder
	for _, p := range s {
		text.WriteString(p.Text)
	}
	return text.String()
}

func plain(text string) Phrase { return Phrase{Text: text} }

// citing returns a phrase that names a line. The format has one verb, for the line's number.
func citing(format string, line int64) Phrase {
	return Phrase{Text: fmt.Sprintf(format, line), Line: line, IsLine: true}
}

// plainSentences returns a sentence for each text that is not empty.
func plainSentences(texts ...string) (sentences []Sentence) {
	for _, text := range texts {
		if text != "" {
			sentences = append(sentences, Sentence{plain(text)})
		}
	}
	return sentences
}

func linesOf(sentences []Sentence) (lines []string) {
	for _, s := range sentences {
		lines = append(lines, s.String())
	}
	return lines
}
