package event

// A Class is a second word beside the kind, which divides its events further. Kinds
// keep their members, since scripts select by them. Zero is no class.
//
// A source need not set it: it follows from an event's kind, name, domain and arguments.
// An [Arrow] has only the first two, so a source that draws its own arrows to PyTorch's
// operators and frames should set their class first.
type Class uint8

// The classes of host slices, and then those of kernels. A sink finds one on every kernel.
const (
	Operator Class = 1 + iota // an operator of a framework, such as aten::mm
	Module                    // the frame of an nn.Module
	Python                    // any other Python frame

	Communication
	GEMM
	Convolution
	Attention
	Normalization
	Reduction
	Elementwise
	Unclassified
)

var classWords = [...]string{
	Operator:      "operator",
	Module:        "module",
	Python:        "python",
	Communication: "communication",
	GEMM:          "gemm",
	Convolution:   "convolution",
	Attention:     "attention",
	Normalization: "normalization",
	Reduction:     "reduction",
	Elementwise:   "elementwise",
	Unclassified:  "unclassified",
}

// Classes returns all classes.
func Classes() []Class {
	var classes []Class
	for c := Operator; int(c) < len(classWords); c++ {
		classes = append(classes, c)
	}
	return classes
}

// String returns the class's word in flags, statistics and timelines. It is empty for no class.
func (c Class) String() string {
	if int(c) >= len(classWords) {
		return ""
	}
	return classWords[c]
}
