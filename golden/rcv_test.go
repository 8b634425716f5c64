package golden

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/golden/internal/attdir"
	"github.com/traceconvert/trace-convert/golden/internal/synth"
	"github.com/traceconvert/trace-convert/golden/internal/view"
)

// toRCV converts to a directory, which must keep the rules that the viewer relies on.
func toRCV(t *testing.T, args ...string) string {
	t.Helper()
	out := filepath.Join(t.TempDir(), "out.rcv")
	succeeds(t, append(args, "-o", out)...)
	d := readThreadTrace(t, out)
	require.NotZero(t, d.Manifest.Generation)
	require.Contains(t, []string{"vega", "navi"}, d.Manifest.Family)
	for _, row := range d.Code {
		require.GreaterOrEqual(t, len(row.Totals), 4, "ten columns")
		require.GreaterOrEqual(t, row.Line, int64(0))
		require.LessOrEqual(t, len(row.Stalls), 16)
	}
	if d.Manifest.PCSampling {
		require.False(t, *d.Manifest.ThreadTrace)
		require.Contains(t, string(d.Header), `"Idle","PC_Issued","PC_Stalled","Stall_Reasons"]`)
	}
	for _, w := range d.Waves {
		entry := d.Manifest.Waves[w.Engine][w.SIMD][w.Slot][*w.ID]
		require.Zero(t, strings.LastIndex(entry.Name(), "se"), "the viewer cuts the path there to find code.json")
		require.Equal(t, fmt.Sprint(w.Begin, w.End), string(entry[1])+" "+string(entry[2]))
		require.LessOrEqual(t, w.SIMD, 3)
		require.False(t, slices.ContainsFunc(w.Instructions, func(in [5]int64) bool { return in[1] > 12 }), "a type that no file has")
	}
	for _, rows := range d.Occupancy {
		running := map[[3]int64]int64{}
		for i, row := range rows {
			require.True(t, row[1] < 256 && row[2] < 4 && row[3] < 32 && (i == 0 || row[0] >= rows[i-1][0]), "%v", row)
			require.NotEqual(t, running[[3]int64(row[1:])], row[4], "starts and ends take turns in a slot: %v", row)
			running[[3]int64(row[1:])] = row[4]
		}
	}
	return out
}

func sameThreadTrace(t *testing.T, want, got *attdir.Directory) {
	t.Helper()
	require.Len(t, got.Waves, len(want.Waves))
	for i, w := range want.Waves {
		g := got.Waves[i]
		require.Equal(t, fmt.Sprint(w.Engine, w.SIMD, w.Slot, w.Begin, w.End, w.Timeline), fmt.Sprint(g.Engine, g.SIMD, g.Slot, g.Begin, g.End, g.Timeline))
		require.True(t, slices.Equal(w.Instructions, g.Instructions), "the instructions of wave %d", i)
		if len(w.Waits) > len("null") {
			require.JSONEq(t, string(w.Waits), string(g.Waits))
		}
	}
	lines := func(byEngine map[int][][]int64) (all []string) {
		for engine, rows := range byEngine {
			all = append(all, view.Lines(rows, func(row []int64) string { return fmt.Sprint(engine, row) })...)
		}
		return slices.Sorted(slices.Values(all))
	}
	sameLines(t, lines(want.Occupancy), lines(got.Occupancy), "occupancy")
	sameLines(t, lines(want.Counters), lines(got.Counters), "counters")
	require.Equal(t, fmt.Sprint(want.Kernels, want.Manifest.Counters), fmt.Sprint(got.Kernels, got.Manifest.Counters))
	require.Len(t, got.Code, len(want.Code))
	for i, row := range want.Code {
		if hasOldLayout(want) || slices.Max(row.Totals) == 0 { // totals are made up from the waves
			row.Totals = got.Code[i].Totals
		}
		require.Equal(t, row, got.Code[i])
	}
}

func TestKernelsAsWaves(t *testing.T) {
	t.Parallel()
	other := kernel("b", 0, 1e9, 1e9+10)
	other.Stream = 9
	input := nvprofFile(t, synth.Of(launch(1, 0, 10), kernel("a", 1, 5000, 9000), kernel("a", 0, 6000, 7000), other, onSecondGPU(kernel("b", 0, 5000, 5000))))
	d := readThreadTrace(t, toRCV(t, input))
	assert.Equal(t, map[string]string{"0": "0 / 0x0", "1": "a", "2": "b"}, d.Kernels)
	assert.Equal(t, map[int][][]int64{
		0: {{0, 0, 0, 0, 1, 1}, {10, 0, 0, 1, 1, 1}, {20, 0, 0, 1, 0, 1}, {40, 0, 0, 0, 0, 1}, {9999950, 1, 0, 0, 1, 2}, {9999951, 1, 0, 0, 0, 2}},
		1: {{0, 0, 0, 0, 1, 2}, {1, 0, 0, 0, 0, 2}},
	}, d.Occupancy)
	_, stderr, _ := command(t, input, "-o", t.TempDir()+"/out.rcv")
	assert.Contains(t, stderr, "Global View and Kernel Dispatch; a cycle there is 100ns")
	assert.Contains(t, stderr, "no place for 1 other event")
}

func TestCrowdedKernelsStayWithinTheViewersLimits(t *testing.T) {
	t.Parallel()
	var records []synth.Record
	for i := range int64(900) {
		k := kernel("k", 0, i, 1000)
		k.Stream = max(i-600, 0)
		records = append(records, k)
	}
	assert.Len(t, readThreadTrace(t, toRCV(t, nvprofFile(t, synth.Of(records...)))).Occupancy[0], 2*len(records))
}

func TestSelectionAppliesToRCV(t *testing.T) {
	t.Parallel()
	dir, whole := syntheticThreadTrace(t)
	got := readThreadTrace(t, toRCV(t, dir, "--se", "1", "--simd", "2", "--only", "instruction"))
	want := slices.DeleteFunc(whole.Waves, func(w attdir.Wave) bool { return w.Engine != 1 || w.SIMD != 2 })
	require.Len(t, got.Waves, len(want))
	for i := range want {
		assert.Equal(t, want[i].Instructions, got.Waves[i].Instructions)
	}
	assert.Empty(t, got.Occupancy)
}

func TestStallsThatRCVWrapsAreKeptAndNoted(t *testing.T) {
	t.Parallel()
	d := &attdir.Directory{Code: []attdir.CodeRow{{Text: "s_nop"}}, Waves: []attdir.Wave{{End: 80_000, Instructions: [][5]int64{{0, 9, 70_000, 70_004, 0}}}}}
	dir := t.TempDir()
	require.NoError(t, d.Write(dir))
	assert.Equal(t, d.Waves[0].Instructions, readThreadTrace(t, toRCV(t, dir)).Waves[0].Instructions)
	_, stderr, _ := command(t, dir, "-o", t.TempDir()+"/out.rcv")
	assert.Contains(t, stderr, "stalls of over 65,535 cycles")
}
