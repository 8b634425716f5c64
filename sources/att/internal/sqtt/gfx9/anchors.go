package gfx9

import (
	"cmp"
	"slices"

	"github.com/traceconvert/trace-convert/sources/att/internal/sqtt"
)

// An anchorList has the anchors of a wave in order, at most one for each record.
type anchorList struct {
	list []sqtt.Anchor
	// unfilled counts the anchors that await their address. They are the last of the list.
	unfilled int
}

// setEntry makes the entry of a wave its only anchor. An unknown entry makes none.
func (a *anchorList) setEntry(entry sqtt.PC) {
	*a = anchorList{list: a.list[:0]}
	if entry != (sqtt.PC{}) {
		a.list = append(a.list, sqtt.Anchor{PC: entry, IsKnown: true})
	}
}

// expect says that a jump leads to the record of a number, unless its address has come already.
func (a *anchorList) expect(number int) {
	if last := len(a.list) - 1; last < 0 || a.list[last].Index < number {
		a.list = append(a.list, sqtt.Anchor{Index: number})
		a.unfilled++
	}
}

// expectAnew is expect for the next record after a trap, whose handler may return anywhere.
func (a *anchorList) expectAnew(next int) {
	if i, isFound := a.find(next); isFound {
		a.remove(i)
	}
	a.expect(next)
}

// fill gives an address to the earliest anchor that awaits one, or else to the next record.
// A wave without any anchor ignores it.
func (a *anchorList) fill(next int, pc sqtt.PC) {
	if len(a.list) == 0 {
		return
	}
	if a.unfilled == 0 {
		a.expectAnew(next)
	}
	anchor := &a.list[len(a.list)-a.unfilled]
	anchor.PC, anchor.IsKnown = pc, true
	a.unfilled--
}

// passOn moves the anchor of a record that is no instruction to the next, unless that has its own.
func (a *anchorList) passOn(number int) {
	i, isFound := a.find(number)
	switch {
	case !isFound:
	case i+1 < len(a.list) && a.list[i+1].Index == number+1:
		a.remove(i)
	default:
		a.list[i].Index++
	}
}

// removeRecord renumbers the anchors after the removal of a record.
func (a *anchorList) removeRecord(number int) {
	a.passOn(number)
	for i := len(a.list) - 1; i >= 0 && a.list[i].Index > number; i-- {
		a.list[i].Index--
	}
}

func (a *anchorList) find(number int) (int, bool) {
	return slices.BinarySearchFunc(a.list, number, func(anchor sqtt.Anchor, number int) int {
		return cmp.Compare(anchor.Index, number)
	})
}

func (a *anchorList) remove(i int) {
	if !a.list[i].IsKnown {
		a.unfilled--
	}
	a.list = slices.Delete(a.list, i, i+1)
}
