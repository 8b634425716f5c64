package store

import "github.com/traceconvert/trace-convert/internal/spill"

// Read starts a pass over some of the shard's queues.
func (s *Shard) Read(queues ...*TimeQueue) Merge {
	var parts []spill.Part[spill.Key]
	var shards []*Shard
	for _, q := range queues {
		parts = append(parts, spill.Part[spill.Key]{Sorter: q.sorter})
		shards = append(shards, s)
	}
	return Merge{Pass: Pass{spill.Merge(parts...)}, shards: shards}
}
