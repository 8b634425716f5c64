// Package waits finds the wait that retires each memory instruction of a wave.
//
// The hardware counts a wave's memory operations that are in flight, and a wait
// blocks until a counter has fallen to some number. The trace does not say which
// executions a wait retired, so the wave is replayed.
package waits

import (
	"slices"

	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
)

// A Link joins a memory instruction to the wait that retires it, by their indexes in the wave.
type Link struct{ Memory, Wait int }

// A Linker links one wave after another, and reuses its memory. The zero value is ready.
type Linker struct {
	links    []Link
	inFlight [counterCount][]int
	retired  []bool // by instruction, since an operation can be in two counters
}

// Links returns a wave's links in the order of their waits. An instruction is the
// Memory of at most one. uses has the use of each instruction. The result is valid
// until the next call.
func (l *Linker) Links(w *capture.Wave, uses []*Use) []Link {
	l.replay(uses)
	agrees := slices.EqualFunc(l.links, w.Waits, func(link Link, listed capture.ListedWait) bool {
		return listed.Wait == w.Instructions[link.Wait].Line && listed.Memory == w.Instructions[link.Memory].Line
	})
	if !agrees && len(w.Waits) > 0 {
		l.followList(w, uses)
	}
	return l.links
}

func (l *Linker) replay(uses []*Use) {
	l.links = l.links[:0]
	l.retired = append(l.retired[:0], make([]bool, len(uses))...)
	for c := range l.inFlight {
		l.inFlight[c] = l.inFlight[c][:0]
	}
	var (
		oldest    [counterCount]int // in each list, the first that is still in flight
		unordered [counterCount]bool
	)
	for i, use := range uses {
		if use == nil {
			continue
		}
		for _, c := range use.raises {
			l.inFlight[c] = append(l.inFlight[c], i)
			unordered[c] = unordered[c] || use.unordered
		}
		for _, limit := range use.limits {
			c := limit.counter
			firstLeft := len(l.inFlight[c]) - limit.left
			if firstLeft <= oldest[c] || unordered[c] && limit.left > 0 {
				continue
			}
			l.retire(l.inFlight[c][oldest[c]:firstLeft], i)
			oldest[c] = firstLeft
			unordered[c] = false
		}
	}
}

func (l *Linker) retire(operations []int, wait int) {
	for _, memory := range operations {
		if !l.retired[memory] {
			l.retired[memory] = true
			l.links = append(l.links, Link{Memory: memory, Wait: wait})
		}
	}
}

// followList believes the decoder where it knows better than the replay. Each
// listed line stands for its oldest execution that is still in flight.
func (l *Linker) followList(w *capture.Wave, uses []*Use) {
	l.links = l.links[:0]
	inFlight := map[int64][]int{}
	list := w.Waits
	for i := range w.Instructions {
		line := w.Instructions[i].Line
		for len(list) > 0 && list[0].Wait == line {
			executions := inFlight[list[0].Memory]
			if len(executions) == 0 {
				break
			}
			l.links = append(l.links, Link{Memory: executions[0], Wait: i})
			inFlight[list[0].Memory] = executions[1:]
			list = list[1:]
		}
		if uses[i] == nil || len(uses[i].limits) == 0 {
			inFlight[line] = append(inFlight[line], i)
		}
	}
}
