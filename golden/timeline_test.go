package golden

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/golden/internal/synth"
	"github.com/traceconvert/trace-convert/golden/internal/view"
	"github.com/traceconvert/trace-convert/sources"
)

// These are the inputs that broke other converters in a viewer.
func TestSlicesKeepTheirTimes(t *testing.T) {
	t.Parallel()
	for name, spans := range map[string][][2]int64{
		"partial overlap":                {{10, 30}, {20, 40}},
		"ends that a viewer would swap":  {{0, 5}, {3, 7}},
		"past the starts of the next":    {{0, 100}, {10, 20}, {30, 40}, {90, 200}},
		"back to back within one float":  {{0, 1100}, {1100, 1242}, {1242, 1300}},
		"shorter than a microsecond":     {{0, 400}},
		"equal starts, shortest first":   {{0, 0}, {0, 5}, {0, 9}},
		"no length, at another's border": {{0, 10}, {10, 10}, {10, 20}, {20, 20}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var records []synth.Record
			var want []string
			for i, span := range spans {
				id := int64(i + 1)
				records = append(records, launch(id, 0, 1), kernel(fmt.Sprint("k", i), id, span[0]+5, span[1]+5))
				want = append(want, fmt.Sprintf("%d+%d kernel k%d", span[0]+5, span[1]-span[0], i))
			}
			c := nvprofOf(t, records...)
			assert.ElementsMatch(t, want, strs(c.OfKind("kernel")))
			for _, a := range c.Arrows {
				assert.Equal(t, a.From.Args["correlation"], a.To.Args["correlation"])
			}
			viewerAgrees(t, c)
		})
	}
}

func TestNamesStayText(t *testing.T) {
	t.Parallel()
	names := map[string]string{
		`a"b`: `a"b`, `C:\new\dir`: `C:\new\dir`, "lone \xf0 byte": "lone \uFFFD byte", "nul\x00here": "nul\uFFFDhere",
		"line\nbreak\t\x1b[31m": "line\nbreak\t\x1b[31m", "</script>\u2028é": "</script>\u2028é", "": "(unnamed)",
		strings.Repeat("long", 5000): strings.Repeat("long", 5000),
	}
	var records []synth.Record
	for name := range names {
		records = append(records, userRange(name, 0, 10), kernel(name, 0, 0, 10))
	}
	run := synth.Of(records...)
	run.Program, run.GPUs = "pro\"gram\xff", []string{"G\\P\"U"}
	c := converted(t, nvprofFile(t, run))
	for _, want := range names {
		assert.NotNil(t, c.Named("range", want), "%q", want)
		assert.NotNil(t, c.Named("kernel", want), "%q", want)
	}
	viewerAgrees(t, c)
}

func TestDeepNestingSpreadsOverLanes(t *testing.T) {
	t.Parallel()
	const depth = 5000
	var records []synth.Record
	for i := range int64(depth) {
		records = append(records, userRange("r", i, 2*depth-i))
	}
	c := nvprofOf(t, records...)
	lanes := map[string]int{}
	for _, s := range c.Slices {
		lanes[s.Lane]++
	}
	assert.Len(t, lanes, depth/250)
	viewerAgrees(t, c)
}

func TestArrowBackInTime(t *testing.T) {
	t.Parallel()
	c := nvprofOf(t, launch(1, 10, 20), kernel("early", 1, 0, 30))
	assert.Empty(t, c.Arrows)
	assert.Len(t, c.perfetto.Arrows, 1)
	assert.Equal(t, "-10", c.OfKind("kernel")[0].Args["launch delay (ns)"])
	assert.Contains(t, c.report.Trace.Warnings[0], "lacks 1 arrow")
	viewerAgrees(t, c)
}

func TestQuietStreamsShareARow(t *testing.T) {
	t.Parallel()
	var records []synth.Record
	for i := range int64(200) {
		k := kernel("k", 0, 1000*i, 1000*i+i)
		k.Stream = i
		records = append(records, k)
	}
	rows := map[string]int{}
	for i, s := range nvprofOf(t, records...).OfKind("kernel") {
		rows[s.Row]++
		assert.EqualValues(t, i, s.Int("stream"))
	}
	assert.Len(t, rows, 17)
	assert.Equal(t, 184, rows["GPU 0 Streams (184 more)"])
	assert.Equal(t, 1, rows["GPU 0 Stream 199"])
}

func TestBytesDependOnlyOnTheInput(t *testing.T) {
	t.Parallel()
	input := nvprofFile(t, synth.Training{Events: 40_000, Layers: 48}.Run())
	want := converted(t, input)

	spill := t.TempDir()
	spilled := convertedWith(t, convert.Job{Memory: 64 << 10, TempDir: spill}, sources.Options{}, input)
	for i, path := range want.paths {
		assert.True(t, bytes.Equal(contents(t, path), contents(t, spilled.paths[i])), "spilling changed %s", path)
	}
	left, err := os.ReadDir(spill)
	require.NoError(t, err)
	assert.Empty(t, left)

	for _, name := range []string{"out.json", "out.pftrace", "out.json.gz", "out.pftrace.gz"} {
		var first []byte
		for _, cores := range []string{"1", "7"} {
			path := filepath.Join(t.TempDir(), name)
			run := exec.Command(program, input, "-o", path)
			run.Env = append(os.Environ(), "GOMAXPROCS="+cores)
			require.NoError(t, run.Run())
			if first == nil {
				first = contents(t, path)
			}
			require.True(t, bytes.Equal(first, contents(t, path)), "the number of cores changed %s", name)
			got, err := view.Read(path)
			require.NoError(t, err)
			require.Len(t, got.Slices, len(want.Slices))
		}
	}
}
