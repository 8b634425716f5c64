package perfetto

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/wire"
	pb "github.com/traceconvert/trace-convert/proto"
)

func begin(time uint64, name string) []byte {
	return eventPacket(time, wire.Begin, nested(wire.Name, []byte(name)))
}

func end(time uint64) []byte { return eventPacket(time, wire.End) }

func slice(from, to uint64, name string) []byte { return slices.Concat(begin(from, name), end(to)) }

func deflated(packets ...[]byte) []byte {
	var packed bytes.Buffer
	z := zlib.NewWriter(&packed)
	_, _ = z.Write(slices.Concat(packets...)) // a buffer cannot fail
	_ = z.Close()
	return nested(wire.Packet, nested(wire.Compressed, packed.Bytes()))
}

func inZstd(packets ...[]byte) []byte {
	return nested(wire.Packet, nested(wire.ZstdCompressed, zstd.EncodeTo(nil, slices.Concat(packets...))))
}

// summary lists the events and then the losses and flaws.
func (o *outcome) summary() string {
	var words []string
	for _, e := range o.batch.Events {
		if e.Kind == event.Counter {
			words = append(words, fmt.Sprintf("%v at %d", e.Value, e.Start))
		} else {
			words = append(words, fmt.Sprintf("%s %d-%d", o.strings[e.Name], e.Start, e.End))
		}
	}
	for _, t := range slices.Concat(o.losses, o.flaws) {
		words = append(words, fmt.Sprintf("%s: %d", t.What, t.Count))
	}
	return strings.Join(words, "; ")
}

func TestSalvageResumes(t *testing.T) {
	const stretch = "damaged stretches of packets: 1"
	const both = "a 10-20; b 50-60; " + stretch
	a, b, nuls := slice(10, 20, "a"), slice(50, 60, "b"), make([]byte, 100)
	badChecksum := deflated(slice(30, 40, "x"))
	badChecksum[len(badChecksum)-1] ^= 1
	deltas := nested(wire.Packet, nested(wire.Defaults, number(wire.ClockID, 64)), nested(wire.ClockSnapshot,
		nested(1, number(1, wire.BootClock), number(2, 1000)), nested(1, number(1, 64), number(2, 0), number(3, 1))))
	for _, c := range []struct {
		name  string
		parts [][]byte
		want  string
	}{
		{name: "two NULs", parts: [][]byte{a, {0, 0}, b}, want: both},
		{name: "tags", parts: [][]byte{a, bytes.Repeat([]byte{packetTag}, 999), b}, want: both},
		{name: "a length beyond the end", parts: [][]byte{a, {packetTag, 0xff, 0x7f}, b}, want: both},
		{name: "a malformed event", parts: [][]byte{a, eventPacket(1, wire.Instant, []byte{0x22, 9}), b}, want: both},
		{name: "a malformed event and NULs", parts: [][]byte{a, eventPacket(1, wire.Instant, []byte{0x22, 9}), nuls, b}, want: both},
		{name: "NULs from within a name", parts: [][]byte{a, bytes.TrimSuffix(eventPacket(30, wire.Instant, nested(wire.Name, []byte("tea"))), []byte("ea")), nuls, b}, want: both},
		{name: "within compressed packets", parts: [][]byte{inZstd(a, nuls, b)}, want: both},
		{name: "at the end of compressed packets", parts: [][]byte{inZstd(a, nuls), inZstd(b)}, want: both},
		{name: "a wrong checksum", parts: [][]byte{deflated(a), badChecksum, deflated(b)}, want: both},
		{name: "between compressed packets", parts: [][]byte{deflated(a), nuls, deflated(b)}, want: both},
		{
			name: "one slice's end and another's beginning", parts: [][]byte{a, begin(30, "x"), nuls, end(45), b},
			want: "a 10-20; b 50-60; " + lostEnds + ": 1; " + lostBeginnings + ": 1; " + stretch,
		},
		{
			name: "the end of a child that follows its parent", parts: [][]byte{a, begin(12, "x"), nuls, b},
			want: "a 10-20; b 50-60; " + lostEnds + ": 1; " + stretch,
		},
		{
			name: "the beginning of a child ahead of its parent", parts: [][]byte{a, nuls, end(55), b},
			want: "a 10-20; b 50-60; " + lostBeginnings + ": 1; " + stretch,
		},
		{name: "times that count from lost ones", parts: [][]byte{deltas, a, nuls, b}, want: "a 1010-1030; " + untimed + ": 2; " + stretch},
	} {
		t.Run(c.name, func(t *testing.T) {
			trace := slices.Concat(c.parts...)
			require.ErrorContains(t, readBytes(t, trace, defaultChunkSize).fault, "the Perfetto trace is")
			for _, size := range []int{1, 17, defaultChunkSize} {
				out := readTwice(t, trace, size, true)
				require.NoError(t, out.fault)
				require.Equal(t, c.want, out.summary(), "chunks of %d bytes", size)
			}
		})
	}
}

