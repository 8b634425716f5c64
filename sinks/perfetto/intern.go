package perfetto

import (
	"sync/atomic"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/wire"
	pb "github.com/traceconvert/trace-convert/proto"
	"github.com/traceconvert/trace-convert/sinks/internal/timeline"
)

// The tables of interned strings. An iid is the string's id in the trace plus 1.
const (
	nameTable = iota
	keyTable
	valueTable
	tables
)

// An interner defines each string ahead of the first piece that uses it.
//
// Pieces are encoded at the same time, so each only lists what it finds
// undefined. Which piece defines a string is settled when they are written, in
// order, and so does not depend on timing.
type interner struct {
	strings []string
	defined []atomic.Bool // by string and table
}

func newInterner(strings []string) *interner {
	return &interner{strings: strings, defined: make([]atomic.Bool, tables*len(strings))}
}

func (in *interner) iid(p *timeline.Piece, table uint64, id event.StringID) uint64 {
	if slot := uint64(id)*tables + table; !in.defined[slot].Load() {
		p.Wanted = append(p.Wanted, slot)
	}
	return uint64(id) + 1
}

func (in *interner) Complete(p *timeline.Piece) {
	var entries [tables][]*pb.InternedString
	isNew := false
	for _, slot := range p.Wanted {
		if id, table := slot/tables, slot%tables; !in.defined[slot].Swap(true) {
			entries[table] = append(entries[table], &pb.InternedString{Iid: new(id + 1), Text: []byte(in.strings[id])})
			isNew = true
		}
	}
	if isNew {
		p.Head = appendPacket(p.Head, &pb.TracePacket{SequenceFlags: new(uint32(wire.NeedsState)), InternedData: &pb.InternedData{
			EventNames: entries[nameTable], DebugAnnotationNames: entries[keyTable], DebugAnnotationStringValues: entries[valueTable],
		}})
	}
}
