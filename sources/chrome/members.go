package chrome

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/internal/lazy"
	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
)

// members reads the object around the list of events.
func (r *reader) members() {
	s := r.s
	for ok := s.Object(); ok; ok = s.NextKey() {
		switch key := string(s.Key()); key {
		case "traceEvents":
			r.records.Read(s)
		case "generator":
			r.rows.ours = s.String() == dialect.Generator
		case "displayTimeUnit", "otherData": // about the file, and not the run
			s.Skip()
		case "samples":
			r.Input.Lose("stack samples outside the list of events", countRecords(s))
		case "systemTraceEvents", "powerTraceAsString":
			r.Input.Lose("records in "+key, countRecords(s))
		default:
			r.producerMember(key)
		}
	}
	if len(r.rows.origins) > 1 { // the members are those of just one of the ranks
		r.rank = event.NoRank
		r.dropMember(dialect.DistributedInfo)
	}
}

// producerMember reads a member that the format itself does not define. One that no producer
// claims is left out: such members hold paths, logs and whatever a user adds, such as a command line.
func (r *reader) producerMember(key string) {
	for i := range producers {
		switch p := &producers[i]; {
		case p.baseTime.unit != 0 && p.baseTime.member == key:
			r.readBaseTime(p)
		case slices.Contains(p.runMembers, key):
			r.keepMember(key)
		case slices.Contains(p.logMembers, key):
			r.readLog()
		case slices.Contains(p.fileMembers, key):
			r.s.Skip()
		default:
			continue
		}
		return
	}
	r.s.Skip()
	r.Input.Skip(memberLabel(key), 1)
}

// readBaseTime reads the member that is, or holds, a producer's base time.
func (r *reader) readBaseTime(p *producer) {
	s, place := r.s, p.baseTime
	if place.key == "" {
		r.setBaseTime(p)
		return
	}
	r.Input.Skip(memberLabel(place.member), 1) // the rest of it
	if s.Peek() != '{' {
		s.Skip()
		return
	}
	for ok := s.Object(); ok; ok = s.NextKey() {
		if string(s.Key()) == place.key && s.Peek() != 'n' { // null
			r.setBaseTime(p)
		} else {
			s.Skip()
		}
	}
}

// setBaseTime reads a producer's base time.
func (r *reader) setBaseTime(p *producer) {
	base, unit := r.s.Int(), int64(p.baseTime.unit)
	if base > math.MaxInt64/unit || base < math.MinInt64/unit {
		r.s.Expected("a base time that fits 64 bits as nanoseconds")
		return
	}
	r.baseTimes[p] = base * unit
}

// baseTime returns what the file's times count from. Of several, the first in the table counts.
func (r *reader) baseTime() int64 {
	for i := range producers {
		if base, ok := r.baseTimes[&producers[i]]; ok {
			return base
		}
	}
	return 0
}

// keepMember keeps a member that describes the run.
func (r *reader) keepMember(key string) {
	value := r.s.AppendValue(nil)
	if r.s.Err() != nil {
		return
	}
	r.Input.Members = slices.DeleteFunc(r.Input.Members, func(m event.Member) bool { return m.Key == key })
	r.Input.Members = append(r.Input.Members, event.Member{Key: key, Value: value})
	switch s := jsonscan.Of(value); key {
	case "host_name":
		r.host = s.String()
	case dialect.DistributedInfo:
		r.rank = readRank(s)
	case dialect.DeviceProperties:
		r.gpus = readDevices(s, r.Trace)
	}
}

func (r *reader) dropMember(key string) {
	if at := slices.IndexFunc(r.Input.Members, func(m event.Member) bool { return m.Key == key }); at >= 0 {
		r.Input.Members = slices.Delete(r.Input.Members, at, at+1)
		r.Input.Skip(memberLabel(key), 1)
	}
}

func memberLabel(key string) string {
	const maxLength = 40
	return "top-level member " + strconv.Quote(key[:min(len(key), maxLength)])
}

// countRecords passes over a list of records or a text of one record to a line, and counts
// them. Lines that begin with # are comments. An object counts as one record.
func countRecords(s *jsonscan.Scanner) (n int64) {
	switch s.Peek() {
	case '[':
		for ok := s.Array(); ok; ok = s.NextItem() {
			s.Skip()
			n++
		}
	case '"':
		for line := range bytes.Lines(s.Text()) {
			if line = bytes.TrimSpace(line); len(line) > 0 && line[0] != '#' {
				n++
			}
		}
	case '{':
		for ok := s.Object(); ok; ok = s.NextKey() {
			s.Skip()
			n = 1
		}
	default:
		s.Skip()
	}
	return n
}

var droppedRecords = lazy.Regexp(`Dropped (\d{1,15}) activity records`)

// readLog passes on the notices of loss among the lines that PyTorch's profiler logged.
func (r *reader) readLog() {
	s := r.s
	if s.Peek() != '[' {
		s.Skip()
		return
	}
	for ok := s.Array(); ok; ok = s.NextItem() {
		line := s.String()
		if match := droppedRecords().FindStringSubmatch(line); match != nil {
			n, _ := strconv.ParseInt(match[1], 10, 64)
			r.Input.Lose("records that the profiler says it dropped", n)
		} else if strings.Contains(line, "Exceeded max GPU buffer count") {
			r.Input.Lose("stretches of GPU activity for which the profiler had no buffer left", 1)
		} else {
			r.Input.Skip("lines of the profiler's log", 1)
		}
	}
}

func readRank(s *jsonscan.Scanner) int {
	for ok := s.Object(); ok; ok = s.NextKey() {
		if string(s.Key()) != "rank" {
			s.Skip()
		} else if rank, isInt := jsonscan.ParseInt(s.Text()); isInt && rank >= 0 {
			return int(rank)
		}
	}
	return event.NoRank
}

func readDevices(s *jsonscan.Scanner, t *event.Trace) map[int]event.Group {
	gpus := map[int]event.Group{}
	for ok := s.Array(); ok; ok = s.NextItem() {
		var g event.Group
		for ok := s.Object(); ok; ok = s.NextKey() {
			switch string(s.Key()) {
			case "id":
				g.Device = int(s.Int())
			case "name":
				g.Model = t.InternBytes(s.Text())
			case "totalGlobalMem":
				g.MemoryBytes = s.Int()
			case "numSms":
				g.Processors = int(s.Int())
			case "computeMajor":
				g.ComputeMajor = int(s.Int())
			case "computeMinor":
				g.ComputeMinor = int(s.Int())
			default:
				s.Skip()
			}
		}
		gpus[g.Device] = g
	}
	return gpus
}
