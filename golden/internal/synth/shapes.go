package synth

import "fmt"

// These runs have about so many events, in shapes that make naive tools quadratic.

func shape(count int, each func(i int64) []Record) Run {
	run := Of()
	run.Records = func(yield func(Record) bool) {
		for i := range int64(count) {
			for _, r := range each(i) {
				r.Start, r.End, r.Thread = Epoch+r.Start, Epoch+r.End, mainThread
				if !yield(r) {
					return
				}
			}
		}
	}
	return run
}

func plainKernel(name string, stream, start, end int64) Record {
	return Record{Type: Kernel, Name: name, Stream: stream, Start: start, End: end, Grid: [3]int64{1, 1, 1}, Block: [3]int64{32, 1, 1}}
}

// Nested has ranges that all lie within one another, each with a launch of its own.
func Nested(events int) Run {
	depth := int64(events / 3)
	return shape(events/3, func(i int64) []Record {
		k := plainKernel("k", computeStream, 100*i+50, 100*i+90)
		k.Correlation = i + 1
		return []Record{
			{Type: Range, Name: "level", Start: 100 * i, End: 101*depth - i},
			{Type: Call, Name: "cudaLaunchKernel", Correlation: i + 1, Start: 100*i + 10, End: 100*i + 40}, k,
		}
	})
}

// Overlapping has kernels on one stream, of which a tenth run at any time and none nest.
func Overlapping(events int) Run {
	return shape(events, func(i int64) []Record { return []Record{plainKernel("k", computeStream, 10*i, 10*i+int64(events))} })
}

// DistinctNames has kernels that each have a name of their own.
func DistinctNames(events int) Run {
	return shape(events, func(i int64) []Record {
		return []Record{plainKernel(fmt.Sprint("kernel_", i), computeStream, 10*i, 10*i+9)}
	})
}

// ManyStreams has a stream for every hundred kernels.
func ManyStreams(events int) Run {
	streams := int64(max(events/100, 1))
	return shape(events, func(i int64) []Record { return []Record{plainKernel("k", i%streams, 10*i, 10*i+200)} })
}
