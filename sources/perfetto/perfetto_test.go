package perfetto

import (
	"bytes"
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/internal/spill"
	"github.com/traceconvert/trace-convert/internal/wire"
)

// An outcome is all that reading a trace gives, with a fault salvaged.
type outcome struct {
	batch   event.Batch
	strings []string
	losses  []event.Tally
	flaws   []event.Tally
	fault   error
}

func (o *outcome) Progress(_, _ int64) error { return nil }

func (o *outcome) Receive(e *event.Event, args event.Args, arrows []event.Arrow) {
	o.batch.Add(e, args, arrows)
}

func readBytes(t *testing.T, trace []byte, chunkSize int) *outcome {
	t.Helper()
	return readTwice(t, trace, chunkSize, false)
}

// readTwice reads a trace as readTrace does one that has orphans.
func readTwice(t *testing.T, trace []byte, chunkSize int, salvages bool) *outcome {
	t.Helper()
	out := &outcome{}
	rec := event.NewRecorder(event.NewTrace(), out)
	rec.BeginInput(event.Input{})
	r := &reader{}
	for range 2 {
		*rec.Input = event.Input{}
		found := r.orphans.found
		r = newReader(rec, spill.NewBudget(64<<10, t.TempDir()), false)
		t.Cleanup(r.close)
		r.position = func() (done, total int64) { return 0, int64(len(trace)) }
		r.chunkSize, r.salvages, r.orphans.known = chunkSize, salvages, found
		out.fault = r.readPackets(bytes.NewReader(trace))
	}
	require.NoError(t, r.emit())
	out.strings, out.losses, out.flaws = rec.Strings, rec.Input.Losses, rec.Input.Flaws
	return out
}

func number(field protowire.Number, v uint64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(nil, field, protowire.VarintType), v)
}

func nested(field protowire.Number, parts ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, field, protowire.BytesType), slices.Concat(parts...))
}

func eventPacket(time, eventType uint64, fields ...[]byte) []byte {
	return nested(wire.Packet, number(wire.Timestamp, time), nested(wire.TrackEvent, number(wire.Type, eventType), slices.Concat(fields...)))
}

// The tables of InternedData.
const eventNames, annotationNames = 2, 3

func define(table protowire.Number, iid uint64, text string) []byte {
	return nested(wire.Packet, nested(wire.InternedData, nested(table, number(1, iid), nested(2, []byte(text)))))
}

func TestChunksChangeNothing(t *testing.T) {
	const incrementalClock, defaultClockField, slicesInHalf = 64, 58, 20
	clocks := nested(wire.Packet, nested(wire.Defaults, number(defaultClockField, incrementalClock)), nested(wire.ClockSnapshot,
		nested(1, number(1, wire.BootClock), number(2, 1000)), nested(1, number(1, incrementalClock), number(2, 0), number(3, 1))))
	var half []byte
	for i := range slicesInHalf {
		iid := uint64(1 + i%2*1000) // defined anew for each slice
		half = slices.Concat(half, define(eventNames, iid, fmt.Sprint("slice", i)),
			eventPacket(10, wire.Begin, number(wire.NameIID, iid)), []byte{0}, eventPacket(5, wire.End))
	}

	start := slices.Concat(clocks, half)
	where := " in the packet at byte " + human.Count(int64(len(start)))
	cases := []struct {
		name   string
		rest   []byte
		events int
		fault  string
	}{
		{name: "whole", rest: half, events: 2 * slicesInHalf},
		{name: "compressed", rest: deflated(half), events: 2 * slicesInHalf},
		{name: "cut in a packet", rest: half[:5], events: slicesInHalf, fault: "cut short" + where},
		{name: "cut in a length", rest: half[:1], events: slicesInHalf, fault: "cut short" + where},
		{name: "a wrong tag", rest: slices.Concat([]byte{7}, half), events: slicesInHalf, fault: "damaged" + where},
		{name: "an endless length", rest: bytes.Repeat([]byte{0xff}, 30), events: slicesInHalf, fault: "damaged" + where},
		{name: "a malformed event", rest: slices.Concat(eventPacket(1, wire.Instant, []byte{0x22, 9}), half), events: slicesInHalf, fault: "damaged" + where},
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			trace := slices.Concat(start, c.rest)
			whole := readBytes(t, trace, defaultChunkSize)
			require.Len(t, whole.batch.Events, c.events)
			last := whole.batch.Events[c.events-1]
			require.Equal(t, "slice19", whole.strings[last.Name])
			require.Equal(t, int64(1000+15*c.events), last.End)
			if c.fault == "" {
				require.NoError(t, whole.fault)
			} else {
				require.ErrorContains(t, whole.fault, c.fault)
			}
			for _, threads := range []int{1, 16} {
				runtime.GOMAXPROCS(threads)
				for size := 1; size < 100; size += 7 {
					require.Equal(t, whole, readBytes(t, trace, size), "chunks of %d bytes on %d threads", size, threads)
				}
			}
		})
	}
}

func TestWrappedTimesAreLost(t *testing.T) {
	out := readBytes(t, slices.Concat(eventPacket(math.MaxUint64-4999, wire.Counter), eventPacket(0, wire.Counter, number(wire.IntCounter, 1))), defaultChunkSize)
	require.Len(t, out.batch.Events, 1)
	require.Zero(t, out.batch.Events[0].Start)
	require.Equal(t, []event.Tally{{What: wrapped, Count: 1}}, out.losses)
}

func TestAnnotations(t *testing.T) {
	array := func(values ...uint64) (b []byte) {
		for _, v := range values {
			b = append(b, nested(wire.ArrayValue, number(wire.IntValue, v))...)
		}
		return b
	}
	cases := []struct {
		value []byte
		want  event.Arg
	}{
		{value: number(wire.PointerValue, 255), want: event.Arg{Type: event.HexArg, Int: 255}},
		{value: array(1, 2, 300), want: event.Arg{Type: event.TripleArg, Int: 1, Y: 2, Z: 300}},
		{value: array(1, 2, 1<<40), want: event.Arg{Type: event.TripleArg, Int: 1, Y: 2, Z: 1 << 40}},
		{value: array(1, 2), want: event.Arg{Type: event.JSONArg, Int: 5, Text: []byte("[1,2]")}},
		{value: array(1, 2, 3, 4), want: event.Arg{Type: event.JSONArg, Int: 9, Text: []byte("[1,2,3,4]")}},
		{value: nested(wire.DictEntry, number(wire.KeyIID, 1), array(5)), want: event.Arg{Type: event.JSONArg, Int: 11, Text: []byte(`{"key":[5]}`)}},
		{value: nested(wire.NestedValue, number(5, 7)), want: event.Arg{Type: event.IntArg, Int: 7}},
		{
			value: nested(wire.NestedValue, number(nestedType, nestedArray),
				nested(nestedArrayValue, number(nestedType, nestedDict)), nested(nestedArrayValue, number(7, 1))),
			want: event.Arg{Type: event.JSONArg, Int: 9, Text: []byte("[{},true]")},
		},
	}
	const repeats = 600 // more than are decoded at once
	for _, c := range cases {
		annotations := bytes.Repeat(nested(wire.Annotation, number(wire.KeyIID, 1), c.value), repeats)
		out := readBytes(t, slices.Concat(define(annotationNames, 1, "key"), eventPacket(1, wire.Instant, annotations)), defaultChunkSize)
		c.want.Key = event.StringID(slices.Index(out.strings, "key"))
		args := out.batch.Args(0)
		for range repeats {
			var got event.Arg
			args = args.Next(&got)
			require.Equal(t, c.want, got)
		}
		require.Empty(t, args)
	}
}
