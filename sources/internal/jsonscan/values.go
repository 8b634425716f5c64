package jsonscan

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// quoted reads the string at the position.
func (s *Scanner) quoted() []byte {
	if n := plainString(s.buf[s.pos:]); n > 0 {
		s.pos += n
		return s.buf[s.pos-n+1 : s.pos-1]
	}
	escaped := false
	for n := 1; ; {
		rest := s.buf[s.pos:]
		for ; n < len(rest); n++ {
			if c := rest[n]; c == '\\' {
				escaped = true
				n++
			} else if c == 0 && rest[n-1] == 0 {
				s.pos += n - 1
				s.Expected("the end of the string")
				return nil
			} else if c == '"' {
				s.pos += n + 1
				if escaped {
					return s.unescape(rest[1:n])
				}
				return rest[1:n]
			}
		}
		if !s.more() {
			s.pos = len(s.buf)
			s.Expected("the end of the string")
			return nil
		}
	}
}

// unescape decodes escapes. One that JSON does not have stays as it is, as in a
// Windows path that was written unescaped.
func (s *Scanner) unescape(text []byte) []byte {
	out := s.decoded[:0]
	for {
		plain, rest, found := bytes.Cut(text, []byte{'\\'})
		out = append(out, plain...)
		if !found {
			s.decoded = out
			return out
		}
		if i := bytes.IndexByte([]byte(`"\/bfnrt`), rest[0]); i >= 0 {
			out, text = append(out, "\"\\/\b\f\n\r\t"[i]), rest[1:]
		} else if r, ok := codeUnit(rest); ok {
			text = rest[5:]
			if low, ok := codeUnit(bytes.TrimPrefix(text, []byte{'\\'})); ok && text[0] == '\\' && utf16.DecodeRune(r, low) != utf8.RuneError {
				r, text = utf16.DecodeRune(r, low), text[6:]
			}
			out = utf8.AppendRune(out, r)
		} else {
			out, text = append(out, '\\'), rest
		}
	}
}

// codeUnit decodes "uXXXX".
func codeUnit(text []byte) (rune, bool) {
	if len(text) < 5 || text[0] != 'u' {
		return 0, false
	}
	v, err := strconv.ParseUint(string(text[1:5]), 16, 16)
	return rune(v), err == nil
}

// word reads a value that has no quotes and no brackets.
func (s *Scanner) word() []byte {
	if s.mayRepair() {
		if word, ok := s.repairWord(); ok {
			return word
		}
	}
	return s.strictWord()
}

// strictWord reads a number, true, false or null.
func (s *Scanner) strictWord() []byte {
	n, digits := 0, true
	for {
		rest := s.buf[s.pos:]
		for ; n < len(rest) && wordBytes[rest[n]]; n++ {
			digits = digits && rest[n]-'0' < 10
		}
		if n < len(rest) || !s.more() {
			break
		}
	}
	if s.err != nil {
		return nil
	}
	word := s.buf[s.pos : s.pos+n]
	if s.pos+n == len(s.buf) && s.depth > 0 { // it may have been cut
		s.pos += n
	} else if n > 0 && (digits || IsLiteral(word)) {
		s.pos += n
		return word
	}
	s.Expected("a value")
	return nil
}

// IsLiteral reports whether a word is a number, true, false or null, and so is not text.
func IsLiteral(word []byte) bool {
	switch string(word) {
	case "true", "false", "null", "NaN", "nan", "-nan", "Infinity", "-Infinity", "inf", "-inf":
		return true
	}
	return isNumber(word)
}

// isNumber reports whether text is a number as JSON spells it.
func isNumber(text []byte) bool {
	digits := func() bool {
		n := 0
		for n < len(text) && text[n]-'0' < 10 {
			n++
		}
		text = text[n:]
		return n > 0
	}
	skip := func(a, b byte) bool {
		found := len(text) > 0 && (text[0] == a || text[0] == b)
		if found {
			text = text[1:]
		}
		return found
	}
	skip('-', '-')
	if len(text) > 1 && text[0] == '0' && text[1]-'0' < 10 || !digits() || skip('.', '.') && !digits() {
		return false
	}
	if skip('e', 'E') {
		skip('+', '-')
		if !digits() {
			return false
		}
	}
	return len(text) == 0
}

