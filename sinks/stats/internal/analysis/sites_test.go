package analysis

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/traceconvert/trace-convert/convert/event"
)

func TestGridOfAKernel(t *testing.T) {
	keys := newGridKeys(event.NewTrace())
	for name, c := range map[string]struct {
		add  func(*event.Args)
		want string
	}{
		"none":        {add: func(*event.Args) {}, want: ""},
		"a triple":    {add: func(a *event.Args) { a.Triple(keys.grid, 64, 2, 1) }, want: "64x2x1"},
		"a list":      {add: func(a *event.Args) { a.JSON(keys.grid, []byte("[64, 2,1]")) }, want: "64x2x1"},
		"a long list": {add: func(a *event.Args) { a.JSON(keys.grid, []byte("[1,2,3,4]")) }, want: ""},
		"a word":      {add: func(a *event.Args) { a.Text(keys.grid, []byte("wide")) }, want: ""},
		"a product":   {add: func(a *event.Args) { a.Int(keys.blocks, 128) }, want: "128"},
		"work-items": {
			add: func(a *event.Args) {
				a.Uint(keys.gridSize, 130)
				a.Uint(keys.workgroupSize, 64)
			},
			want: "3",
		},
	} {
		var args event.Args
		c.add(&args)
		assert.Equal(t, c.want, keys.gridOf(args).String(), name)
	}
}

func TestRowsAreSplitByOwners(t *testing.T) {
	trace := newSteppedTrace()
	trace.Processes[0].Rank = 5
	first := trace.addStep("step", "step", 0, 10)
	second := trace.addStep("step", "step", 10, 20)
	forward := trace.Intern("forward")
	for i, owner := range []event.Owner{{Step: first, Range: forward}, {Step: second, Range: forward}, {Step: second}, {}} {
		trace.ownerOf[trace.add(event.Kernel, "k", trace.stream, 0, 8>>i)] = owner
	}
	for split, want := range map[Split][]string{
		{Rank: true}:              {`15 rank 5 "" step 0`},
		{Range: true}:             {`12 rank 0 "forward" step 0`, `3 rank 0 "" step 0`},
		{Step: true}:              {`8 rank 0 "" step 1`, `6 rank 0 "" step 2`, `1 rank 0 "" step 0`},
		{Step: true, Range: true}: {`8 rank 0 "forward" step 1`, `4 rank 0 "forward" step 2`, `2 rank 0 "" step 2`, `1 rank 0 "" step 0`},
	} {
		durations := runWithOwners(trace, split, func(p *Pass) *Durations {
			d := NewDurations(p)
			d.Keep(Kernels)
			return d
		})
		var got []string
		for _, row := range durations.Rows(Kernels) {
			site := durations.sites.Get(row.Site)
			got = append(got, fmt.Sprintf("%d rank %d %q step %d", row.Total, site.Rank, trace.Strings[site.Range], site.Step.Nth))
		}
		assert.Equal(t, want, got, "%+v", split)
	}
}
