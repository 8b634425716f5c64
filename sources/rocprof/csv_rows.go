package rocprof

// rowReader returns the function that reads the current row of t. Each looks up
// its columns once, and emits nothing from a row with a fault.
func (r *csvReader) rowReader(t *csvTable) func(*csvProcess) {
	switch t.kind {
	case callsCSV:
		return callRows(t)
	case kernelsCSV, countersCSV:
		return r.kernelRows(t)
	case copiesCSV:
		return copyRows(t)
	case allocationsCSV, scratchCSV:
		return allocationRows(t)
	case samplesCSV:
		return sampleRows(t)
	}
	return nil
}

func spanColumns(t *csvTable) func() span {
	start, end, correlation := t.column("start_timestamp"), t.column("end_timestamp"), t.column("correlation_id")
	return func() span {
		s := span{t.integer(start), t.integer(end), max(t.integer(correlation), 0)}
		if !t.ended && end == t.width-1 && s.end < s.start {
			t.fail("ends in the middle of a timestamp, as if the file is cut short")
		}
		if s.start == absent || s.end == absent {
			s.start, s.end = 0, 0
		}
		return s
	}
}

func callRows(t *csvTable) func(*csvProcess) {
	times, domain, function, thread := spanColumns(t), t.column("domain"), t.column("function"), t.column("thread_id")
	return func(p *csvProcess) {
		r := region{span: times(), thread: t.integer(thread), category: p.InternBytes(t.word(domain)), name: p.InternBytes(t.cell(function))}
		if t.err == nil {
			p.emitRegion(&r)
		}
	}
}

func (r *csvReader) kernelRows(t *csvTable) func(*csvProcess) {
	var (
		times, name, agent  = spanColumns(t), t.column("kernel_name"), t.column("agent_id")
		id, queue, stream   = t.column("dispatch_id"), t.column("queue_id"), t.column("stream_id")
		lds, scratch        = t.column("lds_block_size", "group_segment_size"), t.column("scratch_size", "private_segment_size")
		vector, scalar, acc = t.column("vgpr_count"), t.column("sgpr_count"), t.column("accum_vgpr_count")
		graph, node         = t.column("graph_exec_id"), t.column("graph_node_id")
		counter, value      = t.column("counter_name"), t.column("counter_value")
		grid, workgroup     = tripleColumns(t, "grid_size"), tripleColumns(t, "workgroup_size")
		hasCounters         = r.set.has(countersCSV)
	)
	return func(p *csvProcess) {
		d := dispatch{
			span: times(), symbol: symbol{p.InternBytes(t.cell(name)), t.integer(vector), t.integer(scalar), t.integer(acc)},
			graphNode: graphNode{t.integer(graph), t.integer(node)},
			id:        t.integer(id), agent: p.agentIn(t, agent), queue: t.integer(queue), stream: t.integer(stream),
			grid: grid(), workgroup: workgroup(), lds: t.integer(lds), scratch: t.integer(scratch),
		}
		if t.kind == countersCSV {
			p.Args.Float(p.InternBytes(t.word(counter)), t.float(value))
		}
		key := d.id
		if r.joinByCorrelation || id == absent {
			key = d.correlation
		}
		switch {
		case t.err != nil:
		case hasCounters:
			p.join.add(key, t.kind == kernelsCSV, &d, p.Args)
		default:
			p.emitDispatch(&d, nil)
		}
		if p.Forget(); p.dispatchAgents != nil {
			p.dispatchAgents[d.id] = d.agent
		}
	}
}

func tripleColumns(t *csvTable, name string) func() [3]int64 {
	x, y, z := t.column(name+"_x", name), t.column(name+"_y"), t.column(name+"_z")
	return func() [3]int64 { return [3]int64{t.integer(x), t.integer(y), t.integer(z)} }
}

func copyRows(t *csvTable) func(*csvProcess) {
	times, direction, stream, size := spanColumns(t), t.column("direction"), t.column("stream_id"), t.column("bytes", "size")
	from, to := t.column("source_agent_id"), t.column("destination_agent_id")
	return func(p *csvProcess) {
		c := transfer{times(), graphNode{}, string(t.word(direction)), p.agentIn(t, from), p.agentIn(t, to), t.integer(stream), t.integer(size)}
		if t.err == nil {
			p.emitTransfer(&c)
		}
	}
}

func allocationRows(t *csvTable) func(*csvProcess) {
	times, operation, agent := spanColumns(t), t.column("operation"), t.column("agent_id")
	size, address := t.column("allocation_size"), t.column("address", "queue_id")
	return func(p *csvProcess) {
		a := allocation{times(), parseMemoryOperation(string(t.word(operation))), p.agentIn(t, agent), t.integer(size), t.integer(address)}
		if a.scratch = t.kind == scratchCSV; t.err == nil {
			p.memory.changes.Put(a)
		}
	}
}

func sampleRows(t *csvTable) func(*csvProcess) {
	var (
		time, mask, dispatch = t.column("sample_timestamp"), t.column("exec_mask"), t.column("dispatch_id")
		instruction, source  = t.column("instruction"), t.column("instruction_comment")
		issued, waves        = t.column("wave_issued_instruction"), t.column("wave_count")
		class, cause         = t.column("instruction_type"), t.column("stall_reason")
	)
	return func(p *csvProcess) {
		s := pcSample{
			time: max(t.integer(time), 0), dispatch: t.integer(dispatch), codeObject: absent, mask: uint64(t.integer(mask)),
			instruction: p.InternBytes(t.cell(instruction)), source: p.InternBytes(t.cell(source)),
			issued: t.integer(issued), waves: t.integer(waves), class: string(t.word(class)), stallCause: string(t.word(cause)),
		}
		if s.agent = p.dispatchAgents[s.dispatch]; t.err == nil {
			p.emitSample(&s)
		}
	}
}
