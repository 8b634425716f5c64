package att

import (
	"fmt"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
)

func (d *dispatch) emitHardwareEvents() error {
	return d.eachHardwareEvent(func(h *hardwareEvent) {
		track := d.rows.track(d.rows.group(occupancyGroup), event.OtherTrack, fmt.Sprintf("SE%d events", h.engine), engineUnit(h.engine), h.engine)
		d.Args.JSON(d.Intern(dialect.Record), h.record)
		e := event.Event{Kind: event.Other, Flags: event.Mark, Track: track, Name: d.Intern(h.name), Domain: d.Intern(dialect.HardwareEvent)}
		if d.emitSlice(e, h.engine, h.time, h.time); h.name == eventNames[packetLoss] {
			d.Input.Lose("stretches of the trace that the hardware lost", 1)
		}
	})
}

const packetLoss = 6

var eventNames = []string{
	"event", "partial flush", "bottom of pipe", "save context", "dispatch end", "cache flush", "packet loss",
	"code object load", "code object unload", "trace stall begin", "trace stall end", "trace flush",
	"DIDT stall begin", "DIDT stall end", "cluster barrier", "event 15", "GC rinse", "SPM sample",
}
