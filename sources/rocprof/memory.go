package rocprof

import (
	"bytes"
	"math"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/memo"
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
func parseMemoryOperation(words ...[]byte) (o memoryOperation) {
	for _, word := range words {
		has := func(part string) bool { return bytes.Contains(word, []byte(part)) }
		o.frees = o.frees || has("FREE") || has("RECLAIM")
		o.scratch = o.scratch || has("SCRATCH")
		o.virtual = o.virtual || has("VMEM") || has("VIRTUAL")
	}
	return o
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

// order returns the key by which allocations are matched to their releases. An address
// can be handed out again before the call that frees it returns, so a release counts
// from its start, and an allocation from its end. At equal times the allocation is first.
func (a *allocation) order() int64 {
	time, tie := a.end, int64(0)
	if a.frees {
		time, tie = a.start, 1
	}
	return 2*min(max(time, math.MinInt64/2), math.MaxInt64/2) + tie
}

// addAllocation keeps an allocation or a release for emitAllocations.
func (p *process) addAllocation(a *allocation) { p.allocations.add(a.order(), a, nil) }

// A memoryBlock identifies what an allocation got.
type memoryBlock struct {
	scratchOf int64 // the agent, or absent
	address   int64
}

func (a *allocation) block() memoryBlock {
	if a.scratch {
		return memoryBlock{scratchOf: a.agent, address: a.address}
	}
	return memoryBlock{scratchOf: absent, address: a.address}
}

// emitAllocations draws allocations and counts the bytes in use. A release states neither
// its size nor its agent, so it is matched to its allocation in time order.
func (p *process) emitAllocations() error {
	const progressInterval = 1 << 14
	live := map[memoryBlock]allocation{}
	names := memo.New(func(o memoryOperation) event.StringID { return p.Intern(o.name()) })
	for n := 1; p.allocations.nextKey() != noKey; n++ {
		if n%progressInterval == 0 {
			if err := p.Progress(0, 0); err != nil {
				return err
			}
		}
		a := *p.allocations.take(p.allocations.nextKey())
		block := a.block()
		earlier, isLive := live[block]
		if isLive {
			delete(live, block)
			p.emitBytesInUse(&earlier, a.end, -1)
		}
		switch {
		case !a.frees:
			live[block] = a
			p.emitBytesInUse(&a, a.end, +1)
		case isLive:
			a.agent, a.bytes = earlier.agent, earlier.bytes
		case !a.scratch:
			a.agent, a.bytes = absent, absent
		}
		p.emitAllocation(&a, names.Get(a.memoryOperation))
	}
	return p.allocations.close()
}

func (p *process) emitAllocation(a *allocation, name event.StringID) {
	e := event.Event{Kind: event.Other, Name: name, Track: p.trackAt(p.places.Get(a.agent), event.OtherTrack, p.names.allocations)}
	if a.scratch {
		p.addIfPresent(p.keys.Queue, a.address)
	} else {
		p.Args.Hex(p.keys.Address, uint64(a.address))
	}
	if a.bytes > 0 {
		e.Value, e.Flags = float64(a.bytes), event.Sized
	}
	p.emit(a.span, e)
}

// emitBytesInUse adds an allocation's bytes to its agent's counter, or takes them off.
func (p *process) emitBytesInUse(a *allocation, time int64, sign float64) {
	if a.bytes <= 0 || time <= 0 || a.end <= 0 { // what was never added is not taken off
		return
	}
	at := p.places.Get(a.agent)
	name := p.names.deviceMemory
	switch {
	case a.scratch:
		name = p.names.scratchMemory
	case at.group == 0:
		name = p.names.hostMemory
	}
	p.Emit(event.Event{
		Kind:  event.Counter,
		Flags: event.Delta,
		Name:  name,
		Track: p.trackAt(at, event.CounterTrack, name),
		Start: time,
		End:   time,
		Value: sign * float64(a.bytes),
	})
}
