package raw

import (
	"context"
	"encoding/binary"
	"io"
	"strings"

	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
	"github.com/traceconvert/trace-convert/sources/att/internal/sqtt"
	"github.com/traceconvert/trace-convert/sources/att/internal/sqtt/rdna"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// IsName reports whether a path ends as that of a raw file does, packed or not.
func IsName(path string) bool {
	return strings.HasSuffix(input.WithoutCompression(path), ".att")
}

// HasGfx9Header reports whether a file begins with the eight bytes of a gfx9 trace, with a
// mask of SIMDs and nothing above bit 32. Few other files do.
func HasGfx9Header(head []byte) bool {
	if header, ok := sqtt.ParseHeader(head); !ok || header.Generation != 9 {
		return false
	}
	word := binary.LittleEndian.Uint64(head)
	return word>>16&0xf != 0 && word>>33 == 0
}

// HasRDNAHeader reports whether a file begins with the header token of gfx10 or later. One
// in two thousand binary files does.
func HasRDNAHeader(head []byte) bool {
	header, ok := sqtt.ParseHeader(head)
	return ok && header.Generation > 9
}

// LaunchesRDNAWave reports whether the first wave in some content starts at an entry that
// register writes have set before. Other bytes replay as tokens too, but not as these.
func LaunchesRDNAWave(content io.Reader) bool {
	const longestSearch = 1 << 20
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	probe := &firstWaveProbe{stop: stop}
	_, _ = rdna.Replay(ctx, io.LimitReader(content, longestSearch), probe) // reading the file will report its faults
	return probe.hasEntry
}

// A firstWaveProbe is the sqtt.Receiver that looks at the first occupancy record only.
type firstWaveProbe struct {
	ignoringReceiver
	stop             func()
	isDone, hasEntry bool
}

func (p *firstWaveProbe) Occupancy(o *capture.Occupancy, entry sqtt.PC) {
	if !p.isDone {
		p.isDone = true
		p.hasEntry = o.IsStart && entry != sqtt.PC{}
		p.stop()
	}
}

// An ignoringReceiver has the methods of sqtt.Receiver that a probe has no use for.
type ignoringReceiver struct{}

func (ignoringReceiver) Wave(*sqtt.Wave) error                { return nil }
func (ignoringReceiver) Dispatch(*sqtt.Dispatch)              {}
func (ignoringReceiver) Event(*sqtt.Event)                    {}
func (ignoringReceiver) CounterSample(*capture.CounterSample) {}
func (ignoringReceiver) OtherSIMD(*capture.OtherSIMD)         {}
func (ignoringReceiver) ShaderData(*capture.ShaderData)       {}
func (ignoringReceiver) Realtime(_, _ int64)                  {}
