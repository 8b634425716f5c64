// Package perfetto reads the track events of Perfetto traces: those of rocprofv3,
// of the ROCm Systems Profiler, our own and any other. Programs reach it through
// sources.Open.
package perfetto

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/internal/wire"
	"github.com/traceconvert/trace-convert/sources/internal/input"
	"github.com/traceconvert/trace-convert/sources/internal/rebuild"
)

const (
	packetTag = wire.Packet<<3 | byte(protowire.BytesType)
	maxPacket = 64 << 20
)

// readTrace emits the events of a trace.
func readTrace(f *input.File, rec *event.Recorder) error {
	rec.BeginInput(event.Input{
		Path: f.Name, Format: "Perfetto trace", Clock: event.BootClock, EmptyHint: "it has no track events, which are all that can be converted",
	})
	file, err := f.Reader()
	if err != nil {
		return err
	}
	defer file.Close()
	r := &reader{Recorder: rec, timeline: rebuild.New(rec, f.Budget), sequences: map[uint64]*sequence{}, ours: isOurs(f.Head)}
	defer r.timeline.Close()
	r.progress = func() error { return rec.Progress(file.Position()) }
	if err := f.Broken(rec.Input, r.readPackets(file, 0)); err != nil {
		return err
	}
	if r.timeline.Forget(); r.hasBegun {
		rec.Input.Lose("slices whose end is cut off", 1)
	}
	return r.timeline.Emit(r.tracks.rows(r.ours))
}

type reader struct {
	packed, unpacked int64 // the sizes of the compressed packets so far
	*event.Recorder
	timeline  *rebuild.Timeline
	ours      bool
	progress  func() error
	sequences map[uint64]*sequence
	clocks    clocks
	tracks    tracks
	json      []byte
	// begun is a slice of ours whose end comes next. Its arguments are gathered.
	begun    rebuild.Part
	hasBegun bool
}

var errMalformed = errors.New("malformed")

// readPackets reads a trace, or one that a packet holds compressed.
func (r *reader) readPackets(from io.Reader, depth int) error {
	in := bufio.NewReaderSize(from, 64<<10)
	var packet []byte
	for n, offset := 0, int64(0); ; n++ {
		tag, err := in.ReadByte()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && tag == 0 { // Omnitrace left a NUL between the parts that it joined
			offset++
			continue
		}
		var size uint64
		if err == nil {
			size, err = binary.ReadUvarint(in)
		}
		if err == nil && (tag != packetTag || size > maxPacket) {
			err = errMalformed
		}
		if err == nil {
			packet = slices.Grow(packet[:0], int(size))[:size]
			_, err = io.ReadFull(in, packet)
		}
		if err == nil {
			err = r.packet(packet, depth)
		}
		if err == nil && n%4096 == 0 {
			err = r.progress()
		}
		switch {
		case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
			return fault.Brokenf("the Perfetto trace is cut short in the packet at byte %s", human.Count(offset))
		case errors.Is(err, errMalformed):
			return fault.Brokenf("the Perfetto trace is damaged in the packet at byte %s", human.Count(offset))
		case err != nil:
			return err
		}
		offset += int64(1 + protowire.SizeBytes(int(size)))
	}
}

// unconverted names the packets that hold times and are not track events.
var unconverted = map[protowire.Number]string{
	1: "bundles of kernel events (ftrace)", 5: "bundles of legacy Chrome events", 52: "native GPU counter packets",
	53: "native GPU render stage packets", 66: "samples of perf",
}

// A packet is the fields that must all be known before any is used.
type packet struct {
	time, clock, sequence, flags                          uint64
	timed                                                 bool
	event, descriptor, interned, defaults, snapshot, more []byte
	isZstd                                                bool
}

func (r *reader) packet(data []byte, depth int) error {
	var p packet
	m := message{rest: data}
	for m.next() {
		switch m.field {
		case wire.Timestamp:
			p.time, p.timed = m.value, true
		case wire.ClockID:
			p.clock = m.value
		case wire.SequenceID:
			p.sequence = m.value
		case wire.SequenceFlags, wire.StateCleared:
			p.flags |= m.value
		case wire.TrackEvent:
			p.event = m.bytes
		case wire.TrackDescriptor:
			p.descriptor = m.bytes
		case wire.InternedData:
			p.interned = m.bytes
		case wire.Defaults:
			p.defaults = m.bytes
		case wire.ClockSnapshot:
			p.snapshot = m.bytes
		case wire.Compressed, wire.ZstdCompressed:
			p.more, p.isZstd = m.bytes, m.field == wire.ZstdCompressed
		default:
			if what, ok := unconverted[m.field]; ok {
				r.Input.Lose(what, 1)
			}
		}
	}
	if m.malformed || p.more != nil && depth > 0 {
		return errMalformed
	}
	if p.more != nil {
		return r.decompress(&p)
	}
	s := r.sequence(&p)
	if err := cmp.Or(s.update(r.Trace, &p), r.snapshot(s, p.snapshot), r.tracks.describe(p.descriptor)); err != nil {
		return err
	}
	time, known := r.clocks.convert(s, &p)
	switch {
	case p.event == nil:
		return nil
	case !known:
		r.Input.Lose("track events with no timestamp or an unknown clock", 1)
		return nil
	case time < 0 && p.time > math.MaxInt64:
		// A writer subtracted from an unsigned time. Such a sample would become the origin.
		r.Input.Lose("track events with a timestamp that has wrapped", 1)
		return nil
	}
	return r.event(s, time, p.event)
}

func (r *reader) decompress(p *packet) error {
	// Perfetto's writers keep these under half a megabyte.
	var content []byte
	var z io.ReadCloser
	var err error
	if p.isZstd {
		var d *zstd.Decoder
		if d, err = zstd.NewReader(bytes.NewReader(p.more), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxPacket)); err == nil {
			z = d.IOReadCloser()
		}
	} else {
		z, err = zlib.NewReader(bytes.NewReader(p.more))
	}
	if err == nil {
		defer z.Close()
		content, err = io.ReadAll(io.LimitReader(z, maxPacket+1))
	}
	if err != nil || len(content) > maxPacket {
		return errMalformed
	}
	r.packed, r.unpacked = r.packed+int64(len(p.more)), r.unpacked+int64(len(content))
	if err := input.CheckExpansion(r.packed, r.unpacked); err != nil {
		return err
	}
	if err = r.readPackets(bytes.NewReader(content), 1); fault.IsBroken(err) {
		return errMalformed // its position means nothing in the file
	}
	return err
}
