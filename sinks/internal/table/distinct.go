package table

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"

	"github.com/traceconvert/trace-convert/internal/lazy"
)

var words = lazy.Regexp(`[\pL\pN]+`)

// shortenDistinctly fits names into a width with fit. Those that would then look alike get the
// words in which they differ and, if that is not enough, a number.
func shortenDistinctly(names []string, width int, fit func(name string, width int) string) []string {
	shortOf := map[string]string{}
	alike := map[string][]string{} // by their short form
	for _, name := range names {
		if _, isKnown := shortOf[name]; !isKnown {
			short := fit(name, width)
			shortOf[name] = short
			alike[short] = append(alike[short], name)
		}
	}
	for _, group := range alike {
		if len(group) == 1 {
			continue
		}
		for i, difference := range differences(group) {
			if name := group[i]; shortOf[name] != name && difference != "" {
				tail := " " + ellipsis + runewidth.Truncate(difference, width/2-1, ellipsis)
				shortOf[name] = fit(name, width-runewidth.StringWidth(tail)) + tail
			}
		}
	}
	numberAlike(names, shortOf, width)

	shortened := make([]string, len(names))
	for i, name := range names {
		shortened[i] = shortOf[name]
	}
	return shortened
}

// differences returns for each name the words that not all the others have as often, from
// where the names part.
func differences(names []string) []string {
	from := partingOf(names)
	wordsOf := make([][]string, len(names))
	var shared map[string]int // how often every name has a word
	for i, name := range names {
		wordsOf[i] = words().FindAllString(name[from:], -1)
		counts := map[string]int{}
		for _, word := range wordsOf[i] {
			if i == 0 || counts[word] < shared[word] {
				counts[word]++
			}
		}
		shared = counts
	}
	texts := make([]string, len(names))
	for i := range names {
		seen := map[string]int{}
		own := slices.DeleteFunc(wordsOf[i], func(word string) bool {
			seen[word]++
			return seen[word] <= shared[word]
		})
		texts[i] = strings.Join(own, " ")
	}
	return texts
}

// partingOf returns where the word starts in which the names first differ. In a long word, such as
// a mangled name, it returns the place of the difference itself.
func partingOf(names []string) int {
	const longWord = 16
	first, last := slices.Min(names), slices.Max(names)
	common := 0
	for common < min(len(first), len(last)) && first[common] == last[common] {
		common++
	}
	for common > 0 && common < len(last) && !utf8.RuneStart(last[common]) {
		common--
	}
	start := common
	for isAlphanumericAt(first, start-1) {
		start--
	}
	if common-start > longWord {
		return common
	}
	return start
}

// numberAlike ends each short form that another name has too with ~2, ~3 and so on.
func numberAlike(names []string, shortOf map[string]string, width int) {
	owners := map[string]string{} // the name of each short form
	for _, name := range names {
		if shortOf[name] == name {
			owners[name] = name
		}
	}
	lastNumbers := map[string]int{}
	for _, name := range names {
		wanted := shortOf[name]
		for owners[shortOf[name]] != "" && owners[shortOf[name]] != name {
			lastNumbers[wanted] = max(lastNumbers[wanted], 1) + 1
			mark := fmt.Sprintf("~%d", lastNumbers[wanted])
			shortOf[name] = runewidth.Truncate(wanted, width-len(mark), ellipsis) + mark
		}
		owners[shortOf[name]] = name
	}
}
