package stats

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sinks/internal/output"
)

// runKernels gives a sink a trace of one kernel, which runs for these times.
func runKernels(t *testing.T, sink output.Encoder, durations ...int64) {
	t.Helper()
	trace := event.NewTrace()
	trace.Processes = []event.Process{{Input: &event.Input{}, Rank: event.NoRank}}
	kernel := event.Event{Kind: event.Kernel, Class: event.Unclassified, Name: trace.Intern("k"), Track: trace.Stream(trace.GPU(0, 0), 7)}
	var b event.Batch
	for _, duration := range durations {
		kernel.Start = kernel.End + 1
		kernel.End = kernel.Start + duration
		b.Add(&kernel, nil, nil)
		b.Owners = append(b.Owners, event.Owner{})
	}
	require.NoError(t, sink.Begin(trace))
	require.NoError(t, sink.Write(&b))
	require.NoError(t, sink.End())
}

func printKernels(t *testing.T, opts Options, durations ...int64) string {
	t.Helper()
	var out strings.Builder
	sink, err := CreateWriter(&out, opts)
	require.NoError(t, err)
	defer sink.Close()
	runKernels(t, sink, durations...)
	return out.String()
}

func loadText(t *testing.T, text string) (*Baseline, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "saved.json")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	b := &Baseline{}
	return b, b.Load(path)
}

func TestWhichReportsArePrinted(t *testing.T) {
	heading := regexp.MustCompile(`(?m)^(?:# |"|### )?([A-Za-z][A-Za-z ]*)(?:":\[|: none)?$`)
	for _, c := range []struct {
		opts Options
		want []string
	}{
		{opts: Options{}, want: []string{"GPUs", "Longest gaps", "Kernels"}},
		{opts: Options{Reports: []string{"mpi", "gpus"}}, want: []string{"GPUs", "Longest gaps", "MPI calls"}},
		{opts: Options{Reports: []string{"mpi", "gpus"}, Format: "markdown"}, want: []string{"GPUs", "MPI calls"}},
		{opts: Options{Format: "csv"}, want: []string{"gpus", "gaps", "classes", "kernels"}},
		{opts: Options{Format: "json"}, want: []string{
			"steps", "gpus", "gaps", "operators", "modules", "classes", "kernels", "graphs", "memory", "api", "ranges",
			"mpi", "os", "directives", "other", "instructions",
		}},
	} {
		var got []string
		for _, match := range heading.FindAllStringSubmatch(printKernels(t, c.opts, 5, 7), -1) {
			got = append(got, match[1])
		}
		assert.Equal(t, c.want, got, "%+v", c.opts)
	}
	assert.Equal(t, "There is nothing to report.\n", printKernels(t, Options{}))
}

func TestCheck(t *testing.T) {
	for want, opts := range map[string]Options{
		`unknown format "xml"; the choices are table, csv, json, markdown, html`:                                                   {Format: "xml"},
		`unknown value of --by "gpu"; the choices are process, device, stream, rank, range, step, grid, shape, loop, source, file`: {By: "gpu"},
		`unknown report "kernals"; the choices are ` + strings.Join(Reports(), ", "):                                               {Reports: []string{"api", "kernals"}},
	} {
		err := opts.Check()
		require.ErrorIs(t, err, ErrOption)
		require.EqualError(t, err, want)
	}
}

// TestEveryReportIsWellFormed guards what printers and baselines rely on.
func TestEveryReportIsWellFormed(t *testing.T) {
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(Reports()))), len(reports), "names must differ")
	for _, r := range reports {
		e := newEncoder(&strings.Builder{}, Options{Reports: []string{r.name}, Format: "csv", By: "stream"})
		runKernels(t, e, 5, 7)
		var keys []string
		for _, c := range e.table(r, 0).Columns {
			assert.Regexp(t, `^[a-z0-9_]+$`, c.Key, r.name)
			assert.NotContains(t, keys, c.Key, r.name)
			assert.NotEmpty(t, c.Title, "%s of %s", c.Key, r.name)
			keys = append(keys, c.Key)
		}
		if r.comparison != nil {
			assert.Subset(t, keys, []string{r.comparison.count.Key, r.comparison.total.Key}, r.name)
		}
	}
}

func TestOnlyMarkdownWithoutReportsIsCut(t *testing.T) {
	names := numberedNames(strings.Repeat("k", 100), 40)
	short := printNames(t, Options{Format: "markdown"}, nil, names...)
	assert.Contains(t, short, "### Kernels (top 15 of 40)")
	assert.Contains(t, short, "For all rows: --report kernels\n")
	assert.NotContains(t, short, names[39])

	assert.Contains(t, printNames(t, Options{Format: "markdown", Top: 20}, nil, names...), "### Kernels (top 20 of 40)")

	whole := printNames(t, Options{Format: "markdown", Reports: []string{"kernels"}}, nil, names...)
	assert.Equal(t, 40, strings.Count(whole, strings.Repeat("k", 100)))
}
