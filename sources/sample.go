package sources

import "slices"

// sampleSize is how many hashes a recordSample keeps.
const sampleSize = 128

// A recordSample holds the lowest hashes of some records. Two files that have the same
// records keep the same hashes, in whatever order they list them.
type recordSample struct {
	hashes []uint64
	// limit is the hash above which none is kept, or 0 while all are.
	limit uint64
}

// hashTimes mixes a record's times as SplitMix64 does. They are all that every form agrees on.
func hashTimes(start, duration int64) uint64 {
	x := uint64(start)*0x9e3779b97f4a7c15 + uint64(duration)
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func (s *recordSample) covers(hash uint64) bool { return s.limit == 0 || hash <= s.limit }

func (s *recordSample) add(hash uint64) {
	if !s.covers(hash) {
		return
	}
	s.hashes = append(s.hashes, hash)
	if len(s.hashes) == 2*sampleSize {
		s.trim()
	}
}

// trim sorts the hashes and drops all but the lowest. It must follow the last add.
func (s *recordSample) trim() {
	slices.Sort(s.hashes)
	s.hashes = slices.Compact(s.hashes)
	if len(s.hashes) > sampleSize {
		s.hashes = s.hashes[:sampleSize]
		s.limit = s.hashes[sampleSize-1]
	}
}

// within returns how many of the hashes other has, of those that it would have kept.
func (s *recordSample) within(other *recordSample) (shared, compared int) {
	for _, hash := range s.hashes {
		if !other.covers(hash) {
			break
		}
		compared++
		if _, found := slices.BinarySearch(other.hashes, hash); found {
			shared++
		}
	}
	return shared, compared
}
