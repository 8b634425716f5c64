package rocprof

import (
	"fmt"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/amd"
)

// A symbol is a kernel's code.
type symbol struct {
	name                                     event.StringID
	registers, scalarRegisters, accumulators int64
}

// bareSymbol returns a symbol of which only the name is known.
func bareSymbol(name event.StringID) symbol {
	return symbol{name: name, registers: absent, scalarRegisters: absent, accumulators: absent}
}

// symbolOf looks up a kernel, and names it by its id if the profile does not list it.
func (p *process) symbolOf(symbols *byID[symbol], id int64) symbol {
	s, ok := symbols.find(id)
	if !ok {
		p.Input.Flaw("kernels whose symbol is not listed")
		return bareSymbol(p.Intern(fmt.Sprintf("(unknown kernel %d)", id)))
	}
	return s
}

// A graphNode says which HIP graph an operation is part of, if any.
type graphNode struct{ graph, node int64 }

func (p *process) addGraphNode(g graphNode) {
	if g.graph > 0 {
		p.Args.Int(p.keys.Graph, g.graph)
		p.Args.Int(p.keys.GraphNode, g.node)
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

// emitDispatch emits a kernel. counters are its hardware counters, as arguments.
func (p *process) emitDispatch(d *dispatch, counters event.Args) {
	keys := &p.keys
	at := p.gpuOf(d.agent)
	e := event.Event{Kind: event.Kernel, Name: d.name}
	if d.stream == absent || p.env.ByQueue {
		e.Track = p.Queue(at.group, max(d.queue, 0))
	} else {
		e.Track = p.Stream(at.group, d.stream)
	}
	p.addIfPresent(keys.Device, at.device)
	p.addIfPresent(keys.Stream, d.stream)
	p.addIfPresent(keys.Queue, d.queue)
	p.addLaunchSizes(&d.grid, &d.workgroup)
	p.addIfPresent(keys.Registers, d.registers)
	p.addIfPresent(keys.ScalarRegisters, d.scalarRegisters)
	p.addIfPositive(keys.Accumulators, d.accumulators)
	p.addIfPresent(keys.SharedMemory, d.lds)
	p.addIfPositive(keys.Scratch, d.scratch)
	p.addIfPresent(keys.DispatchID, d.id)
	p.addGraphNode(d.graphNode)
	if d.rename != 0 {
		e.Name = d.rename
		p.Args.Name(keys.symbol, d.name)
	}
	p.Args = append(p.Args, counters...)
	p.emit(d.span, e)
}

func (p *process) addLaunchSizes(grid, workgroup *[3]int64) {
	switch {
	case grid[1] != absent:
		p.Args.Triple(p.keys.Grid, amd.Blocks(grid[0], workgroup[0]), amd.Blocks(grid[1], workgroup[1]), amd.Blocks(grid[2], workgroup[2]))
		p.Args.Triple(p.keys.Block, workgroup[0], workgroup[1], workgroup[2])
	case grid[0] != absent:
		p.Args.Int(p.keys.Blocks, amd.Blocks(grid[0], workgroup[0]))
		p.Args.Int(p.keys.ThreadsPerBlock, workgroup[0])
	}
}
