package jsonscan

import (
	"bytes"
	"slices"
)

// This file has the repairs of what profilers write when they build JSON by hand. None
// applies to valid JSON, and none to a fault that has two meanings. The scanners of chunks
// repair nothing: they fail, and the serial read takes over.

// maxRepair is how far a repair looks ahead.
const maxRepair = 32 << 10

const space = " \t\r\n"

func trimSpace(text []byte) []byte {
	for len(text) > 0 && text[0] <= ' ' && (text[0] == ' ' || text[0] == '\n' || text[0] == '\t' || text[0] == '\r') {
		text = text[1:]
	}
	return text
}

// mayRepair reports whether the value at the position may be repaired.
func (s *Scanner) mayRepair() bool { return s.repairs && s.depth > 0 }

// atItem reports whether the value at the position is an array's, and not an object's.
func (s *Scanner) atItem() bool { return s.item == s.position() }

// noteItem notes that an array's element comes next.
func (s *Scanner) noteItem() {
	s.Peek()
	s.item = s.position()
}

// skipStrayCommas is for where a key or an element is due. It passes over commas, and
// leaves the object or array if that ends here. It reports whether there is more in it.
func (s *Scanner) skipStrayCommas(bracket byte) (more bool) {
	c := s.Peek()
	if c != ',' && c != bracket {
		return s.err == nil
	}
	for ; c == ','; c = s.Peek() {
		s.pos++
	}
	s.damage.repairs[strayComma]++
	switch {
	case c == bracket:
		s.pos++
		s.depth--
		return false
	case bracket == ']' && c != '{' && c != '[':
		s.Expected("a value between the commas before this") // in [1,,3] a column may be missing
	}
	return s.err == nil
}

// repairWord reads a value that is missing, a bare word, or a number with a decimal
// comma. For any other it reads nothing.
func (s *Scanner) repairWord() (word []byte, ok bool) {
	text := s.lookAhead(maxRepair)
	inArray := s.atItem()
	switch {
	case len(text) == 0:
		return nil, false
	case text[0] == ',' || text[0] == '}':
		if inArray {
			return nil, false
		}
		s.damage.repairs[missingValue]++
		return []byte("null"), true
	case beginsBareWord(text):
		word = bareWordIn(text, inArray)
		if len(word) == 0 || IsLiteral(word) {
			return nil, false
		}
		s.damage.repairs[bareWord]++
		s.pos += len(word)
		return word, true
	case inArray: // [1,5] is two numbers
		return nil, false
	}
	return s.repairDecimalComma(text)
}

// beginsBareWord reports whether text begins as a name or an address does. What begins as
// a decimal number does is a damaged number, and has no sure meaning.
func beginsBareWord(text []byte) bool {
	unsigned := bytes.TrimPrefix(text, []byte("-"))
	if len(unsigned) == 0 {
		return false
	}
	c := unsigned[0]
	return c|0x20-'a' < 26 || c == '_' || c == '<' || c == '/' || bytes.HasPrefix(text, []byte("0x"))
}

// bareWordIn returns the word that text begins with, if a comma or a bracket ends it.
func bareWordIn(text []byte, inArray bool) []byte {
	end := slices.IndexFunc(text, func(c byte) bool { return c < ' ' || bytes.IndexByte([]byte(`,"{}[]`), c) >= 0 })
	if end < 0 {
		return nil
	}
	word, rest := bytes.TrimRight(text[:end], " "), trimSpace(text[end:])
	if len(rest) == 0 || rest[0] != ',' && rest[0] != '}' && rest[0] != ']' {
		return nil
	}
	if inArray && bytes.ContainsRune(word, ' ') { // a comma may be missing
		return nil
	}
	return word
}

// isCommaAndDigit reports whether text, which follows a number, may be its fraction.
func isCommaAndDigit(text []byte) bool { return len(text) > 1 && text[0] == ',' && text[1]-'0' < 10 }

// repairDecimalComma reads a member's value such as 0,25. In 1,250 the comma may also
// group thousands, so that is read only if the text has had a decimal comma before.
func (s *Scanner) repairDecimalComma(text []byte) (number []byte, ok bool) {
	wordEnd := func(at int) int {
		for at < len(text) && wordBytes[text[at]] {
			at++
		}
		return at
	}
	comma := wordEnd(0)
	if !isCommaAndDigit(text[comma:]) {
		return nil, false
	}
	end := wordEnd(comma + 1)
	whole, fraction := bytes.TrimPrefix(text[:comma], []byte("-")), text[comma+1:end]
	s.decoded = append(s.decoded[:0], text[:end]...)
	s.decoded[comma] = '.'
	if !isNumber(s.decoded) || end == len(text) || isCommaAndDigit(text[end:]) {
		return nil, false
	}
	const group = 3
	mayBeThousands := len(fraction) == group && len(whole) <= group && whole[0] != '0'
	if mayBeThousands && s.damage.repairs[decimalComma] == 0 {
		return nil, false
	}
	s.damage.repairs[decimalComma]++
	s.pos += end
	return s.decoded, true
}

