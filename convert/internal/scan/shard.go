package scan

import (
	"github.com/traceconvert/trace-convert/convert/internal/store"
)

// OfShard starts a scan of one shard, which leaves out the events' arguments. It adds nothing
// to the trace if [New] came first, so several may run side by side.
func OfShard(s *store.Store, shard *store.Shard) *Scanner {
	return newScanner(s, shard.Read(shard.Queues()...), false)
}

// OfLaunchers is OfShard for the ranges and the calls alone.
func OfLaunchers(s *store.Store, shard *store.Shard) *Scanner {
	return newScanner(s, shard.Read(shard.Launchers), false)
}
