package rocprof

import (
	"fmt"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/gpu"
)

// A symbol is a kernel's code.
type symbol struct {
	name                                     event.StringID
	registers, scalarRegisters, accumulators int64
}

// symbolOf looks up a kernel, and names it by its id if the profile does not list it.
func (p *process) symbolOf(symbols map[int64]symbol, id int64) symbol {
	s, ok := symbols[id]
	if !ok {
		p.Input.Flaw("kernels whose symbol is not listed")
		return symbol{p.Intern(fmt.Sprintf("(unknown kernel %d)", id)), absent, absent, absent}
	}
	return s
}

// A graphNode says which HIP graph an operation is part of, if any.
type graphNode struct{ graph, node int64 }

func (p *process) addGraphNode(g graphNode) {
	if g.graph > 0 {
		p.Args.Int(p.Graph, g.graph)
		p.Args.Int(p.GraphNode, g.node)
	}
}

// A dispatch is one run of a kernel.
type dispatch struct {
	span
	symbol
	graphNode
	id, agent, queue, stream int64
	rename                   event.StringID // from --kernel-rename
	// Both sizes count work-items. If a form has only their products, Y is absent.
	grid, workgroup [3]int64
	lds, scratch    int64
}

// blocks converts work-items to workgroups, which is what "grid" means in CUDA.
func blocks(items, perBlock int64) int64 {
	if perBlock <= 0 {
		return items
	}
	return (items + perBlock - 1) / perBlock
}

// emitDispatch emits a kernel. counters are its hardware counters, as arguments.
func (p *process) emitDispatch(d *dispatch, counters event.Args) {
	at := p.gpuOf(d.agent)
	e := event.Event{Kind: event.Kernel, Name: d.name}
	if d.stream == absent || p.env.ByQueue {
		e.Track = p.Trace.Queue(at.group, max(d.queue, 0))
	} else {
		e.Track = p.Trace.Stream(at.group, d.stream)
	}
	p.optional(p.Device, at.device)
	p.optional(p.Keys.Stream, d.stream)
	p.optional(p.Keys.Queue, d.queue)
	if g, w := d.grid, d.workgroup; g[1] != absent {
		p.Args.Triple(p.Grid, blocks(g[0], w[0]), blocks(g[1], w[1]), blocks(g[2], w[2]))
		p.Args.Triple(p.Block, w[0], w[1], w[2])
	} else if g[0] != absent {
		p.Args.Int(p.Intern("blocks"), blocks(g[0], w[0]))
		p.Args.Int(p.Intern("threads per block"), w[0])
	}
	p.optional(p.Registers, d.registers)
	p.optional(p.scalarRegisters, d.scalarRegisters)
	p.positive(p.accumulators, d.accumulators)
	p.optional(p.SharedMemory, d.lds)
	p.positive(p.scratch, d.scratch)
	p.optional(p.dispatch, d.id)
	p.addGraphNode(d.graphNode)
	if d.rename != 0 {
		e.Name = d.rename
		p.Args.Name(p.symbol, d.name)
	}
	p.Args = append(p.Args, counters...)
	p.emit(d.span, e)
}

// A transfer is a copy between two agents.
type transfer struct {
	span
	graphNode
	operation        string // such as MEMORY_COPY_HOST_TO_DEVICE
	from, to, stream int64
	bytes            int64
}

var directions = map[string][3]string{
	"HOST_TO_HOST":     {"HtoH", "Host", "Host"},
	"HOST_TO_DEVICE":   {"HtoD", "Host", "Device"},
	"DEVICE_TO_HOST":   {"DtoH", "Device", "Host"},
	"DEVICE_TO_DEVICE": {"DtoD", "Device", "Device"},
}

func (p *process) emitTransfer(t *transfer) {
	words, known := directions[strings.TrimPrefix(t.operation, "MEMORY_COPY_")]
	if !known {
		words[0] = "Unknown"
	}
	e := event.Event{Kind: event.Memcpy, Name: p.copyNames.Get(words)}
	at := place{device: absent}
	switch {
	case words[1] == "Device":
		at = p.gpuOf(t.from)
	case words[2] == "Device":
		at = p.gpuOf(t.to)
	}
	if at.group == 0 || t.stream == absent || p.env.ByQueue {
		e.Track = p.row(at, event.OtherTrack, "Copies")
	} else {
		e.Track = p.Trace.Stream(at.group, t.stream)
	}
	p.optional(p.Device, at.device)
	p.optional(p.Keys.Stream, t.stream)
	p.Args.Name(p.Direction, p.Intern(words[0]))
	if words[0] == "DtoD" {
		p.optional(p.FromDevice, at.device)
		p.optional(p.ToDevice, p.places.Get(t.to).device)
	}
	p.addGraphNode(t.graphNode)
	if t.bytes != absent {
		e.Value, e.Flags = float64(uint64(t.bytes)), event.Sized
	}
	p.emit(t.span, e)
}

func (p *process) copyName(words [3]string) event.StringID {
	return gpu.CopyName(p.Trace, words[0], words[1], words[2])
}
