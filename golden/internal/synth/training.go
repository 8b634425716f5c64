package synth

import (
	"fmt"
	"math/rand/v2"
)

// Training describes a training loop on two GPUs. Each step copies a batch in,
// runs layers forward and backward under nested ranges, reduces gradients on a
// second stream and waits. A second thread loads the data.
type Training struct {
	// Events is the number of records. If it is 0, Steps counts instead.
	Events, Steps int
	Layers        int
	// Seed picks the jitter.
	Seed uint64
	// Slower makes each run of the kernel SlowKernel take this share longer.
	Slower float64
	// NoRanges leaves out ranges and marks.
	NoRanges bool
	// Ranks is the number of processes, for the format "pytorch".
	Ranks int
}

// SlowKernel is the demangled name of the kernel that Training.Slower changes.
const SlowKernel = "void gemm<float, 128>(float const*, float const*, float*, int)"

type kernelType struct {
	name     string
	duration int64
	block    int64
}

var (
	gemm      = kernelType{"_Z4gemmIfLi128EEvPKT_S2_PS0_i", 46_000, 256}
	gradient  = kernelType{"_Z13gemm_backwardIfLi128EEvPKT_S2_PS0_i", 71_000, 256}
	normalize = kernelType{"_Z10layer_normPfPKfi", 14_000, 128}
	adam      = kernelType{"_Z9adam_stepPfPKfS_S_f", 90_000, 512}
	reduce    = kernelType{"_Z29ncclKernel_AllReduce_RING_SumP11ncclDevComm", 95_000, 640}
)

// elementwise returns one of a family of kernels with the long names of templates.
func elementwise(i int) kernelType {
	return kernelType{
		fmt.Sprintf("_ZN3ops6native29vectorized_elementwise_kernelILi%dENS0_17ActivationFunctorIfEENS_6detail5ArrayIPcLi3EEEEEviT0_T1_", i),
		9_000 + 100*int64(i), 128,
	}
}

const (
	mainThread   = mainPID
	loaderThread = mainPID + 9

	computeStream = 7
	copyStream    = 13
	reduceStream  = 20
)

// Run returns the run. Its records are made as they are asked for.
func (t Training) Run() Run {
	run := Of()
	run.Program = "train (synthetic)"
	run.Records = func(yield func(Record) bool) {
		s := simulation{Training: t, random: rand.New(rand.NewPCG(t.Seed, 1)), yield: yield, now: Epoch}
		for i := range s.activations {
			s.activations[i] = elementwise(i + 1)
		}
		for step := 0; !s.stopped && (t.Events > 0 || step < t.Steps); step++ {
			s.step(step)
		}
	}
	return run
}

type simulation struct {
	Training
	random      *rand.Rand
	activations [64]kernelType
	yield       func(Record) bool
	emitted     int
	stopped     bool

	now         int64                      // on the main thread
	free        [2][reduceStream + 1]int64 // when each device's streams fall idle
	correlation int64
}

func (s *simulation) emit(r Record) {
	if isRange := r.Type == Range || r.Type == Mark; !s.stopped && (!isRange || !s.NoRanges) {
		s.emitted++
		s.stopped = !s.yield(r) || s.emitted == s.Events
	}
}

// about returns d, give or take 4%.
func (s *simulation) about(d int64) int64 { return d - d/25 + s.random.Int64N(2*d/25+1) }

func (s *simulation) within(name string, body func()) {
	start := s.now
	s.now += s.about(900)
	body()
	s.now += s.about(700)
	s.emit(Record{Type: Range, Name: name, Thread: mainThread, Start: start, End: s.now})
	s.now += s.about(400)
}

func (s *simulation) call(name string, duration int64) Record {
	s.correlation++
	call := Record{Type: Call, Name: name, Thread: mainThread, Correlation: s.correlation, Start: s.now, End: s.now + duration}
	s.emit(call)
	s.now = call.End + s.about(1500)
	return call
}

// enqueue runs op on its stream, once the call and the stream allow.
func (s *simulation) enqueue(call, op Record, duration int64) {
	free := &s.free[op.Device][op.Stream]
	op.Correlation, op.Start = call.Correlation, max(call.Start+s.about(7000), *free+s.about(1200))
	op.End = op.Start + duration
	*free = op.End
	s.emit(op)
}

// launch runs a kernel on both GPUs, after the work queued on the stream after.
func (s *simulation) launch(k kernelType, stream, after int64) {
	s.call("cudaGetDevice", s.about(400))
	for device := range int64(2) {
		duration := s.about(k.duration)
		if k == gemm {
			duration += int64(s.Slower * float64(duration))
		}
		s.free[device][stream] = max(s.free[device][stream], s.free[device][after])
		op := Record{Type: Kernel, Name: k.name, Device: device, Stream: stream, Grid: [3]int64{k.duration / 250, 4, 1}, Block: [3]int64{k.block, 1, 1}}
		s.enqueue(s.call("cudaLaunchKernel", s.about(6000)), op, duration)
	}
}

func (s *simulation) step(step int) {
	s.emit(Record{Type: Range, Name: "load batch", Domain: "data", Thread: loaderThread, Start: s.now + 20_000, End: s.now + s.about(500_000)})
	s.within("step", func() {
		s.within("copy in", func() {
			for device := range int64(2) {
				in := Record{Type: Copy, Direction: HostToDevice, Bytes: 1 << 20, Device: device, Stream: copyStream}
				s.enqueue(s.call("cudaMemcpyAsync", s.about(9000)), in, s.about(88_000))
				zero := Record{Type: Memset, Bytes: 1 << 22, Device: device, Stream: computeStream}
				s.enqueue(s.call("cudaMemsetAsync", s.about(5000)), zero, s.about(12_000))
			}
		})
		s.within("forward", s.forward)
		s.within("backward", s.backward)
		s.within("optimizer", func() { s.launch(adam, computeStream, reduceStream) })
		loss := Record{Type: Copy, Direction: DeviceToHost, Bytes: 4, Stream: computeStream}
		s.enqueue(s.call("cudaMemcpyAsync", s.about(8000)), loss, s.about(2000))
		wait := s.call("cudaDeviceSynchronize", max(s.free[0][computeStream], s.free[1][computeStream], s.now)-s.now+s.about(4000))
		s.emit(Record{Type: Wait, Correlation: wait.Correlation, Stream: -1, Start: wait.Start + 500, End: wait.End - 500})
	})
	if step%100 == 1 {
		s.emit(Record{Type: Mark, Name: "checkpoint", Thread: mainThread, Start: s.now, End: s.now})
	}
	s.now += s.about(60_000)
}

func (s *simulation) forward() {
	for layer := range s.Layers {
		s.within(fmt.Sprint("layer ", layer), func() {
			s.launch(gemm, computeStream, copyStream)
			s.launch(s.activations[layer%len(s.activations)], computeStream, computeStream)
			s.launch(normalize, computeStream, computeStream)
		})
	}
}

func (s *simulation) backward() {
	for layer := s.Layers - 1; layer >= 0; layer-- {
		s.launch(gradient, computeStream, computeStream)
		s.launch(s.activations[layer%len(s.activations)], computeStream, computeStream)
		if layer%2 == 0 {
			s.launch(reduce, reduceStream, computeStream)
		}
	}
}
