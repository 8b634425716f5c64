package jsonscan

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// This file has the fast paths for values as they are nearly always written. Each reads
// nothing unless it reads the whole value, and leaves the rest to the general code.

// ones and tops have the lowest and the highest bit of each byte.
const ones, tops = 0x0101010101010101, 0x8080808080808080

// plainString returns the length, with its quotes, of the string that text begins with. It
// returns 0 if there is none, or it has an escape or a NUL, or ends in the last few bytes.
// It tests eight bytes at a time, since most strings are too short to repay a call.
func plainString(text []byte) int {
	if len(text) == 0 || text[0] != '"' {
		return 0
	}
	for n := 1; n+8 <= len(text); n += 8 {
		word := binary.LittleEndian.Uint64(text[n:])
		quotes, escapes := word^ones*'"', word^ones*'\\'
		if found := ((quotes-ones)&^quotes | (escapes-ones)&^escapes | (word-ones)&^word) & tops; found != 0 {
			n += bits.TrailingZeros64(found) / 8
			if text[n] == '"' {
				return n + 1
			}
			break
		}
	}
	return 0
}

// maxDigits is the number of digits that always fit a uint64.
const maxDigits = 19

// PowersOfTen has those that fit a uint64.
var PowersOfTen = func() (powers [maxDigits + 1]uint64) {
	powers[0] = 1
	for i := 1; i < len(powers); i++ {
		powers[i] = 10 * powers[i-1]
	}
	return powers
}()

// numberRoom is the text that the readers of numbers need before them: two runs of
// digits, each seen eight bytes at a time.
const numberRoom = 64

// appendDigits reads on from a position for as long as there are digits, and appends them
// to v. It returns their end, and gives up behind 24 of them.
func appendDigits(v uint64, text *[numberRoom]byte, at int) (value uint64, end int) {
	for range 3 {
		word := binary.LittleEndian.Uint64(text[at:]) ^ ones*'0'
		n := bits.TrailingZeros64((word+ones*(0x80-10)|word)&tops) / 8
		// Drop what follows the digits, then add them up in pairs, fours and eights.
		word <<= uint(64 - 8*n)
		word = (word * (10<<8 + 1) >> 8) & 0x00ff00ff00ff00ff
		word = (word * (100<<16 + 1) >> 16) & 0x0000ffff0000ffff
		v = v*PowersOfTen[n] + word*(10000<<32+1)>>32
		at += n
		if n < 8 {
			break
		}
	}
	return v, at
}

// PlainInt reads a value that is up to 19 digits and nothing else. Otherwise it reads nothing.
func (s *Scanner) PlainInt() (v int64, ok bool) {
	rest := s.buf[s.pos:]
	if len(rest) < numberRoom {
		return 0, false
	}
	text := (*[numberRoom]byte)(rest)
	digits, n := appendDigits(0, text, 0)
	if n == 0 || n > maxDigits || wordBytes[text[n]] || s.repairs && isCommaAndDigit(text[n:]) && !s.atItem() {
		return 0, false
	}
	s.pos += n
	return int64(digits), true
}

// PlainDecimal reads a number of up to 19 digits with no sign and no exponent. Its value is
// digits divided by 10 to the power of decimals. For any other value it reads nothing.
func (s *Scanner) PlainDecimal() (digits uint64, decimals int, ok bool) {
	rest := s.buf[s.pos:]
	if len(rest) < numberRoom {
		return 0, 0, false
	}
	text := (*[numberRoom]byte)(rest)
	digits, whole := appendDigits(0, text, 0)
	end := whole
	if text[whole] == '.' {
		digits, end = appendDigits(digits, text, whole+1)
		decimals = end - whole - 1
		if decimals == 0 || whole > 1 && text[0] == '0' {
			return 0, 0, false
		}
	}
	if whole == 0 || whole+decimals > maxDigits || wordBytes[text[end]] || s.repairs && isCommaAndDigit(text[end:]) && !s.atItem() {
		return 0, 0, false
	}
	s.pos += end
	return digits, decimals, true
}

// appendPlainArray is AppendValue for an array that holds only digits, ASCII strings with no
// escapes and more such arrays, as the shapes and types of tensors do.
func (s *Scanner) appendPlainArray(b []byte) (_ []byte, ok bool) {
	const maxLength = 4 << 10 // bounds the work that a failure wastes
	text := s.buf[s.pos:min(s.pos+maxLength, len(s.buf))]
	s.decoded = slices.Grow(s.decoded[:0], len(text))
	out := s.decoded[:len(text)]
	n, depth, lines := 0, 0, int64(0)
	last := byte(',') // the last byte of the last token
	for i := 0; i < len(text); {
		c := text[i]
		i++
		out[n] = c
		wantsValue := last == ',' || last == '['
		switch {
		case c == ' ':
			continue
		case c == ',' && !wantsValue:
			if i < len(text) && text[i] == ' ' {
				i++
			}
		case c-'0' < 10 && wantsValue:
			for ; c != '0' && i < len(text) && text[i]-'0' < 10; i++ {
				n++
				out[n] = text[i]
			}
		case c == '[' && wantsValue && s.depth+depth < maxDepth:
			depth++
		case c == ']' && last != ',':
			depth--
			if depth == 0 {
				s.pos += i
				s.lines += lines
				return append(b, out[:n+1]...), true
			}
		case c == '"' && wantsValue:
			for ; i < len(text) && plainBytes[text[i]]; i++ {
				n++
				out[n] = text[i]
			}
			if i == len(text) || text[i] != '"' {
				return b, false
			}
			i++
			n++
			out[n] = '"'
		case c == '\n':
			lines++
			continue
		default:
			return b, false
		}
		n++
		last = c
	}
	return b, false
}

// wordBytes has the bytes of numbers and bare words, and plainBytes those that stand
// for themselves in any string.
var wordBytes, plainBytes = func() (word, plain [256]bool) {
	for i := range word {
		c := byte(i)
		word[c] = c-'0' < 10 || c|0x20-'a' < 26 || c == '-' || c == '.' || c == '+'
		plain[c] = c >= ' ' && c < 0x80 && c != '"' && c != '\\'
	}
	return word, plain
}()
