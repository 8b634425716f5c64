package nvprof

import (
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/cuda"
	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
)

type unifiedRow struct {
	sqlite.Span
	CounterKind, Value, Address, SrcID, DstID, ProcessID, Flags int64
}

// The kinds of unified memory record.
const (
	hostToDevice = 1 + iota
	deviceToHost
	cpuFault
	gpuFaults
	thrashing
	throttling
	remoteMap
	deviceToDevice
)

var (
	unifiedNames = []string{
		hostToDevice: cuda.MigrationHtoD, deviceToHost: cuda.MigrationDtoH, deviceToDevice: cuda.MigrationDtoD,
		cpuFault: cuda.CPUPageFault, gpuFaults: cuda.GPUPageFaults,
		thrashing: cuda.Thrashing, throttling: cuda.Throttling, remoteMap: cuda.RemoteMap,
	}
	accessTypes     = []string{"unknown", "read", "write", "atomic", "prefetch"}
	remoteMapCauses = []string{"unknown", "coherence", "thrashing", "policy", "out of memory", "eviction"}
)

// unified reads a row whose columns mean something else for each kind.
func (r *reader) unified(row *unifiedRow) {
	r.notePID(row.ProcessID)
	if row.End == 0 {
		row.End = row.Start
	}
	e := event.Event{Kind: event.Migration, Name: r.Intern(cuda.Label(unifiedNames, row.CounterKind, "Unified memory event"))}
	r.Args.Hex(r.Keys.Address, uint64(row.Address))
	label := func(key string, names []string) {
		r.Args.Name(r.Intern(key), r.Intern(cuda.Label(names, row.Flags, key)))
	}
	device, rowName := row.SrcID, cuda.PageFaultsRow
	switch row.CounterKind {
	case hostToDevice, deviceToHost, deviceToDevice:
		e = cuda.Sized(e, row.Value)
		rowName = cuda.MigrationsRow
		label("cause", cuda.MigrationCauses)
		if row.CounterKind == hostToDevice {
			device = row.DstID
		}
		if row.CounterKind == deviceToDevice {
			r.Args.Int(r.Keys.FromDevice, row.SrcID)
			r.Args.Int(r.Keys.ToDevice, row.DstID)
		}
	case cpuFault:
		device = cuda.None
		r.Args.Hex(r.Intern("program counter"), uint64(row.Value))
	case gpuFaults:
		r.Args.Int(r.Intern("fault groups"), row.Value)
		label("access", accessTypes)
	case thrashing:
		device = cuda.None
		r.Args.Uint(r.Intern("size"), uint64(row.Value))
		r.Args.Hex(r.Intern("devices (bits)"), uint64(cuda.U32(row.SrcID)))
	case throttling:
	case remoteMap:
		r.Args.Uint(r.Intern("size"), uint64(row.Value))
		r.Args.Int(r.Keys.FromDevice, int64(int32(row.SrcID)))
		r.Args.Int(r.Keys.ToDevice, int64(int32(row.DstID)))
		label("cause", remoteMapCauses)
	default:
		device = cuda.None
		r.Args.Uint(r.Keys.Value, uint64(row.Value))
	}
	e.Track = r.rowOn(device, event.OtherTrack, rowName)
	r.emit(row.Span, e)
}

// rowOn returns a named row of a device, or of the process if the device is the CPU.
func (r *reader) rowOn(device int64, role event.Role, name string) event.TrackID {
	if cuda.U32(device) == cuda.None {
		return r.ProcessTrack(r.process, role, name)
	}
	return r.GroupTrack(r.gpu(device), role, name)
}
