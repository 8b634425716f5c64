package jsonscan

import (
	"bytes"
	"cmp"
	"sync/atomic"

	"github.com/traceconvert/trace-convert/internal/parallel"
)

// defaultChunkSize lets a chunk and its result stay in a core's cache.
const defaultChunkSize = 256 << 10

// An ArrayReader reads the elements of an array, on all cores if there are many.
//
// Parse turns elements into a result of type R, and Take receives the results in the
// order of the text. The elements that Take sees, the scanner's fault and its position
// afterwards are those of a plain loop over [Scanner.Array]. Which elements share a
// result depends on the text alone, and not on the number of cores.
//
// The array is read serially at first, so a small one starts no goroutine. The rest is
// cut into chunks where an element seems to begin: behind a comma, and with the same
// first key as the first of them. The guess may be wrong, since such bytes can stand in a
// string or a nested value. But the first chunk begins at an element, and a chunk that
// does so and ends exactly between two elements proves the same of the next. At the first
// chunk that ends otherwise, the text from its last whole element on goes back to the
// scanner, and the serial read goes on there. So only the serial read ever reports a
// fault, repairs one, drops a record or meets the closing bracket.
type ArrayReader[R any] struct {
	// Parse reads one element into a result. It runs on several goroutines at once, and
	// also on text that turns out to be no element, so it must change nothing but the
	// result, and read nothing that Take changes. If the scanner has failed when the
	// element ends, Parse must leave the element out of the result.
	Parse func(s *Scanner, result *R)
	// Take uses a result and empties it, after which it is filled again. Results start as
	// the zero R. Take runs on one goroutine at a time, though not always the caller's.
	// Its error stops the scanner.
	Take func(result *R) error
	// MayBeUnclosed allows the text to end in place of the closing bracket, and a comma
	// behind the last element.
	MayBeUnclosed bool
	// RecordKey, if set, is a key that all records have and the objects within them have
	// not. A scanner that salvages knows the next record by it, and otherwise by its having
	// the keys of the first.
	RecordKey string
	// ChunkSize is the most text in a chunk. Zero is a size that suits real files.
	ChunkSize int

	result  R      // of the serial read
	opening []byte // how elements are expected to begin
	list    recordList
}

// Read reads the array at the scanner's position, and leaves the scanner behind it.
func (a *ArrayReader[R]) Read(s *Scanner) {
	size := int64(cmp.Or(a.ChunkSize, defaultChunkSize))
	serialChunks := 1
	more := s.Array()
	if more {
		a.list.begin(s, a.RecordKey)
	}
	for more {
		for i := 0; more && i < serialChunks; i++ {
			more = a.readSerially(s, s.position()+size)
		}
		if !more || s.source.reader == nil {
			continue
		}
		start := s.position()
		more = a.readChunks(s, int(size))
		// A wrong guess wastes the chunks in flight, so where guesses fail they get rarer.
		const worthwhileChunks, maxSerialChunks = 4, 64
		if s.position()-start < worthwhileChunks*size {
			serialChunks = min(2*serialChunks, maxSerialChunks)
		} else {
			serialChunks = 1
		}
	}
}

// readSerially reads the elements that begin before a position, and at least one. It
// reports whether the scanner stands before a further one.
func (a *ArrayReader[R]) readSerially(s *Scanner, until int64) (more bool) {
	parse := func() { a.Parse(s, &a.result) }
	next := func() bool { return a.nextElement(s) }
	for {
		more = !a.leaveUnclosed(s) && a.list.read(s, parse, next)
		if !more || s.position() >= until {
			break
		}
	}
	if err := a.Take(&a.result); err != nil {
		s.err = nil // a fault of the text lies behind the elements that were taken
		s.Stop(err)
	}
	return more && s.err == nil
}

// nextElement steps from the end of an element to the next, and reports whether there is one.
func (a *ArrayReader[R]) nextElement(s *Scanner) bool {
	if s.Peek() != ',' {
		return !a.leaveUnclosed(s) && s.NextItem()
	}
	s.pos++
	return a.behindComma(s)
}

// behindComma is nextElement for a scanner that has passed the comma.
func (a *ArrayReader[R]) behindComma(s *Scanner) bool {
	if a.leaveUnclosed(s) || s.repairs && !s.skipStrayCommas(']') {
		return false
	}
	s.noteItem()
	return s.err == nil
}

