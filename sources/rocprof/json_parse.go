package rocprof

import (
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
	// These are ranges of the batch's lists.
	arguments, counterValues indexRange
}

var blankRecord = jsonRecord{
	dispatch: dispatch{id: absent, agent: absent, queue: absent, stream: absent, lds: absent, grid: [3]int64{absent, absent, absent}},
	kind:     absent,
	kernel:   absent,
	bytes:    absent,
}

// An indexRange is a part of a list that may yet move.
type indexRange struct{ from, to int }

// textBuffer holds copies of strings, since those of a scanner do not last.
type textBuffer []byte

func (t *textBuffer) keep(text []byte) indexRange {
	from := len(*t)
	*t = append(*t, text...)
	return indexRange{from: from, to: len(*t)}
}

func (t textBuffer) at(r indexRange) []byte { return t[r.from:r.to] }

// A jsonArgument is something in a record that becomes an argument of its event.
type jsonArgument struct {
	kind        argumentKind
	name, value indexRange // of a parameter, in the batch's text
	number      int64      // of the others
}

type argumentKind uint8

const (
	callParameter argumentKind = iota
	callResult
	graphKernelCount
)

// A recordBatch is some consecutive records of an array. Batches are filled on all cores,
// so parsing looks nothing up and changes nothing else.
type recordBatch struct {
	records       []jsonRecord
	arguments     []jsonArgument
	counterValues []counterValue
	text          textBuffer

	handleParser
	layouts struct {
		record, counterValue      nestedLayout
		triple, parameter, result jsonscan.Layout
	}
}

// A nestedLayout is the layout of an object, and of those within it that the same function reads.
type nestedLayout struct {
	jsonscan.Layout
	next *nestedLayout
}

func (l *nestedLayout) inner() *nestedLayout {
	if l.next == nil {
		l.next = new(nestedLayout)
	}
	return l.next
}

func (b *recordBatch) reset() {
	b.records, b.arguments, b.counterValues, b.text = b.records[:0], b.arguments[:0], b.counterValues[:0], b.text[:0]
}

// parseRecord adds the record at the scanner's position, if it is whole.
func parseRecord(s *jsonscan.Scanner, b *recordBatch) {
	last := len(b.records)
	b.records = append(b.records, blankRecord)
	r := &b.records[last]
	r.arguments.from, r.counterValues.from = len(b.arguments), len(b.counterValues)
	b.parseFields(s, &b.layouts.record, r)
	r.arguments.to, r.counterValues.to = len(b.arguments), len(b.counterValues)
	if s.Err() != nil {
		b.records = b.records[:last]
	}
}

// parseFields is the hot loop. It flattens the objects within a record, since no
// key means two things.
func (b *recordBatch) parseFields(s *jsonscan.Scanner, layout *nestedLayout, r *jsonRecord) {
	for m := layout.First(s); m != nil; m = layout.Next(s, m) {
		switch m.Key {
		case "correlation_id":
			if s.Peek() == '{' {
				b.parseFields(s, layout.inner(), r)
			} else {
				r.correlation = s.Int()
			}
		case "dispatch_info", "dispatch_data":
			b.parseFields(s, layout.inner(), r)
		case "kind":
			r.kind = s.Int()
		case "operation":
			r.operation = s.Int()
		case "thread_id":
			r.thread = s.Int()
		case "internal":
			r.correlation = s.Int()
		case "external":
			r.external = b.parseHandle(s)
		case "start_timestamp":
			r.start = s.Int()
		case "end_timestamp":
			r.end = s.Int()
		case "timestamp":
			r.start = s.Int()
			r.end = r.start
		case "agent_id":
			r.agent = b.parseHandle(s)
		case "queue_id":
			r.queue = b.parseHandle(s)
		case "stream_id":
			r.stream = b.parseHandle(s)
		case "kernel_id":
			r.kernel = s.Int()
		case "dispatch_id":
			r.id = s.Int()
		case "private_segment_size":
			r.scratch = s.Int()
		case "group_segment_size":
			r.lds = s.Int()
		case "workgroup_size":
			b.parseTriple(s, &r.workgroup)
		case "grid_size":
			b.parseTriple(s, &r.grid)
		case "graph_exec_id":
			r.graph = b.parseHandle(s)
		case "graph_node_id":
			r.node = b.parseHandle(s)
		case "kernel_dispatch_count":
			b.arguments = append(b.arguments, jsonArgument{kind: graphKernelCount, number: s.Int()})
		case "src_agent_id":
			r.from = b.parseHandle(s)
		case "dst_agent_id":
			r.to = b.parseHandle(s)
		case "bytes", "allocation_size":
			r.bytes = s.Int()
		case "address":
			r.address = b.parseHandle(s)
		case "args":
			b.parseParameters(s)
		case "retval":
			b.parseResult(s)
		case "records":
			b.parseCounterValues(s)
		default:
			s.Skip()
		}
	}
}

