package perfetto

import (
	"iter"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/traceconvert/trace-convert/internal/wire"
	"github.com/traceconvert/trace-convert/sources/internal/format"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// identify goes by the processes that the head describes, and by how the file begins.
// Traces are merged by joining their bytes, so a merge begins as its first part does.
func identify(f *input.File) format.Identity {
	const processField, threadField, pidField = 3, 4, 1
	id := format.Identity{Family: format.FamilyAMD}
	var opening []byte // the packets up to the first event
	hasEvent := false
	for packet := range valuesOf(f.Head, wire.Packet) {
		if !hasEvent {
			opening = append(opening, packet...)
		}
		for range valuesOf(packet, wire.TrackEvent) {
			hasEvent = true
		}
		for track := range valuesOf(packet, wire.TrackDescriptor) {
			for owner := range valuesOf(track, processField, threadField) {
				for value := range valuesOf(owner, pidField) {
					pid, _ := protowire.ConsumeVarint(value)
					id.PIDs = append(id.PIDs, int64(pid))
				}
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

// valuesOf yields the encoded values of a message's fields with these numbers, without any
// length before them. It ends at the first field that is cut or malformed.
func valuesOf(message []byte, numbers ...protowire.Number) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := message; len(rest) > 0; {
			number, wireType, size := protowire.ConsumeField(rest)
			if size < 0 {
				return
			}
			_, _, tagSize := protowire.ConsumeTag(rest)
			value := rest[tagSize:size]
			rest = rest[size:]
			if wireType == protowire.BytesType {
				value, _ = protowire.ConsumeBytes(value)
			}
			if slices.Contains(numbers, number) && !yield(value) {
				return
			}
		}
	}
}
