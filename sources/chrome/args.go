package chrome

import (
	"bytes"
	"strconv"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
	"github.com/traceconvert/trace-convert/sources/internal/rebuild"
)

func (b *batch) readArgs(s *jsonscan.Scanner, e *record, known rebuild.KnownArgs) {
	if s.Peek() != '{' {
		s.Skip()
		return
	}
	for m := b.argsLayout.First(s); m != nil; m = b.argsLayout.Next(s, m) {
		key := event.StringID(m.Tag)
		if key == 0 {
			key = b.strings.id([]byte(m.Key))
			if !isPending(key) {
				m.Tag = uint32(key)
			}
		}
		e.hasKnownArgs = e.hasKnownArgs || known.Has(key)
		switch s.Peek() {
		case '"':
			if isUniqueText(m.Key) {
				b.args.Text(key, s.Text())
			} else {
				b.strings.addArg(&b.args, key, s.Text())
			}
		case '{', '[':
			b.scratch = s.AppendValue(b.scratch[:0])
			rebuild.AddNested(&b.args, key, b.scratch)
		default:
			b.readBareValue(s, key)
		}
	}
}

// readBareValue reads an argument that has no quotes and no brackets.
func (b *batch) readBareValue(s *jsonscan.Scanner, key event.StringID) {
	digits, decimals, isPlain := s.PlainDecimal()
	switch {
	case !isPlain:
		b.addWord(key, s.Text())
	case decimals == 0 && int64(digits) >= 0:
		b.args.Int(key, int64(digits))
	case decimals == 0:
		b.args.Uint(key, digits)
	case digits < 1<<53: // both numbers are exact, so their quotient is rounded just once
		b.args.Float(key, float64(digits)/float64(jsonscan.PowersOfTen[decimals]))
	default:
		b.scratch = append(strconv.AppendUint(b.scratch[:0], digits, 10), 'e')
		b.scratch = strconv.AppendInt(b.scratch, int64(-decimals), 10)
		b.addNumber(key, b.scratch)
	}
}

func (b *batch) addWord(key event.StringID, word []byte) {
	switch string(word) {
	case "":
		b.args.JSON(key, []byte("null"))
	case "true", "false":
		b.args.Bool(key, word[0] == 't')
	case "nan", "-nan": // as C prints them
		b.args.JSON(key, jsonscan.AppendString(nil, word))
	default:
		if jsonscan.IsLiteral(word) {
			b.addNumber(key, word)
		} else {
			b.strings.addArg(&b.args, key, word)
		}
	}
}

func (b *batch) addNumber(key event.StringID, text []byte) {
	n, isInt := jsonscan.ParseInt(text)
	switch {
	case !isInt || bytes.ContainsAny(text, ".eE"):
		v, _ := strconv.ParseFloat(string(text), 64)
		b.args.Float(key, v)
	case n < 0 && text[0] != '-':
		b.args.Uint(key, uint64(n))
	default:
		b.args.Int(key, n)
	}
}

// argText returns the value of an argument as text. That of a triple is empty.
func (r *reader) argText(arg *event.Arg) string {
	switch arg.Type {
	case event.NameArg:
		return r.Strings[arg.Int]
	case event.IntArg, event.BoolArg:
		return strconv.FormatInt(arg.Int, 10)
	case event.UintArg:
		return strconv.FormatUint(uint64(arg.Int), 10)
	case event.FloatArg:
		return strconv.FormatFloat(arg.Float, 'g', -1, 64)
	case event.TextArg, event.JSONArg:
		return string(arg.Text)
	}
	return ""
}

// intArg returns the argument with this key as an integer, or 0.
func (r *reader) intArg(args event.Args, key event.StringID) int64 {
	var arg event.Arg
	if !args.Find(key, &arg) {
		return 0
	}
	n, _ := jsonscan.ParseInt([]byte(r.argText(&arg)))
	return n
}
