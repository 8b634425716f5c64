package synth

import (
	"cmp"
	"fmt"
	"iter"
	"math/rand/v2"
)

// PyTorch describes one rank of a training loop as PyTorch's profiler records it, with
// shapes and Python stacks. The forward pass runs on the main thread, and the backward
// pass on autograd's.
type PyTorch struct {
	// Records is the number of JSON records. It is met to within one layer of the model.
	// If it is 0, Steps counts instead.
	Records, Steps int
	// Layers is the depth of the model.
	Layers int
	// Rank is this process's place among Ranks.
	Rank, Ranks int
	// Seed picks the jitter and the lengths of the batches.
	Seed uint64
}

// The categories of PyTorch's slices.
const (
	torchOperator   = "cpu_op"
	torchAnnotation = "user_annotation"
	torchFrame      = "python_function"
	torchCall       = "cuda_runtime"
	torchKernel     = "kernel"
	torchCopy       = "gpu_memcpy"
)

const (
	// torchStart is the first time, in nanoseconds after the file's base time.
	torchStart = 2_600_000_000_000_001
	// recordsPerLayer is what one layer adds to a step, forward and backward.
	recordsPerLayer = 155
)

// A torchSlice is one complete event, and the end of a flow that follows it in the file.
type torchSlice struct {
	category, name string
	pid, tid       int64
	start, end     int64

	id, parent int64 // a frame's Python ids; otherwise id is the external id
	sequence   int64 // ties a forward operator to its backward one
	inputs     []torchInput
	tokens     int64 // the size of the dimension anyTokens
	kernel     *kernelType
	bytes      int64

	flow   flowEnd
	flowID int64 // on calls and GPU work, this is the correlation id
}

// A flowEnd is the phase of a flow record.
type flowEnd string

const (
	flowStart  flowEnd = "s"
	flowFinish flowEnd = "f"
)

// A torchSimulation runs the loop, and holds the slices of one step.
type torchSimulation struct {
	PyTorch
	random  *rand.Rand
	slices  []torchSlice
	records int

	now, thread int64
	tokens      int64                   // in this step's batch
	free        [reduceStream + 1]int64 // when each stream falls idle

	lastExternal, lastFrame, lastCorrelation, lastSequence int64
	openExternal, openFrame                                int64
}

func (p PyTorch) pid() int64 { return mainPID + 100*int64(p.Rank) }

func (p PyTorch) autogradThread() int64 { return p.pid() + 57 }

// slices returns the same slices on every call. Each thread's are in the order of their starts.
func (p PyTorch) slices() iter.Seq[*torchSlice] {
	return func(yield func(*torchSlice) bool) {
		s := torchSimulation{PyTorch: p, random: rand.New(rand.NewPCG(p.Seed, uint64(p.Rank))), now: torchStart, thread: p.pid()}
		for step := 0; s.records < p.Records || p.Records == 0 && step < p.Steps; step++ {
			s.slices = s.slices[:0]
			s.step(step)
			for i := range s.slices {
				if !yield(&s.slices[i]) {
					return
				}
			}
		}
	}
}

// about returns d, give or take a quarter.
func (s *torchSimulation) about(d int64) int64 { return d - d/4 + s.random.Int64N(d/2+1) }

func (s *torchSimulation) add(slice torchSlice) {
	s.slices = append(s.slices, slice)
	s.records++
	if slice.flow != "" {
		s.records++
	}
}

// host adds a slice on the current thread, around whatever body adds.
func (s *torchSimulation) host(slice torchSlice, body func()) {
	slice.pid, slice.tid, slice.start = s.pid(), s.thread, s.now
	index := len(s.slices)
	s.add(slice)
	s.now += s.about(900)
	body()
	s.now += s.about(500)
	s.slices[index].end = s.now
	s.now += s.about(300)
}

// external adds an operator or an annotation, to which the calls within it refer.
func (s *torchSimulation) external(slice torchSlice, body func()) {
	outer := s.openExternal
	s.lastExternal++
	s.openExternal = s.lastExternal
	slice.id, slice.tokens = s.openExternal, s.tokens
	s.host(slice, body)
	s.openExternal = outer
}

func (s *torchSimulation) annotation(name string, body func()) {
	s.external(torchSlice{category: torchAnnotation, name: name}, body)
}

