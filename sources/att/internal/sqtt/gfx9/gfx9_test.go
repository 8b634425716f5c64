package gfx9

import (
	"bytes"
	"context"
	"errors"
	"io"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
	"github.com/traceconvert/trace-convert/sources/att/internal/sqtt"
)

var resync = miscToken(1)

// mark is shader data, which shows the clock.
var mark = encode(6, 12)

func padding(size int) []byte { return make([]byte, size) }

func TestClock(t *testing.T) {
	// origin makes 1004 the absolute time of cycle 0.
	origin := join(resync, timeToken(1000))
	for _, c := range []struct {
		name   string
		tokens []byte
		want   []int64
	}{
		{name: "steps", tokens: join(mark, stepped(mark), wait(1020), mark), want: []int64{0, 4, 1024}},
		{
			name:   "skipped tokens take their step",
			tokens: join(stepped(encode(2, 4)), stepped(encode(2, 7)), stepped(encode(2, 8)), stepped(encode(2, 9)), miscToken(3), miscToken(7), mark),
			want:   []int64{16},
		},
		{name: "the first resync", tokens: join(wait(100), origin, mark), want: []int64{96}},
		{name: "a later one rounds down", tokens: join(origin, resync, timeToken(1507), mark), want: []int64{500}},
		{
			name:   "the time counts from the resync, and has no step",
			tokens: join(origin, resync, stepped(mark), stepped(timeToken(1504)), mark),
			want:   []int64{504, 504},
		},
		{name: "a time before the origin", tokens: join(origin, wait(40), resync, timeToken(1004), mark), want: []int64{40}},
		{name: "a time without a resync", tokens: join(origin, stepped(timeToken(9000)), mark), want: []int64{4}},
		{name: "a resync without a time", tokens: join(origin, resync, stepped(mark), resync, timeToken(1504), mark), want: []int64{4, 500}},
		{name: "a resync at the end", tokens: join(origin, resync, stepped(mark)), want: []int64{4}},
		{
			name:   "a time in the next window",
			tokens: join(origin, padding(windowSize-30), resync, mark, stepped(timeToken(1504)), mark),
			want:   []int64{500, 500},
		},
		{name: "a time too far away", tokens: join(origin, resync, padding(maxResyncDistance), timeToken(1504), mark), want: []int64{0}},
	} {
		t.Run(c.name, func(t *testing.T) {
			var times []int64
			for _, data := range replayOf(t, c.tokens).shaderData {
				times = append(times, data.Time)
			}
			assert.Equal(t, c.want, times)
		})
	}
}

func TestOccupancy(t *testing.T) {
	type rows = []occupancyRow
	otherStart, otherEnd := startAt(5, 3, 9), endAt(5, 3, 9)
	whole := rows{{time: 8, isStart: true, entry: 0x100}, {time: 16, entry: 0x100}}
	for _, c := range []struct {
		name   string
		tokens []byte
		want   rows
		waves  int
	}{
		{name: "a traced wave", tokens: join(start, wait(8), end), want: whole, waves: 1},
		{name: "another compute unit", tokens: join(otherStart, wait(8), otherEnd), want: whole},
		{name: "another array", tokens: join(ofSecondArray(start), wait(8), ofSecondArray(end)), want: whole},
		{name: "a second start", tokens: join(start, wait(8), kernel(0x200), start, end), want: rows{whole[0], {time: 16, entry: 0x200}}, waves: 1},
		{name: "an end alone", tokens: otherEnd, want: rows{{isStart: true}, {}}},
		{name: "an end alone on the traced unit", tokens: end, want: rows{{isStart: true}, {}}},
		{name: "an end alone after a loss", tokens: join(miscToken(2), otherEnd)},
		{
			name:   "a second end stays in order",
			tokens: join(otherStart, wait(8), otherEnd, wait(8), otherEnd),
			want:   rows{whole[0], whole[1], {time: 16, isStart: true}, {time: 16}},
		},
		{name: "a clock that goes back", tokens: join(start, resync, timeToken(1000), end), want: rows{whole[0], {time: 8, entry: 0x100}}, waves: 1},
		{
			name:   "a context switch",
			tokens: join(start, miscToken(6), contextStart, end, wait(8), contextStart, class(7), end),
			want:   whole,
			waves:  1,
		},
		{name: "a context start in an empty slot", tokens: contextStart},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := replayOf(t, kernel(0x100), wait(8), c.tokens)
			assert.Equal(t, c.want, got.occupancyRows())
			assert.Len(t, got.waves, c.waves)
		})
	}
	assert.Equal(t, event.Unit{CU: 5, SIMD: 3, Slot: 9}, replayOf(t, otherStart).occupancy[0].Unit)
}

