package nsys

import (
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/internal/lazy"
)

type diagnosticRow struct {
	Severity int64
	Text     []byte
}

var (
	lossNotice = lazy.Regexp(`(?i)\b(dropped|lost|discarded)\b|buffer overflow|reached the size limit|not allocate enough buffers`)
	// The same words report a count of none, and a connection that has ended.
	noLossNotice = lazy.Regexp(`(?i)(dropped|lost|discarded)( \w+)?:\s*0\.?$|^(0|no) (\w+ ){0,4}(dropped|lost|discarded)|connection`)
	// A proseWord is a word or a number, with its punctuation.
	proseWord = lazy.Regexp(`^\(?(\pL+(['-]\pL+)?|[\d,.]+)\)?[.,;:]?$`)
)

// diagnostic passes on the recorder's errors and its word that it lost events. Its other
// notices come with nearly every report.
func (r *reader) diagnostic(row *diagnosticRow) {
	const errorSeverity, most = 3, 8
	text := strings.TrimSpace(string(row.Text))
	wording := prose(text)
	warning := "Nsight Systems noted: " + wording
	switch {
	case strings.HasPrefix(text, "Not all"): // it says so for each library, whenever a program is stopped early
		warning = dialect.MayLackEvents
	case lossNotice().MatchString(withoutPaths(text)) && !noLossNotice().MatchString(text):
		r.Input.Lose("sets of records that Nsight Systems says it dropped", 1)
	case row.Severity != errorSeverity:
		return
	}
	if len(r.Input.Warnings) < most && !slices.Contains(r.Input.Warnings, warning) {
		r.Input.Warn("%s", warning)
	}
}

func withoutPaths(text string) string {
	return strings.Join(slices.DeleteFunc(strings.Fields(text), func(word string) bool { return strings.ContainsAny(word, `/\`) }), " ")
}

// prose returns a notice up to where it may quote a command line: a path, a flag,
// a quote, or anything but a number after a colon.
func prose(text string) string {
	words := strings.Fields(text)
	for i, word := range words {
		isQuoted := i > 0 && strings.HasSuffix(words[i-1], ":") && strings.Trim(word, "0123456789,.") != ""
		if isQuoted || !proseWord().MatchString(word) {
			return strings.Join(append(words[:i], "..."), " ")
		}
	}
	return strings.Join(words, " ")
}
