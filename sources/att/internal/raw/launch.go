package raw

import (
	"context"
	"fmt"
	"io"

	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
	"github.com/traceconvert/trace-convert/sources/att/internal/program"
	"github.com/traceconvert/trace-convert/sources/att/internal/sqtt"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// launchOf returns what the registers say of a dispatch. chip is empty if it is unknown.
func launchOf(d *sqtt.Dispatch, generation int, chip string) capture.Launch {
	if d.Resources1 == 0 { // it was written before the trace began
		return capture.Launch{}
	}
	l := capture.Launch{Chip: chip, VGPRs: vgprsOf(d), LDS: ldsGranulesOf(d)}
	if chip == "gfx908" { // which counts them in fours
		l.VGPRs /= 2
	}
	if unit := ldsUnit(generation, chip); unit > 0 {
		l.LDS *= unit
	} else {
		l.LDSIsGranules = l.LDS > 0
	}
	for axis, register := range d.Block {
		l.Block[axis] = register & 0xffff // the rest is the size of a last, partial workgroup
	}
	return l
}

func vgprsOf(d *sqtt.Dispatch) int64       { return 8 * int64(d.Resources1&0x3f+1) }
func ldsGranulesOf(d *sqtt.Dispatch) int64 { return int64(d.Resources2 >> 15 & 0x1ff) }

// LaunchOfWave returns the launch of a wave that a decoded directory has, and the file that
// it read for that, up to the wave's start. The launch is unknown if the set has no such wave,
// as when it is of another run, or cannot be read that far.
func (set *Set) LaunchOfWave(env *input.Env, start *capture.Occupancy) (launch capture.Launch, fileName string) {
	for _, file := range set.files {
		if file.engine == start.Engine && file.File != nil {
			return set.searchLaunch(env, file, start), file.Name
		}
	}
	return capture.Launch{}, ""
}

func (set *Set) searchLaunch(env *input.Env, file engineFile, start *capture.Occupancy) capture.Launch {
	j := &job{engineFile: file}
	if err := j.readHeader(env); err != nil || j.header.Generation == 0 || !isOursToReplay(j.header) {
		return capture.Launch{}
	}
	content, err := j.open(env)
	if err != nil {
		return capture.Launch{}
	}
	defer content.Close()
	dispatch, isFound := dispatchOfWave(env.Context, j.header.Generation, content, start)
	if !isFound {
		return capture.Launch{}
	}
	chip := ""
	besideOnly := *env
	besideOnly.Code = "" // which is for raw traces that are read
	if code, err := program.Find(&besideOnly, set.origin, j.header.Generation); err == nil {
		defer code.Close()
		chip = code.Chip(dispatch.Entry)
	}
	return launchOf(&dispatch, j.header.Generation, chip)
}

// dispatchOfWave replays a trace up to the start of a wave.
func dispatchOfWave(ctx context.Context, generation int, content io.Reader, start *capture.Occupancy) (sqtt.Dispatch, bool) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	probe := &dispatchProbe{start: start, stop: stop, latest: map[sqtt.PC]sqtt.Dispatch{}}
	_, _ = replayTokens(ctx, generation, content, probe) // a fault leaves the wave unfound
	return probe.found, probe.isFound
}

// A dispatchProbe is the sqtt.Receiver that looks for the dispatch of one wave.
type dispatchProbe struct {
	ignoringReceiver
	start *capture.Occupancy
	stop  func()
	// latest has the last dispatch of each kernel, by its entry.
	latest  map[sqtt.PC]sqtt.Dispatch
	found   sqtt.Dispatch
	isFound bool
}

func (p *dispatchProbe) Dispatch(d *sqtt.Dispatch) { p.latest[d.Entry] = *d }

func (p *dispatchProbe) Occupancy(o *capture.Occupancy, entry sqtt.PC) {
	unit := o.Unit
	unit.Engine = p.start.Engine
	// The old layouts keep times in steps of 8.
	if o.IsStart && unit == p.start.Unit && o.Time>>3 == p.start.Time>>3 && !p.isFound {
		p.found, p.isFound = p.latest[entry]
		p.stop()
	}
}

// ldsUnit returns the bytes in which a chip allocates LDS, or 0 if that is not known.
func ldsUnit(generation int, chip string) int64 {
	switch {
	case chip == "gfx950":
		return 1280
	case chip == "" && generation == 9:
		return 0
	}
	return 512
}

// dispatchDetails words what the registers say of a dispatch, under the names of occupancy.json.
// LDS of an unknown unit is given in granules, and not in bytes.
func dispatchDetails(d *sqtt.Dispatch, ldsUnit int64) []byte {
	userSGPRs := d.Resources2 >> 1 & 0x1f
	granules := ldsGranulesOf(d)
	lds := fmt.Sprintf(`"lds_size":%d`, granules*ldsUnit)
	if ldsUnit == 0 && granules > 0 {
		lds = fmt.Sprintf(`"lds_granules":%d`, granules)
	}
	return fmt.Appendf(nil, `"user_sgprs":%d,"vgprs":%d,%s,"thread_dim_x":%d,"thread_dim_y":%d,"thread_dim_z":%d,"dispatch_pkt_addr":%d`,
		userSGPRs, vgprsOf(d), lds, d.Block[0], d.Block[1], d.Block[2], d.Packet)
}
