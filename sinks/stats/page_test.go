package stats

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/provenance"
	"github.com/traceconvert/trace-convert/sinks/internal/page"
)

// pageOfNames returns the page of a trace that has a kernel of each name, each longer than the one before.
func pageOfNames(t *testing.T, opts Options, inputs []*event.Input, names ...string) string {
	t.Helper()
	opts.Format = pageFormat
	return printNames(t, opts, inputs, names...)
}

// printNames is pageOfNames in any format.
func printNames(t *testing.T, opts Options, inputs []*event.Input, names ...string) string {
	t.Helper()
	trace := event.NewTrace()
	trace.Inputs = inputs
	trace.Processes = []event.Process{{Input: &event.Input{}, Rank: event.NoRank}}
	kernel := event.Event{Kind: event.Kernel, Class: event.Unclassified, Track: trace.Stream(trace.GPU(0, 0), 7)}
	var b event.Batch
	for i, name := range names {
		kernel.Name = trace.Intern(name)
		kernel.Start = kernel.End + 1
		kernel.End = kernel.Start + int64(i+1)
		b.Add(&kernel, nil, nil)
		b.Owners = append(b.Owners, event.Owner{})
	}
	var out strings.Builder
	e := newEncoder(&out, opts)
	require.NoError(t, e.Begin(trace))
	require.NoError(t, e.Write(&b))
	require.NoError(t, e.End())
	return out.String()
}

func numberedNames(prefix string, count int) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprint(prefix, i))
	}
	return names
}

func TestWhichTablesAPageHas(t *testing.T) {
	section := regexp.MustCompile(`<(section|details)[^>]* id="report-(\w+)"`)
	for _, c := range []struct {
		reports, want []string
	}{
		{want: []string{"section classes", "section kernels", "details gpus", "details gaps"}},
		{reports: []string{"launches", "gpus"}, want: []string{"section gpus", "section launches"}},
	} {
		html := pageOfNames(t, Options{Reports: c.reports}, nil, "a", "b")
		var got []string
		for _, match := range section.FindAllStringSubmatch(html, -1) {
			got = append(got, match[1]+" "+match[2])
		}
		assert.Equal(t, c.want, got)
		assert.Equal(t, c.reports == nil, strings.Contains(html, `id="verdict"`))
	}
	assert.Contains(t, pageOfNames(t, Options{}, nil), "There is nothing to report.")
}

func TestAPageKeepsTheLargestRows(t *testing.T) {
	names := numberedNames("k", 1500)
	for top, shown := range map[int]int{0: 1000, 3: 3, 1200: 1200} {
		html := pageOfNames(t, Options{Top: top}, nil, names...)
		assert.Contains(t, html, ">"+names[len(names)-shown]+"</td>")
		assert.NotContains(t, html, ">"+names[len(names)-shown-1]+"</td>")
		assert.Contains(t, html, " of 1,500 rows. ")
	}
}

func TestAPageOfHugeInputsStaysSmall(t *testing.T) {
	huge := strings.Repeat("<", 100_000)
	var inputs []*event.Input
	for _, path := range numberedNames(huge[:5000], 1024) {
		inputs = append(inputs, &event.Input{Path: path, Warnings: []string{"odd"}})
	}
	html := pageOfNames(t, Options{}, inputs, append(numberedNames("k", 50_000), numberedNames(huge, 60)...)...)
	assert.Less(t, len(html), page.MaxBytes)
	for _, said := range []string{" of 50,060 rows, to keep", "1,008 more warnings", "1,008 more inputs"} {
		assert.Contains(t, html, said)
	}
}

func TestAPageSaysWhatTheInputsLost(t *testing.T) {
	in := &event.Input{Path: "dir/a.db", Format: "some database", Warnings: []string{"odd", "odd"}}
	in.Lose("kernels with no end", 1200)
	in.Flaws = []event.Tally{{What: "copies with no size", Count: 2}}
	html := pageOfNames(t, Options{Reports: []string{"kernels"}}, []*event.Input{in}, "k")
	for _, said := range []string{
		"<h1>Where the time went: a.db</h1>", "dir/a.db: some database", "dir/a.db: odd",
		"dir/a.db: left out kernels with no end: 1,200", "dir/a.db: kept copies with no size: 2",
	} {
		assert.Equal(t, 1, strings.Count(html, said), said)
	}
}

func TestAPageOfRunsHasEachRunsVerdictAndSpread(t *testing.T) {
	path := filepath.Join(t.TempDir(), "runs.html")
	runs, err := CreateRuns(path, Options{Format: pageFormat})
	require.NoError(t, err)
	defer runs.Close()
	for i, durations := range [][]int64{{80, 10, 70, 20, 60, 30, 50, 40}, {7}} {
		sink := runs.Sink(fmt.Sprint("run", i))
		runKernels(t, sink, durations...)
		require.NoError(t, sink.Commit())
	}
	require.NoError(t, runs.Commit())
	html, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Regexp(t, `(?s)<h3>run0</h3>\s*<p>Most GPU time.*<h3>run1</h3>\s*<p>Most GPU time`, string(html))
	assert.Contains(t, string(html), `run0</td><td class="spread" title="min 10 ns, quartiles 20 ns and 60 ns, median 45 ns, max 80 ns"`)
	assert.Contains(t, string(html), `run1</td><td class="spread" title="min 7 ns,`)
	assert.True(t, provenance.IsReport(path))
}
