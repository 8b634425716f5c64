package analysis

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
)

func collectDurations(trace *testTrace, split Split) *Durations {
	return collect(trace, split, func(p *Pass) *Durations {
		d := NewDurations(p)
		for c := Kernels; c < categoryCount; c++ {
			d.Keep(c)
		}
		return d
	})
}

func TestEachEventCountsInOneCategory(t *testing.T) {
	for _, c := range []struct {
		kind      event.Kind
		domain    string
		flags     event.Flags
		want      Category
		rowDomain string
		onUnit    bool
	}{
		{kind: event.Kernel, domain: "ignored", want: Kernels},
		{kind: event.Kernel, flags: event.Unselected},
		{kind: event.Graph, want: Graphs},
		{kind: event.Memcpy, want: Memory},
		{kind: event.Memset, want: Memory},
		{kind: event.Migration, flags: event.Sized, want: Memory},
		{kind: event.Migration, want: OtherSlices, rowDomain: "migration"},
		{kind: event.API, domain: "cublas", want: APICalls, rowDomain: "cublas"},
		{kind: event.API, domain: "mpi", want: MPICalls, rowDomain: "mpi"},
		{kind: event.API, domain: "os", want: OSCalls, rowDomain: "os"},
		{kind: event.API, domain: "openacc", want: Directives, rowDomain: "openacc"},
		{kind: event.API, domain: "openmp", want: Directives, rowDomain: "openmp"},
		{kind: event.Sync, want: OtherSlices, rowDomain: "sync"},
		{kind: event.Other, domain: "cpu_op", want: OtherSlices, rowDomain: "cpu_op"},
		{kind: event.Other, domain: dialect.Pipe, onUnit: true},
		{kind: event.Other, domain: dialect.Pipe, want: OtherSlices, rowDomain: dialect.Pipe},
		{kind: event.Range},
		{kind: event.Counter},
	} {
		trace := newTestTrace()
		e := trace.add(c.kind, "name", trace.main, 0, 1)
		e.Domain = trace.Intern(c.domain)
		e.Flags = c.flags
		if c.onUnit {
			trace.Tracks[e.Track].Unit = &event.Unit{}
		}
		d := collectDurations(trace, Split{})
		for category := Kernels; category < categoryCount; category++ {
			if category != c.want {
				assert.Empty(t, d.Rows(category), "%+v", c)
				continue
			}
			require.Len(t, d.Rows(category), 1, "%+v", c)
			assert.Equal(t, c.rowDomain, trace.Strings[d.Rows(category)[0].Domain], "%+v", c)
		}
	}
}

func TestCopiesAreSummedByBaseName(t *testing.T) {
	trace := newTestTrace()
	for i, detail := range []string{"Pinned -> Device", "Pageable -> Device", ""} {
		e := trace.add(event.Memcpy, "", trace.stream, 0, 10)
		e.Name = trace.InternDetailed("Upload", detail)
		if i > 0 {
			e.Flags = event.Sized
			e.Value = 100
		}
	}
	trace.add(event.Memcpy, "Memcpy X (whole name)", trace.stream, 0, 1)
	trace.add(event.Memcpy, "Upload", trace.stream, 0, 99).Flags = event.Unclosed

	var got []string
	for _, r := range collectDurations(trace, Split{}).Rows(Memory) {
		got = append(got, fmt.Sprintf("%s: %d in %d ns, %d B in %d ns, %d unclosed", trace.Strings[r.Name], r.Count, r.Total, r.Bytes, r.SizedTime, r.Unclosed))
	}
	assert.Equal(t, []string{
		"Upload: 3 in 30 ns, 200 B in 20 ns, 1 unclosed",
		"Memcpy X (whole name): 1 in 1 ns, 0 B in 0 ns, 0 unclosed",
	}, got)
}

func TestRowsComeByTotalAndThenByName(t *testing.T) {
	trace := newTestTrace()
	trace.add(event.Kernel, "b", trace.stream, 0, 1)
	trace.add(event.Kernel, "a", trace.stream, 1, 2)
	trace.add(event.Kernel, "c", trace.stream, 2, 9)
	var names []string
	for _, r := range collectDurations(trace, Split{}).Rows(Kernels) {
		names = append(names, trace.Strings[r.Name])
	}
	assert.Equal(t, []string{"c", "a", "b"}, names)
}

func TestACallCountsWhereItsWorkRan(t *testing.T) {
	trace := newTestTrace()
	call := trace.add(event.API, "launch", trace.main, 0, 5)
	trace.add(event.API, "launch", trace.main, 5, 6)
	link(call, trace.add(event.Kernel, "k", trace.otherGPU, 7, 8))
	d := collectDurations(trace, byDevice)
	var devices []int
	for _, r := range d.Rows(APICalls) {
		devices = append(devices, trace.Groups[d.sites.Get(r.Site).Group].Device)
	}
	assert.Equal(t, []int{1, event.NoDevice}, devices)
}
