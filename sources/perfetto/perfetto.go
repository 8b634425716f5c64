// Package perfetto reads the track events of Perfetto traces: those of rocprofv3,
// of the ROCm Systems Profiler, our own and any other. Programs reach it through
// sources.Open.
//
// A trace is cut into chunks of packets, which are decoded on all cores. Interned
// strings, defaults and clocks depend on the packets before, so they are resolved in order.
package perfetto

import (
	"cmp"
	"errors"
	"io"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/memo"
	"github.com/traceconvert/trace-convert/internal/parallel"
	"github.com/traceconvert/trace-convert/internal/spill"
	"github.com/traceconvert/trace-convert/internal/wire"
	"github.com/traceconvert/trace-convert/sources/internal/input"
	"github.com/traceconvert/trace-convert/sources/internal/rebuild"
)

// readTrace emits the events of a trace.
func readTrace(f *input.File, rec *event.Recorder) error {
	rec.BeginInput(event.Input{
		Path: f.Name, Format: "Perfetto trace", Clock: event.BootClock, EmptyHint: "it has no track events, which are all that can be converted",
	})
	rec.Input.KeepsTimes = isOurs(f.Head)
	file, err := f.Reader()
	if err != nil {
		return err
	}
	defer file.Close()
	r := newReader(rec, f.Budget, isOurs(f.Head))
	defer r.timeline.Close()
	r.position = file.Position
	if err := f.Broken(rec.Input, r.readPackets(file)); err != nil {
		return err
	}
	return r.emit()
}

// A reader takes the decoded packets of one trace, in order.
type reader struct {
	*event.Recorder
	timeline  *rebuild.Timeline
	ours      bool
	chunkSize int
	position  func() (done, total int64)
	sequences *memo.Memo[uint64, *sequence]
	clocks    clocks
	tracks    tracks

	inner            chunk // of the packets that a packet holds compressed
	packed, unpacked int64 // the sizes of the compressed packets so far

	flows     []rebuild.Flow // of the event at hand, whose arguments are in the recorder
	moreItems []item
	json      []byte
	// begun is a slice of ours whose end comes next.
	begun    rebuild.Part
	hasBegun bool
}

func newReader(rec *event.Recorder, budget *spill.Budget, ours bool) *reader {
	r := &reader{
		Recorder:  rec,
		timeline:  rebuild.New(rec, budget),
		ours:      ours,
		chunkSize: defaultChunkSize,
		sequences: memo.New(func(uint64) *sequence { return &sequence{} }),
	}
	r.timeline.NoPoints = true
	return r
}

func (r *reader) emit() error {
	if r.hasBegun {
		r.Input.Lose("slices whose end is cut off", 1)
	}
	return r.timeline.Emit(r.tracks.rows(r.ours))
}

func (r *reader) readPackets(from io.Reader) error {
	chunks := parallel.NewOrdered((*chunk).decode, r.takeChunk)
	defer chunks.Close()
	s := splitter{from: from, chunkSize: r.chunkSize}
	for more := true; more; {
		err := chunks.Submit(func(c *chunk) {
			s.next(c)
			more = c.end == nil
		})
		if err != nil {
			return err
		}
	}
	return chunks.Close()
}

// takeChunk takes the packets of a decoded chunk, and then returns the fault that ends it, if one does.
func (r *reader) takeChunk(c *chunk) error {
	for i := range c.packets {
		switch err := r.takePacket(&c.packets[i], c); {
		case err == nil:
		case errors.Is(err, errMalformed):
			return c.damagedAt(int(c.frames[i].tag))
		default:
			return err
		}
	}
	if c.end != nil && !errors.Is(c.end, io.EOF) {
		return c.end
	}
	return r.Progress(r.position())
}

// unconverted names the packets that hold times and are not track events.
var unconverted = map[protowire.Number]string{
	1: "bundles of kernel events (ftrace)", 5: "bundles of legacy Chrome events", 52: "native GPU counter packets",
	53: "native GPU render stage packets", 66: "samples of perf",
}

// packetState is the rarer fields of a packet, which must all be known before any is used.
type packetState struct {
	descriptor, interned, defaults, snapshot, compressed []byte
	isZstd                                               bool
}

func (r *reader) decodeState(data []byte) (state packetState) {
	for m := (message{data: data}); m.next(); {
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
		case wire.Timestamp, wire.SequenceID, wire.SequenceFlags, wire.TrackEvent:
		default:
			if what, ok := unconverted[m.number]; ok {
				r.Input.Lose(what, 1)
			}
		}
	}
	return state
}

func (r *reader) takePacket(p *packet, c *chunk) error {
	if p.malformed {
		return errMalformed
	}
	s := r.sequences.Get(p.sequence)
	if p.flags&wire.ClearsState != 0 {
		s.clear()
	}
	if p.state != nil {
		state := r.decodeState(p.state)
		switch {
		case state.compressed != nil && c == &r.inner:
			return errMalformed
		case state.compressed != nil:
			return r.takeCompressed(&state)
		}
		if err := cmp.Or(s.update(r.Trace, &state), r.snapshot(s, state.snapshot), r.tracks.describe(state.descriptor)); err != nil {
			return err
		}
	}
	time, problem := r.clocks.convert(s, p)
	switch {
	case !p.hasEvent:
		return nil
	case problem != "":
		r.Input.Lose(problem, 1)
		return nil
	}
	return r.takeEvent(s, time, &p.event, c.items)
}
