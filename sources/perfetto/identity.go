package perfetto

import (
	"slices"

	"github.com/traceconvert/trace-convert/internal/wire"
	"github.com/traceconvert/trace-convert/sources/internal/format"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// identify goes by the processes that the head describes, and by how the file begins.
// Traces are merged by joining their bytes, so a merge begins as its first part does.
func identify(f *input.File) format.Identity {
	id := format.Identity{Family: format.FamilyAMD}
	var opening []byte // the packets up to the first event
	hasEvent := false
	for packets := (message{data: f.Head}); packets.nextOf(wire.Packet); {
		if !hasEvent {
			opening = append(opening, packets.bytes...)
		}
		for m := (message{data: packets.bytes}); m.next(); {
			switch m.number {
			case wire.TrackEvent:
				hasEvent = true
			case wire.TrackDescriptor:
				id.PIDs = appendPIDs(id.PIDs, m.bytes)
			}
		}
	}
	slices.Sort(id.PIDs)
	id.PIDs = slices.Compact(id.PIDs)
	if !hasEvent {
		opening = f.Head
	}
	id.Fingerprints = []format.Fingerprint{format.FingerprintOf("%s", opening)}
	return id
}

// appendPIDs appends the pid of the process or the thread that a TrackDescriptor describes.
func appendPIDs(pids []int64, descriptor []byte) []int64 {
	const processField, threadField, pidField = 3, 4, 1
	for m := (message{data: descriptor}); m.next(); {
		if m.number != processField && m.number != threadField {
			continue
		}
		for owner := (message{data: m.bytes}); owner.nextOf(pidField); {
			pids = append(pids, int64(owner.value))
		}
	}
	return pids
}
