// Package gpu is the vocabulary that all vendors' sources share: the names of
// arguments and of operations. It follows PyTorch's profiler, so that tools
// written for its traces understand ours.
package gpu

import "github.com/traceconvert/trace-convert/convert/event"

// Keys are the names of the arguments that several sources write.
type Keys struct {
	Device, Context, Stream, Queue       event.StringID
	Grid, Block, Registers, SharedMemory event.StringID
	Graph, GraphNode                     event.StringID
	Direction, From, To                  event.StringID
	FromDevice, ToDevice                 event.StringID
	MemoryKind, Address, Value           event.StringID
	ReturnValue                          event.StringID
	Color, Category, Payload             event.StringID
}

// NewKeys interns the keys in t.
func NewKeys(t *event.Trace) Keys {
	k := t.Intern
	return Keys{
		Device: k("device"), Context: k("context"), Stream: k("stream"), Queue: k("queue"),
		Grid: k("grid"), Block: k("block"), Registers: k("registers per thread"), SharedMemory: k("shared memory"),
		Graph: k("graph id"), GraphNode: k("graph node id"),
		Direction: k("direction"), From: k("source kind"), To: k("destination kind"),
		FromDevice: k("source device"), ToDevice: k("destination device"),
		MemoryKind: k("memory kind"), Address: k("address"), Value: k("value"),
		ReturnValue: k("return value"),
		Color:       k("color"), Category: k("category"), Payload: k("payload"),
	}
}

// The domains of calls that go to a GPU's own libraries. HIP's calls are in
// Runtime, as they are for PyTorch.
const (
	Runtime = "cuda_runtime"
	Driver  = "cuda_driver"
)

// CopyName returns the name of a copy, such as "Memcpy HtoD (Pinned -> Device)".
// The kinds of memory may be empty.
func CopyName(t *event.Trace, direction, from, to string) event.StringID {
	if from == "" && to == "" {
		return t.Intern("Memcpy " + direction)
	}
	return t.InternDetailed("Memcpy "+direction, from+" -> "+to)
}

// IsUnixTime tells nanoseconds since 1970 from those since a boot or the start of a session.
func IsUnixTime(ns int64) bool {
	const year2001 = 1e18
	return ns > year2001
}