func TestWavesWithoutAnEnd(t *testing.T) {
	got := replayOf(t, kernel(0x100), start, run(2), run(29), wait(92), kernel(0x200), start, run(4), wait(400))
	assert.Equal(t, sqtt.Summary{IncompleteWaves: 2}, got.summary)
	require.Len(t, got.waves, 2)
	first, second := got.waves[0], got.waves[1]
	assert.True(t, first.IsIncomplete)
	assert.Equal(t, int64(12), first.End)
	assert.True(t, second.IsIncomplete)
	assert.Equal(t, [2]int64{100, 108}, [2]int64{second.Begin, second.End})
	assert.Equal(t, []capture.Instruction{record(100, flat, 0, 4)}, second.Instructions)
	assert.Equal(t, []sqtt.Anchor{known(0, 0x200)}, second.Anchors)
}

func TestEachQueueDispatchesOnce(t *testing.T) {
	// Register tokens count the ME from 1, and starts from 0.
	otherKernel := encode(6, 15|2<<5|2<<7|0xc<<9|2<<16)
	otherStart := encode(4, 3|position(2, 0, 0)|2<<16|1<<18)
	got := replayOf(t, kernel(0x100), compute(7, 256), otherKernel, stepped(start), startAt(3, 0, 0), stepped(otherStart))
	assert.Equal(t, []sqtt.Dispatch{
		{Time: 4, Entry: sqtt.PC{Address: 0x100}, Block: [3]int64{256}},
		{Time: 8, ME: 1, Pipe: 2, Entry: sqtt.PC{Address: 0x200}},
	}, got.dispatches)
}

// announcement loads code object 3 at 0x1000.
func announcement(flags uint64) []byte {
	return join(magic, general(0xc342, 1<<8|4, 0x1000, 2<<8|4, 0x1000, 4, 3<<2|flags))
}

func TestACodeObjectAnnouncedLate(t *testing.T) {
	got := replayOf(t, kernel(0x1100), start, run(7), newPCToken(0x1200), announcement(2), end)
	entry := sqtt.PC{CodeObject: 3, Address: 0x100}
	assert.Equal(t, []sqtt.PC{entry, entry}, got.entries)
	assert.Equal(t, entry, got.dispatches[0].Entry)
	assert.Equal(t, []sqtt.Anchor{
		{PC: entry, IsKnown: true},
		{Index: 1, PC: sqtt.PC{CodeObject: 3, Address: 0x200}, IsKnown: true},
	}, got.waves[0].Anchors)
}

func TestEvents(t *testing.T) {
	got := replayOf(t, miscToken(4), stepped(miscToken(2)), miscToken(2), stepped(miscToken(5)), miscToken(6), announcement(0))
	var names []string
	var times []int64
	for _, e := range got.events {
		names = append(names, capture.EventName(e.Type))
		times = append(times, e.Time)
	}
	assert.Equal(t, []string{"trace stall begin", "packet loss", "packet loss", "trace stall end", "save context", "code object load"}, names)
	assert.Equal(t, []int64{0, 4, 4, 8, 8, 8}, times)
	assert.Equal(t, sqtt.Summary{LostPackets: 2}, got.summary)
}

func TestRealtime(t *testing.T) {
	got := replayOf(t,
		general(0xc343, 5, 1, 1, 1), magic, general(0xc342, 100_000<<12|6),
		general(0xc343, 9, 5, 5, 7), stepped(general(0xc343, 6)),
		wait(8), general(0xc343, 5, 0xffff_fff0, 7, 2))
	assert.Equal(t, [][2]int64{{4, 7<<32 | 6}, {12, 8<<32 | 2}}, got.realtime)
	assert.Equal(t, int64(100_000_000), got.summary.Frequency)
}

