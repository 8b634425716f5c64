package rdna

import "github.com/traceconvert/trace-convert/sources/att/internal/capture"

// An operation is what the number in an instruction token stands for. Its class is 0 if the
// number leaves no record.
type operation struct {
	class  capture.Class
	cycles int64
	// isOtherSIMD marks a memory instruction of the SIMD that is paired with the traced one.
	isOtherSIMD bool
}

// The operations that do more than leave a record.
const (
	setPCOperation     = 5
	enterTrapOperation = 6
	barrierOperation   = 19
	leaveTrapOperation = 117
)

// operations has a place for each number.
type operations [256]operation

// set gives successive numbers a class, and each its cycles.
func (o *operations) set(first int, class capture.Class, cycles ...int64) {
	for i, n := range cycles {
		o[first+i] = operation{class: class, cycles: n}
	}
}

func (o *operations) setOtherSIMD(first int, class capture.Class, cycles ...int64) {
	for i, n := range cycles {
		o[first+i] = operation{class: class, cycles: n, isOtherSIMD: true}
	}
}

// series returns the numbers from first to last.
func series(first, last int64) []int64 {
	numbers := make([]int64, last-first+1)
	for i := range numbers {
		numbers[i] = first + int64(i)
	}
	return numbers
}

// operationsOf returns the operations of a generation, whose numbers for double precision take
// the cycles that the header of the trace gives.
func operationsOf(generation int, header uint64) (o operations) {
	double := int64(1) << max(bits(28, 30).intOf(header)-1, 0)
	derated := double << bits(33, 35).of(header)

	o.set(0, capture.ScalarALU, 1)
	o.set(1, capture.ScalarMemory, 1, 1)
	o.set(3, capture.Jump, 1)
	o.set(4, capture.Next, 1)
	o.set(setPCOperation, capture.ScalarALU, 1)
	o.set(7, capture.ScalarALU, 1)
	o.set(8, capture.ContextSwitch, 1)
	o.set(9, capture.Message, 1)
	o.set(18, capture.VectorALU, 1)
	o.set(28, capture.FlatMemory, series(2, 6)...)
	o.set(33, capture.VectorMemory, 1, 2, 1, 2, 3, 4, 5, 6)
	o.set(41, capture.LocalMemory, 1, 1, 2, 3, 4, 5)
	o.set(47, capture.VectorMemory, 1, 2, 1, 2, 3, 4, 5, 6)
	o.set(55, capture.VectorMemory, series(1, 12)...)
	o.set(68, capture.VectorMemory, 1, 2, 3, 4, 2, 3, 4, 5, 6, 7, 8)
	o.setOtherSIMD(80, capture.LocalMemory, series(1, 5)...)
	o.setOtherSIMD(85, capture.FlatMemory, series(2, 6)...)
	o.set(103, capture.RayTracing, 8, 9, 11, 12)
	o.set(110, capture.LocalMemory, 1, 1)
	o.set(114, capture.ScalarALU, 1)
	o.set(115, capture.VectorALU, 1, 2)
	o.setOtherSIMD(119, capture.LocalMemory, 6)

	if generation == 11 {
		o.set(10, capture.VectorALU, double, 4, 1, 2, 4, double, 1, 1)
		o.setOtherSIMD(90, capture.VectorMemory, series(1, 12)...)
		o.set(112, capture.ScalarALU, 1, 1)
		o.set(118, capture.LocalMemory, 6)
		return o
	}
	o.set(10, capture.VectorALU, 1, 4, 1, 2, 4, 16)
	o.set(118, capture.RayTracing, 6)
	o.setOtherSIMD(120, capture.LocalMemory, 10)
	o.set(121, capture.RayTracing, 10)
	o.set(122, capture.Message, 1)
	o.set(135, capture.ScalarALU, 1, 1, 1)
	o.set(138, capture.Message, 1)
	o.set(140, capture.VectorALU, 8, 16, 32, 64)
	o.set(146, capture.VectorALU, double, derated)
	o.set(150, capture.ScalarMemory, 1, 1)
	o.set(152, capture.ScalarALU, 3)
	o.set(153, capture.VectorALU, 1)
	o.set(155, capture.ScalarALU, 2, 5)
	o.setOtherSIMD(188, capture.VectorMemory, series(1, 34)...)
	o.set(222, capture.VectorMemory, series(1, 34)...)
	return o
}
