package perfetto

import (
	"bytes"
	"errors"
	"io"

	"github.com/traceconvert/trace-convert/internal/human"
)

// isDamaged reports whether the packet in these unread bytes must be skipped. If it is
// malformed, its length may be wrong too. If a run of NULs begins within it, so may its
// last value.
func (s *splitter) isDamaged(start, stop int) bool {
	endsInRun := s.has(stop+2) && s.unread[stop-1] == 0 && s.unread[stop] == 0 && s.unread[stop+1] == 0
	return endsInRun || evidenceOf(s.unread[start:stop]) == notPacket
}

// skipDamage moves from a damaged packet to the next run of good ones, and reports whether
// there is one. Each byte is tried once, in constant time.
func (s *splitter) skipDamage() bool {
	const lookAhead = 2 << 20 // holds a few of the largest compressed packets
	for s.has(2) {
		next := bytes.IndexByte(s.unread[1:], packetTag)
		if next < 0 {
			s.discard(len(s.unread) - 1)
			continue
		}
		s.discard(1 + next)
		isLast := !s.has(lookAhead+1) && errors.Is(s.readErr, io.EOF)
		if startsPackets(s.unread[:min(len(s.unread), lookAhead)], isLast) {
			return true
		}
	}
	return false
}

// damage sums up the stretches of a trace that salvage has skipped.
type damage struct {
	stretches, bytes int64
	firstOffset, end int64
}

// skipped notes a damaged stretch. It may have held packets of any sequence.
func (r *reader) skipped(offset, length int64) {
	if r.damage.stretches == 0 {
		r.damage.firstOffset = offset
	}
	if r.damage.stretches == 0 || offset != r.damage.end {
		r.damage.stretches++
	}
	r.damage.bytes += length
	r.damage.end = offset + length
	r.dropBegun()
}

func (r *reader) reportDamage() {
	if d := r.damage; d.stretches > 0 {
		r.Input.Warn("the Perfetto trace is damaged, first in the packet at byte %s; %s bytes are skipped, and the packets around them are kept",
			human.Count(d.firstOffset), human.Count(d.bytes))
		r.Input.Lose("damaged stretches of packets", d.stretches)
	}
}

// nulRun is more NULs than any writer puts into text.
var nulRun = make([]byte, 8)

// checkText notices a lost block that lies wholly within a string.
func (r *reader) checkText(text []byte) []byte {
	if bytes.Contains(text, nulRun) {
		r.Input.Flaw("strings that hold a run of NUL bytes")
	}
	return text
}
