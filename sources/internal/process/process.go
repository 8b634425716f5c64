// Package process names processes without their arguments, which can hold secrets.
// Every source that takes a name from a command line goes through it.
package process

import (
	"slices"
	"strings"
	"unicode"

	"github.com/traceconvert/trace-convert/internal/lazy"
)

var (
	// An interpreter says little without its script. pt_main_thread is what PyTorch renames python to.
	interpreter = lazy.Regexp(`(?i)^(i?python|pypy|pt_main_thread|torchrun|julia|rscript|perl|ruby|node|lua|bash|sh)[0-9.]*(\.exe)?$`)
	script      = lazy.Regexp(`^[\pL\pN_.+-]+\.(py|jl|R|pl|rb|js|lua|sh)$`)
	// A valueless flag is one of Python's that cannot take the next word as its value.
	valuelessFlag = lazy.Regexp(`^-[bBdEiIOqsSuv]+$`)
	variable      = lazy.Regexp(`^[A-Za-z_]\w*=`)
)

// Name returns the name of the process that ran a command: its program without
// the directory and, for an interpreter, the script, as in "python train.py".
func Name(words []string) string {
	if len(words) == 0 {
		return ""
	}
	// A process that sets its title puts the whole line in the first word.
	words = slices.Concat(split(words[0]), words[1:])
	if len(words) == 0 || variable().MatchString(words[0]) {
		return "" // where the variable's value ends is not known
	}
	program := base(words[0])
	if !interpreter().MatchString(program) {
		return program
	}
	for _, word := range words[1:] {
		if valuelessFlag().MatchString(word) {
			continue
		}
		if !strings.HasPrefix(word, "-") && !strings.Contains(word, "://") && !strings.Contains(word, "=") && script().MatchString(base(word)) {
			return program + " " + base(word)
		}
		break
	}
	return program
}

var (
	// A tag is what a tool that merges traces puts before each name, as in "[TP00] python".
	tag = lazy.Regexp(`^(\[[\w :-]{1,24}\] +)+`)
	// A title word is capitalised, a number, a dash, or what people call a process in lower case.
	titleWord = lazy.Regexp(`^[(\[#]?(\p{Lu}[\pL-]{0,15}\d{0,4}|\d{1,10}|[-|]|` +
		`(rank|pid|process|worker|thread|host|node|device|gpu|cpu|stream|queue|main|of|on)\d{0,4})[)\]]?[:,]?$`)
	// A remark follows a name, as in "train (synthetic)". A shell would not pass it as an argument.
	withRemark = lazy.Regexp(`^[\w.-]+ \([\pL\d ]{1,24}\)$`)
	rootedPath = lazy.Regexp(`^([/\\~.]|[A-Za-z]:[/\\])`)
)

// NameOfLine is Name for text that may be a command line or a name that someone
// gave, such as "MPI Rank 3". Text counts as a given name, and stays whole, only
// if it is one word and no path, perhaps with a remark in brackets, or if each of its words could be in a title.
func NameOfLine(line string) string {
	prefix := tag().FindString(line)
	words := split(line[len(prefix):])
	isOneWord := len(words) == 1 && !rootedPath().MatchString(words[0]) && !variable().MatchString(words[0])
	isTitle := !slices.ContainsFunc(words, func(word string) bool { return !titleWord().MatchString(word) })
	if isOneWord || isTitle || withRemark().MatchString(line) {
		return line
	}
	return prefix + Name(words)
}

// split returns the words of a line, which spaces or NUL bytes part.
func split(line string) []string {
	return strings.FieldsFunc(line, func(r rune) bool { return r == 0 || unicode.IsSpace(r) })
}

// base returns the last element of a Unix or Windows path, without quotes.
func base(path string) string {
	return strings.Trim(path[strings.LastIndexAny(path, `/\`)+1:], `"'`)
}