// Text reads a string, or any other simple value as it is written. null, an
// object and an array are empty.
func (s *Scanner) Text() []byte {
	switch s.Peek() {
	case '"':
		return s.stringValue()
	case '{', '[':
		s.Skip()
		return nil
	}
	if word := s.word(); string(word) != "null" {
		return word
	}
	return nil
}

// String is Text as a string.
func (s *Scanner) String() string { return string(s.Text()) }

// Bool reads true or false, which may also be written as 1 or 0.
func (s *Scanner) Bool() bool {
	text := s.Text()
	return string(text) == "true" || string(text) == "1"
}

// Int reads an integer. One above the range of int64 wraps, so that a uint64
// survives. It may stand in quotes, also in hexadecimal. null is 0.
func (s *Scanner) Int() int64 {
	v, ok := s.PlainInt()
	if !ok && s.skipSpace() != 0 {
		v, ok = s.PlainInt()
	}
	if ok {
		return v
	}
	if c := s.Peek(); c == '{' || c == '[' || c == ',' || c == '}' { // a missing integer is not 0
		s.Expected("an integer")
	}
	text := s.Text()
	v, ok = ParseInt(text)
	if !ok && len(text) > 0 {
		s.pos = max(s.pos-len(text), 0)
		s.Expected("an integer")
	}
	return v
}

// ParseInt parses an integer as Int does. It takes a fraction or an exponent
// only if the value is whole and cannot have been rounded.
func ParseInt(text []byte) (v int64, ok bool) {
	for i, c := range text {
		if c-'0' > 9 || i == maxDigits {
			return parseRareInt(string(text))
		}
		v = v*10 + int64(c-'0')
	}
	return v, len(text) > 0
}

func parseRareInt(text string) (int64, bool) {
	text = strings.TrimSuffix(text, ".0")
	base, digits := 10, text
	if len(text) > 2 && text[0] == '0' && text[1]|0x20 == 'x' {
		base, digits = 16, text[2:]
	}
	if v, err := strconv.ParseUint(digits, base, 64); err == nil {
		return int64(v), true
	}
	if v, err := strconv.ParseInt(text, 10, 64); err == nil {
		return v, true
	}
	if v, err := strconv.ParseFloat(text, 64); err == nil && v == math.Trunc(v) && math.Abs(v) < 1<<53 {
		return int64(v), true
	}
	return 0, false
}

// Float reads a number. Anything else is NaN.
func (s *Scanner) Float() float64 {
	v, err := strconv.ParseFloat(string(s.Text()), 64)
	if err != nil && !math.IsInf(v, 0) {
		return math.NaN()
	}
	return v
}

// AppendValue appends a value as compact and strictly valid JSON.
func (s *Scanner) AppendValue(b []byte) []byte {
	if len(b) > maxToken {
		s.Expected("the end of a very large value")
	}
	switch s.Peek() {
	case '{':
		b = append(b, '{')
		for ok := s.Object(); ok; ok = s.NextKey() {
			b = append(s.AppendValue(append(AppendString(b, s.Key()), ':')), ',')
		}
		return append(bytes.TrimSuffix(b, []byte{','}), '}')
	case '[':
		var isPlain bool
		b, isPlain = s.appendPlainArray(b)
		if isPlain {
			return b
		}
		b = append(b, '[')
		for ok := s.Array(); ok; ok = s.NextItem() {
			b = append(s.AppendValue(b), ',')
		}
		return append(bytes.TrimSuffix(b, []byte{','}), ']')
	case '"':
		return AppendString(b, s.stringValue())
	}
	word := s.word()
	if isNumber(word) || string(word) == "true" || string(word) == "false" || string(word) == "null" {
		return append(b, word...)
	}
	return AppendString(b, word)
}

// AppendString appends any bytes as a valid JSON string.
func AppendString(b, text []byte) []byte {
	const hex = "0123456789abcdef"
	plain := 0
	for plain < len(text) && plainBytes[text[plain]] {
		plain++
	}
	b = append(append(b, '"'), text[:plain]...)
	for _, r := range string(text[plain:]) {
		switch {
		case r == '"' || r == '\\':
			b = append(b, '\\', byte(r))
		case r < ' ':
			b = append(b, '\\', 'u', '0', '0', hex[r>>4], hex[r&15])
		default:
			b = utf8.AppendRune(b, r)
		}
	}
	return append(b, '"')
}
