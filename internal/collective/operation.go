package collective

import "strings"

// A pattern is the way in which an operation moves data.
type pattern uint8

const (
	unknownPattern pattern = iota
	allReduce
	allGather // and the others in which each rank holds one share: reduce-scatter, gather, scatter
	allToAll
	rooted // broadcast and reduce
	pointToPoint
)

// patternWords is tried in order, on a name in lower case and without underscores.
var patternWords = []struct {
	word    string
	pattern pattern
}{
	{word: "allreduce", pattern: allReduce},
	{word: "gather", pattern: allGather},
	{word: "scatter", pattern: allGather},
	{word: "alltoall", pattern: allToAll},
	{word: "broadcast", pattern: rooted},
	{word: "reduce", pattern: rooted},
	{word: "send", pattern: pointToPoint},
	{word: "recv", pattern: pointToPoint},
	{word: "coalesced", pattern: pointToPoint}, // alone, it is PyTorch's batch of sends and receives
}

func patternOf(operation string) pattern {
	name := strings.ReplaceAll(strings.ToLower(operation), "_", "")
	for _, p := range patternWords {
		if strings.Contains(name, p.word) {
			return p.pattern
		}
	}
	return unknownPattern
}

// hasOneSize reports whether all ranks of a collective state the same size.
func (p pattern) hasOneSize() bool { return p == allReduce || p == rooted }

// BusFactor returns what nccl-tests multiplies an operation's bytes per second by to get its bus
// bandwidth, which is comparable between operations and numbers of ranks. It is 0 if unknown.
func BusFactor(operation string, ranks int) float64 {
	if ranks < 2 {
		return 0
	}
	others := float64(ranks-1) / float64(ranks)
	switch patternOf(operation) {
	case allReduce:
		return 2 * others
	case allGather, allToAll:
		return others
	case rooted, pointToPoint:
		return 1
	}
	return 0
}

// sizeOfType returns the bytes of one of PyTorch's scalar types, or 0.
func sizeOfType(dtype string) int64 {
	switch dtype {
	case "Byte", "Char", "Bool", "QInt8", "QUInt8", "Float4_e2m1fn_x2":
		return 1
	case "Half", "BFloat16", "Short", "UInt16":
		return 2
	case "Float", "Int", "UInt32", "QInt32", "ComplexHalf":
		return 4
	case "Double", "Long", "UInt64", "ComplexFloat":
		return 8
	case "ComplexDouble":
		return 16
	}
	if strings.HasPrefix(dtype, "Float8_") {
		return 1
	}
	return 0
}
