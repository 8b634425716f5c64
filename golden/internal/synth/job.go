package synth

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// A Job is a training job on many ranks. In each step the ranks of a host reduce after each
// layer, then each reduces its gradients with one rank of every other host, and then all share the loss.
type Job struct {
	Ranks, Steps, Layers int
	Seed                 uint64
	// Slower is the share by which the rank Straggler computes more slowly.
	Slower    float64
	Straggler int
	// Skew bounds how far each rank's clock is off.
	Skew time.Duration
	// Staggered lets each capture miss up to two steps at its start, and up to one at its end.
	Staggered bool
	// NoGroups leaves out the arguments that describe a collective, as older profilers do.
	NoGroups bool
	// StepRanges puts a range ProfilerStep#N around the launches of each step.
	StepRanges bool
}

// RanksPerHost is the size of a job's tensor-parallel groups.
const RanksPerHost = 8

// A JobRank is the capture of one rank.
type JobRank struct {
	// Skew is what its clock adds to the true time.
	Skew    int64
	Kernels []JobKernel
}

// A JobKernel is one kernel, with times on its rank's clock.
type JobKernel struct {
	Name               string
	Start, End, Stream int64
	// Step counts from 1.
	Step int
	// Group is nil unless it is part of a collective. Collective is then the same on all its ranks.
	Group      *JobGroup
	Collective int
	Elements   int64
}

// A JobGroup is a process group.
type JobGroup struct {
	Name   string
	Ranks  []int
	stream int64
}

// RankList returns the members as PyTorch writes them.
func (g *JobGroup) RankList() string { return strings.ReplaceAll(fmt.Sprint(g.Ranks), " ", ", ") }

// groups returns the groups within hosts, those across hosts, and the one of all ranks.
func (j Job) groups() (tensor, data []*JobGroup, world *JobGroup) {
	world = &JobGroup{Name: "0", stream: 20}
	for rank := range j.Ranks {
		if rank%RanksPerHost == 0 {
			tensor = append(tensor, &JobGroup{Name: strconv.Itoa(1 + RanksPerHost + len(tensor)), stream: 24})
		}
		if rank < RanksPerHost {
			data = append(data, &JobGroup{Name: strconv.Itoa(1 + rank), stream: 28})
		}
		for _, g := range []*JobGroup{tensor[rank/RanksPerHost], data[rank%RanksPerHost], world} {
			g.Ranks = append(g.Ranks, rank)
		}
	}
	return tensor, data, world
}

// A jobRun is a job under way.
type jobRun struct {
	Job
	random      *rand.Rand
	now         []int64 // by rank, in true time
	ranks       []JobRank
	step        int
	collectives int
}

// Run returns the capture of each rank.
func (j Job) Run() []JobRank {
	const epoch = 1_700_000_000 * int64(time.Second)
	r := &jobRun{Job: j, random: rand.New(rand.NewPCG(j.Seed, 1)), now: make([]int64, j.Ranks), ranks: make([]JobRank, j.Ranks)}
	for rank := range r.ranks {
		r.now[rank] = epoch
		r.ranks[rank].Skew = r.random.Int64N(2*int64(j.Skew)+1) - int64(j.Skew)
	}
	tensor, data, world := j.groups()
	for range j.Steps {
		r.step++
		for range j.Layers {
			r.compute("sm90_xmma_gemm_bf16", 2_000_000)
			r.reduce(tensor, 4<<20, 150_000)
		}
		r.compute("sm90_xmma_gemm_bf16_backward", 4_000_000)
		r.reduce(data, 32<<20, 3_000_000)
		r.compute("multi_tensor_apply_kernel", 500_000)
		r.reduce([]*JobGroup{world}, 1, 40_000)
	}
	if j.Staggered {
		for rank := range r.ranks {
			kernels := r.ranks[rank].Kernels
			perStep := len(kernels) / j.Steps
			first := r.random.IntN(2 * perStep)
			last := len(kernels) - r.random.IntN(perStep)
			r.ranks[rank].Kernels = kernels[min(first, last):last]
		}
	}
	return r.ranks
}

