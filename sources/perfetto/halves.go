package perfetto

import (
	"slices"

	"github.com/traceconvert/trace-convert/sources/internal/rebuild"
)

// An end closes the innermost open slice of its track, whatever its name. So a half whose
// partner is lost would take another slice's, and must be kept from the timeline. This file
// follows the halves in the file's order to find those.

const (
	lostEnds       = "slices whose end is lost or may be"
	lostBeginnings = "ends of slices whose beginning is lost or may be"
)

// openSlices is the state of one track.
type openSlices struct {
	begun     []beginning // outermost first
	earlyEnds int         // that were written ahead of their beginnings
	latestEnd int64
}

// A beginning is the first half of a slice whose end has not come yet.
type beginning struct {
	ordinal  uint64 // among the trace's beginnings
	sequence *sequence
	gaps     int64 // in that sequence, until then
	isLost   bool  // it has no usable time
	isLate   bool  // a slice that ends after it was written before it
}

// orphans lists the beginnings whose ends are lost, by their ordinals. That shows only after
// they are in the timeline, so a trace that has any is read a second time without them.
type orphans struct {
	known []uint64 // from the first reading, in order
	found []uint64
	count uint64 // of all beginnings so far
}

// gaps returns the number of places so far at which packets of a sequence may be missing.
func (r *reader) gaps(s *sequence) int64 { return r.damage.stretches + s.drops }

func (r *reader) spansGap(b *beginning) bool { return b.gaps != r.gaps(b.sequence) }

// add hands a part to the timeline. It joins the halves of our own slices, which follow each
// other and so are spared the pairing.
func (r *reader) add(s *sequence, p *rebuild.Part) {
	begun := &r.begun
	if r.begunOn != nil {
		if p.Shape == rebuild.End && p.Row == begun.Row && p.Time >= begun.Time {
			begun.Shape, begun.End = rebuild.Complete, p.Time
			begun.Args, begun.Flows = append(begun.Args, p.Args...), append(begun.Flows, p.Flows...)
			r.timeline.Add(begun)
			r.begunOn = nil
			return
		}
		r.addUnjoined(r.begunOn, begun)
		r.begunOn = nil
	}
	if r.ours && p.Shape == rebuild.Begin {
		// The slice keeps the buffers that it has filled, and the next event gets the others.
		r.Args, r.flows = begun.Args, begun.Flows
		*begun, r.begunOn = *p, s
		return
	}
	r.addUnjoined(s, p)
}

// dropBegun leaves out a slice of ours whose end should have come next.
func (r *reader) dropBegun() {
	if r.begunOn != nil {
		r.Input.Lose("slices whose end is cut off", 1)
		r.begunOn = nil
	}
}

func (r *reader) addUnjoined(s *sequence, p *rebuild.Part) {
	open := &r.tracks.list[p.Row].open
	switch {
	case p.Shape == rebuild.Begin && !r.begin(s, open, p.Time):
		r.Input.Lose(lostEnds, 1)
	case p.Shape == rebuild.End && !r.end(s, open, p.Time):
		r.Input.Lose(lostBeginnings, 1)
	default:
		r.timeline.Add(p)
	}
}

// begin notes a beginning, and reports whether it is to be kept.
func (r *reader) begin(s *sequence, open *openSlices, time int64) bool {
	ordinal := r.orphans.count
	r.orphans.count++
	if open.earlyEnds > 0 && time <= open.latestEnd {
		open.earlyEnds--
	} else {
		open.begun = append(open.begun, beginning{ordinal: ordinal, sequence: s, gaps: r.gaps(s), isLate: time < open.latestEnd})
	}
	_, isOrphan := slices.BinarySearch(r.orphans.known, ordinal)
	return !isOrphan
}

// end notes an end, and reports whether it is to be kept.
func (r *reader) end(s *sequence, open *openSlices, time int64) bool {
	b, ok := open.pop()
	switch {
	case ok && (b.isLost || r.spansGap(&b)):
		r.orphan(&b)
		return false
	case !ok && r.gaps(s) > 0:
		return false
	case !ok:
		open.earlyEnds++
	}
	open.latestEnd = max(open.latestEnd, time)
	return true
}

// loseHalf notes an event that has no usable time. If it is half a slice, the other half goes too.
func (r *reader) loseHalf(s *sequence, open *openSlices, shape rebuild.Shape) {
	switch shape {
	case rebuild.Begin:
		open.begun = append(open.begun, beginning{sequence: s, isLost: true})
	case rebuild.End:
		if r.begunOn != nil {
			r.dropBegun()
		} else if b, ok := open.pop(); ok {
			r.orphan(&b)
		}
	}
}

func (open *openSlices) pop() (b beginning, ok bool) {
	last := len(open.begun) - 1
	if last < 0 {
		return beginning{}, false
	}
	b, open.begun = open.begun[last], open.begun[:last]
	return b, true
}

func (r *reader) orphan(b *beginning) {
	if !b.isLost {
		r.orphans.found = append(r.orphans.found, b.ordinal)
	}
}

// finishSlices judges the slices that are open where the trace ends. One that was really
// still running is kept, as a flaw.
func (r *reader) finishSlices(isCut bool) {
	r.dropBegun()
	for _, t := range r.tracks.list {
		for i := range t.open.begun {
			b := &t.open.begun[i]
			if b.isLost || r.spansGap(b) || b.isLate && (isCut || b.gaps > 0) {
				r.orphan(b)
			} else {
				r.Input.Flaw("slices that have no end, and run to the end of the trace")
			}
		}
	}
	slices.Sort(r.orphans.found)
}
