package rocprof

import (
	"fmt"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
)

func (p *jsonProcess) readCallbacks() {
	for ok := p.s.Object(); ok; ok = p.s.NextKey() {
		array := string(p.s.Key())
		if array == "counter_collection" {
			p.readRecords(p.addCounters)
			continue
		}
		if p.s.Peek() != '[' {
			loseTimedRecords(p.s, p.reader, p.Recorder, array)
			continue
		}
		n := p.skipArray()
		p.records += n
		p.Input.Lose("records in the unknown array "+array, int64(n))
	}
}

func (p *jsonProcess) readBuffers() {
	for ok := p.s.Object(); ok; ok = p.s.NextKey() {
		switch array := string(p.s.Key()); array {
		case "kernel_dispatch":
			p.readRecords(p.addKernel)
		case "memory_copy":
			p.readRecords(p.addCopy)
		case "memory_allocation":
			p.readRecords(p.addMemoryAllocation)
		case "scratch_memory":
			p.readRecords(p.addScratchAllocation)
		case "kfd":
			p.readDriverEvents()
		case hostTrapSamples, stochasticSamples:
			p.readSamplesOrWait()
		default:
			p.readRecords(func(r *jsonRecord) { p.addHostRecord(r, array) })
		}
	}
}

// readRecords parses an array of records on all cores. add gets those that are whole, in
// order, with their arguments gathered in the recorder and their counters in p.sums.
func (p *jsonProcess) readRecords(add func(*jsonRecord)) {
	take := func(b *recordBatch) error {
		for i := range b.records {
			r := &b.records[i]
			p.gatherArguments(b.arguments[r.arguments.from:r.arguments.to], b.text)
			p.gatherCounters(b.counterValues[r.counterValues.from:r.counterValues.to])
			add(r)
			p.Forget()
		}
		p.records += len(b.records)
		b.reset()
		return p.reportProgress()
	}
	reader := jsonscan.ArrayReader[recordBatch]{Parse: parseRecord, Take: take}
	reader.Read(p.s)
}

// skipArray passes over an array on all cores, and returns the number of its whole elements.
func (p *jsonProcess) skipArray() (elements int) {
	parse := func(s *jsonscan.Scanner, n *int) {
		s.Skip()
		if s.Err() == nil {
			*n++
		}
	}
	take := func(n *int) error {
		elements += *n
		*n = 0
		return p.reportProgress()
	}
	reader := jsonscan.ArrayReader[int]{Parse: parse, Take: take}
	reader.Read(p.s)
	return elements
}

func (p *jsonProcess) reportProgress() error { return p.Progress(p.reader.Position()) }

func (p *jsonProcess) gatherArguments(arguments []jsonArgument, text textBuffer) {
	for i := range arguments {
		switch a := &arguments[i]; a.kind {
		case callParameter:
			p.String(p.parameters.find(p.Trace, text.at(a.name)), text.at(a.value))
		case callResult:
			p.Args.Int(p.keys.ReturnValue, a.number)
		case graphKernelCount:
			p.Args.Int(p.keys.kernels, a.number)
		}
	}
}

func (p *jsonProcess) gatherCounters(values []counterValue) {
	p.sums.reset()
	for _, v := range values {
		name, listed := p.counterNames[v.counter]
		if !listed {
			name = unlistedCounter(p.Recorder, v.counter)
		}
		p.sums.add(name, v.value)
	}
}

// namesOf returns the names of a record's kind and operation, unless its kind is not listed.
func (p *jsonProcess) namesOf(r *jsonRecord) (kindName, operation event.StringID, listed bool) {
	kind, listed := elementAt(p.kinds, r.kind)
	if !listed {
		return 0, 0, false
	}
	operation, listed = elementAt(kind.operations, r.operation)
	if !listed {
		p.Input.Flaw("records whose operation is not listed")
		operation = p.Intern(fmt.Sprint(p.Strings[kind.name], " ", r.operation))
	}
	return kind.name, operation, true
}

// operationOf is namesOf for a record whose array says what it is.
func (p *jsonProcess) operationOf(r *jsonRecord) event.StringID {
	_, operation, listed := p.namesOf(r)
	if !listed {
		p.Input.Flaw("records whose kind is not listed")
	}
	return operation
}

// dispatchOf completes a kernel's record with its names.
func (p *jsonProcess) dispatchOf(r *jsonRecord) *dispatch {
	r.symbol = p.symbolOf(&p.symbols, r.kernel)
	if r.external != 0 && !p.keepsKernelNames {
		r.rename = p.renames.find(r.external)
	}
	return &r.dispatch
}

func (p *jsonProcess) addCounters(r *jsonRecord) {
	p.hasCounters = true
	p.Args = p.sums.moveTo(p.Args[:0])
	p.kernels.counted.add(r.id, p.dispatchOf(r), p.Args)
}

func (p *jsonProcess) addKernel(r *jsonRecord) {
	if p.hasCounters {
		p.kernels.traced.add(r.id, p.dispatchOf(r), nil)
	} else {
		p.emitDispatch(p.dispatchOf(r), nil)
	}
}

func (p *jsonProcess) addCopy(r *jsonRecord) {
	p.emitTransfer(&transfer{
		span:      r.span,
		graphNode: r.graphNode,
		operation: p.operationOf(r),
		from:      r.from,
		to:        r.to,
		stream:    r.stream,
		bytes:     r.bytes,
	})
}

func (p *jsonProcess) addMemoryAllocation(r *jsonRecord) {
	operation := parseMemoryOperation([]byte(p.Strings[p.operationOf(r)]))
	p.addAllocation(&allocation{span: r.span, memoryOperation: operation, agent: r.agent, bytes: r.bytes, address: r.address})
}

func (p *jsonProcess) addScratchAllocation(r *jsonRecord) {
	operation := parseMemoryOperation([]byte(p.Strings[p.operationOf(r)]))
	operation.scratch = true
	p.addAllocation(&allocation{span: r.span, memoryOperation: operation, agent: r.agent, bytes: r.bytes, address: r.queue})
}

// addHostRecord also serves arrays from releases that we don't know, if the file names their records.
func (p *jsonProcess) addHostRecord(r *jsonRecord, array string) {
	kind, operation, listed := p.namesOf(r)
	if !listed {
		p.Drop("records of an unknown kind in the array " + array)
		return
	}
	call := region{span: r.span, thread: r.thread, category: kind, name: operation}
	if array == "marker_api" {
		call.message = p.messages.find(r.correlation)
	}
	p.addIfPositive(p.keys.Graph, r.graph)
	p.emitRegion(&call)
}
