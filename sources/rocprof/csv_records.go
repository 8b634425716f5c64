package rocprof

import (
	"github.com/traceconvert/trace-convert/sources/internal/csvscan"
)

// Each kind of trace has a struct and a function here. The function looks up its columns
// once. Its parse step, which runs on all cores, fills the struct from a row. Its emit
// step does what needs the process: it interns names and looks up agents.

// spanColumns are the columns of a span.
type spanColumns struct{ start, end, correlation int }

func findSpanColumns(t *csvscan.Table) spanColumns {
	return spanColumns{start: t.Column("start_timestamp"), end: t.Column("end_timestamp"), correlation: t.Column("correlation_id")}
}

func (c spanColumns) parse(row *csvscan.Row) span {
	s := span{start: row.Int(c.start), end: row.Int(c.end), correlation: max(row.Int(c.correlation), 0)}
	if s.end < s.start && row.MayBeCut(c.end) {
		row.Fail("ends in the middle of a timestamp, as if the file is cut short")
	}
	if s.start == absent || s.end == absent {
		s.start, s.end = 0, 0
	}
	return s
}

// sizeColumns are the columns of a size in three dimensions, or the one of their product.
type sizeColumns struct{ x, y, z int }

func findSizeColumns(t *csvscan.Table, name string) sizeColumns {
	return sizeColumns{x: t.Column(name+"_x", name), y: t.Column(name + "_y"), z: t.Column(name + "_z")}
}

func (c sizeColumns) parse(row *csvscan.Row) [3]int64 {
	return [3]int64{row.Int(c.x), row.Int(c.y), row.Int(c.z)}
}

type csvCall struct {
	region
	domain, function []byte
}

func (r *csvReader) readCalls(t *csvscan.Table) error {
	var (
		times    = findSpanColumns(t)
		thread   = t.Column("thread_id")
		domain   = t.Column("domain")
		function = t.Column("function")
	)
	parse := func(row *csvscan.Row, c *csvCall) {
		c.span = times.parse(row)
		c.thread = row.Int(thread)
		c.domain = row.Word(domain)
		c.function = row.Text(function)
	}
	emit := func(p *csvProcess, c *csvCall) {
		c.category = p.InternBytes(c.domain)
		c.name = p.InternBytes(c.function)
		p.emitRegion(&c.region)
	}
	return readCSVRecords(r, t, parse, emit)
}

// A csvKernel is a row of a kernel trace, or of counters, which repeats its kernel.
type csvKernel struct {
	dispatch
	agentCell    agentCell
	kernelName   []byte
	counterName  []byte
	counterValue float64
}

func (r *csvReader) readKernels(t *csvscan.Table, kind csvKind) error {
	var (
		times           = findSpanColumns(t)
		name            = t.Column("kernel_name")
		registers       = t.Column("vgpr_count")
		scalarRegisters = t.Column("sgpr_count")
		accumulators    = t.Column("accum_vgpr_count")
		graph           = t.Column("graph_exec_id")
		node            = t.Column("graph_node_id")
		id              = t.Column("dispatch_id")
		agent           = t.Column("agent_id")
		queue           = t.Column("queue_id")
		stream          = t.Column("stream_id")
		grid            = findSizeColumns(t, "grid_size")
		workgroup       = findSizeColumns(t, "workgroup_size")
		lds             = t.Column("lds_block_size", "group_segment_size")
		scratch         = t.Column("scratch_size", "private_segment_size")
		counterName     = t.Column("counter_name")
		counterValue    = t.Column("counter_value")
	)
	parse := func(row *csvscan.Row, k *csvKernel) {
		k.span = times.parse(row)
		k.kernelName = row.Text(name)
		k.registers = row.Int(registers)
		k.scalarRegisters = row.Int(scalarRegisters)
		k.accumulators = row.Int(accumulators)
		k.graph = row.Int(graph)
		k.node = row.Int(node)
		k.id = row.Int(id)
		k.agentCell = parseAgent(row, agent)
		k.queue = row.Int(queue)
		k.stream = row.Int(stream)
		k.grid = grid.parse(row)
		k.workgroup = workgroup.parse(row)
		k.lds = row.Int(lds)
		k.scratch = row.Int(scratch)
		if kind == countersCSV {
			k.counterName = row.Word(counterName)
			k.counterValue = row.Float(counterValue)
		}
	}
	hasCounters := r.set.has(countersCSV)
	joinByCorrelation := r.joinByCorrelation || id == absent
	emit := func(p *csvProcess, k *csvKernel) {
		k.name = p.InternBytes(k.kernelName)
		k.agent = p.agentID(k.agentCell)
		key := k.id
		if joinByCorrelation {
			key = k.correlation
		}
		switch {
		case kind == countersCSV:
			p.Args.Float(p.InternBytes(k.counterName), k.counterValue)
			p.kernels.counted.add(key, &k.dispatch, p.Args)
			p.Forget()
		case hasCounters:
			p.kernels.traced.add(key, &k.dispatch, nil)
		default:
			p.emitDispatch(&k.dispatch, nil)
		}
		if p.dispatchAgents != nil {
			p.dispatchAgents[k.id] = k.agent
		}
	}
	return readCSVRecords(r, t, parse, emit)
}

