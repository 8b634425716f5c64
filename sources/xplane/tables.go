package xplane

import (
	"bytes"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/xla"
)

// A space is all of a file but its events. The first pass gathers it.
type space struct {
	// planes are those that were read to their end, in the file's order.
	planes []*plane
	host   string
	// errors and warnings are the profiler's own.
	errors, warnings []string
	// unnamed counts the events of a plane that breaks off before its names.
	unnamed int64
}

// A plane is the host or one device.
type plane struct {
	name  string
	lines []line
	// eventTypes and statNames are by id. Ids mean nothing in another plane.
	eventTypes map[uint64]*eventType
	statNames  map[uint64]*statName
	stats      [][]byte
	programs   int64 // the compiled programs, which only the metadata plane has
}

// A line is a thread, a stream, or a row that is derived from the streams.
type line struct {
	id        int64
	name      string
	timestamp int64 // in ns; its events count from it
	events    int64
}

// An eventType is what the events of one name share.
type eventType struct {
	name  string
	stats [][]byte
	id    event.StringID // zero until it is needed
}

// A statName is the name of a stat, or the text that a stat refers to.
type statName struct {
	text string
	role xla.Role
	id   event.StringID // zero until it is needed
}

const metadataPlane = "/host:metadata"

func (sp *space) read(s *stream) error {
	return s.eachField(endOfFile, func(f field, end int64) error {
		if !f.isBytes || f.number > spaceHost {
			return nil
		}
		if f.number == spacePlane {
			return sp.readPlane(s, end)
		}
		text, err := s.text(end)
		switch {
		case err != nil:
		case f.number == spaceError:
			sp.errors = append(sp.errors, text)
		case f.number == spaceWarning:
			sp.warnings = append(sp.warnings, text)
		case sp.host == "":
			sp.host = text
		}
		return err
	})
}

func (sp *space) readPlane(s *stream, end int64) error {
	p := &plane{eventTypes: map[uint64]*eventType{}, statNames: map[uint64]*statName{}}
	err := s.eachField(end, func(f field, end int64) error {
		switch {
		case !f.isBytes || f.number > planeStat:
			return nil
		case f.number == planeLine:
			p.lines = append(p.lines, line{})
			return p.lines[len(p.lines)-1].read(s, end)
		case f.number == planeEventMetadata && p.name == metadataPlane:
			p.programs++
			return nil
		}
		data, err := s.content(end)
		if err == nil && !p.add(f, data) {
			return s.damaged()
		}
		return err
	})
	if err != nil {
		for _, l := range p.lines {
			sp.unnamed += l.events
		}
		return err
	}
	sp.planes = append(sp.planes, p)
	return nil
}

// add takes a field of the plane other than a line, and reports whether it is well formed.
func (p *plane) add(f field, data []byte) bool {
	switch f.number {
	case fieldName:
		p.name = string(data)
	case planeStat:
		p.stats = append(p.stats, bytes.Clone(data))
	case planeEventMetadata:
		id, metadata, ok := parseEntry(data)
		p.eventTypes[id] = &metadata
		return ok
	case planeStatMetadata:
		id, metadata, ok := parseEntry(data)
		p.statNames[id] = &statName{text: metadata.name, role: xla.RoleOf(metadata.name)}
		return ok
	}
	return true
}

// parseEntry decodes an entry of either map of a plane.
func parseEntry(data []byte) (id uint64, metadata eventType, ok bool) {
	entry, value := message{rest: data}, message{}
	for entry.next() {
		switch entry.number {
		case fieldID:
			id = entry.value
		case entryValue:
			value.rest = entry.bytes
		}
	}
	for value.next() {
		switch value.number {
		case fieldName:
			metadata.name = string(value.bytes)
		case metadataStat:
			metadata.stats = append(metadata.stats, bytes.Clone(value.bytes))
		}
	}
	return id, metadata, !entry.isMalformed && !value.isMalformed
}

func (l *line) read(s *stream, end int64) error {
	return s.eachField(end, func(f field, end int64) (err error) {
		switch {
		case f.number == lineEvent && f.isBytes:
			l.events++
		case f.number == fieldID:
			l.id = int64(f.value)
		case f.number == lineTimestamp:
			l.timestamp = int64(f.value)
		case f.number == fieldName, f.number == lineDisplayName && l.name == "":
			l.name, err = s.text(end)
		}
		return err
	})
}

// number returns one of the plane's own stats, or 0.
func (p *plane) number(name string) int64 {
	for _, data := range p.stats {
		var s stat
		if p.parseStat(data, &s) && s.name.text == name {
			return s.integer()
		}
	}
	return 0
}