// compute runs a kernel on each rank, for up to a tenth more or less than a time.
func (r *jobRun) compute(name string, usual float64) {
	for rank, now := range r.now {
		length := usual * (0.9 + 0.2*r.random.Float64())
		if rank == r.Straggler {
			length *= 1 + r.Slower
		}
		r.add(rank, JobKernel{Name: name, Stream: 7, End: now + int64(length)})
	}
}

// reduce runs an all-reduce in each group. Its kernels end within 6 µs of each other.
func (r *jobRun) reduce(groups []*JobGroup, elements, transfer int64) {
	for _, g := range groups {
		if len(g.Ranks) < 2 {
			continue
		}
		var lastStart int64
		for _, rank := range g.Ranks {
			lastStart = max(lastStart, r.now[rank])
		}
		r.collectives++
		end := lastStart + transfer + r.random.Int64N(transfer/20)
		for _, rank := range g.Ranks {
			r.add(rank, JobKernel{
				Name: "ncclDevKernel_AllReduce_Sum_bf16_RING_LL(ncclDevKernelArgsStorage<4096ul>)", Stream: g.stream,
				End: end + r.random.Int64N(6000), Group: g, Collective: r.collectives, Elements: elements,
			})
		}
	}
}

// add starts a kernel now. Its End is in true time.
func (r *jobRun) add(rank int, k JobKernel) {
	const gap = 2000
	capture := &r.ranks[rank]
	k.Step = r.step
	k.Start = r.now[rank] + capture.Skew
	r.now[rank] = k.End + gap
	k.End += capture.Skew
	capture.Kernels = append(capture.Kernels, k)
}

// Write writes a folder with a PyTorch trace of each rank's kernels.
func (j Job) Write(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for rank, capture := range j.Run() {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("rank%03d.pt.trace.json", rank)), j.trace(rank, capture), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func (j Job) trace(rank int, capture JobRank) []byte {
	micros := func(ns int64) string { return fmt.Sprintf("%d.%03d", ns/1000, ns%1000) }
	device, pid := rank%RanksPerHost, 1000+rank
	var b bytes.Buffer
	fmt.Fprintf(&b, `{"schemaVersion": 1, "distributedInfo": {"backend": "nccl", "rank": %d, "world_size": %d}, "traceEvents": [`, rank, j.Ranks)
	fmt.Fprintf(&b, "\n"+`{"ph": "M", "name": "process_name", "pid": %d, "tid": 0, "args": {"name": "python"}}`, pid)
	if j.StepRanges {
		writeStepRanges(&b, pid, capture.Kernels)
	}
	for i, k := range capture.Kernels {
		fmt.Fprintf(&b, ",\n"+`{"ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": %d, "tid": %[1]d, "ts": %s, "dur": 5, "args": {"correlation": %d}}`,
			pid, micros(k.Start-10_000), i+1)
		fmt.Fprintf(&b, ",\n"+`{"ph": "X", "cat": "kernel", "name": %q, "pid": %d, "tid": %d, "ts": %s, "dur": %s, "args": {"device": %[2]d, "stream": %[3]d, "correlation": %[6]d`,
			k.Name, device, k.Stream, micros(k.Start), micros(k.End-k.Start), i+1)
		if k.Group != nil && !j.NoGroups {
			fmt.Fprintf(&b, `, "Collective name": "allreduce", "In msg nelems": %d, "Out msg nelems": %[1]d, "Group size": %d, "dtype": "BFloat16", `+
				`"Process Group Name": %q, "Process Group Ranks": %q`, k.Elements, len(k.Group.Ranks), k.Group.Name, k.Group.RankList())
		}
		b.WriteString("}}")
	}
	b.WriteString("\n]}\n")
	return b.Bytes()
}

// writeStepRanges writes a range for each step. It starts just before the step's first call,
// which comes 10 µs before its kernel, and ends just after the last.
func writeStepRanges(b *bytes.Buffer, pid int, kernels []JobKernel) {
	first := 0
	for i, k := range kernels {
		if i+1 < len(kernels) && kernels[i+1].Step == k.Step {
			continue
		}
		start := kernels[first].Start/1000 - 11
		fmt.Fprintf(b, ",\n"+`{"ph": "X", "cat": "user_annotation", "name": "ProfilerStep#%d", "pid": %d, "tid": %[2]d, "ts": %d, "dur": %d}`,
			k.Step, pid, start, k.Start/1000-3-start)
		first = i + 1
	}
}
