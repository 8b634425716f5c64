package cuda

import "github.com/traceconvert/trace-convert/sources/internal/sqlite"

// U32 undoes the sign extension with which nvprof stores unsigned 32-bit fields.
func U32(v int64) int64 { return int64(uint32(v)) }

// Work is the columns that every table of GPU operations has.
type Work struct {
	sqlite.Span
	DeviceID, ContextID, StreamID int64
	CorrelationID                 int64
	GraphID, GraphNodeID          int64
}

// Launch is the columns that say how a kernel was launched.
type Launch struct {
	GridX, GridY, GridZ          int64
	BlockX, BlockY, BlockZ       int64
	ClusterX, ClusterY, ClusterZ int64
	RegistersPerThread           int64
	StaticSharedMemory           int64
	DynamicSharedMemory          int64
	LocalMemoryPerThread         int64
}

// Copy is the columns of a copy. The two devices are those of a peer-to-peer copy.
type Copy struct {
	Bytes, CopyKind          int64
	SrcKind, DstKind         sqlite.NullInt
	SrcDeviceID, DstDeviceID sqlite.NullInt
}

// Set is the columns of a memset.
type Set struct {
	Bytes, Value int64
	MemoryKind   sqlite.NullInt `sql:"memoryKind|memKind"`
}

// A Wait is the columns of a host thread's wait for the GPU.
type Wait struct {
	sqlite.Span
	CorrelationID int64
	StreamID      sqlite.NullInt
	EventID       sqlite.NullInt `sql:"cudaEventId|eventId"`
}
