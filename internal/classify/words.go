package classify

import (
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/internal/symbol"
)

// maxDepth is how deep in template arguments a kernel's real name is looked for.
const maxDepth = 2

// A nestedName is a function's name, and then the names in its template arguments at each
// depth. For "void a<b<c>, d>(e)" it is "void a", "b, d" and "c".
type nestedName [maxDepth + 1]string

var anonymousNamespaces = strings.NewReplacer("(anonymous namespace)::", "", "<unnamed>::", "")

// parseName takes a kernel's name apart, whether it is mangled or not.
func parseName(name string) nestedName {
	name = symbol.Readable(name)
	if symbol.IsMangled(name) {
		return parseMangled(name)
	}
	var levels [maxDepth + 1][]byte
	depth := 0
	for _, c := range []byte(anonymousNamespaces.Replace(name)) {
		if c == '(' && depth == 0 {
			break // the parameters
		}
		switch {
		case c == '<' || c == '(':
			depth++
		case c == '>' || c == ')':
			depth = max(depth-1, 0)
		case depth <= maxDepth:
			levels[depth] = append(levels[depth], c)
			continue
		}
		if depth > 0 && depth <= maxDepth {
			levels[depth] = append(levels[depth], ' ')
		}
	}
	var parsed nestedName
	for i, level := range levels {
		parsed[i] = string(level)
	}
	return parsed
}

// parseMangled reads a name that cannot be demangled, because it is cut short or comes from
// a newer compiler. Each run of identifiers stands for one depth.
func parseMangled(name string) nestedName {
	var parsed nestedName
	depth := 0
	for rest := name; rest != "" && depth <= maxDepth; {
		afterLength := strings.TrimLeft(rest, "0123456789")
		length, err := strconv.Atoi(rest[:len(rest)-len(afterLength)])
		if err != nil {
			if parsed[depth] != "" {
				depth++
			}
			rest = rest[max(len(rest)-len(afterLength), 1):]
			continue
		}
		if strings.HasPrefix(afterLength, "E") && depth > 0 { // the end of a number, as in Li256E
			length = 0
		}
		length = min(length, len(afterLength))
		if length > 0 {
			parsed[depth] += "::" + afterLength[:length]
		}
		rest = afterLength[length:]
	}
	return parsed
}

// wordsOf returns a name as lower-case words with a space before and after each, so that
// one pattern fits every spelling. Numbers and "::" are words too: "at::LayerNorm2d_fwd"
// gives " at :: layer norm 2 d fwd ".
func wordsOf(name string) string {
	words := append(make([]byte, 0, 2*len(name)+2), ' ')
	endWord := func() {
		if words[len(words)-1] != ' ' {
			words = append(words, ' ')
		}
	}
	typeAt := func(i int) charType {
		if i < 0 || i >= len(name) {
			return separator
		}
		return typeOf(name[i])
	}
	for i := range len(name) {
		before, this := typeAt(i-1), typeAt(i)
		continuesWord := this == before || this == lower && before == upper
		followsAcronym := this == upper && typeAt(i+1) == lower // the K of CUDAKernel
		if !continuesWord || followsAcronym {
			endWord()
		}
		switch this {
		case separator:
		case upper:
			words = append(words, name[i]-'A'+'a')
		default:
			words = append(words, name[i])
		}
	}
	endWord()
	return string(words)
}

// A charType is the part that a character plays in a name.
type charType uint8

const (
	separator charType = iota
	lower
	upper
	digit
	colon
)

func typeOf(c byte) charType {
	switch {
	case 'a' <= c && c <= 'z':
		return lower
	case 'A' <= c && c <= 'Z':
		return upper
	case '0' <= c && c <= '9':
		return digit
	case c == ':':
		return colon
	}
	return separator
}
