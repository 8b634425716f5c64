package gfx9

import (
	"slices"

	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
	"github.com/traceconvert/trace-convert/sources/att/internal/sqtt"
)

// The hardware's classes that do more than give a record its type.
const (
	// setPCClass is s_setpc or s_swappc. A new-PC token says where it leads.
	setPCClass = 7
	trapClass  = 29
	// firstReplayClass begins the classes that repeat a memory instruction after a page fault.
	firstReplayClass = 19
)

// classes describes each of the hardware's classes. Those left out are no instructions.
var classes = [32]struct {
	class capture.Class
	// lag is the cycles by which the class token follows an issue that takes no extra time.
	lag int64
}{
	0:          {class: capture.ScalarMemory, lag: 5}, // read
	16:         {class: capture.ScalarMemory, lag: 5}, // write
	1:          {class: capture.ScalarALU, lag: 5},
	17:         {class: capture.ScalarALU, lag: 5}, // 64 bits
	2:          {class: capture.VectorMemory},      // read
	3:          {class: capture.VectorMemory},      // write
	4:          {class: capture.FlatMemory},        // write
	14:         {class: capture.FlatMemory},        // read
	5:          {class: capture.VectorALU, lag: 2},
	18:         {class: capture.VectorALU, lag: 2}, // 64 bits
	28:         {class: capture.VectorALU, lag: 2}, // matrix
	6:          {class: capture.LocalMemory, lag: 1},
	12:         {class: capture.Jump, lag: 1},
	13:         {class: capture.Next, lag: 1},
	15:         {class: capture.Message, lag: 1},
	setPCClass: {class: capture.ScalarALU},
	trapClass:  {class: capture.ContextSwitch},
}

// replayedClasses has the class that each class from firstReplayClass on repeats.
var replayedClasses = [...]int{0, 16, 2, 3, 4, 14}

// A packedReplay says that a packed record lasted until the end of its replay.
type packedReplay struct {
	number int
	end    int64
}

// discardWaiting removes the waiting record, whose class says that it is no instruction.
func (w *wave) discardWaiting(time, class int64) {
	number := w.packed.Instructions() + w.waiting
	if i := int(class - firstReplayClass); i >= 0 && i < len(replayedClasses) {
		w.replayLatest(replayedClasses[i], number, time+quantum)
	}
	w.Instructions = slices.Delete(w.Instructions, w.waiting, w.waiting+1)
	w.anchors.removeRecord(number)
}

// replayLatest charges the replay that has a number to the latest record of a class,
// unless that is the record just before it.
func (w *wave) replayLatest(class, replayNumber int, end int64) {
	number := w.latestOfClass[class] - 1
	w.latestOfClass[class] = 0
	if number < 0 || number > replayNumber-2 {
		return
	}
	if index := number - w.packed.Instructions(); index >= 0 {
		stallUntil(&w.Instructions[index], end)
	} else {
		w.packedReplays = append(w.packedReplays, packedReplay{number: number, end: end})
	}
}

// stallUntil stretches a record to an end, and counts the gain as stall.
func stallUntil(in *capture.Instruction, end int64) {
	gain := max(0, end-sqtt.EndOf(in))
	in.Duration += gain
	in.Stall += gain
}
