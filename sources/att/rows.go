package att

import (
	"fmt"
	"path/filepath"

	"github.com/traceconvert/trace-convert/convert/event"
)

// A slotRow is one of the rows of a wave slot, in the order in which they are shown.
type slotRow int

const (
	waveRow slotRow = iota
	stateRow
	instructionRow
	markerRow
	shaderDataRow
	slotRows
)

var slotRowNames = [slotRows]string{"waves", "states", "instructions", "markers", "shader data"}

// The groups that are not a piece of hardware.
const (
	occupancyGroup = "Occupancy"
	countersGroup  = "SQ"
)

// rows lays out a dispatch: the traced slots, their pipes, the counters,
// and then all other compute units.
type rows struct {
	trace   *event.Trace
	process event.ProcessID
	unit    string // of time, if it is not what viewers say
	slots   map[slotKey]event.TrackID
	traced  map[event.Unit]int64 // the first tid of each slot
}

type slotKey struct {
	event.Unit
	row slotRow
}

func newRows(rec *event.Recorder, inCycles bool) rows {
	r := rows{trace: rec.Trace, slots: map[slotKey]event.TrackID{}, traced: map[event.Unit]int64{}}
	name := filepath.Base(rec.Input.Path)
	if inCycles {
		r.unit = "1 ns = 1 cycle"
		name += " (" + r.unit + ")"
	}
	r.process = rec.AddProcess(int64(len(rec.Processes)+1), name)
	return r
}

func engineUnit(engine int) event.Unit {
	return event.Unit{Engine: engine, CU: event.NoUnit, SIMD: event.NoUnit, Slot: event.NoUnit}
}

func computeUnit(engine, cu int) event.Unit {
	u := engineUnit(engine)
	u.CU = cu
	return u
}

func (r *rows) group(label string) event.GroupID { return r.trace.Group(r.process, label) }

func (r *rows) computeUnit(u event.Unit) event.GroupID {
	return r.group(fmt.Sprintf("SE%d CU%d", u.Engine, u.CU))
}

// markTraced says that a slot has instructions. Its rows are then threads, which every
// viewer shows first.
func (r *rows) markTraced(u event.Unit) {
	const firstTID = 1000 // clear of the pids
	if _, known := r.traced[u]; !known {
		r.traced[u] = firstTID + int64(len(r.traced)*int(slotRows))
	}
}

// orderGroups adds the groups that remain, since they are shown in the order of their adding.
func (r *rows) orderGroups(units []event.Unit) {
	r.group(occupancyGroup)
	r.group(countersGroup)
	for _, u := range units {
		r.computeUnit(u)
	}
}

// track returns the row that shows a piece of hardware.
func (r *rows) track(g event.GroupID, role event.Role, name string, u event.Unit, order int) event.TrackID {
	id := r.trace.GroupTrack(g, role, name)
	r.trace.Tracks[id].Unit, r.trace.Tracks[id].ID = &u, int64(order)
	return id
}

func (r *rows) slot(u event.Unit, row slotRow) event.TrackID {
	const maxSlots = 64
	id, ok := r.slots[slotKey{u, row}]
	if ok {
		return id
	}
	unit, name := u, fmt.Sprintf("SIMD%d slot %d %s", u.SIMD, u.Slot, slotRowNames[row])
	if tid, isTraced := r.traced[u]; isTraced {
		id = r.trace.Thread(r.process, tid+int64(row))
		r.trace.Tracks[id].Unit, r.trace.Tracks[id].Name = &unit, r.trace.Intern(fmt.Sprintf("SE%d CU%d %s", u.Engine, u.CU, name))
	} else {
		id = r.track(r.computeUnit(u), event.OtherTrack, name, u, (u.SIMD*maxSlots+u.Slot)*int(slotRows)+int(row))
	}
	r.slots[slotKey{u, row}] = id
	return id
}