func TestCounters(t *testing.T) {
	sample := encode(8, 14|3<<6|1<<10|1<<12|2<<25|3<<38|8191<<51)
	tokens := join(wait(100), sample, ofSecondArray(sample), wait(64), sample)
	values := [capture.BankSize]int64{1, 2, 3, 8191}
	want := []capture.CounterSample{{CU: 3, Time: 88, Bank: 1, Values: values}, {CU: 3, Time: 152, Bank: 1, Values: values}}
	assert.Equal(t, want, replayOf(t, tokens).samples, "with no interval")

	want = append(want, capture.CounterSample{CU: 3, Time: 216, Bank: 1})
	assert.Equal(t, want, replayOf(t, tokens, magic, general(0xc342, 64<<12|1<<8|6)).samples)
}

func TestShaderData(t *testing.T) {
	got := replayOf(t, wait(8), encode(6, 12|position(5, 2, 9)|0xfedc_ba98<<16), wait(1020))
	assert.Equal(t, []capture.ShaderData{{Unit: event.Unit{CU: 5, SIMD: 2, Slot: 9}, Time: 8, Value: 0xfedc_ba98}}, got.shaderData)
}

func TestACutTokenIsDropped(t *testing.T) {
	for size := range mark {
		got := replayOf(t, mark, mark[:size])
		assert.Len(t, got.shaderData, 1)
		assert.Equal(t, size > 0, got.summary.IsCut)
	}
}

func TestDamageKeepsWhatCameBefore(t *testing.T) {
	for name, bad := range map[string][]byte{
		"start":       startAt(0, 0, 10),
		"end":         endAt(0, 0, 15),
		"class":       classAt(0, 10, 5),
		"new PC":      encode(8, 11|10<<5),
		"shader data": encode(6, 12|position(0, 0, 10)),
	} {
		t.Run(name, func(t *testing.T) {
			var got records
			trace := join(header, kernel(0x100), start, run(2), padding(windowSize), bad, run(2), end)
			summary, err := Replay(t.Context(), bytes.NewReader(trace), &got)
			assert.True(t, fault.IsBroken(err))
			require.ErrorContains(t, err, "at byte 131098")
			assert.Equal(t, sqtt.Summary{IncompleteWaves: 1}, summary)
			require.Len(t, got.waves, 1)
			assert.Len(t, got.waves[0].Instructions, 1)
			assert.Len(t, got.occupancy, 1)
		})
	}
}

func TestOtherFilesAreRefused(t *testing.T) {
	for _, data := range [][]byte{nil, header[:7], []byte("plain text"), encode(8, 3<<7|0x11)} {
		_, err := Replay(t.Context(), bytes.NewReader(data), &records{})
		assert.True(t, fault.IsBroken(err), "%q", data)
	}
}

func TestAFailedReadKeepsWhatCameBefore(t *testing.T) {
	var got records
	input := io.MultiReader(iotest.OneByteReader(bytes.NewReader(join(header, start, run(2)))), iotest.ErrReader(io.ErrUnexpectedEOF))
	_, err := Replay(t.Context(), input, &got)
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	require.Len(t, got.waves, 1)
	assert.Len(t, got.waves[0].Instructions, 1)
}

func TestTheReceiverEndsTheReplay(t *testing.T) {
	got := records{waveError: errors.New("the disk is full")}
	_, err := Replay(t.Context(), bytes.NewReader(join(header, startAt(tracedCU, 1, 1), start, end, start, end)), &got)
	require.ErrorIs(t, err, got.waveError)
	assert.Len(t, got.waves, 1)
}

func TestCancellationEndsTheReplay(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, tokens := range [][]byte{wait(4), resync} {
		input := bytes.NewReader(join(header, bytes.Repeat(tokens, 2*windowSize)))
		_, err := Replay(ctx, input, &records{})
		require.ErrorIs(t, err, context.Canceled)
		assert.Positive(t, input.Len())
	}
}
