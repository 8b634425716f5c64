package rocprof

import (
	"bytes"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
)

// What rocpd has no column for is JSON in the column extdata.

// findMember returns a scanner that stands at the value of an object's member, or nil.
func findMember(extdata []byte, key string) *jsonscan.Scanner {
	s := jsonscan.Of(extdata)
	for ok := s.Object(); ok; ok = s.NextKey() {
		if string(s.Key()) == key {
			return s
		}
		s.Skip()
	}
	return nil
}

// message returns the user's text for a range, which older writers keep only in
// the event's JSON.
func (s *rocpdSet) message(extdata []byte) event.StringID {
	if len(extdata) <= len("{}") || !bytes.Contains(extdata, []byte(`"message"`)) {
		return 0
	}
	if value := findMember(extdata, "message"); value != nil {
		return s.InternBytes(value.Text())
	}
	return 0
}

// asksForRenaming reports whether a process was profiled with --kernel-rename.
func asksForRenaming(extdata []byte) bool {
	value := findMember(extdata, "kernel_rename")
	return value != nil && value.Bool()
}

// parseDriverFields reads the fields of a driver's event, which may lie at any depth.
func parseDriverFields(s *jsonscan.Scanner, d *driverEvent, depth int) {
	const maxDepth = 8
	var handles handleParser
	for ok := s.Object(); ok; ok = s.NextKey() {
		switch field := d.field(s.Key()); {
		case field != nil:
			*field = handles.parseHandle(s)
		case depth < maxDepth && s.Peek() == '{':
			parseDriverFields(s, d, depth+1)
		default:
			s.Skip()
		}
	}
}

// emitFromDriver emits a region or a sample that is an event of the driver. Its one value
// is no counter, and repeats a field.
func (s *rocpdSet) emitFromDriver(p *process, times span, name event.StringID, d *eventDetails) {
	e := blankDriverEvent
	e.span, e.kind, e.category, e.name = times, d.driverKind, d.category, name
	if len(d.extdata) > 0 {
		fields := jsonscan.Of(d.extdata)
		parseDriverFields(fields, &e, 0)
		if fields.Err() != nil {
			s.Input.Flaw("driver events whose details are damaged")
		}
	}
	if len(d.values) > 0 {
		switch value := int64(d.values[0].value); {
		case e.kind == pageMigration || e.kind == pageUnmapping:
			e.bytes = value
		case e.kind == pageFault && e.address == absent:
			e.address = value
		case e.kind == droppedEvents && e.count == absent:
			e.count = value
		}
		d.values = d.values[1:]
	}
	p.emitDriverEvent(&e)
}
