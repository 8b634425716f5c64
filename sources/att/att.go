// Package att reads AMD's thread traces: the directories that rocprofv3 decodes
// them into, and the raw files that the GPU writes. Programs reach it through
// sources.Open.
//
// Its internal packages keep the formats apart from what is derived from them:
//
//	decoded, raw ──► capture ──► emit, with clock, waits, hidden and pipes ──► events
//
// A new format only has to produce a capture. Captures share no state, so any
// number may be read side by side.
package att

import (
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/att/internal/decoded"
	"github.com/traceconvert/trace-convert/sources/att/internal/emit"
	"github.com/traceconvert/trace-convert/sources/att/internal/raw"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// readDirectory reads a decoded thread trace.
func readDirectory(env *input.Env, dir string, rec *event.Recorder) error {
	c, err := decoded.Open(env, dir, rec)
	if err != nil {
		return err
	}
	defer c.Close()
	return emit.Capture(env, c, rec)
}

// A rawSet is the raw files of one dispatch.
type rawSet struct{ *raw.Set }

// read decodes the set.
func (set rawSet) read(env *input.Env, rec *event.Recorder) error {
	c, err := set.Decode(env, rec)
	if err != nil {
		return err
	}
	defer c.Close()
	err = emit.Capture(env, c, rec)
	// A file that is cut between two blocks looks whole.
	rec.Input.EmptyHint = "it is cut short before its first wave, or " + rec.Input.EmptyHint
	return err
}