// A handleParser reads ids, which are bare numbers or {"handle":N}.
type handleParser struct{ layout jsonscan.Layout }

func (h *handleParser) parseHandle(s *jsonscan.Scanner) (id int64) {
	if s.Peek() != '{' {
		return s.Int()
	}
	for m := h.layout.First(s); m != nil; m = h.layout.Next(s, m) {
		if m.Key == "handle" {
			id = s.Int()
		} else {
			s.Skip()
		}
	}
	return id
}

func (b *recordBatch) parseTriple(s *jsonscan.Scanner, v *[3]int64) {
	for m := b.layouts.triple.First(s); m != nil; m = b.layouts.triple.Next(s, m) {
		switch m.Key {
		case "x":
			v[0] = s.Int()
		case "y":
			v[1] = s.Int()
		case "z":
			v[2] = s.Int()
		default:
			s.Skip()
		}
	}
}

func (b *recordBatch) parseParameters(s *jsonscan.Scanner) {
	if s.Peek() != '[' {
		s.Skip()
		return
	}
	for ok := s.Array(); ok; ok = s.NextItem() {
		a := jsonArgument{kind: callParameter}
		for m := b.layouts.parameter.First(s); m != nil; m = b.layouts.parameter.Next(s, m) {
			switch m.Key {
			case "name":
				a.name = b.text.keep(s.Text())
			case "value":
				a.value = b.text.keep(s.Text())
			default:
				s.Skip()
			}
		}
		b.arguments = append(b.arguments, a)
	}
}

// parseResult keeps a return value that is an error code. The field is a union, of
// which a 32-bit code fills the lower half.
func (b *recordBatch) parseResult(s *jsonscan.Scanner) {
	const highestErrorCode = 2000
	if s.Peek() != '{' {
		s.Skip()
		return
	}
	for m := b.layouts.result.First(s); m != nil; m = b.layouts.result.Next(s, m) {
		code, isPlain := s.PlainInt()
		if !isPlain {
			code, _ = jsonscan.ParseInt(s.Text())
		}
		if code > 0 && code <= highestErrorCode {
			b.arguments = append(b.arguments, jsonArgument{kind: callResult, number: code})
		}
	}
}

func (b *recordBatch) parseCounterValues(s *jsonscan.Scanner) {
	for ok := s.Array(); ok; ok = s.NextItem() {
		var v counterValue
		b.parseCounterValue(s, &b.layouts.counterValue, &v)
		b.counterValues = append(b.counterValues, v)
	}
}

func (b *recordBatch) parseCounterValue(s *jsonscan.Scanner, layout *nestedLayout, v *counterValue) {
	for m := layout.First(s); m != nil; m = layout.Next(s, m) {
		switch m.Key {
		case "counter_id":
			v.counter = b.parseHandle(s)
		case "value", "counter_value":
			v.value = s.Float()
		case "record_counter":
			b.parseCounterValue(s, layout.inner(), v)
		default:
			s.Skip()
		}
	}
}