func TestLossesAreCounted(t *testing.T) {
	const dropped = "runs of packets that the profiler dropped: 1"
	a := slice(10, 20, "a")
	notice := nested(wire.Packet, number(wire.PreviousDropped, 1))
	stats := func(field protowire.Number, n uint64) []byte {
		return nested(wire.Packet, nested(wire.TraceStats, nested(wire.BufferStats, number(field, n))))
	}
	config := nested(wire.Packet, nested(wire.TraceConfig))
	changes := nested(wire.Packet, nested(wire.TrackDescriptor, number(wire.UUID, 3), nested(8, number(5, 1))))
	sample := func(time uint64) []byte {
		return eventPacket(time, wire.Counter, number(wire.TrackUUID, 3), number(wire.IntCounter, 5))
	}
	cleared := nested(wire.Packet, number(wire.SequenceFlags, wire.ClearsState))
	defaults := nested(wire.Packet, nested(wire.Defaults, nested(wire.TrackEvent, number(wire.ExtraIntTrack, 3))))
	half := protowire.AppendFixed64(protowire.AppendTag(nil, wire.ExtraDoubleValue, protowire.Fixed64Type), math.Float64bits(0.5))
	for _, c := range []struct {
		name  string
		parts [][]byte
		want  string
	}{
		{name: "a notice that starts each session", parts: [][]byte{config, notice, a, {0}, nested(wire.Packet, number(wire.SequenceID, 1), nested(wire.TraceConfig)), notice}, want: "a 10-20"},
		{name: "a later notice", parts: [][]byte{begin(1, "x"), notice, end(5), a}, want: "a 10-20; " + lostEnds + ": 1; " + dropped + "; " + lostBeginnings + ": 1"},
		{
			name: "statistics that repeat", parts: [][]byte{stats(wire.ChunksOverwritten, 2), stats(wire.ChunksOverwritten, 3), config, stats(wire.ChunksDiscarded, 1)},
			want: "chunks of packets that did not fit the profiler's buffer: 4",
		},
		{name: "a new payload", parts: [][]byte{nested(wire.Packet, nested(777)), nested(wire.Packet, nested(69))}, want: "packets of type 777: 1"},
		{name: "an open slice", parts: [][]byte{a, begin(30, "x")}, want: "a 10-20; x 30-30; slices that have no end, and run to the end of the trace: 1"},
		{name: "an end ahead of its beginning", parts: [][]byte{end(20), begin(10, "a")}, want: "a 10-20"},
		{
			name: "a wrapped beginning", parts: [][]byte{begin(10, "a"), slice(math.MaxUint64, 15, "x"), end(20)},
			want: "a 10-20; " + wrapped + ": 1; " + lostBeginnings + ": 1",
		},
		{name: "NULs in a name", parts: [][]byte{define(eventNames, 1, "a"+string(nulRun)+"b")}, want: "strings that hold a run of NUL bytes: 1"},
		{name: "a sample with no value", parts: [][]byte{eventPacket(1, wire.Counter)}, want: "counter samples that have no value: 1"},
		{
			name: "sums", parts: [][]byte{changes, sample(1), sample(2), notice, sample(3), cleared, sample(4)},
			want: "5 at 1; 10 at 2; 5 at 4; " + dropped + "; counter samples that count from a lost one: 1",
		},
		{
			name:  "extra samples",
			parts: [][]byte{defaults, begin(10, "a"), eventPacket(20, wire.End, number(wire.ExtraIntValue, 7), number(wire.ExtraIntValue, 8), number(wire.ExtraDoubleTrack, 4), half)},
			want:  "a 10-20; 7 at 20; 0.5 at 20; counter samples that have no track: 1",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			out := readBytes(t, slices.Concat(c.parts...), defaultChunkSize)
			require.NoError(t, out.fault)
			require.Equal(t, c.want, out.summary())
		})
	}
}

func TestIsTrace(t *testing.T) {
	good := bytes.Repeat(slice(10, 20, "a"), 3)
	for name, trace := range map[string][]byte{
		"zstd":                   inZstd(good),
		"damage after one event": slices.Concat(begin(1, "a"), []byte{7}),
		"a zeroed first page":    slices.Concat(make([]byte, 4096), good),
		"a damaged first packet": slices.Concat([]byte{packetTag, 2, 0xff, 0xff}, good),
	} {
		require.True(t, isTrace(bytes.NewReader(trace)), name)
	}
	for name, other := range map[string][]byte{
		"text with a sequence id":   []byte("\n\nPaPaPaPaPa and more"),
		"a trace within an archive": slices.Concat([]byte("name"), make([]byte, 508), good),
		"other protobuf":            nested(wire.Packet, nested(wire.Compressed, []byte("text")), nested(wire.TrackEvent)),
		"NULs":                      make([]byte, 40_000),
	} {
		require.False(t, isTrace(bytes.NewReader(other)), name)
	}
	random, noise := rand.NewChaCha8([32]byte{}), make([]byte, 20_000)
	for range 300 {
		_, _ = random.Read(noise) // it cannot fail
		noise[0] = packetTag
		require.False(t, isTrace(bytes.NewReader(noise)))
	}
}

func TestNamesHoldNoArguments(t *testing.T) {
	for _, c := range []struct {
		process           *pb.ProcessDescriptor
		track             string
		want, wantOfTrack string
	}{
		{process: &pb.ProcessDescriptor{Cmdline: []string{"/bin/pot", "secret"}}, track: "pot sec", want: "pot", wantOfTrack: "pot"},
		{process: &pb.ProcessDescriptor{ProcessName: new("./pot --key=a/b")}, track: "Main (./pot --key=a/b)", want: "pot", wantOfTrack: "pot"},
		{process: &pb.ProcessDescriptor{ProcessName: new("Pot Tea"), Cmdline: []string{"Pot", "Tea"}}, track: "Pot lid", want: "Pot", wantOfTrack: "Pot lid"},
		{process: &pb.ProcessDescriptor{ProcessName: new("MPI Rank 3")}, track: "MPI Rank", want: "MPI Rank 3", wantOfTrack: "MPI Rank"},
	} {
		p := programOf(c.process)
		require.Equal(t, c.want, p.name)
		require.Equal(t, c.wantOfTrack, p.nameOf(&track{TrackDescriptor: &pb.TrackDescriptor{Name: &c.track}}))
	}
}
