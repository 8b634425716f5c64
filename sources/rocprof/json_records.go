package rocprof

import (
	"fmt"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
)

// A jsonRecord has the fields of every kind of record but samples. What a record
// lacks stays absent or 0.
type jsonRecord struct {
	dispatch
	kind, operation, thread int64
	external, kernel        int64
	from, to, bytes         int64
	address                 int64
}

var blankRecord = jsonRecord{
	dispatch: dispatch{id: absent, agent: absent, queue: absent, stream: absent, lds: absent, grid: [3]int64{absent, absent, absent}},
	kind:     absent, kernel: absent, bytes: absent,
}

// eachRecord reads an array of records, and reports progress.
func (p *jsonProcess) eachRecord(read func()) {
	const progressInterval = 4096
	for ok := p.s.Array(); ok; ok = p.s.NextItem() {
		read()
		if p.records++; p.records%progressInterval == 0 {
			p.s.Stop(p.Progress(p.reader.Position()))
		}
	}
}

// each reads an array of jsonRecords, and passes on those that are whole.
func (p *jsonProcess) each(emit func(*jsonRecord)) {
	var r jsonRecord
	p.eachRecord(func() {
		r = blankRecord
		if p.readRecord(&r); p.s.Err() == nil {
			emit(&r)
		}
		p.Forget()
	})
}

// readRecord is the hot loop. It flattens the objects within a record, since no
// key means two things.
func (p *jsonProcess) readRecord(r *jsonRecord) {
	s := p.s
	for ok := s.Object(); ok; ok = s.NextKey() {
		switch string(s.Key()) {
		case "correlation_id":
			if s.Peek() != '{' {
				r.correlation = s.Int()
				break
			}
			fallthrough
		case "dispatch_info", "dispatch_data":
			p.readRecord(r)
		case "kind":
			r.kind = s.Int()
		case "operation":
			r.operation = s.Int()
		case "thread_id":
			r.thread = s.Int()
		case "internal":
			r.correlation = s.Int()
		case "external":
			r.external = p.handle()
		case "start_timestamp":
			r.start = s.Int()
		case "end_timestamp":
			r.end = s.Int()
		case "timestamp":
			r.start = s.Int()
			r.end = r.start
		case "agent_id":
			r.agent = p.handle()
		case "queue_id":
			r.queue = p.handle()
		case "stream_id":
			r.stream = p.handle()
		case "kernel_id":
			r.kernel = s.Int()
		case "dispatch_id":
			r.id = s.Int()
		case "private_segment_size":
			r.scratch = s.Int()
		case "group_segment_size":
			r.lds = s.Int()
		case "workgroup_size":
			p.readTriple(&r.workgroup)
		case "grid_size":
			p.readTriple(&r.grid)
		case "graph_exec_id":
			r.graph = p.handle()
		case "graph_node_id":
			r.node = p.handle()
		case "kernel_dispatch_count":
			p.Args.Int(p.Intern("kernels"), s.Int())
		case "src_agent_id":
			r.from = p.handle()
		case "dst_agent_id":
			r.to = p.handle()
		case "bytes", "allocation_size":
			r.bytes = s.Int()
		case "address":
			r.address = p.handle()
		case "args":
			p.readArguments()
		case "retval":
			p.readResult()
		case "records":
			p.readCounterValues()
		default:
			s.Skip()
		}
	}
}

func (p *jsonProcess) readTriple(v *[3]int64) {
	for ok := p.s.Object(); ok; ok = p.s.NextKey() {
		if key := p.s.Key(); len(key) == 1 && key[0]-'x' < 3 {
			axis := key[0] - 'x'
			v[axis] = p.s.Int()
		} else {
			p.s.Skip()
		}
	}
}

func (p *jsonProcess) readArguments() {
	s := p.s
	if s.Peek() != '[' {
		s.Skip()
		return
	}
	for ok := s.Array(); ok; ok = s.NextItem() {
		var key event.StringID
		p.value = p.value[:0]
		for ok := s.Object(); ok; ok = s.NextKey() {
			switch string(s.Key()) {
			case "name":
				key = argumentKey(p.Trace, s.Text())
			case "value":
				p.value = append(p.value, s.Text()...)
			default:
				s.Skip()
			}
		}
		p.String(key, p.value)
	}
}

// readResult keeps a return value that is an error code. The field is a union, of
// which a 32-bit code fills the lower half.
func (p *jsonProcess) readResult() {
	const highestErrorCode = 2000
	if p.s.Peek() != '{' {
		p.s.Skip()
		return
	}
	for ok := p.s.Object(); ok; ok = p.s.NextKey() {
		if v, _ := jsonscan.ParseInt(p.s.Text()); v > 0 && v <= highestErrorCode {
			p.Args.Int(p.ReturnValue, v)
		}
	}
}

func (p *jsonProcess) readCounterValues() {
	s := p.s
	for ok := s.Array(); ok; ok = s.NextItem() {
		var id int64
		var value float64
		p.readCounterValue(&id, &value)
		name, listed := p.counterNames[id]
		if !listed {
			p.Input.Flaw("values of counters that are not listed")
			name = p.Intern(fmt.Sprint("counter ", id))
		}
		p.sums.add(name, value)
	}
}

