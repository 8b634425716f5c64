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

	// record is the one being parsed. It stays in one place, to which the template points.
	record   jsonRecord
	template jsonscan.Template[recordBatch]

	handleParser
	counterValueLayout nestedLayout
	parameterLayout    jsonscan.Layout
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
	r := &b.record
	b.template.Read(s, b, (*recordBatch).beginRecord, (*recordBatch).parseFields)
	r.arguments.to, r.counterValues.to = len(b.arguments), len(b.counterValues)
	if s.Err() == nil {
		b.records = append(b.records, *r)
	}
}

// beginRecord blanks the record. What a failed attempt has added to the lists stays there, unused.
func (b *recordBatch) beginRecord() {
	b.record = blankRecord
	b.record.arguments.from, b.record.counterValues.from = len(b.arguments), len(b.counterValues)
}

// parseFields flattens the objects within a record, since no key means two things. It keeps
// to the rules of a [jsonscan.Template], which reads most records in its place.
func (b *recordBatch) parseFields(s *jsonscan.Scanner) {
	r, t := &b.record, &b.template
	for ok := s.Object(); ok; ok = s.NextKey() {
		key := s.Key()
		if field := r.integerField(key); field != nil {
			t.Int(s, field)
			continue
		}
		if field := r.handleField(key); field != nil {
			b.parseHandleInto(s, field)
			continue
		}
		switch string(key) {
		case "correlation_id":
			if s.Peek() == '{' {
				b.parseFields(s)
			} else {
				t.Int(s, &r.correlation)
			}
		case "dispatch_info", "dispatch_data":
			b.parseFields(s)
		case "timestamp":
			t.Value(s, b, (*recordBatch).parseInstant)
		case "workgroup_size":
			b.parseTriple(s, &r.workgroup)
		case "grid_size":
			b.parseTriple(s, &r.grid)
		case "kernel_dispatch_count":
			t.Value(s, b, (*recordBatch).parseKernelCount)
		case "args":
			t.Value(s, b, (*recordBatch).parseParameters)
		case "retval":
			b.parseResult(s)
		case "records":
			t.Value(s, b, (*recordBatch).parseCounterValues)
		default:
			t.Skip(s)
		}
	}
}

// integerField returns the field for a key whose value is an integer, or nil.
func (r *jsonRecord) integerField(key []byte) *int64 {
	switch string(key) {
	case "kind":
		return &r.kind
	case "operation":
		return &r.operation
	case "thread_id":
		return &r.thread
	case "internal":
		return &r.correlation
	case "start_timestamp":
		return &r.start
	case "end_timestamp":
		return &r.end
	case "kernel_id":
		return &r.kernel
	case "dispatch_id":
		return &r.id
	case "private_segment_size":
		return &r.scratch
	case "group_segment_size":
		return &r.lds
	case "bytes", "allocation_size":
		return &r.bytes
	}
	return nil
}

// handleField returns the field for a key whose value is a handle, or nil.
func (r *jsonRecord) handleField(key []byte) *int64 {
	switch string(key) {
	case "external":
		return &r.external
	case "agent_id":
		return &r.agent
	case "queue_id":
		return &r.queue
	case "stream_id":
		return &r.stream
	case "graph_exec_id":
		return &r.graph
	case "graph_node_id":
		return &r.node
	case "src_agent_id":
		return &r.from
	case "dst_agent_id":
		return &r.to
	case "address":
		return &r.address
	}
	return nil
}

func (b *recordBatch) parseInstant(s *jsonscan.Scanner) {
	b.record.start = s.Int()
	b.record.end = b.record.start
}

func (b *recordBatch) parseKernelCount(s *jsonscan.Scanner) {
	b.arguments = append(b.arguments, jsonArgument{kind: graphKernelCount, number: s.Int()})
}

// parseHandleInto is parseHandle through the template.
func (b *recordBatch) parseHandleInto(s *jsonscan.Scanner, id *int64) {
	if s.Peek() != '{' {
		b.template.Int(s, id)
		return
	}
	found := false
	for ok := s.Object(); ok; ok = s.NextKey() {
		if string(s.Key()) == "handle" {
			b.template.Int(s, id)
			found = true
		} else {
			b.template.Skip(s)
		}
	}
	if !found {
		*id = 0
		b.template.Discard()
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
	for ok := s.Object(); ok; ok = s.NextKey() {
		switch string(s.Key()) {
		case "x":
			b.template.Int(s, &v[0])
		case "y":
			b.template.Int(s, &v[1])
		case "z":
			b.template.Int(s, &v[2])
		default:
			b.template.Skip(s)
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
		for m := b.parameterLayout.First(s); m != nil; m = b.parameterLayout.Next(s, m) {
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

// parseResult reads a call's return value, which is a union.
func (b *recordBatch) parseResult(s *jsonscan.Scanner) {
	if s.Peek() != '{' {
		b.template.Skip(s)
		return
	}
	for ok := s.Object(); ok; ok = s.NextKey() {
		b.template.Value(s, b, (*recordBatch).parseErrorCode)
	}
}

// parseErrorCode keeps a return value that is an error code. A 32-bit code fills the
// lower half of the union.
func (b *recordBatch) parseErrorCode(s *jsonscan.Scanner) {
	const highestErrorCode = 2000
	code, isPlain := s.PlainInt()
	if !isPlain {
		code, _ = jsonscan.ParseInt(s.Text())
	}
	if code > 0 && code <= highestErrorCode {
		b.arguments = append(b.arguments, jsonArgument{kind: callResult, number: code})
	}
}

func (b *recordBatch) parseCounterValues(s *jsonscan.Scanner) {
	for ok := s.Array(); ok; ok = s.NextItem() {
		var v counterValue
		b.parseCounterValue(s, &b.counterValueLayout, &v)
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
