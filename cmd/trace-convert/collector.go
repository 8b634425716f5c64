package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// tuneCollector spares a small file any collection. From the first on, it collects often:
// the heap is mostly event buffers, which hold no pointers and so cost nothing to mark,
// and the default would let garbage grow as large as they are.
func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(800) // the first comes at 32 MiB
		retuneAfterCollection()
	}
}

func retuneAfterCollection() {
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
		metrics.Read(heap)
		debug.SetGCPercent(garbagePercent(heap[0].Value.Uint64(), heap[1].Value.Uint64()))
		retuneAfterCollection()
	}, struct{}{})
}

// garbagePercent returns how far a heap of so many live bytes may grow before the next collection.
// A collection costs as much as the bytes that hold pointers, so the more of those, the rarer it is.
func garbagePercent(live, withPointers uint64) int {
	const leastGarbage, leastPercent, mostPercent = 16 << 20, 10, 50
	garbage := max(leastGarbage, withPointers/2)
	return int(min(max(100*garbage/max(live, 1), leastPercent), mostPercent))
}
