// Package perfetto writes Perfetto's protobuf format: track events on one
// sequence, with every name interned. Programs reach it through sinks.Create.
package perfetto

import (
	"io"

	"google.golang.org/protobuf/proto"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/wire"
	pb "github.com/traceconvert/trace-convert/proto"
	"github.com/traceconvert/trace-convert/sinks/internal/output"
	"github.com/traceconvert/trace-convert/sinks/internal/timeline"
)

// sequence is the id of the one packet sequence.
const sequence = 1

// New returns the encoder of a Perfetto file.
func New(w io.Writer) output.Encoder { return &encoder{w: w} }

type encoder struct {
	w io.Writer
	*timeline.Writer
}

// format is the part that the timeline's goroutines share.
type format struct {
	rows
	deriver timeline.Deriver
	*interner
}

func (e *encoder) Begin(t *event.Trace) error {
	f := &format{rows: newRows(t), deriver: timeline.NewDeriver(t)}
	f.interner = newInterner(t.Strings)
	if _, err := e.w.Write(header(t)); err != nil {
		return err
	}
	e.Writer = timeline.NewWriter(e.w, t, f, false)
	return nil
}

func (e *encoder) End() error { return e.Close() }

// header starts the sequence, names the categories and states the origin, as the
// time that the input's own clock showed when ours showed 0.
func header(t *event.Trace) []byte {
	categories := &pb.InternedData{}
	for _, kind := range event.Kinds() {
		categories.EventCategories = append(categories.EventCategories,
			&pb.InternedString{Iid: new(categoryIID(kind)), Text: []byte(kind.String())})
	}
	b := appendPacket(nil, &pb.TracePacket{SequenceFlags: new(uint32(wire.ClearsState)), InternedData: categories})

	var inputClock uint32 = wire.MonotonicClock
	if t.Clock() == event.UnixClock {
		inputClock = wire.UnixClock
	}
	// Clocks are unsigned, so a negative origin is stated as our time at its 0.
	return appendPacket(b, &pb.TracePacket{ClockSnapshot: &pb.ClockSnapshot{Clocks: []*pb.ClockSnapshot_Clock{
		{ClockId: new(uint32(wire.BootClock)), Timestamp: new(uint64(max(-t.Origin, 0)))},
		{ClockId: &inputClock, Timestamp: new(uint64(max(t.Origin, 0)))},
	}}})
}

func categoryIID(k event.Kind) uint64 { return uint64(k) + 1 }

func appendPacket(b []byte, p *pb.TracePacket) []byte {
	p.TrustedPacketSequenceId = new(uint32(sequence))
	b, err := proto.MarshalOptions{}.MarshalAppend(b, &pb.Trace{Packet: []*pb.TracePacket{p}})
	if err != nil {
		panic(err) // the schema has no field that can be invalid
	}
	return b
}
