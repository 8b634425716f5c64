package profiler

import (
	"slices"
	"strings"
)

// A syntax is how a profiler reads its words. All take -o x, -ox, --output x and --output=x.
type syntax struct {
	// shortens says that the start of a long flag stands for all of it, unless it is in wholeFlags.
	shortens   bool
	wholeFlags []string
	// switches are the letters of flags that other short flags may follow in one word, as in -fo.
	switches string
}

// An option is one flag among the user's words.
type option struct {
	flag string
	// value is what is joined to the flag, or else the next word unless that is a flag.
	value string
}

// options are the user's flags for a profiler.
type options struct {
	syntax
	given []option
}

func (s syntax) parse(words []string) options {
	o := options{syntax: s}
	for i, word := range words {
		if !isFlag(word) {
			continue
		}
		flag, value, isJoined := strings.Cut(word, "=")
		if !strings.HasPrefix(word, "--") {
			letters := word[1:]
			for len(letters) > 1 && strings.Contains(s.switches, letters[:1]) {
				o.given = append(o.given, option{flag: "-" + letters[:1]})
				letters = letters[1:]
			}
			flag = "-" + letters[:1]
			value = strings.TrimPrefix(letters[1:], "=")
			isJoined = len(letters) > 1
		}
		if !isJoined && i+1 < len(words) && !isFlag(words[i+1]) {
			value = words[i+1]
		}
		o.given = append(o.given, option{flag: flag, value: value})
	}
	return o
}

func isFlag(word string) bool { return len(word) > 1 && word[0] == '-' && word != "--" }

// means reports whether a flag as it was written stands for the one that is named.
func (s syntax) means(written, name string) bool {
	isShortened := s.shortens && strings.HasPrefix(written, "--") && !slices.Contains(s.wholeFlags, written)
	return written == name || isShortened && strings.HasPrefix(name, written)
}

// value returns the last value that is given to any of these flags.
func (o options) value(names ...string) (value string, isGiven bool) {
	for _, given := range slices.Backward(o.given) {
		if slices.ContainsFunc(names, func(name string) bool { return o.means(given.flag, name) }) {
			return given.value, true
		}
	}
	return "", false
}

func (o options) has(names ...string) bool {
	_, isGiven := o.value(names...)
	return isGiven
}

// unlessGiven returns our own words, or none if the user gives one of these flags.
// Profilers refuse a flag that is given twice.
func (o options) unlessGiven(names string, words ...string) []string {
	if o.has(strings.Fields(names)...) {
		return nil
	}
	return words
}
