package family

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/internal/classify"
)

// maxNumbers bounds the work for a name. Of more numbers, only the last ones may be running.
const maxNumbers = 16

// A number is a run of digits in a name.
type number struct {
	start, end int
	value      uint64
}

// numbersOf appends the numbers of a name that could be running, the last one first.
func numbersOf(list []number, name string) []number {
	for end := len(name); end > 0 && len(list) < maxNumbers; end-- {
		start := end
		for start > 0 && isDigit(name[start-1]) {
			start--
		}
		if start == end {
			continue
		}
		value, err := strconv.ParseUint(name[start:end], 10, 64)
		if err == nil && !followsEquals(name[:start]) {
			list = append(list, number{start: start, end: end, value: value})
		}
		end = start + 1
	}
	return list
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// followsEquals reports whether a number after this text is a setting's value or part of
// one, as in bs=32, lr = 0.01 and shape=4x32.
func followsEquals(before string) bool {
	const longestValue = 64
	before = before[max(len(before)-longestValue, 0):]
	before = strings.TrimRight(before, "0123456789.-+xe")
	return strings.HasSuffix(strings.TrimRight(before, " "), "=")
}

// A pattern stands for all names that differ only in one number. It is the hashes of the text
// before and after that number, so that a long name is not copied for each of its numbers.
type pattern struct{ before, after uint64 }

var seed = maphash.MakeSeed()

func (n number) patternIn(name string) pattern {
	return pattern{before: maphash.String(seed, name[:n.start]), after: maphash.String(seed, name[n.end:])}
}

const separators = " #_-:./"

// removedFrom returns a name without the number and its separator.
func (n number) removedFrom(name string) string {
	before, after := name[:n.start], name[n.end:]
	for _, brackets := range []string{"[]", "()", "<>", "{}"} {
		if strings.HasSuffix(before, brackets[:1]) && strings.HasPrefix(after, brackets[1:]) {
			before, after = before[:len(before)-1], after[1:]
			break
		}
	}
	switch trimmed := strings.TrimRight(before, separators); {
	case trimmed == "":
		return cmp.Or(before+strings.TrimLeft(after, separators), "(numbered)")
	case after == "" || strings.ContainsAny(after[:1], separators+",;)]}>"):
		return trimmed + after
	}
	return before + after
}

// countingWords are the words after which even a lone number counts the iterations of a loop.
var countingWords = []string{"step", "iter", "iteration", "epoch", "batch", "frame"}

// isNamedAsCounter reports whether the name itself says that the number is running, as
// ProfilerStep#6 and "step 7" do, and conv1 and resnet50 do not.
func (n number) isNamedAsCounter(name string) bool {
	if n.end < len(name) {
		return false
	}
	before := name[:n.start]
	word := strings.ToLower(strings.TrimRight(before, separators))
	return strings.HasSuffix(before, "#") || slices.ContainsFunc(countingWords, func(w string) bool { return strings.HasSuffix(word, w) })
}

// isProfilerStep reports whether the number is that of a step of PyTorch's profiler. It is
// running even if it starts again, as it does with each profiler that a program creates.
func (n number) isProfilerStep(name string) bool {
	return name[:n.start] == "ProfilerStep#" && n.end == len(name)
}

// Candidates returns the families that a range of this name could be of, depending on the
// other ranges. The first is the name without the suffixes of emit_nvtx.
func Candidates(name string) []string {
	name = classify.OperatorName(name)
	list := []string{name}
	for _, n := range numbersOf(nil, name) {
		list = append(list, n.removedFrom(name))
	}
	return list
}
