package synth

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// TorchBaseTime is the baseTimeNanoseconds of every rank.
const TorchBaseTime = 1_750_000_000_000_000_000

// TorchCounts says what a PyTorch trace holds.
type TorchCounts struct {
	// Records counts all but the few that name the rows and mark the recording.
	Records int
	// Slices counts by category.
	Slices map[string]int
	// Flows counts, by category, the flows that have both ends.
	Flows map[string]int
}

// WriteRanks writes a file for each of p.Ranks into a folder. They share p.Records.
func (p PyTorch) WriteRanks(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	if p.Records > 0 {
		p.Records = max(p.Records/p.Ranks, 1)
	}
	for rank := range p.Ranks {
		p.Rank = rank
		if _, err := p.Write(filepath.Join(dir, fmt.Sprintf("rank%d.json", rank))); err != nil {
			return err
		}
	}
	return nil
}

// Write writes the trace with the order of keys, the white space and the order of
// records that Kineto has: operators thread by thread, Python frames, then CUDA's records.
func (p PyTorch) Write(path string) (TorchCounts, error) {
	w := kinetoWriter{textFile: createText(path), PyTorch: p, counts: TorchCounts{Slices: map[string]int{}, Flows: map[string]int{}}}
	w.header()
	for section := range sectionCount {
		for s := range p.slices() {
			if w.sectionOf(s) == section {
				w.slice(s)
			}
		}
	}
	w.footer(filepath.Base(path))
	return w.counts, w.close()
}

type kinetoWriter struct {
	*textFile
	PyTorch
	counts  TorchCounts
	index   int // the next "Ev Idx"
	lastEnd int64
}

// The sections of the file, in order.
const (
	autogradSection = iota
	mainSection
	pythonSection
	cudaSection
	sectionCount
)

func (w *kinetoWriter) sectionOf(s *torchSlice) int {
	switch {
	case s.category == torchFrame:
		return pythonSection
	case s.category != torchOperator && s.category != torchAnnotation:
		return cudaSection
	case s.tid == w.autogradThread():
		return autogradSection
	}
	return mainSection
}

func microseconds(nanoseconds int64) string {
	return fmt.Sprintf("%d.%03d", nanoseconds/1000, nanoseconds%1000)
}

func (w *kinetoWriter) header() {
	ranks := make([]string, max(w.Ranks, 1))
	devices := make([]string, len(ranks))
	for i := range ranks {
		ranks[i] = strconv.Itoa(i)
		devices[i] = fmt.Sprintf(`
    {
      "id": %d, "name": "Synthetic GPU", "totalGlobalMem": 68719476736,
      "computeMajor": 8, "computeMinor": 0,
      "maxThreadsPerBlock": 1024, "maxThreadsPerMultiprocessor": 2048,
      "regsPerBlock": 65536, "warpSize": 32,
      "sharedMemPerBlock": 49152, "numSms": %d
    }`, i, multiprocessors)
	}
	w.printf(`
{
  "schemaVersion": 1,
  "deviceProperties": [%s
  ],
  "distributedInfo": {"backend": "nccl", "rank": %d, "world_size": %d, "pg_count": 1, "pg_config": [{"pg_name": "0", "pg_desc": "default_pg", `+
		`"backend_config": "cuda:nccl", "pg_size": %[3]d, "ranks": [%[4]s]}], "nccl_version": "2.20.5"},
  "record_shapes": 1,
  "with_stack": 1,
  "traceEvents": [`, strings.Join(devices, ","), w.Rank, len(ranks), strings.Join(ranks, ", "))
}

func (w *kinetoWriter) slice(s *torchSlice) {
	w.printf(`
  {
    "ph": "X", "cat": "%s", "name": "%s", "pid": %d, "tid": %d,
    "ts": %s, "dur": %s,
    "args": {
      `, s.category, s.name, s.pid, s.tid, microseconds(s.start), microseconds(s.end-s.start))
	switch s.category {
	case torchOperator, torchAnnotation:
		w.operatorArgs(s)
	case torchFrame:
		w.frameArgs(s)
	case torchCall:
		w.printf(`"External id": %d,      "cbid": %d, "correlation": %d`, s.id, torchCallbacks[s.name], s.flowID)
	case torchKernel:
		w.kernelArgs(s)
	case torchCopy:
		w.printf(`"External id": %d,      "device": %d, "context": 1,      "stream": %d, "correlation": %d,      "bytes": %d, "memory bandwidth (GB/s)": %v`,
			s.id, s.pid, s.tid, s.flowID, s.bytes, float64(s.bytes)/float64(s.end-s.start))
	}
	w.printf("\n    }\n  },")
	w.counts.Records++
	w.counts.Slices[s.category]++
	w.lastEnd = max(w.lastEnd, s.end)
	if s.flow != "" {
		w.flow(s)
	}
}

// torchCallbacks has CUPTI's numbers for the calls.
var torchCallbacks = map[string]int{
	"cudaMemcpyAsync": 41, "cudaDeviceSynchronize": 165, "cudaLaunchKernel": 211, "cudaStreamIsCapturing": 317,
}

