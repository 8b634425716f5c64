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

	want := figures{count: 4, total: 58, min: 10, median: 12.5, p95: 23, deviation: 5.9}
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
		`{"traceEvents":[]}`:                                   ErrNotBaseline.Error(),
		start + `"version":1,"repo`:                            "damaged",
		start + `"version":1}`:                                 "lack their version or their reports",
		start + `"version":2,"reports":[]}`:                    "format version 2",
		start + `"version":1,"top":3,"reports":{}}`:            "saved with --top",
		start + `"version":1,"reports":{"gpus":[]}}`:           "no report that diff compares",
		withKernel(`{"name":"k","count":1}`):                   "in the report kernels: row 1 lacks a count or a total",
		withKernel(`{"name":"k","count":1,"total_ns":-1}`):     "row 1 has a negative",
		withKernel(`{"name":"k","count":"one","total_ns":10}`): "wrong type of value for count",
	} {
		_, err := loadText(t, text)
		require.ErrorContains(t, err, want, text)
	}
}
