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

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/memo"
	"github.com/traceconvert/trace-convert/internal/parallel"
	"github.com/traceconvert/trace-convert/internal/spill"
	"github.com/traceconvert/trace-convert/sources/internal/input"
	"github.com/traceconvert/trace-convert/sources/internal/rebuild"
)

// readTrace emits the events of a trace. It reads twice if slices have lost their ends: see [orphans].
func readTrace(f *input.File, rec *event.Recorder) error {
	rec.BeginInput(event.Input{
		Path: f.Name, Format: "Perfetto trace", Clock: event.BootClock, EmptyHint: "it has no track events, which are all that can be converted",
	})
	rec.Input.KeepsTimes = isOurs(f.Head)
	unread := *rec.Input
	r := newReader(rec, f.Budget, isOurs(f.Head))
	defer func() { r.close() }()
	if err := r.readFile(f); err != nil {
		return err
	}
	if found := r.orphans.found; len(found) > 0 {
		r.close()
		*rec.Input = unread
		r = newReader(rec, f.Budget, r.ours)
		r.orphans.known = found
		if err := r.readFile(f); err != nil {
			return err
		}
	}
	return r.emit()
}

func (r *reader) readFile(f *input.File) error {
	file, err := f.Reader()
	if err != nil {
		return err
	}
	defer file.Close()
	r.position, r.salvages = file.Position, f.Salvage
	return f.Broken(r.Input, r.readPackets(file))
}

// A reader takes the decoded packets of one trace, in order.
type reader struct {
	*event.Recorder
	timeline  *rebuild.Timeline
	ours      bool
	salvages  bool
	chunkSize int
	position  func() (done, total int64)
	sequences *memo.Memo[uint64, *sequence]
	clocks    clocks
	tracks    tracks

	session session
	damage  damage
	orphans orphans

	// These are for the packets that a packet holds compressed.
	unpacker    unpacker
	inner       chunk
	innerBuffer []byte
	outerOffset int64
	expanded    int64

	flows                   []rebuild.Flow // of the event at hand, whose arguments are in the recorder
	moreItems               []item
	json                    []byte
	extraInts, extraDoubles extraSamples
	// begun is a slice of ours whose end comes next, if begunOn has its sequence.
	begun   rebuild.Part
	begunOn *sequence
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

func (r *reader) close() {
	r.timeline.Close()
	r.unpacker.close()
}

func (r *reader) emit() error { return r.timeline.Emit(r.tracks.rows(r.ours)) }

// readPackets takes all packets, or those before the fault that it returns.
func (r *reader) readPackets(from io.Reader) error {
	err := r.takeChunks(from)
	r.finishSlices(err != nil)
	r.reportDamage()
	return err
}

func (r *reader) takeChunks(from io.Reader) error {
	chunks := parallel.NewOrdered((*chunk).decode, r.takeChunk)
	defer chunks.Close()
	s := splitter{from: from, chunkSize: r.chunkSize, resumes: r.salvages}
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
	for i, f := range c.frames {
		offset := r.offsetOf(c, int(f.tag))
		switch err := r.takePacket(&c.packets[i], c, offset); {
		case err == nil:
		case !errors.Is(err, errMalformed):
			return err
		case r.salvages:
			r.skipped(offset, int64(f.end-f.tag))
		default:
			return damagedAt(offset)
		}
	}
	if c.skipped > 0 {
		r.skipped(r.offsetOf(c, len(c.data)), c.skipped)
	}
	if c.end != nil && !errors.Is(c.end, io.EOF) {
		return c.end
	}
	return r.Progress(r.position())
}

// offsetOf returns where in the trace a byte of a chunk lies, or the packet that holds it compressed.
func (r *reader) offsetOf(c *chunk, at int) int64 {
	if c == &r.inner {
		return r.outerOffset
	}
	return c.offset + int64(at)
}

func (r *reader) takePacket(p *packet, c *chunk, offset int64) error {
	if p.malformed {
		return errMalformed
	}
	s := r.sequences.Get(p.sequence)
	r.advance(s, p)
	if p.state != nil {
		state := r.decodeState(p.state)
		switch {
		case state.compressed != nil && c == &r.inner:
			return errMalformed
		case state.compressed != nil:
			return r.takeCompressed(&state, offset)
		}
		if err := cmp.Or(r.update(s, &state), r.snapshot(s, state.snapshot), r.describe(state.descriptor)); err != nil {
			return err
		}
	}
	time, problem := r.clocks.convert(s, p)
	switch {
	case !p.hasEvent:
		return nil
	case problem != "":
		return r.loseEvent(s, &p.event, problem)
	}
	return r.takeEvent(s, time, &p.event, c.items)
}
