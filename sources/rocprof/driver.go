package rocprof

import (
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
)

// A driverKind is a kind of event of the kernel driver, KFD.
type driverKind uint8

const (
	notFromDriver driverKind = iota
	pageMigration
	pageFault
	queueEviction
	pageUnmapping
	droppedEvents
)

// driverKindNames follow "KFD_" in the category of an event with a start and an end, and
// "KFD_EVENT_" in that of a single one.
var driverKindNames = [...]string{
	pageMigration: "PAGE_MIGRATE",
	pageFault:     "PAGE_FAULT",
	queueEviction: "QUEUE",
	pageUnmapping: "UNMAP_FROM_GPU",
	droppedEvents: "DROPPED_EVENTS",
}

func driverKindOf(category string) driverKind {
	name, isKFD := strings.CutPrefix(strings.TrimPrefix(strings.ToUpper(category), "ROCM_"), "KFD_")
	name = strings.TrimPrefix(name, "EVENT_")
	for kind, known := range driverKindNames {
		if isKFD && name == known {
			return driverKind(kind)
		}
	}
	return notFromDriver
}

// A driverEvent is something that the driver did for the process. What it lacks is absent.
type driverEvent struct {
	span
	kind           driverKind
	category, name event.StringID

	agent, from, to     int64
	address, endAddress int64
	bytes               int64
	errorCode           int64
	count               int64 // of dropped events
}

var blankDriverEvent = driverEvent{
	agent: absent, from: absent, to: absent, address: absent, endAddress: absent, bytes: absent, errorCode: absent, count: absent,
}

// field returns where the value of a key belongs, or nil. JSON and rocpd spell them almost alike.
func (d *driverEvent) field(key []byte) *int64 {
	switch string(key) {
	case "agent_id", "agent":
		return &d.agent
	case "src_agent_id", "src_agent":
		return &d.from
	case "dst_agent_id", "dst_agent":
		return &d.to
	case "address", "start_address":
		return &d.address
	case "end_address":
		return &d.endAddress
	case "error_code":
		return &d.errorCode
	case "count":
		return &d.count
	}
	return nil
}

// emitDriverEvent draws an event on the GPU that it concerns.
func (p *process) emitDriverEvent(d *driverEvent) {
	if d.kind == droppedEvents {
		p.Input.Lose("events that the GPU driver says it dropped", max(d.count, 1))
		return
	}
	at := p.placeOfDriverEvent(d)
	e := event.Event{Kind: event.Migration, Name: d.name}
	var row string
	switch d.kind {
	case pageMigration:
		row = "Unified memory"
	case pageFault:
		row = "Page faults"
	default:
		row = "Driver events"
		e.Kind, e.Domain = event.Other, d.category
	}
	e.Track = p.trackAt(at, event.OtherTrack, p.Intern(row))
	p.addIfPresent(p.keys.Device, at.device)
	if d.kind == pageMigration {
		p.addMigrationEnds(d)
	}
	if d.address != absent {
		p.Args.Hex(p.keys.Address, uint64(d.address))
	}
	if d.errorCode != absent && d.errorCode != 0 {
		p.Args.Int(p.Intern("error code"), d.errorCode)
	}
	// The single event that ends a migration repeats the range of the one that began it.
	if bytes := d.size(); bytes > 0 && !strings.HasSuffix(p.Strings[d.name], "MIGRATE_END") {
		e.Value, e.Flags = float64(bytes), event.Sized
	}
	p.emit(d.span, e)
}

func (d *driverEvent) size() int64 {
	if d.bytes == absent && d.address != absent && d.endAddress != absent {
		return d.endAddress - d.address
	}
	return d.bytes
}

// placeOfDriverEvent prefers the GPU that pages move to, then the one that they leave.
func (p *process) placeOfDriverEvent(d *driverEvent) place {
	for _, id := range []int64{d.to, d.from, d.agent} {
		if at := p.places.Get(id); at.group != 0 {
			return at
		}
	}
	return onHost
}

func (p *process) addMigrationEnds(d *driverEvent) {
	if d.from == absent || d.to == absent {
		return
	}
	from, to := p.places.Get(d.from), p.places.Get(d.to)
	switch {
	case from.group == 0 && to.group != 0:
		p.Args.Name(p.keys.Direction, p.Intern("HtoD"))
	case from.group != 0 && to.group == 0:
		p.Args.Name(p.keys.Direction, p.Intern("DtoH"))
	case from.group != 0:
		p.Args.Name(p.keys.Direction, p.Intern("DtoD"))
		p.addIfPresent(p.keys.FromDevice, from.device)
		p.addIfPresent(p.keys.ToDevice, to.device)
	}
}