// leaveUnclosed leaves an array that may be unclosed, if it has no further element.
func (a *ArrayReader[R]) leaveUnclosed(s *Scanner) bool {
	switch {
	case !a.MayBeUnclosed:
		return false
	case s.Peek() == ']':
		s.pos++
	case !s.AtEnd():
		return false
	}
	s.depth--
	s.first = false
	return true
}

// A chunk is a piece of the array's text, and what came of parsing it.
type chunk[R any] struct {
	text    []byte
	scanner Scanner
	result  R

	parsed int   // the length of the text that the result stands for
	lines  int64 // the line breaks in that part
	// behindElement says that the parsed part ends with an element, and not with a comma.
	behindElement bool
}

// parse reads the chunk's elements for as long as they are whole and have a comma behind them.
// If repairs may follow, it leaves bare values alone: only what follows one shows its end.
func (c *chunk[R]) parse(depth int, repairs bool, parseElement func(*Scanner, *R)) {
	s := &c.scanner
	*s = Scanner{buf: c.text, end: errChunkEnds, depth: depth, decoded: s.decoded}
	for {
		first := s.Peek()
		c.parsed, c.lines, c.behindElement = s.pos, s.lines, false
		if s.pos == len(c.text) || repairs && first != '{' && first != '[' {
			return
		}
		parseElement(s, &c.result)
		if s.err != nil {
			return
		}
		if s.Peek() != ',' {
			c.parsed, c.lines, c.behindElement = s.pos, s.lines, true
			return
		}
		s.pos++
	}
}

// readChunks reads elements on all cores until a chunk does not end as guessed, or
// none can be cut. It reports whether the scanner stands before a further element.
func (a *ArrayReader[R]) readChunks(s *Scanner, size int) (more bool) {
	a.opening = append(a.opening[:0], s.opening()...)
	s.source.giveBack(s.buf[s.pos:])
	s.offset, s.buf, s.pos, s.end = s.position(), s.buf[:0], 0, nil

	var (
		stopped       atomic.Bool // a chunk did not end as guessed
		behindElement bool
		unparsed      []byte // the text from there on
	)
	depth, repairs, start := s.depth, s.repairs, s.position()
	work := func(c *chunk[R]) {
		if !stopped.Load() {
			c.parse(depth, repairs, a.Parse)
		}
	}
	finish := func(c *chunk[R]) error {
		if stopped.Load() {
			unparsed = append(unparsed, c.text...)
			return nil
		}
		s.offset += int64(c.parsed)
		s.lines += c.lines
		if c.parsed < len(c.text) || c.behindElement {
			behindElement = c.behindElement
			unparsed = append(unparsed, c.text[c.parsed:]...)
			stopped.Store(true)
		}
		return a.Take(&c.result)
	}
	chunks := parallel.NewOrdered(work, finish)
	defer chunks.Close()

	var rest []byte // what was read behind the last cut
	for canCut := true; canCut && !stopped.Load(); {
		err := chunks.Submit(func(c *chunk[R]) {
			text, _ := s.source.fill(append(c.text[:0], rest...), size) // the serial read meets the error again
			cut := lastElementStart(text, a.opening)
			c.text, rest = text[:cut], append(rest[:0], text[cut:]...)
			canCut = cut > 0
		})
		if err != nil {
			break
		}
	}
	s.Stop(chunks.Close())
	s.source.giveBack(append(unparsed, rest...))
	switch {
	case s.err != nil || s.position() == start:
		return s.err == nil
	case behindElement:
		return a.list.step(s, func() bool { return a.nextElement(s) })
	}
	return a.list.step(s, func() bool { return a.behindComma(s) })
}

// opening returns how the element at the position begins: its first byte, or for an
// object all up to the end of its first key.
func (s *Scanner) opening() []byte {
	const maxLength = 64
	s.Peek()
	head := s.lookAhead(maxLength)
	if len(head) == 0 || head[0] != '{' {
		return head[:min(len(head), 1)]
	}
	return head[:bytes.IndexByte(head, ':')+1]
}

// lastElementStart guesses where the last element in text begins, or returns 0.
func lastElementStart(text, opening []byte) int {
	for len(opening) > 0 {
		at := bytes.LastIndex(text, opening)
		if at <= 0 {
			break
		}
		text = bytes.TrimRight(text[:at], " \t\r\n")
		if bytes.HasSuffix(text, []byte{','}) {
			return at
		}
	}
	return 0
}
