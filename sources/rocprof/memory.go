package rocprof

import (
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/spill"
)

// An allocation is the call that got or gave back some memory.
type allocation struct {
	span
	memoryOperation
	agent, bytes int64
	// address is the queue for scratch memory, which has one block per queue.
	address int64
}

type memoryOperation struct{ frees, scratch, virtual bool }

// parseMemoryOperation takes any form's words, such as MEMORY_ALLOCATION_VMEM_FREE.
func parseMemoryOperation(words string) memoryOperation {
	has := func(word string) bool { return strings.Contains(words, word) }
	return memoryOperation{has("FREE") || has("RECLAIM"), has("SCRATCH"), has("VMEM") || has("VIRTUAL")}
}

func (o memoryOperation) name() string {
	verb := "Allocate"
	if o.frees {
		verb = "Free"
	}
	switch {
	case o.scratch:
		return verb + " scratch"
	case o.virtual:
		return verb + " virtual"
	}
	return verb
}

// memoryInUse draws allocations and counts their bytes. A release states neither
// its size nor its agent, so it is matched to its allocation in time order.
type memoryInUse struct {
	*process
	changes *spill.Sorter[allocation]
}

func newMemoryInUse(p *process) *memoryInUse {
	return &memoryInUse{p, spill.New(p.env.Budget, func(a *allocation) spill.Key {
		// An address can be handed out again before the call that frees it returns.
		if a.frees {
			return spill.Key{Hi: spill.Signed(a.start), Lo: 1}
		}
		return spill.Key{Hi: spill.Signed(a.end)}
	})}
}

type block struct {
	scratchOf int64 // the agent, or absent
	address   int64
}

func (m *memoryInUse) emit() error {
	live := map[block]allocation{}
	for a, _ := m.changes.Next(); a != nil; a, _ = m.changes.Next() {
		key := block{absent, a.address}
		if a.scratch {
			key.scratchOf = a.agent
		}
		before, isLive := live[key]
		if isLive {
			delete(live, key)
			m.count(&before, a.end, -1)
		}
		switch {
		case !a.frees:
			live[key] = *a
			m.count(a, a.end, +1)
		case isLive:
			a.agent, a.bytes = before.agent, before.bytes
		case !a.scratch:
			a.agent, a.bytes = absent, absent
		}
		m.draw(a)
	}
	return m.changes.Close()
}

func (m *memoryInUse) draw(a *allocation) {
	e := event.Event{Kind: event.Other, Name: m.Intern(a.name()), Track: m.row(m.places.Get(a.agent), event.OtherTrack, "Allocations")}
	if a.scratch {
		m.optional(m.Keys.Queue, a.address)
	} else {
		m.Args.Hex(m.Address, uint64(a.address))
	}
	if a.bytes > 0 {
		e.Value, e.Flags = float64(a.bytes), event.Sized
	}
	m.process.emit(a.span, e)
}

func (m *memoryInUse) count(a *allocation, time int64, sign float64) {
	if a.bytes <= 0 || time == 0 {
		return
	}
	at, name := m.places.Get(a.agent), "Device memory in use (bytes)"
	if a.scratch {
		name = "Scratch memory in use (bytes)"
	} else if at.group == 0 {
		name = "Host memory in use (bytes)"
	}
	m.Emit(event.Event{
		Kind: event.Counter, Name: m.Intern(name), Track: m.row(at, event.CounterTrack, name),
		Start: time, End: time, Value: sign * float64(a.bytes), Flags: event.Delta,
	})
}