type csvCopy struct {
	transfer
	direction        []byte
	fromCell, toCell agentCell
}

func (r *csvReader) readCopies(t *csvscan.Table) error {
	var (
		times     = findSpanColumns(t)
		direction = t.Column("direction")
		from      = t.Column("source_agent_id")
		to        = t.Column("destination_agent_id")
		stream    = t.Column("stream_id")
		size      = t.Column("bytes", "size")
	)
	parse := func(row *csvscan.Row, c *csvCopy) {
		c.span = times.parse(row)
		c.direction = row.Word(direction)
		c.fromCell = parseAgent(row, from)
		c.toCell = parseAgent(row, to)
		c.stream = row.Int(stream)
		c.bytes = row.Int(size)
	}
	emit := func(p *csvProcess, c *csvCopy) {
		c.operation = p.InternBytes(c.direction)
		c.from = p.agentID(c.fromCell)
		c.to = p.agentID(c.toCell)
		p.emitTransfer(&c.transfer)
	}
	return readCSVRecords(r, t, parse, emit)
}

type csvAllocation struct {
	allocation
	agentCell agentCell
}

func (r *csvReader) readAllocations(t *csvscan.Table, kind csvKind) error {
	var (
		times     = findSpanColumns(t)
		operation = t.Column("operation")
		agent     = t.Column("agent_id")
		size      = t.Column("allocation_size")
		address   = t.Column("address", "queue_id")
	)
	parse := func(row *csvscan.Row, a *csvAllocation) {
		a.span = times.parse(row)
		a.memoryOperation = parseMemoryOperation(row.Word(operation))
		a.scratch = kind == scratchCSV
		a.agentCell = parseAgent(row, agent)
		a.bytes = row.Int(size)
		a.address = row.Int(address)
	}
	emit := func(p *csvProcess, a *csvAllocation) {
		a.agent = p.agentID(a.agentCell)
		p.addAllocation(&a.allocation)
	}
	return readCSVRecords(r, t, parse, emit)
}

type csvSample struct {
	pcSample
	instructionText, sourceText []byte
}

func (r *csvReader) readSamples(t *csvscan.Table) error {
	var (
		time            = t.Column("sample_timestamp")
		dispatchID      = t.Column("dispatch_id")
		mask            = t.Column("exec_mask")
		instruction     = t.Column("instruction")
		source          = t.Column("instruction_comment")
		issued          = t.Column("wave_issued_instruction")
		waves           = t.Column("wave_count")
		instructionType = t.Column("instruction_type")
		stallReason     = t.Column("stall_reason")
	)
	parse := func(row *csvscan.Row, s *csvSample) {
		s.time = row.Int(time)
		if s.time == absent {
			s.time = 0
		}
		s.dispatch = row.Int(dispatchID)
		s.codeObject = absent
		s.mask = uint64(row.Int(mask))
		s.instructionText = row.Text(instruction)
		s.sourceText = row.Text(source)
		s.issued = row.Int(issued)
		s.waves = row.Int(waves)
		s.instructionType = row.Word(instructionType)
		s.stallReason = row.Word(stallReason)
	}
	emit := func(p *csvProcess, s *csvSample) {
		s.instruction = p.InternBytes(s.instructionText)
		s.source = p.InternBytes(s.sourceText)
		s.agent = p.dispatchAgents[s.dispatch]
		p.emitSample(&s.pcSample)
	}
	return readCSVRecords(r, t, parse, emit)
}