// frames adds a stack of Python frames, the outermost first.
func (s *torchSimulation) frames(names []string, body func()) {
	if len(names) == 0 {
		body()
		return
	}
	outer := s.openFrame
	s.lastFrame++
	s.openFrame = s.lastFrame
	s.host(torchSlice{category: torchFrame, name: names[0], id: s.openFrame, parent: outer}, func() { s.frames(names[1:], body) })
	s.openFrame = outer
}

// call adds a runtime call. Kineto follows one that starts no GPU work with the finish
// of a flow that has no start.
func (s *torchSimulation) call(name string, flow flowEnd, duration int64) {
	s.lastCorrelation++
	s.host(torchSlice{category: torchCall, name: name, id: s.openExternal, flow: flow, flowID: s.lastCorrelation}, func() { s.now += duration })
}

// enqueue adds a call, and the work that it starts on a stream.
func (s *torchSimulation) enqueue(call string, work torchSlice, stream, duration int64) {
	s.call(call, flowStart, s.about(4000))
	work.pid, work.tid, work.id = int64(s.Rank), stream, s.openExternal
	work.flow, work.flowID = flowFinish, s.lastCorrelation
	work.start = max(s.now, s.free[stream]) + s.about(1200)
	work.end = work.start + s.about(duration)
	s.free[stream] = work.end
	s.add(work)
}

func (s *torchSimulation) launch(k *kernelType, stream int64) {
	if stream == reduceStream {
		s.call("cudaStreamIsCapturing", flowFinish, s.about(200))
	}
	s.enqueue("cudaLaunchKernel", torchSlice{category: torchKernel, name: k.name, kernel: k}, stream, k.duration)
}

// operator adds op and all within it. A sequence other than 0 makes it one end of a
// flow from forward to backward.
func (s *torchSimulation) operator(op *torchOp, flow flowEnd, sequence int64) {
	slice := torchSlice{category: torchOperator, name: op.name, inputs: op.inputs, sequence: sequence, flow: flow, flowID: sequence}
	s.external(slice, func() {
		for _, child := range op.children {
			s.operator(child, "", 0)
		}
		if op.kernel != nil {
			s.launch(op.kernel, cmp.Or(op.stream, computeStream))
		}
		if op.copy != "" {
			s.enqueue("cudaMemcpyAsync", torchSlice{category: torchCopy, name: op.copy, bytes: 8 * s.tokens}, computeStream, 2500)
		}
	})
}

func (s *torchSimulation) step(step int) {
	layers := max(s.Layers, 1)
	if s.Records > 0 {
		layers = min(layers, (s.Records-s.records)/recordsPerLayer+1)
	}
	s.tokens = 8 * (64 + s.random.Int64N(64))
	s.annotation(fmt.Sprint("ProfilerStep#", step), func() {
		s.frames([]string{"train.py(88): train_step"}, func() {
			s.frames([]string{"<built-in method to of Tensor object at 0x7f3a10c04e50>"}, func() { s.operator(copyBatch, "", 0) })
			s.annotation("DistributedDataParallel.forward", func() { s.forward(layers) })
			s.frames([]string{"torch/_tensor.py(525): backward", "torch/autograd/graph.py(740): _engine_run_backward"}, func() { s.backward(layers) })
			s.annotation("Optimizer.step#AdamW.step", func() { s.operator(updateWeights, "", 0) })
			s.operator(readLoss, "", 0)
			s.call("cudaDeviceSynchronize", flowFinish, max(s.free[computeStream], s.free[reduceStream], s.now)-s.now)
		})
	})
	s.now += s.about(60_000)
}

func (s *torchSimulation) forward(layers int) {
	for layer := range layers {
		s.frames([]string{fmt.Sprint("nn.Module: Block_", layer), "model.py(112): forward"}, func() {
			for _, module := range torchLayer {
				s.lastSequence++
				s.frames(module.frames, func() { s.operator(module.forward, flowStart, s.lastSequence) })
			}
		})
	}
}

func (s *torchSimulation) backward(layers int) {
	s.thread = s.autogradThread()
	sequence := s.lastSequence
	for range layers {
		for i := len(torchLayer) - 1; i >= 0; i-- {
			op := torchLayer[i].backward
			evaluate := torchSlice{category: torchOperator, name: "autograd::engine::evaluate_function: " + op.name, sequence: sequence}
			s.external(evaluate, func() { s.operator(op, flowFinish, sequence) })
			sequence--
		}
		s.operator(reduceGradients, "", 0)
	}
	s.thread = s.pid()
}
