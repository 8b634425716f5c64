package view

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/traceconvert/trace-convert/proto"
)

type perfettoReader struct {
	*Timeline
	tracks                          map[uint64]*pb.TrackDescriptor
	categories, names, keys, values map[uint64]string
	open                            map[uint64][]*Slice
	flows                           map[uint64][]*Slice
	err                             error
}

func readPerfetto(data []byte) (*Timeline, error) {
	var trace pb.Trace
	if err := proto.Unmarshal(data, &trace); err != nil {
		return nil, err
	}
	r := perfettoReader{
		Timeline: &Timeline{}, tracks: map[uint64]*pb.TrackDescriptor{}, open: map[uint64][]*Slice{}, flows: map[uint64][]*Slice{},
		categories: map[uint64]string{}, names: map[uint64]string{}, keys: map[uint64]string{}, values: map[uint64]string{},
	}
	var events []*pb.TracePacket
	for _, p := range trace.Packet {
		if r.define(p); p.TrackEvent != nil {
			r.slice(p) // everything must be defined by now
			events = append(events, p)
		}
	}
	slices.SortStableFunc(events, func(a, b *pb.TracePacket) int { return cmp.Compare(a.GetTimestamp(), b.GetTimestamp()) })
	for _, p := range events {
		r.add(p)
	}
	for _, stack := range r.open {
		r.check(len(stack) == 0, "a slice never ends")
	}
	for id, ends := range r.flows {
		if r.check(len(ends) == 2, "an arrow has not two ends") {
			r.Arrows = append(r.Arrows, Arrow{id, ends[0], ends[1]})
		}
	}
	slices.SortFunc(r.Arrows, func(a, b Arrow) int { return cmp.Compare(a.ID, b.ID) })
	return r.Timeline, r.err
}

func (r *perfettoReader) check(ok bool, fault string) bool {
	if !ok && r.err == nil {
		r.err = errors.New(fault)
	}
	return ok
}

func (r *perfettoReader) define(p *pb.TracePacket) {
	unknown := len(p.ProtoReflect().GetUnknown()) + len(p.GetTrackEvent().ProtoReflect().GetUnknown())
	r.check(unknown == 0 && p.GetTrustedPacketSequenceId() != 0, "a packet has unknown fields or no sequence")
	if d := p.TrackDescriptor; d != nil {
		r.check(r.tracks[d.GetUuid()] == nil && (d.ParentUuid == nil || r.tracks[d.GetParentUuid()] != nil), "a track repeats or has no parent")
		r.tracks[d.GetUuid()] = d
	}
	if clocks := p.GetClockSnapshot().GetClocks(); len(clocks) == 2 {
		r.Origin = int64(clocks[1].GetTimestamp() - clocks[0].GetTimestamp())
	}
	intern := func(table map[uint64]string, entries []*pb.InternedString) {
		for _, e := range entries {
			table[e.GetIid()] = string(e.Text)
		}
	}
	intern(r.categories, p.GetInternedData().GetEventCategories())
	intern(r.names, p.GetInternedData().GetEventNames())
	intern(r.keys, p.GetInternedData().GetDebugAnnotationNames())
	intern(r.values, p.GetInternedData().GetDebugAnnotationStringValues())
}

func (r *perfettoReader) lookUp(table map[uint64]string, iid uint64) string {
	s, ok := table[iid]
	r.check(ok, "a string is used before it is defined")
	return s
}

func (r *perfettoReader) slice(p *pb.TracePacket) *Slice {
	e := p.TrackEvent
	track := r.tracks[e.GetTrackUuid()]
	r.check(track != nil, "a track is used before it is described")
	s := &Slice{
		Start: int64(p.GetTimestamp()), Row: track.GetName() + track.GetThread().GetThreadName(),
		Lane: fmt.Sprint(e.GetTrackUuid()), Args: map[string]string{}, Instant: e.GetType() == pb.TrackEvent_TYPE_INSTANT,
	}
	for ; track != nil; track = r.tracks[track.GetParentUuid()] {
		s.Process = track.GetProcess().GetProcessName()
	}
	if len(e.CategoryIids) > 0 {
		s.Name, s.Kind = r.lookUp(r.names, e.GetNameIid()), r.lookUp(r.categories, e.CategoryIids[0])
		s.Category = s.Kind
	}
	for _, a := range e.DebugAnnotations {
		s.Args[r.lookUp(r.keys, a.GetNameIid())] = r.value(a)
	}
	return s
}

// value returns an annotation as JSON would spell it.
func (r *perfettoReader) value(a *pb.DebugAnnotation) string {
	switch {
	case a.BoolValue != nil:
		return strconv.FormatBool(a.GetBoolValue())
	case a.UintValue != nil:
		return strconv.FormatUint(a.GetUintValue(), 10)
	case a.IntValue != nil:
		return strconv.FormatInt(a.GetIntValue(), 10)
	case a.DoubleValue != nil:
		return strconv.FormatFloat(a.GetDoubleValue(), 'f', -1, 64)
	case a.PointerValue != nil:
		return fmt.Sprintf("%#x", a.GetPointerValue())
	case a.StringValueIid != nil:
		return r.lookUp(r.values, a.GetStringValueIid())
	case a.ArrayValues != nil:
		var list []string
		for _, v := range a.ArrayValues {
			list = append(list, r.value(v))
		}
		return "[" + strings.Join(list, ",") + "]"
	}
	r.check(a.GetLegacyJsonValue() != "null", "an argument would crash Perfetto v55")
	return a.GetStringValue() + a.GetLegacyJsonValue()
}

func (r *perfettoReader) add(p *pb.TracePacket) {
	e, s := p.TrackEvent, r.slice(p)
	stack := r.open[e.GetTrackUuid()]
	switch e.GetType() {
	case pb.TrackEvent_TYPE_COUNTER:
		r.Counters = append(r.Counters, Point{s.Row, s.Start, e.GetDoubleCounterValue()})
	case pb.TrackEvent_TYPE_SLICE_END:
		if r.check(len(stack) > 0, "a slice ends that never began") {
			last := stack[len(stack)-1]
			last.Duration, stack = s.Start-last.Start, stack[:len(stack)-1]
			s = last
		}
	case pb.TrackEvent_TYPE_SLICE_BEGIN:
		stack = append(stack, s)
		r.check(len(stack) <= 250, "slices nest too deep")
		fallthrough
	default:
		r.Slices = append(r.Slices, s)
	}
	r.open[e.GetTrackUuid()] = stack
	for _, id := range e.FlowIds {
		r.flows[id] = append(r.flows[id], s)
	}
}
