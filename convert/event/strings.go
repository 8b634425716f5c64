package event

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// A StringID is an index into [Trace.Strings]. Zero is the empty string.
type StringID uint32

// Intern returns the id of s, adding it to the table if it is new. Invalid
// UTF-8 and NUL, which break JSON readers and viewers, become U+FFFD.
func (t *Trace) Intern(s string) StringID {
	if id, ok := t.stringIDs[s]; ok {
		return id
	}
	s = clean(s)
	id, ok := t.stringIDs[s]
	if !ok {
		id = StringID(len(t.Strings))
		t.Strings = append(t.Strings, s)
		t.stringIDs[s] = id
	}
	return id
}

// InternBytes is Intern for text in a buffer. It allocates only for a new string.
func (t *Trace) InternBytes(b []byte) StringID {
	if id, ok := t.stringIDs[string(b)]; ok {
		return id
	}
	return t.Intern(string(b))
}

// InternDetailed returns the id of the name "base (detail)", or of base if detail is
// empty, and notes its base. Statistics sum copies and fills by their base, as in
// "Memcpy HtoD (Pinned -> Device)".
func (t *Trace) InternDetailed(base, detail string) StringID {
	if detail == "" {
		return t.Intern(base)
	}
	id := t.Intern(base + " (" + detail + ")")
	t.baseNames[id] = t.Intern(base)
	return id
}

// BaseName returns a name without the detail that [Trace.InternDetailed] gave it.
func (t *Trace) BaseName(name StringID) StringID {
	if base, ok := t.baseNames[name]; ok {
		return base
	}
	return name
}

const replacement = "\uFFFD"

func clean(s string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(s, replacement), "\x00", replacement)
}

func isClean(b []byte) bool { return utf8.Valid(b) && bytes.IndexByte(b, 0) < 0 }
