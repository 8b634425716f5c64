package rcv

import (
	"bufio"
	"encoding/json"
	"fmt"
	"iter"
	"path"
	"strings"

	"github.com/traceconvert/trace-convert/sinks/internal/jsontext"
)

// A writer writes the files of one part.
type writer struct {
	*sink
	part   *part
	cursor *cursor
}

// at reports whether the next entry is in this section of the part.
func (w *writer) at(s section) bool {
	return !w.cursor.atEnd && w.cursor.part == w.part.index && w.cursor.section == s
}

// entriesOf steps through the entries of one file or list.
func (w *writer) entriesOf(s section, file uint32) iter.Seq[*cursor] {
	return func(yield func(*cursor) bool) {
		for w.at(s) && w.cursor.file == file && yield(w.cursor) {
			w.cursor.next()
		}
	}
}

func (w *writer) create(name string, fill func(*stream)) error {
	return w.Directory.Write(path.Join(w.part.folder, name), func(out *bufio.Writer) error {
		fill(&stream{out: out})
		return nil
	})
}

// marshal writes a file that is small enough to be one value.
func marshal[T any](w *writer, name string, value T) error {
	return w.Directory.Write(path.Join(w.part.folder, name), func(out *bufio.Writer) error { return json.NewEncoder(out).Encode(value) })
}

// A stream writes JSON whose lists are too long to hold. Its writer remembers errors.
type stream struct {
	out     *bufio.Writer
	started bool // the current list has an element
	scratch []byte
}

// text writes punctuation and keys. A list begins after it.
func (s *stream) text(format string, args ...any) {
	_, _ = fmt.Fprintf(s.out, format, args...)
	s.started = false
}

// element writes one element of a list.
func (s *stream) element(text []byte) {
	if s.started {
		_ = s.out.WriteByte(',')
	}
	s.started = true
	_, _ = s.out.Write(text)
}

// numbers writes an element that is an array.
func (s *stream) numbers(values ...int64) {
	s.scratch = appendNumbers(s.scratch[:0], values...)
	s.element(s.scratch)
}

func (s *stream) number(value int64) {
	s.scratch = jsontext.AppendInt(s.scratch[:0], value)
	s.element(s.scratch)
}

// appendNumbers appends an array.
func appendNumbers(b []byte, values ...int64) []byte {
	b = append(b, '[')
	for i, v := range values {
		if i > 0 {
			b = append(b, ',')
		}
		b = jsontext.AppendInt(b, v)
	}
	return append(b, ']')
}

func quoted(text string) string {
	return `"` + jsontext.Escape(strings.ToValidUTF8(text, "\uFFFD")) + `"`
}
