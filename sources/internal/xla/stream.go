package xla

import (
	"cmp"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/cuda"
	"github.com/traceconvert/trace-convert/sources/internal/gpu"
)

// GPULine returns a line of a GPU: a stream, or one that is derived from the streams and holds ranges.
func (in *Interpreter) GPULine(device int, name string) Line {
	group := in.rec.GPU(in.process, device)
	if stream, isStream := streamOfLine(name); isStream {
		return Line{Track: in.rec.Stream(group, stream), Interpret: in.onStream}
	}
	return Line{
		Track:     in.rec.GroupTrack(group, event.RangesTrack, cmp.Or(name, "Unnamed")),
		Interpret: func(r *Record) { r.Kind = event.GPURange },
	}
}

func (in *Interpreter) onStream(r *Record) {
	rec := in.rec
	track, name := &rec.Tracks[r.Track], rec.Strings[r.Name]
	group := track.Group
	rec.Args.Int(in.keys.Device, int64(rec.Groups[group].Device))
	rec.Args.Int(in.keys.Stream, track.ID)
	_, isNamedAsCopy := directionOf(name)
	switch {
	case r.has[kernelStat]:
		in.describeKernel(r, name)
	case r.has[copyStat] || isNamedAsCopy:
		in.describeCopy(r, name)
	case r.has[fillStat] || name == "Memset":
		r.Kind, r.Name = event.Memset, rec.Intern("Memset")
		r.setSize(parseTransfer(r.stats[fillStat]))
	default:
		r.Kind = event.Other
		if !r.has[memoryStat] {
			in.unmarked++
		}
	}
	r.Correlation = uint64(r.integer(Correlation))
	if r.Kind.IsOperation() && r.Correlation != 0 {
		in.operators.addWork(r, group)
	}
}

func (in *Interpreter) describeKernel(r *Record, name string) {
	r.Kind = event.Kernel
	if short, isDescriptor := strings.CutSuffix(name, ".kd"); isDescriptor { // as on ROCm
		r.Name = in.rec.Intern(short)
	}
	launch := in.launchOf(r.stats[kernelStat])
	launch.addTo(&in.rec.Args, &in.keys)
	in.steps.addKernel(r)
}

// launchOf is parseLaunch, with a bounded memory of the details that it has seen.
func (in *Interpreter) launchOf(details string) launchDetails {
	const maxRemembered = 1 << 14
	launch, isKnown := in.launches[details]
	if !isKnown {
		if len(in.launches) == maxRemembered {
			clear(in.launches)
		}
		launch = parseLaunch(details)
		in.launches[details] = launch
	}
	return launch
}

func (in *Interpreter) describeCopy(r *Record, name string) {
	rec, transfer := in.rec, parseTransfer(r.stats[copyStat])
	r.Kind = event.Memcpy
	if direction, ok := directionOf(name); ok {
		r.Name = gpu.CopyName(rec.Trace, direction, transfer.from, transfer.to)
		rec.Args.Name(in.keys.Direction, rec.Intern(direction))
	}
	if transfer.from != "" {
		rec.Args.Name(in.keys.From, rec.Intern(transfer.from))
		rec.Args.Name(in.keys.To, rec.Intern(transfer.to))
	}
	r.setSize(transfer)
}

func (r *Record) setSize(transfer transferDetails) {
	if transfer.bytes != unknown {
		r.Event = cuda.Sized(r.Event, transfer.bytes)
	}
}
