package raw

import (
	"context"
	"fmt"
	"io"

	"github.com/traceconvert/trace-convert/sources/att/internal/match"
	"github.com/traceconvert/trace-convert/sources/att/internal/program"
	"github.com/traceconvert/trace-convert/sources/att/internal/spool"
	"github.com/traceconvert/trace-convert/sources/att/internal/sqtt"
	"github.com/traceconvert/trace-convert/sources/att/internal/sqtt/gfx9"
	"github.com/traceconvert/trace-convert/sources/att/internal/sqtt/rdna"
)

// replay decodes a file without AMD's library.
func (j *job) replay(ctx context.Context, content io.Reader, code *program.Program) error {
	if j.header.Generation == 0 {
		return errForeign
	}
	r := &replayReceiver{Engine: j.records, generation: j.header.Generation, code: code, matcher: match.New(j.header, code), outcome: &j.outcome}
	counted := &countingReader{Reader: content}
	summary, err := replayTokens(ctx, j.header.Generation, counted, r)
	j.outcome.frequency = summary.Frequency
	j.outcome.isCut = j.outcome.isCut || summary.IsCut
	if j.header.Generation == 9 && !r.hasWaves && !isWholeGfx9Size(counted.size) { // or it would pass for idle
		j.outcome.isCut = true
	}
	j.outcome.incompleteWaves = summary.IncompleteWaves
	j.outcome.unmarkedLosses = max(summary.LostPackets-r.lossEvents, 0)
	// A trace can begin a million cycles before its waves, with the driver's flushes and the
	// like. If they were drawn, the waves would take a tiny part of the timeline.
	j.outcome.idleEvents = j.records.DropIdleEvents(func(eventType int64) bool { return eventType != sqtt.PacketLossEvent })
	return err
}

// replayTokens runs the replay of a generation.
func replayTokens(ctx context.Context, generation int, content io.Reader, receiver sqtt.Receiver) (sqtt.Summary, error) {
	if generation == 9 {
		return gfx9.Replay(ctx, content, receiver)
	}
	return rdna.Replay(ctx, content, receiver)
}

// isWholeGfx9Size reports whether a size is that of a header and whole blocks, which are what
// the hardware writes.
func isWholeGfx9Size(size int64) bool {
	return (size-sqtt.HeaderSize)%sqtt.BlockSize == 0
}

// A countingReader counts the bytes that are read through it.
type countingReader struct {
	io.Reader
	size int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.size += int64(n)
	return n, err
}

// A replayReceiver is the sqtt.Receiver that matches waves to the code, and spools all records.
type replayReceiver struct {
	*spool.Engine
	generation int
	code       *program.Program
	matcher    *match.Matcher
	outcome    *outcome
	lossEvents int64
	hasWaves   bool
}

// Wave implements sqtt.Receiver.
func (r *replayReceiver) Wave(w *sqtt.Wave) error {
	// Code that needs a repair more often than this is not the wave's.
	const instructionsPerRepair = 50
	r.hasWaves = true
	result := r.matcher.Match(w)
	switch {
	case result.Unmatched > 0 || result.Repaired*instructionsPerRepair > len(w.Instructions):
		r.outcome.misfits++
	case result.Repaired > 0:
		r.outcome.guesses++
	}
	if result.NoCode > 0 {
		r.outcome.withoutCode++
	}
	r.AddWave(w.SIMD, w.Slot, &w.Wave, result.PCs)
	return r.Err()
}

// Event implements sqtt.Receiver.
func (r *replayReceiver) Event(e *sqtt.Event) {
	if e.Type == sqtt.PacketLossEvent {
		r.lossEvents++
	}
	r.AddEvent(e.Type, spool.Notice{Time: e.Time, ME: e.ME, Pipe: e.Pipe, Details: fmt.Appendf(nil, `"flags":0,"payload":%d`, e.Payload)})
}

// Dispatch implements sqtt.Receiver.
func (r *replayReceiver) Dispatch(d *sqtt.Dispatch) {
	chip := r.code.Chip(d.Entry)
	details := dispatchDetails(d, ldsUnit(r.generation, chip))
	r.AddDispatch(d.Entry, launchOf(d, r.generation, chip), spool.Notice{Time: d.Time, ME: d.ME, Pipe: d.Pipe, Details: details})
}
