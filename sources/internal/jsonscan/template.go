package jsonscan

import "encoding/binary"

// A Template reads objects that differ from the one before in their values alone, as the
// records of one array do when a program has written them from one struct.
//
// It watches a parser read one object, and notes the text between the values and what was
// done with each. For the next object it only compares that text and does the same again,
// which takes a fraction of the time of scanning keys and looking them up. An object that
// is written otherwise goes to the parser, and becomes the template.
//
// So the parser must read each value through [Template.Int], [Template.Skip] or
// [Template.Value], and do nothing else to its state T. Its choices may depend on keys and
// on whether a value is an object, and on nothing more.
//
// The zero Template is ready for use. It serves one goroutine and one state, which must not move.
type Template[T any] struct {
	steps    []templateStep[T]
	depth    int // of the scanner around the object
	learning bool
	gapStart int   // while learning: where the last value ended
	gapLines int64 // and the line breaks up to there
}

// maxGap is the most text that one step compares. A longer gap takes several steps.
const maxGap = 32

// A templateStep is some text to pass over, and what to do with the value behind it.
type templateStep[T any] struct {
	gap, mask [maxGap / 8]uint64 // the text, and which of these bytes it has
	length    int
	lines     int64

	action   action
	isObject bool
	depth    int
	integer  *int64             // for readInteger
	read     func(*T, *Scanner) // for callReader
}

type action uint8

const (
	noValue action = iota
	readInteger
	skipValue
	callReader
)

// Read reads an object as parse does. It calls reset before each attempt, to undo what a
// failed one has done to the state.
func (t *Template[T]) Read(s *Scanner, state *T, reset func(*T), parse func(*T, *Scanner)) {
	// A failed attempt goes back in the text, and repairs would be counted twice.
	isSuitable := s.source.reader == nil && !s.repairs && s.Peek() == '{'
	reset(state)
	if !isSuitable {
		parse(state, s)
		return
	}
	if len(t.steps) > 0 && t.depth == s.depth {
		pos, lines := s.pos, s.lines
		if t.replay(s, state) {
			return
		}
		s.pos, s.lines, s.depth = pos, lines, t.depth
		reset(state)
	}
	*t = Template[T]{steps: t.steps[:0], depth: s.depth, learning: true, gapStart: s.pos, gapLines: s.lines}
	parse(state, s)
	t.noteGap(s)
	if !t.learning {
		t.steps = t.steps[:0]
	}
	t.learning = false
}

// Int reads an integer into v, as [Scanner.Int] does. v must be a part of the state.
func (t *Template[T]) Int(s *Scanner, v *int64) {
	t.do(s, nil, templateStep[T]{action: readInteger, integer: v})
}

// Skip passes over a value.
func (t *Template[T]) Skip(s *Scanner) { t.do(s, nil, templateStep[T]{action: skipValue}) }

// Value calls read, which reads one value in any way but through the template.
func (t *Template[T]) Value(s *Scanner, state *T, read func(*T, *Scanner)) {
	t.do(s, state, templateStep[T]{action: callReader, read: read})
}

// Discard keeps the object at hand from becoming the template. The parser calls it
// when it breaks the rules.
func (t *Template[T]) Discard() { t.learning = false }

// do reads a value for the parser, and notes it while learning.
func (t *Template[T]) do(s *Scanner, state *T, value templateStep[T]) {
	isObject := s.Peek() == '{'
	t.noteGap(s)
	if t.learning {
		last := &t.steps[len(t.steps)-1]
		last.action, last.integer, last.read = value.action, value.integer, value.read
		last.isObject = isObject
	}
	value.readValue(s, state)
	t.gapStart, t.gapLines = s.pos, s.lines
}

// noteGap adds the steps that pass over the text since the last value.
func (t *Template[T]) noteGap(s *Scanner) {
	t.learning = t.learning && s.err == nil
	if !t.learning {
		return
	}
	gap := s.buf[t.gapStart:s.pos]
	for isLast := false; !isLast; {
		var text [maxGap]byte
		step := templateStep[T]{length: copy(text[:], gap), depth: s.depth}
		for i := range step.gap {
			step.gap[i] = binary.LittleEndian.Uint64(text[8*i:])
			step.mask[i] = 1<<(8*max(step.length-8*i, 0)) - 1
		}
		gap = gap[step.length:]
		isLast = len(gap) == 0
		if isLast {
			step.lines = s.lines - t.gapLines
		}
		t.steps = append(t.steps, step)
	}
}

func (step *templateStep[T]) readValue(s *Scanner, state *T) {
	switch step.action {
	case readInteger:
		*step.integer = s.Int()
	case skipValue:
		s.Skip()
	case callReader:
		step.read(state, s)
	case noValue:
	}
}

// replay takes all steps, and reports false where the text is another or nears its end.
// A fault within a value is the one that the parser would have met.
func (t *Template[T]) replay(s *Scanner, state *T) bool {
	rest := s.buf[s.pos:]
	for i := range t.steps {
		step := &t.steps[i]
		if len(rest) < maxGap+numberRoom {
			return false
		}
		differences := binary.LittleEndian.Uint64(rest)&step.mask[0] ^ step.gap[0] |
			(binary.LittleEndian.Uint64(rest[8:16])&step.mask[1] ^ step.gap[1]) |
			(binary.LittleEndian.Uint64(rest[16:24])&step.mask[2] ^ step.gap[2]) |
			(binary.LittleEndian.Uint64(rest[24:32])&step.mask[3] ^ step.gap[3])
		if differences != 0 {
			return false
		}
		rest = rest[step.length:]
		s.lines += step.lines
		if step.action == noValue {
			continue
		}
		if step.action != callReader && !step.isObject {
			text := (*[numberRoom]byte)(rest)
			if digits, n := appendDigits(0, text, 0); n > 0 && n <= maxDigits && !wordBytes[text[n]] {
				if step.action == readInteger {
					*step.integer = int64(digits)
				}
				rest = rest[n:]
				continue
			}
		}
		s.pos, s.depth, s.first = len(s.buf)-len(rest), step.depth, false
		if (s.Peek() == '{') != step.isObject {
			return false
		}
		step.readValue(s, state)
		if s.err != nil {
			return true
		}
		rest = s.buf[s.pos:]
	}
	s.pos, s.depth, s.first = len(s.buf)-len(rest), t.depth, false
	return true
}
