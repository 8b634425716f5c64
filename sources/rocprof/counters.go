package rocprof

import (
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/spill"
)

// counterSums adds up one kernel's hardware counters over the units of the GPU,
// as AMD's own tables do.
type counterSums []counterSum

type counterSum struct {
	name  event.StringID
	value float64
}

func (c *counterSums) add(name event.StringID, value float64) {
	for i := len(*c) - 1; i >= 0; i-- {
		if (*c)[i].name == name {
			(*c)[i].value += value
			return
		}
	}
	*c = append(*c, counterSum{name, value})
}

// moveTo appends the sums as arguments, and starts anew.
func (c *counterSums) moveTo(args event.Args) event.Args {
	for _, sum := range *c {
		args.Float(sum.name, sum.value)
	}
	*c = (*c)[:0]
	return args
}

// A kernelJoin brings together what JSON and CSV say of one kernel in different
// places: its trace record and its counters. A run that only
// collects counters has no trace records, and its kernels are made from the counters.
type kernelJoin struct {
	*process
	parts *spill.Sorter[kernelPart]
}

type kernelPart struct {
	key    int64
	traced bool
	dispatch
}

func newKernelJoin(p *process) *kernelJoin {
	return &kernelJoin{p, spill.New(p.env.Budget, func(k *kernelPart) spill.Key { return spill.Key{Hi: uint64(k.key)} })}
}

// add takes a trace record, which has no counters, or a record of counters.
func (j *kernelJoin) add(key int64, traced bool, d *dispatch, counters event.Args) {
	part, tail := j.parts.Add(len(counters))
	*part = kernelPart{key, traced, *d}
	copy(tail, counters)
}

// emit emits each kernel once.
func (j *kernelJoin) emit() error {
	var (
		kernel kernelPart
		held   bool
		sums   counterSums
		args   event.Args
		arg    event.Arg
	)
	for {
		part, tail := j.parts.Next()
		if held && (part == nil || part.key != kernel.key || part.traced && kernel.traced) {
			args, held = sums.moveTo(args[:0]), false
			j.emitDispatch(&kernel.dispatch, args)
		}
		if part == nil {
			return j.parts.Close()
		}
		if !held || part.traced {
			kernel, held = *part, true
		}
		for counters := event.Args(tail); len(counters) > 0; {
			counters = counters.Next(&arg)
			sums.add(arg.Key, arg.Float)
		}
	}
}

func (j *kernelJoin) close() {
	if j != nil {
		_ = j.parts.Close() // emit has reported its error
	}
}
