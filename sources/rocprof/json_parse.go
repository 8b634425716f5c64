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
	b.parseFields(s, r)
	r.arguments.to, r.counterValues.to = len(b.arguments), len(b.counterValues)
	if s.Err() != nil {
		b.records = b.records[:last]
	}
}

// parseFields is the hot loop. It flattens the objects within a record, since no
// key means two things.
func (b *recordBatch) parseFields(s *jsonscan.Scanner, r *jsonRecord) {
	for ok := s.Object(); ok; ok = s.NextKey() {
		switch string(s.Key()) {
		case "correlation_id":
			if s.Peek() == '{' {
				b.parseFields(s, r)
			} else {
				r.correlation = s.Int()
			}
		case "dispatch_info", "dispatch_data":
			b.parseFields(s, r)
		case "kind":
			r.kind = s.Int()
		case "operation":
			r.operation = s.Int()
		case "thread_id":
			r.thread = s.Int()
		case "internal":
			r.correlation = s.Int()
		case "external":
			r.external = parseHandle(s)
		case "start_timestamp":
			r.start = s.Int()
		case "end_timestamp":
			r.end = s.Int()
		case "timestamp":
			r.start = s.Int()
			r.end = r.start
		case "agent_id":
			r.agent = parseHandle(s)
		case "queue_id":
			r.queue = parseHandle(s)
		case "stream_id":
			r.stream = parseHandle(s)
		case "kernel_id":
			r.kernel = s.Int()
		case "dispatch_id":
			r.id = s.Int()
		case "private_segment_size":
			r.scratch = s.Int()
		case "group_segment_size":
			r.lds = s.Int()
		case "workgroup_size":
			parseTriple(s, &r.workgroup)
		case "grid_size":
			parseTriple(s, &r.grid)
		case "graph_exec_id":
			r.graph = parseHandle(s)
		case "graph_node_id":
			r.node = parseHandle(s)
		case "kernel_dispatch_count":
			b.arguments = append(b.arguments, jsonArgument{kind: graphKernelCount, number: s.Int()})
		case "src_agent_id":
			r.from = parseHandle(s)
		case "dst_agent_id":
			r.to = parseHandle(s)
		case "bytes", "allocation_size":
			r.bytes = s.Int()
		case "address":
			r.address = parseHandle(s)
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

// parseHandle reads an id, which is a bare number or {"handle":N}.
func parseHandle(s *jsonscan.Scanner) (id int64) {
	if s.Peek() != '{' {
		return s.Int()
	}
	for ok := s.Object(); ok; ok = s.NextKey() {
		if string(s.Key()) == "handle" {
			id = s.Int()
		} else {
			s.Skip()
		}
	}
	return id
}

func parseTriple(s *jsonscan.Scanner, v *[3]int64) {
	for ok := s.Object(); ok; ok = s.NextKey() {
		switch string(s.Key()) {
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
		for ok := s.Object(); ok; ok = s.NextKey() {
			switch string(s.Key()) {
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
	for ok := s.Object(); ok; ok = s.NextKey() {
		code, _ := jsonscan.ParseInt(s.Text())
		if code > 0 && code <= highestErrorCode {
			b.arguments = append(b.arguments, jsonArgument{kind: callResult, number: code})
		}
	}
}

func (b *recordBatch) parseCounterValues(s *jsonscan.Scanner) {
	for ok := s.Array(); ok; ok = s.NextItem() {
		var v counterValue
		parseCounterValue(s, &v)
		b.counterValues = append(b.counterValues, v)
	}
}

func parseCounterValue(s *jsonscan.Scanner, v *counterValue) {
	for ok := s.Object(); ok; ok = s.NextKey() {
		switch string(s.Key()) {
		case "counter_id":
			v.counter = parseHandle(s)
		case "value", "counter_value":
			v.value = s.Float()
		case "record_counter":
			parseCounterValue(s, v)
		default:
			s.Skip()
		}
	}
}
