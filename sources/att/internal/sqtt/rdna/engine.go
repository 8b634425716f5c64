package rdna

import (
	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
	"github.com/traceconvert/trace-convert/sources/att/internal/sqtt"
)

// This file has the tokens that concern the whole shader engine, not the course of a wave.

// readHeader applies a header token. The trace begins with one, and may repeat it.
func (r *replay) readHeader(word uint64) {
	r.tracedSIMD = bits(13, 14).intOf(word)
	r.tracedCU = bits(15, 17).intOf(word) + arrayStride*bits(19, 19).intOf(word)
	r.operations = operationsOf(r.layout.generation, word)
}

// A reading is the value of the real-time timer at a cycle.
type reading struct{ cycle, ticks int64 }

// readStamp applies a stamp token: a long step of the clock, or a reading of the timer.
func (r *replay) readStamp(word uint64) {
	value := int64(r.layout.stampValue.of(word))
	isRealtime, isLoss := hasBit(word, r.layout.stampRealtimeBit), hasBit(word, 8)
	switch {
	case !isRealtime:
		r.clock += value
		if isLoss {
			r.summary.LostPackets++
			r.applyHeld() // Events stay in the order of time.
			r.out.Event(&sqtt.Event{Time: r.clock, Type: sqtt.PacketLossEvent})
		}
	case !isLoss && value != 0:
		r.addReading(reading{cycle: r.clock, ticks: value})
	}
}

// addReading holds a reading back until the next. gfx12 can send two at once, which are averaged.
func (r *replay) addReading(next reading) {
	last := r.reading
	hasGrown := next.cycle > last.cycle && next.ticks > last.ticks
	if r.layout.generation == 12 && last.ticks != 0 && !hasGrown {
		r.reading = reading{cycle: (last.cycle + next.cycle) / 2, ticks: (last.ticks + next.ticks) / 2}
		return
	}
	r.flushReading()
	r.reading = next
}

func (r *replay) flushReading() {
	if r.reading.ticks != 0 {
		r.out.Realtime(r.reading.cycle, r.reading.ticks)
	}
}

func (r *replay) writeRegister(t token) {
	queue := sqtt.Queue{ME: bits(9, 9).intOf(t.bits), Pipe: bits(7, 8).intOf(t.bits)}
	address, data := uint32(bits(16, 31).of(t.bits)), uint32(t.bits>>32)
	if hasBit(t.bits, 15) {
		r.registers.WriteCompute(queue, address, data)
	} else if change, ok := r.registers.WriteGeneral(t.time, queue, address, data); ok {
		r.out.Event(&change)
	}
}

// queueOf returns the queue of an event or a set-up token.
func queueOf(t token) sqtt.Queue {
	return sqtt.Queue{ME: bits(16, 16).intOf(t.bits), Pipe: bits(14, 15).intOf(t.bits)}
}

// setUp sends a dispatch if the token is the write that launches one.
func (r *replay) setUp(t token) {
	const dispatchInitiator = 2
	if bits(18, 19).of(t.bits) != dispatchInitiator || !hasBit(t.bits, 20) {
		return
	}
	queue := queueOf(t)
	// A dispatch that changes no register is like the queue's last.
	last := &r.dispatches[queue.ME][queue.Pipe]
	if changed, ok := r.registers.TakeDispatch(t.time, queue); ok {
		*last = changed
	}
	dispatch := *last
	dispatch.Time, dispatch.ME, dispatch.Pipe = t.time, queue.ME, queue.Pipe
	r.out.Dispatch(&dispatch)
}

// queueEvent sends the event of an event token, if it is of a type that AMD's decoder reports.
func (r *replay) queueEvent(t token) {
	queue := queueOf(t)
	e := sqtt.Event{Time: t.time, ME: queue.ME, Pipe: queue.Pipe}
	switch bits(18, 23).of(t.bits) {
	case 0x04, 0x06, 0x14, 0x16:
		e.Type = sqtt.CacheFlushEvent
	case 0x07:
		e.Type = sqtt.PartialFlushEvent
	case 0x28:
		e.Type = sqtt.BottomOfPipeEvent
	case 0x36:
		e.Type = sqtt.TraceFlushEvent
	default:
		return
	}
	r.out.Event(&e)
}

// The types of sqtt.Event that only RDNA has.
const (
	didtStallBeginEvent = 12
	didtStallEndEvent   = 13
	gcRinseEvent        = 16
	spmSampleEvent      = 17
)

// miscEvents has the event that each flag of a misc token stands for.
var miscEvents = []struct {
	bit       uint8
	eventType int64
}{
	{bit: 19, eventType: sqtt.SaveContextEvent},
	{bit: 20, eventType: sqtt.StallBeginEvent},
	{bit: 21, eventType: sqtt.StallEndEvent},
	{bit: 22, eventType: didtStallBeginEvent},
	{bit: 23, eventType: didtStallEndEvent},
	{bit: 17, eventType: gcRinseEvent},
	{bit: 16, eventType: spmSampleEvent},
}

func (r *replay) misc(t token) {
	for _, flag := range miscEvents {
		if !hasBit(t.bits, flag.bit) {
			continue
		}
		r.out.Event(&sqtt.Event{Time: t.time, Type: flag.eventType})
		if flag.eventType == sqtt.SaveContextEvent {
			for i := range r.waves {
				r.waves[i].isInTrap = r.waves[i].isInTrap || r.waves[i].isRunning
			}
		}
	}
}

// The flags of shader data, as AMD's decoder has them.
const (
	immediateFlag  = 1
	privilegedFlag = 2
)

func (r *replay) shaderData(t token) {
	if r.layout.generation == 11 && hasBit(t.bits, 14) {
		return // AMD's decoder takes these for invalid.
	}
	value := field{shift: r.layout.shaderValueShift, width: 32}
	data := capture.ShaderData{Unit: r.layout.shaderData.of(t.bits), Time: t.time}
	if t.kind == shortShaderDataToken {
		value.width = 8
		data.Flags = immediateFlag
	}
	data.Value = int64(value.of(t.bits))
	privilege := field{shift: value.shift + value.width, width: 2}
	if r.layout.generation == 12 && privilege.of(t.bits) != 0 {
		data.Flags |= privilegedFlag
	}
	r.out.ShaderData(&data)
}