func (w *kinetoWriter) operatorArgs(s *torchSlice) {
	w.printf(`"External id": %d,`, s.id)
	if s.sequence != 0 {
		forwardThread := 0
		if s.tid == w.autogradThread() {
			forwardThread = 1
		}
		w.printf(`"Sequence number": %d, "Fwd thread id": %d, `, s.sequence, forwardThread)
	}
	w.printf(`"Record function id": 0, `)
	if len(s.inputs) > 0 {
		var values, types, strides, dims []string
		for _, input := range s.inputs {
			inputDims, inputStrides := input.shape(s.tokens)
			values = append(values, `"`+input.value+`"`)
			types = append(types, `"`+input.dataType+`"`)
			strides = append(strides, jsonList(inputStrides))
			dims = append(dims, jsonList(inputDims))
		}
		w.printf(`"Concrete Inputs": %s, "Input type": %s, "Input Strides": %s, "Input Dims": %s, `, jsonList(values), jsonList(types), jsonList(strides), jsonList(dims))
	}
	w.eventIndex()
}

// shape returns the sizes and strides of a contiguous tensor.
func (in torchInput) shape(tokens int64) (dims, strides []string) {
	dims, strides = make([]string, len(in.dims)), make([]string, len(in.dims))
	stride := int64(1)
	for i := len(in.dims) - 1; i >= 0; i-- {
		size := in.dims[i]
		if size == anyTokens {
			size = tokens
		}
		dims[i], strides[i] = strconv.FormatInt(size, 10), strconv.FormatInt(stride, 10)
		stride *= size
	}
	return dims, strides
}

func jsonList(items []string) string { return "[" + strings.Join(items, ", ") + "]" }

func (w *kinetoWriter) frameArgs(s *torchSlice) {
	parent := "null"
	if s.parent != 0 {
		parent = strconv.FormatInt(s.parent, 10)
	}
	w.printf(`"Python parent id": %s, "Python id": %d, `, parent, s.id)
	w.eventIndex()
}

func (w *kinetoWriter) eventIndex() {
	w.printf(`"Ev Idx": %d`, w.index)
	w.index++
}

const multiprocessors = 96

func (w *kinetoWriter) kernelArgs(s *torchSlice) {
	blocks := s.kernel.duration / 250
	perMultiprocessor := float64(blocks) / multiprocessors
	warps := perMultiprocessor * float64(s.kernel.block) / 32
	w.printf(`"External id": %d,      "queued": 0, "device": %d, "context": 1,      "stream": %d, "correlation": %d,      "registers per thread": %d,      "shared memory": %d,`+
		`      "blocks per SM": %f,      "warps per SM": %f,      "grid": [%d, 1, 1],      "block": [%d, 1, 1],      "est. achieved occupancy %%": %.0f`,
		s.id, s.pid, s.tid, s.flowID, registers, sharedMemory, perMultiprocessor, warps, blocks, s.kernel.block, 100*warps/64)
}

func (w *kinetoWriter) flow(s *torchSlice) {
	category, binding := "ac2g", ""
	if s.category == torchOperator {
		category = "fwdbwd"
	}
	if s.flow == flowFinish {
		binding = `, "bp": "e"`
	} else {
		w.counts.Flows[category]++
	}
	w.printf(`
  {
    "ph": "%s", "id": %d, "pid": %d, "tid": %d, "ts": %s,
    "cat": "%s", "name": "%[6]s"%s
  },`, s.flow, s.flowID, s.pid, s.tid, microseconds(s.start), category, binding)
	w.counts.Records++
}

func (w *kinetoWriter) metadata(name string, pid, tid int64, arg string) {
	w.printf(`
  {
    "name": "%s", "ph": "M", "ts": %s, "pid": %d, "tid": %d,
    "args": {
      %s
    }
  },`, name, microseconds(torchStart), pid, tid, arg)
}

func (w *kinetoWriter) process(pid int64, label string, order int64) {
	w.metadata("process_name", pid, 0, `"name": "python3"`)
	w.metadata("process_labels", pid, 0, fmt.Sprintf(`"labels": %q`, label))
	w.metadata("process_sort_index", pid, 0, fmt.Sprintf(`"sort_index": %d`, order))
}

func (w *kinetoWriter) thread(pid, tid int64, nameFormat string) {
	w.metadata("thread_name", pid, tid, fmt.Sprintf(`"name": "`+nameFormat+`"`, tid))
	w.metadata("thread_sort_index", pid, tid, fmt.Sprintf(`"sort_index": %d`, tid))
}

func (w *kinetoWriter) footer(name string) {
	w.process(w.pid(), "CPU", w.pid())
	for device := range int64(max(w.Ranks, 1)) {
		w.process(device, fmt.Sprint("GPU ", device), 5_000_000+device)
	}
	w.thread(int64(w.Rank), computeStream, "stream %d ")
	w.thread(int64(w.Rank), reduceStream, "stream %d ")
	w.thread(w.pid(), w.pid(), "thread %d (python3)")
	w.thread(w.pid(), w.autogradThread(), "thread %d (pt_autograd_0)")
	start, end := int64(torchStart-1000), max(w.lastEnd, torchStart)+1000
	w.printf(`
  {
    "ph": "X", "cat": "Trace", "ts": %[1]s, "dur": %[2]s,
    "pid": "Spans", "tid": "PyTorch Profiler",
    "name": "PyTorch Profiler (0)",
    "args": {
      "Op count": 0
    }
  },
  {
    "name": "Iteration Start: PyTorch Profiler", "ph": "i", "s": "g",
    "pid": "Traces", "tid": "Trace PyTorch Profiler", "ts": %[1]s
  },
  {
    "name": "Record Window End", "ph": "i", "s": "g",
    "pid": "", "tid": "", "ts": %[3]s
  }
  ],
  "traceName": %[4]s,
  "displayTimeUnit": "ms",
  "baseTimeNanoseconds": %[5]d
}
`, microseconds(start), microseconds(end-start), microseconds(end), quote(name), TorchBaseTime)
}
