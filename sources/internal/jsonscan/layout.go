package jsonscan

import (
	"encoding/binary"
	"slices"
)

// A Layout steps through objects that are written alike, faster than [Scanner.Object]:
//
//	for m := layout.First(s); m != nil; m = layout.Next(s, m) {
//		switch m.Tag { ... } // each case reads or skips the value
//	}
//
// A writer puts the same bytes between one value and the next again and again: a comma,
// white space, a key and a colon. The layout remembers which such spellings have followed
// each member, so one comparison replaces scanning the space and looking up the key.
// The zero Layout is ready for use. It serves one goroutine, and one object at a time.
type Layout struct {
	start   Member             // precedes the first member
	members map[string]*Member // by spelling
	unusual Member             // stands for each member that is not remembered
}

// A Member is a key as a [Layout] has seen it.
type Member struct {
	Key string
	// Tag is for the caller to note what the key means. It is 0 until then, and may be 0
	// again when the key comes next.
	Tag uint32

	spelling   string // from the end of the value before to the start of this one's
	head, mask uint64 // the spelling's first eight bytes, and which of them it has
	tail       uint64 // its last eight bytes, if it has that many
	lines      int64
	depth      int  // what it adds to the scanner's
	closes     bool // this is no member, but the end of the object

	followers [4]*Member
	oldest    int // the follower to replace
}

// The limits on what a layout remembers.
const (
	maxSpelling = 63
	maxMembers  = 1 << 12
)

// First enters an object, and returns its first member or nil. null counts as an empty object.
func (l *Layout) First(s *Scanner) *Member {
	if s.Peek() != '{' || s.depth == maxDepth {
		s.Object() // passes over null, and reports all else
		return nil
	}
	return l.Next(s, &l.start)
}

// Next moves to the value of the member that follows m, and returns that member or nil.
func (l *Layout) Next(s *Scanner, m *Member) *Member {
	rest := s.buf[s.pos:]
	if len(rest) <= maxSpelling {
		return l.learn(s, m)
	}
	head := binary.LittleEndian.Uint64(rest)
	for _, next := range &m.followers {
		if next == nil {
			break
		}
		n := len(next.spelling)
		if head&next.mask != next.head ||
			n > 8 && binary.LittleEndian.Uint64(rest[n-8:]) != next.tail ||
			n > 16 && string(rest[8:n-8]) != next.spelling[8:n-8] {
			continue
		}
		s.pos += n
		s.lines += next.lines
		s.depth += next.depth
		if next.closes {
			return nil
		}
		return next
	}
	return l.learn(s, m)
}

// learn is Next for a member that has not followed this one lately.
func (l *Layout) learn(s *Scanner, before *Member) *Member {
	offset, pos, lines, depth := s.offset, s.pos, s.lines, s.depth
	strayCommas := s.damage.repairs[strayComma]
	var found bool
	if before == &l.start {
		found = s.Object()
	} else {
		found = s.NextKey()
	}
	var key string
	if found {
		key = string(s.Key())
		s.Peek()
	}
	if s.err != nil {
		return nil
	}
	m := &l.unusual
	isInBuffer := s.offset == offset && s.pos-pos <= maxSpelling
	if isInBuffer && s.damage.repairs[strayComma] == strayCommas { // a repair is counted each time
		m = l.members[string(s.buf[pos:s.pos])]
		if m == nil {
			m = &Member{Key: key, spelling: string(s.buf[pos:s.pos]), lines: s.lines - lines, depth: s.depth - depth, closes: !found}
			l.add(m)
		}
		if !slices.Contains(before.followers[:], m) {
			before.followers[before.oldest] = m
			before.oldest = (before.oldest + 1) % len(before.followers)
		}
	} else {
		*m = Member{Key: key}
	}
	if !found {
		return nil
	}
	return m
}

func (l *Layout) add(m *Member) {
	if l.members == nil || len(l.members) == maxMembers {
		*l = Layout{members: map[string]*Member{}}
	}
	l.members[m.spelling] = m
	var word [8]byte
	n := copy(word[:], m.spelling)
	m.head, m.mask = binary.LittleEndian.Uint64(word[:]), 1<<(8*n)-1
	copy(word[:], m.spelling[len(m.spelling)-n:])
	m.tail = binary.LittleEndian.Uint64(word[:])
}
