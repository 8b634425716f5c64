package sqtt

// The types of Event, in the numbers of AMD's decoder.
const (
	PartialFlushEvent     = 1
	BottomOfPipeEvent     = 2
	SaveContextEvent      = 3
	DispatchEndEvent      = 4
	CacheFlushEvent       = 5
	PacketLossEvent       = 6
	CodeObjectLoadEvent   = 7
	CodeObjectUnloadEvent = 8
	StallBeginEvent       = 9
	StallEndEvent         = 10
	TraceFlushEvent       = 11
)