func (p *jsonProcess) readCounterValue(id *int64, value *float64) {
	for ok := p.s.Object(); ok; ok = p.s.NextKey() {
		switch string(p.s.Key()) {
		case "counter_id":
			*id = p.handle()
		case "value", "counter_value":
			*value = p.s.Float()
		case "record_counter":
			p.readCounterValue(id, value)
		default:
			p.s.Skip()
		}
	}
}

// names returns the names of a record's kind and operation.
func (p *jsonProcess) names(r *jsonRecord) (kind, operation event.StringID, ok bool) {
	if uint64(r.kind) >= uint64(len(p.kinds)) {
		return 0, 0, false
	}
	k := &p.kinds[r.kind]
	if uint64(r.operation) >= uint64(len(k.operations)) {
		p.Input.Flaw("records whose operation is not listed")
		return k.name, p.Intern(fmt.Sprint(p.Strings[k.name], " ", r.operation)), true
	}
	return k.name, k.operations[r.operation], true
}

// operationOf is names for a record whose array says what it is.
func (p *jsonProcess) operationOf(r *jsonRecord) string {
	_, operation, ok := p.names(r)
	if !ok {
		p.Input.Flaw("records whose kind is not listed")
	}
	return p.Strings[operation]
}

func (p *jsonProcess) dispatchOf(r *jsonRecord) *dispatch {
	r.symbol = p.symbolOf(p.symbols, r.kernel)
	if r.external != 0 {
		r.rename = p.renames.find(r.external)
	}
	return &r.dispatch
}

func (p *jsonProcess) readCallbacks() {
	for ok := p.s.Object(); ok; ok = p.s.NextKey() {
		if array := string(p.s.Key()); array != "counter_collection" {
			p.eachRecord(func() {
				p.s.Skip()
				p.Input.Lose("records in the unknown array "+array, 1)
			})
			continue
		}
		p.each(func(r *jsonRecord) {
			if p.join == nil {
				p.join = newKernelJoin(p.process)
			}
			p.Args = p.sums.moveTo(p.Args[:0])
			p.join.add(r.id, false, p.dispatchOf(r), p.Args)
		})
	}
}

func (p *jsonProcess) readBuffers() {
	for ok := p.s.Object(); ok; ok = p.s.NextKey() {
		switch array := string(p.s.Key()); array {
		case "kernel_dispatch":
			p.each(p.kernelRecord)
		case "memory_copy":
			p.each(func(r *jsonRecord) {
				p.emitTransfer(&transfer{r.span, r.graphNode, p.operationOf(r), r.from, r.to, r.stream, r.bytes})
			})
		case "memory_allocation":
			p.each(func(r *jsonRecord) {
				p.memory.changes.Put(allocation{r.span, parseMemoryOperation(p.operationOf(r)), r.agent, r.bytes, r.address})
			})
		case "scratch_memory":
			p.each(func(r *jsonRecord) {
				p.memory.changes.Put(allocation{r.span, parseMemoryOperation("SCRATCH " + p.operationOf(r)), r.agent, r.bytes, r.queue})
			})
		case "pc_sample_host_trap", "pc_sample_stochastic":
			p.readSamples()
		default:
			p.each(func(r *jsonRecord) { p.hostRecord(r, array) })
		}
	}
}

func (p *jsonProcess) kernelRecord(r *jsonRecord) {
	if p.join != nil {
		p.join.add(r.id, true, p.dispatchOf(r), nil)
	} else {
		p.emitDispatch(p.dispatchOf(r), nil)
	}
}

// hostRecord also serves arrays from releases that we don't know, if the file names their records.
func (p *jsonProcess) hostRecord(r *jsonRecord, array string) {
	kind, operation, ok := p.names(r)
	if !ok {
		p.Drop("records of an unknown kind in the array " + array)
		return
	}
	reg := region{span: r.span, thread: r.thread, category: kind, name: operation}
	if array == "marker_api" {
		reg.message = p.messages.find(r.correlation)
	}
	p.positive(p.Graph, r.graph)
	p.emitRegion(&reg)
}

func (p *jsonProcess) readSamples() {
	var s pcSample
	var index int64
	record := map[string]func(){
		"timestamp": p.intInto(&s.time), "dispatch_id": p.intInto(&s.dispatch), "wave_cnt": p.intInto(&s.waves),
		"exec_mask": func() { s.mask = uint64(p.s.Int()) }, "inst_type": p.textInto(&s.class), "inst_index": p.intInto(&index),
		"code_object_id": p.intInto(&s.codeObject), "code_object_offset": p.intInto(&s.offset), "stall_reason": p.textInto(&s.stallCause),
		"wave_issued": func() {
			if s.issued = 0; p.s.Bool() {
				s.issued = 1
			}
		},
	}
	for _, nested := range []string{"record", "pc", "snapshot"} {
		record[nested] = func() { p.members(record) }
	}
	p.eachRecord(func() {
		s, index = pcSample{codeObject: absent, issued: absent}, absent
		if p.members(record); p.s.Err() != nil {
			return
		}
		if uint64(index) < uint64(len(p.instructions)) {
			s.instruction = p.instructions[index]
		}
		if uint64(index) < uint64(len(p.sources)) {
			s.source = p.sources[index]
		}
		s.agent = p.codeObjectAgents[s.codeObject]
		p.emitSample(&s)
	})
}
