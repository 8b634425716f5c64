package decoded

import (
	"bytes"

	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
)

// This is the fast path for the files of waves, which are nearly all of a directory's
// bytes. They are rows of small numbers, and the general scanner spends several calls
// on each. It takes only what rocprofv3 writes: no white space, no escapes, no signs,
// and rows of the usual lengths. Anything else, and every fault, is left to parseWaveFile.

// parseCompactWave is parseWaveFile for such a text. If it returns false, w is as it was.
func parseCompactWave(text []byte, w *capture.Wave) bool {
	p := compactParser{text: bytes.TrimRight(text, "\r\n")}
	parsed, found := *w, false
	p.object(func(key []byte) {
		if string(key) == "wave" {
			found = true
			p.wave(&parsed)
		} else {
			p.skipScalar()
		}
	})
	if p.failed || !found || p.at != len(p.text) {
		return false
	}
	*w = parsed
	return true
}

// A compactParser reads JSON without white space. Once it has failed, its loops end.
type compactParser struct {
	text   []byte
	at     int
	failed bool
}

func (p *compactParser) wave(w *capture.Wave) {
	var row [instructionColumns]int64
	p.object(func(key []byte) {
		switch string(key) {
		case "cu":
			w.CU = int(p.number())
		case "begin":
			w.Begin = p.number()
		case "end":
			w.End = p.number()
		case "instructions":
			for more := p.list(); more; more = p.next(']') {
				p.row(row[:])
				w.Instructions = append(w.Instructions, instructionOf(row[:]))
			}
		case "timeline":
			for more := p.list(); more; more = p.next(']') {
				p.row(row[:stateColumns])
				w.States = append(w.States, stateOf(row[:]))
			}
		case "waitcnt":
			for more := p.list(); more; more = p.next(']') {
				p.waitEntry(w)
			}
		default:
			p.skipScalar()
		}
	})
}

// waitEntry reads [wait,[[memory,0],...]].
func (p *compactParser) waitEntry(w *capture.Wave) {
	var row [2]int64
	p.expect('[')
	wait := p.number()
	p.expect(',')
	for more := p.list(); more; more = p.next(']') {
		p.row(row[:])
		w.Waits = append(w.Waits, capture.ListedWait{Wait: wait, Memory: row[0]})
	}
	p.expect(']')
}

// take steps over a byte if it is next.
func (p *compactParser) take(c byte) bool {
	if p.at < len(p.text) && p.text[p.at] == c {
		p.at++
		return true
	}
	return false
}

func (p *compactParser) takeNull() bool {
	if !bytes.HasPrefix(p.text[p.at:], []byte("null")) {
		return false
	}
	p.at += len("null")
	return true
}

func (p *compactParser) expect(c byte) {
	if !p.take(c) {
		p.failed = true
	}
}

// object calls member for each key of an object that has some. member reads the value.
func (p *compactParser) object(member func(key []byte)) {
	p.expect('{')
	for more := true; more; more = p.next('}') {
		key := p.quoted()
		p.expect(':')
		member(key)
	}
}

// list enters an array or null, and reports whether it has an element.
func (p *compactParser) list() bool {
	if p.takeNull() {
		return false
	}
	p.expect('[')
	return !p.take(']')
}

// next steps over a comma and returns true, or over the closing bracket.
func (p *compactParser) next(bracket byte) bool {
	if p.take(',') {
		return !p.failed
	}
	p.expect(bracket)
	return false
}

func (p *compactParser) quoted() []byte {
	p.expect('"')
	text, _, _ := bytes.Cut(p.text[p.at:], []byte{'"'})
	p.at += len(text)
	p.expect('"')
	p.failed = p.failed || bytes.ContainsAny(text, "\\\x00")
	return text
}

func (p *compactParser) skipScalar() {
	if p.at < len(p.text) && p.text[p.at] == '"' {
		p.quoted()
	} else if !p.takeNull() {
		p.number()
	}
}

// maxDigits is the length of the numbers that surely fit an int64.
const maxDigits = 18

// digits returns the number that begins at an index of text, and the index of its end.
func digits(text []byte, at int) (v int64, end int) {
	for ; at < len(text) && text[at]-'0' <= 9; at++ {
		v = v*10 + int64(text[at]-'0')
	}
	return v, at
}

func (p *compactParser) number() int64 {
	v, end := digits(p.text, p.at)
	p.failed = p.failed || end == p.at || end-p.at > maxDigits
	p.at = end
	return v
}

// row reads an array of exactly as many numbers as row has.
func (p *compactParser) row(row []int64) {
	text, at := p.text, p.at
	separator := byte('[')
	for i := range row {
		v, end := digits(text, at+1)
		if length := end - at - 1; length == 0 || length > maxDigits || text[at] != separator {
			p.failed = true
			return
		}
		row[i], at, separator = v, end, ','
	}
	p.at = at
	p.expect(']')
}
