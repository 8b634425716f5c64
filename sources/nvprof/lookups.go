package nvprof

import (
	"encoding/binary"
	"fmt"

	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
)

// lookupTables are those that name things.
func (r *reader) lookupTables() []sqlite.Table {
	return []sqlite.Table{
		sqlite.Rows("Version", func(row *struct{ Version int64 }) { r.Input.Format += fmt.Sprintf(", schema %d", row.Version) }),
		sqlite.Rows("StringTable", func(row *stringRow) {
			sqlite.CheckText(r.Input, row.Value)
			r.strings[row.ID] = string(row.Value)
		}),
		sqlite.Rows(activity+"DEVICE", r.device),
		sqlite.Rows(activity+"NAME", r.name),
	}
}

type stringRow struct {
	ID    int64 `sql:"_id_,required"`
	Value []byte
}

type deviceRow struct {
	ID, Name                                       int64
	GlobalMemorySize, NumMultiprocessors           int64
	ComputeCapabilityMajor, ComputeCapabilityMinor int64
}

func (r *reader) device(row *deviceRow) {
	id := r.gpu(row.ID)
	g := &r.Groups[id]
	g.Model = r.names.Get(row.Name)
	g.MemoryBytes = row.GlobalMemorySize
	g.Processors = int(row.NumMultiprocessors)
	g.ComputeMajor = int(row.ComputeCapabilityMajor)
	g.ComputeMinor = int(row.ComputeCapabilityMinor)
}

// An object is the process, thread, device, context or stream that a row is about.
type object struct {
	ObjectKind int64
	ObjectID   []byte
}

// The kinds of object, and the words of their ids.
const (
	processObject = 1 // pid
	threadObject  = 2 // pid, thread
	deviceObject  = 3 // device
	contextObject = 4 // device, context
	streamObject  = 5 // device, context, stream
)

func (o *object) word(i int) int64 {
	if len(o.ObjectID) < 4*(i+1) {
		return 0
	}
	return int64(binary.LittleEndian.Uint32(o.ObjectID[4*i:]))
}

type nameRow struct {
	object
	Name int64
}

func (r *reader) name(row *nameRow) {
	switch row.ObjectKind {
	case processObject:
		r.notePID(row.word(0))
		r.Processes[r.process].Name = r.Intern(processName(r.text(row.Name)))
	case threadObject:
		thread := r.threads.Get(row.word(1))
		r.Tracks[thread].Name = r.names.Get(row.Name)
	case deviceObject:
		gpu := r.gpu(row.word(0))
		r.Groups[gpu].Model = r.names.Get(row.Name)
	case streamObject:
		stream := r.Stream(r.gpu(row.word(0)), row.word(2))
		r.Tracks[stream].Name = r.names.Get(row.Name)
	case contextObject:
		r.Input.Skip("names of contexts", 1)
	default:
		r.Input.Skip("names of unknown objects", 1)
	}
}