// stringValue reads the string at the position, which is not a key.
func (s *Scanner) stringValue() []byte {
	if !s.mayRepair() {
		return s.quoted()
	}
	text := s.lookAhead(maxRepair)
	end := endOfBareQuotes(text, s.atItem())
	if end == 0 {
		return s.quoted()
	}
	s.damage.repairs[bareQuotes]++
	s.pos += end + 1
	return s.unescape(text[1:end])
}

// nextQuote returns the index of the first unescaped quote from an index on, or -1.
func nextQuote(text []byte, from int) int {
	for i := from; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i
		}
	}
	return -1
}

// followsValue reports whether text may stand behind a value. If it is too short to
// tell, it may, but not surely.
func followsValue(text []byte, inArray bool) (may, surely bool) {
	text = trimSpace(text)
	switch {
	case len(text) == 0:
		return true, false
	case inArray:
		return text[0] == ',' || text[0] == ']', true
	case text[0] != ',':
		return text[0] == '}', true
	}
	for len(text) > 0 && text[0] == ',' {
		text = trimSpace(text[1:])
	}
	if len(text) == 0 || text[0] != '"' {
		return len(text) == 0 || text[0] == '}', len(text) > 0
	}
	keyEnd := nextQuote(text, 1)
	text = trimSpace(text[keyEnd+1:])
	if keyEnd < 0 || len(text) == 0 {
		return true, false
	}
	return text[0] == ':', true
}

// endOfBareQuotes returns the index of the quote that ends the string at the start of
// text, if that string has unescaped quotes in it and one reading. Otherwise it returns 0.
func endOfBareQuotes(text []byte, inArray bool) int {
	first := nextQuote(text, 1)
	if first < 0 {
		return 0
	}
	if may, _ := followsValue(text[first+1:], inArray); may {
		return 0
	}
	if inArray && bytes.HasPrefix(trimSpace(text[first+1:]), []byte{'"'}) { // a comma may be missing
		return 0
	}
	inner := stringContent{inArray: inArray}
	for from, quote := 1, first; quote >= 0; from, quote = quote+1, nextQuote(text, quote+1) {
		if !inner.add(text[from:quote]) {
			return 0
		}
		may, surely := followsValue(text[quote+1:], inArray)
		switch {
		case !surely:
			return 0
		case !may || inner.isOpen(trimSpace(text[quote+1:])[0]):
			inner.quotes++
		case inArray && inner.quotes%2 == 1: // one element or two
			return 0
		default:
			return quote
		}
	}
	return 0
}

// stringContent follows the text of a string with bare quotes, to tell it from the JSON
// that comes behind a string whose closing quote is missing.
type stringContent struct {
	inArray  bool
	quotes   int
	depth    int  // in brackets of any kind
	hasKey   bool // a colon has followed a quote
	hasClose bool // a bracket was closed that the string had not opened
}

// add takes the text between two quotes, and reports whether all is still one string.
func (c *stringContent) add(text []byte) bool {
	if bytes.IndexByte(text, 0) >= 0 {
		return false
	}
	if c.quotes > 0 && bytes.HasPrefix(trimSpace(text), []byte{':'}) {
		c.hasKey = true
		if c.depth == 0 && !c.inArray { // the object's next member
			return false
		}
	}
	for _, b := range text {
		switch {
		case b == '(' || b == '[' || b == '{':
			c.depth++
		case b != ')' && b != ']' && b != '}':
		case c.depth == 0:
			c.hasClose = true
		default:
			c.depth--
		}
	}
	before, opensObject := bytes.CutSuffix(bytes.TrimRight(text, space), []byte{'{'})
	if opensObject && followsRecord(before) {
		return false
	}
	return !c.hasKey || !c.hasClose
}

// isOpen reports whether a quote that is followed by this delimiter is still within
// brackets of the string's own.
func (c *stringContent) isOpen(delimiter byte) bool {
	endsQuotation := c.quotes%2 == 1
	return c.depth > 0 && (c.hasKey || endsQuotation && (c.inArray || delimiter == '}'))
}

// followsRecord reports whether a record may begin behind this text.
func followsRecord(text []byte) bool {
	text = bytes.TrimRight(text, " \t\r")
	return len(text) > 0 && bytes.IndexByte([]byte(",\n}"), text[len(text)-1]) >= 0
}
