package chrome

import "github.com/traceconvert/trace-convert/convert/event"

// members reads the object around the list of events.
func (r *reader) members() {
	s := r.s
	for ok := s.Object(); ok; ok = s.NextKey() {
		switch string(s.Key()) {
		case "traceEvents":
			r.records.Read(s)
		case "baseTimeNanoseconds":
			r.timeline.Offset = s.Int()
		case "host_name":
			r.host = s.String()
		case "distributedInfo":
			for ok := s.Object(); ok; ok = s.NextKey() {
				if string(s.Key()) == "rank" {
					r.rank = int(s.Int())
				} else {
					s.Skip()
				}
			}
		case "deviceProperties":
			r.devices()
		case "samples":
			for ok := s.Array(); ok; ok = s.NextItem() {
				s.Skip()
				r.Input.Lose("stack samples outside the list of events", 1)
			}
		default:
			s.Skip()
		}
	}
}

func (r *reader) devices() {
	s := r.s
	r.gpus = map[int]event.Group{}
	for ok := s.Array(); ok; ok = s.NextItem() {
		var g event.Group
		for ok := s.Object(); ok; ok = s.NextKey() {
			switch string(s.Key()) {
			case "id":
				g.Device = int(s.Int())
			case "name":
				g.Model = r.InternBytes(s.Text())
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
		r.gpus[g.Device] = g
	}
}
