package perfetto

import (
	"fmt"

	"github.com/traceconvert/trace-convert/internal/wire"
)

// bookkeeping lists the payloads of a packet that record nothing that the program did.
// Leaving out any other is a loss, with or without a timestamp, as a bundle has its times inside.
var bookkeeping = map[fieldNumber]bool{
	2:   true, // process_tree
	4:   true, // inode_file_map
	34:  true, // ftrace_stats
	36:  true, // synchronization_marker
	43:  true, // process_descriptor
	44:  true, // thread_descriptor
	45:  true, // system_info
	47:  true, // packages_list
	48:  true, // chrome_benchmark_metadata
	51:  true, // chrome_metadata
	61:  true, // module_symbols
	64:  true, // deobfuscation_mapping
	67:  true, // cpu_info
	69:  true, // service_event
	72:  true, // extension_descriptor
	78:  true, // ui_state
	82:  true, // translation_table
	89:  true, // trace_uuid
	90:  true, // track_event_range_of_interest
	107: true, // remote_clock_sync
	122: true, // generic_kernel_process_tree
	124: true, // trace_provenance
	126: true, // trace_attributes
	128: true, // gpu_info
	130: true, // interrupt_info
}

// payloadNames has words for the commoner payloads that are left out.
var payloadNames = map[fieldNumber]string{
	1: "bundles of kernel events (ftrace)", 5: "bundles of legacy Chrome events", 7: "packets of system statistics",
	9: "packets of process statistics", 37: "heap profiles", 52: "native GPU counter packets", 53: "native GPU render stage packets",
	54: "packets of stack samples", 63: "GPU log packets", 66: "samples of perf", 71: "GPU memory packets", 129: "GPU frequency packets",
}

// packetState is the rarer fields of a packet, which must all be known before any is used.
type packetState struct {
	descriptor, interned, defaults, snapshot, compressed []byte
	isZstd                                               bool
}

// decodeState also accounts for the payloads that are not converted.
func (r *reader) decodeState(data []byte) (state packetState) {
	for m := (message{data: data}); m.next(); {
		if m.bytes == nil {
			continue
		}
		switch m.number {
		case wire.TrackDescriptor:
			state.descriptor = m.bytes
		case wire.InternedData:
			state.interned = m.bytes
		case wire.Defaults:
			state.defaults = m.bytes
		case wire.ClockSnapshot:
			state.snapshot = m.bytes
		case wire.Compressed, wire.ZstdCompressed:
			state.compressed, state.isZstd = m.bytes, m.number == wire.ZstdCompressed
		case wire.TraceConfig:
			r.session = session{number: r.session.number + 1}
		case wire.TraceStats:
			r.takeStats(m.bytes)
		case wire.TrackEvent:
		default:
			r.leaveOut(m.number)
		}
	}
	return state
}

func (r *reader) leaveOut(payload fieldNumber) {
	if what, ok := payloadNames[payload]; ok {
		r.Input.Lose(what, 1)
	} else if !bookkeeping[payload] {
		r.Input.Lose(fmt.Sprintf("packets of type %d", payload), 1)
	}
}

// A session is one recording, which begins with its configuration. The Systems Profiler
// joins those of several ranks into one file, and each uses the same sequence ids.
type session struct {
	number int
	// These are what its statistics have reported so far.
	droppedChunks, packetLosses int64
}

// takeStats passes on what the recorder says that it dropped. Each report repeats those before.
func (r *reader) takeStats(data []byte) {
	var chunks, losses int64
	for m := (message{data: data}); m.next(); {
		switch m.number {
		case wire.ChunksRefused:
			chunks += int64(uint32(m.value))
		case wire.InvalidPackets:
			losses += int64(uint32(m.value))
		case wire.BufferStats:
			for buffer := (message{data: m.bytes}); buffer.next(); {
				switch buffer.number {
				case wire.ChunksOverwritten, wire.ChunksDiscarded:
					chunks += int64(uint32(buffer.value))
				case wire.WriterPacketLoss:
					losses += int64(uint32(buffer.value))
				}
			}
		}
	}
	s := &r.session
	r.Input.Lose("chunks of packets that did not fit the profiler's buffer", max(chunks-s.droppedChunks, 0))
	r.Input.Lose("losses of packets that the profiler counted", max(losses-s.packetLosses, 0))
	s.droppedChunks, s.packetLosses = max(chunks, s.droppedChunks), max(losses, s.packetLosses)
}

// noteDrop passes on a packet's notice that those before it were dropped. The first packet
// of every sequence has that notice too, and there it means nothing.
func (r *reader) noteDrop(s *sequence, p *packet) {
	if p.followsDrop && !p.isFirst && s.isStarted && s.session == r.session.number {
		r.Input.Lose("runs of packets that the profiler dropped", 1)
		s.drops++
		r.dropBegun()
	}
}
