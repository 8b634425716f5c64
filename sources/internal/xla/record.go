package xla

import (
	"strconv"

	"github.com/traceconvert/trace-convert/convert/event"
)

// A Role says what a stat means to us. Most are only arguments.
type Role uint8

// The roles.
const (
	Plain Role = iota
	Correlation
	kernelStat
	copyStat
	fillStat
	memoryStat
	hloOpStat
	hloModuleStat
	tensorFlowOpStat
	stepStat
	groupStat
	roleCount
)

// CorrelationName is the name of the stat that joins a call to its work.
const CorrelationName = "correlation_id"

// roles are by the name of a stat, which in JSON is an argument.
var roles = map[string]Role{
	CorrelationName:         Correlation,
	"kernel_details":        kernelStat,
	"memcpy_details":        copyStat,
	"Memset_details":        fillStat,
	"memalloc_details":      memoryStat,
	"MemFree_details":       memoryStat,
	"mem_residency_details": memoryStat,
	"hlo_op":                hloOpStat,
	"hlo_module":            hloModuleStat,
	"tf_op":                 tensorFlowOpStat,
	"level 0":               tensorFlowOpStat,
	"step_num":              stepStat,  // marks a host event as a step
	"group_id":              groupStat, // the step of an event, in a profile whose events have been grouped
}

// RoleOf returns the role of the stat with this name.
func RoleOf(stat string) Role { return roles[stat] }

// StaysArgument reports whether the event does not state the stat in another way. The details
// of a call are left out too, since the profiler prints them from the wrong memory.
func (r Role) StaysArgument() bool {
	return r != Correlation && r != kernelStat && r != copyStat && r != fillStat
}

// A Record is one event of a line.
type Record struct {
	// Event has the track, the times and the name as recorded. Its [Line] sets the rest.
	event.Event
	stats    [roleCount]string
	has      [roleCount]bool
	integers [roleCount]int64 // of the stats that are not text
}

// SetStat notes a stat's value. The first of a role counts.
func (r *Record) SetStat(role Role, value string) {
	if !r.has[role] {
		r.stats[role], r.has[role] = value, true
	}
}

// SetIntegerStat is [Record.SetStat] for a value that is stored as a number.
func (r *Record) SetIntegerStat(role Role, value int64) {
	if !r.has[role] {
		r.integers[role], r.has[role] = value, true
	}
}

// integer returns a stat as a number, or 0.
func (r *Record) integer(role Role) int64 {
	if r.stats[role] == "" {
		return r.integers[role]
	}
	n, _ := strconv.ParseInt(r.stats[role], 10, 64)
	return n
}
