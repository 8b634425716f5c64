package stats

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestATraceAndItsSavedStatisticsGiveEqualTables(t *testing.T) {
	durations := []int64{10, 11, 14, 23}
	var traced Baseline
	sink := traced.Sink()
	runKernels(t, sink, durations...)
	assert.Empty(t, traced.runs, "before the commit")
	require.NoError(t, sink.Commit())
	saved, err := loadText(t, printKernels(t, Options{Format: "json"}, durations...))
	require.NoError(t, err)

	want := figures{count: 4, total: 58, min: 10, median: 12.5, p95: 23, max: 23, deviation: 5.9}
	for _, b := range []*Baseline{&traced, saved} {
		assert.Len(t, b.runs[0].tables, len(comparedReports()))
		assert.Equal(t, want, durationRows.figures(b.runs[0].tables[kernelsReport], 0))
		assert.Equal(t, rowIdentity{name: "k"}, durationRows.identify(b.runs[0].tables[kernelsReport], 0))
	}
}

func TestLoadRefuses(t *testing.T) {
	const start = `{"format":"trace-convert stats",`
	withKernel := func(row string) string { return start + `"version":1,"reports":{"kernels":[` + row + `]}}` }
	for text, want := range map[string]string{
		`{"traceEvents":[]}`:                                                    ErrNotBaseline.Error(),
		start + `"version":1,"repo`:                                             "damaged",
		start + `"version":1}`:                                                  "lack their version or their reports",
		start + `"version":2,"reports":[]}`:                                     "format version 2",
		start + `"version":1,"top":3,"reports":{}}`:                             "saved with --top",
		start + `"version":1,"reports":{"gaps":[]}}`:                            "no report that diff compares",
		withKernel(`{"name":"k","count":1}`):                                    "in the report kernels: row 1 lacks a count or a total",
		withKernel(`{"name":"k","count":1,"total_ns":-1}`):                      "row 1 has a negative",
		withKernel(`{"name":"k","count":"one","total_ns":10}`):                  "wrong type of value for count",
		start + `"version":1,"by":"file","reports":{}}`:                         "must list their runs",
		start + `"version":1,"by":"colour","reports":{}}`:                       `unknown value of --by "colour"`,
		start + `"version":1,"by":"file","runs":["a","a"],"reports":{}}`:        "list a run twice",
		start + `"version":1,"gpu_times":[{"nth":1}],"reports":{"kernels":[]}}`: "in gpu_times: row 1 has a missing or negative count",
		start + `"version":1,"by":"file","runs":["a"],"reports":{"kernels":[{"count":1,"total_ns":1,"file":"b"}]}}`: "not among the runs",
	} {
		_, err := loadText(t, text)
		require.ErrorContains(t, err, want, text)
	}
}

func TestFillingReplacesAndAppendGathers(t *testing.T) {
	var one, all Baseline
	for _, duration := range []int64{10, 20} {
		sink := one.Sink()
		runKernels(t, sink, duration)
		require.NoError(t, sink.Commit())
		assert.Equal(t, []int64{duration}, kernelTotals(&one))
		all.Append(&one)
	}
	assert.Equal(t, []int64{10, 20}, kernelTotals(&all))
	require.NoError(t, all.Load("testdata/saved-671fa9f.json"))
	assert.Len(t, all.runs, 1)
}

// kernelTotals returns the time of all kernels in each run.
func kernelTotals(b *Baseline) []int64 {
	totals := make([]int64, len(b.runs))
	for i, r := range b.runs {
		kernels := r.tables[kernelsReport]
		for row := range kernels.Rows {
			totals[i] += kernels.Get(row, totalColumn).Int()
		}
	}
	return totals
}

func TestPartsOfRowsDoNotDependOnPIDs(t *testing.T) {
	b, err := loadText(t, `{"format":"trace-convert stats","version":1,"by":"process,stream","reports":{"kernels":[
		{"count":1,"total_ns":1,"process":"Process 900","pid":900,"device":1,"stream":7},
		{"count":1,"total_ns":1,"process":"Process 80","pid":80,"device":null,"stream":null},
		{"count":1,"total_ns":1,"process":"Rank 3: Process 901","pid":901,"device":0,"stream":7}]}}`)
	require.NoError(t, err)
	r := b.runs[0]
	for row, want := range []string{"process 2, GPU 1, stream 7", "process 1", "rank 3, GPU 0, stream 7"} {
		assert.Equal(t, want, r.partOf(r.tables[kernelsReport], row))
	}
}

func TestCheckComparable(t *testing.T) {
	selecting := func(flags ...string) selection { return selection{flags: flags, isKnown: true} }
	saved := func(s selection, by string) *run { return &run{savedIn: "base.json", selection: s, by: by} }
	traced := func(s selection, by string) *run { return &run{name: "new.db", selection: s, by: by} }
	all, kernels := selecting(), selecting("--only=kernel", "--match=a b")
	for name, c := range map[string]struct {
		before, after *run
		by, err       string
		warnings      int
	}{
		"the same":               {before: saved(kernels, "rank,device"), after: traced(kernels, "device,rank"), by: "device,rank"},
		"other pids":             {before: saved(selecting("--pid=1"), ""), after: traced(selecting("--pid=2"), "")},
		"not recorded":           {before: saved(selection{}, ""), after: traced(kernels, ""), warnings: 1},
		"flags are missing":      {before: saved(kernels, ""), after: traced(all, ""), err: "give just --only=kernel --match='a b',"},
		"the baseline is second": {before: traced(all, ""), after: saved(kernels, ""), err: "give just --only=kernel"},
		"flags are too many":     {before: saved(all, ""), after: traced(kernels, ""), err: "base.json has no selection, but new.db has --only=kernel"},
		"two baselines":          {before: saved(all, ""), after: saved(kernels, ""), err: "make both with the same flags"},
		"split, and not asked":   {before: saved(all, "rank"), after: traced(all, ""), err: "base.json was saved with --by rank"},
		"asked, and not split":   {before: saved(all, ""), after: traced(all, "rank"), by: "rank", err: "base.json was saved without --by"},
	} {
		warnings, err := CheckComparable(&Baseline{runs: []*run{c.before}}, &Baseline{runs: []*run{c.after}}, c.by)
		assert.Len(t, warnings, c.warnings, name)
		if c.err == "" {
			require.NoError(t, err, name)
		} else {
			require.ErrorContains(t, err, c.err, name)
		}
	}
}
