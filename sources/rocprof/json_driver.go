package rocprof

import (
	"fmt"

	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
)

// A jsonDriverEvent is a record of the array kfd. It states no kind, so its keys must tell.
type jsonDriverEvent struct {
	driverEvent
	operation int64
	isSingle  bool
}

type driverBatch struct {
	events []jsonDriverEvent
	handleParser
}

// parseDriverEvent adds the record at the scanner's position, if it is whole.
func parseDriverEvent(s *jsonscan.Scanner, b *driverBatch) {
	d := jsonDriverEvent{driverEvent: blankDriverEvent, operation: absent}
	for ok := s.Object(); ok; ok = s.NextKey() {
		key := s.Key()
		switch field := d.field(key); {
		case field != nil:
			*field = b.parseHandle(s)
		case string(key) == "operation":
			d.operation = s.Int()
		case string(key) == "start_timestamp":
			d.start = s.Int()
		case string(key) == "end_timestamp":
			d.end = s.Int()
		case string(key) == "timestamp":
			d.start = s.Int()
			d.end, d.isSingle = d.start, true
		default:
			s.Skip()
		}
	}
	if s.Err() == nil {
		b.events = append(b.events, d)
	}
}

func (d *jsonDriverEvent) kindByKeys() driverKind {
	switch {
	case d.count != absent:
		return droppedEvents
	case d.from != absent || d.to != absent:
		return pageMigration
	case d.endAddress != absent:
		return pageUnmapping
	case d.address != absent:
		return pageFault
	case d.agent != absent:
		return queueEviction
	}
	return notFromDriver
}

func (p *jsonProcess) readDriverEvents() {
	take := func(b *driverBatch) error {
		for i := range b.events {
			p.addDriverEvent(&b.events[i])
		}
		p.records += len(b.events)
		b.events = b.events[:0]
		return p.reportProgress()
	}
	reader := jsonscan.ArrayReader[driverBatch]{Parse: parseDriverEvent, Take: take}
	reader.Read(p.s)
}

func (p *jsonProcess) addDriverEvent(d *jsonDriverEvent) {
	d.kind = d.kindByKeys()
	if d.kind == notFromDriver {
		p.Drop("records of an unknown kind in the array kfd")
		return
	}
	prefix := "KFD_"
	if d.isSingle {
		prefix = "KFD_EVENT_"
	}
	d.category = p.Intern(prefix + driverKindNames[d.kind])
	var listed bool
	d.name, listed = elementAt(p.operationsByKind[d.category], d.operation)
	if !listed && d.kind != droppedEvents {
		p.Input.Flaw("records whose operation is not listed")
		d.name = p.Intern(fmt.Sprint(p.Strings[d.category], " ", d.operation))
	}
	p.emitDriverEvent(&d.driverEvent)
}
