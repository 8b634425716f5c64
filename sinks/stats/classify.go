package stats

import (
	"cmp"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/internal/memo"
)

// A category is a report of durations by name.
type category int

const (
	unreported category = iota
	kernels
	graphs
	memory
	api
	ranges
	mpi
	system
	directives
	others
	categories
)

var categoryNamed = map[string]category{
	"kernels": kernels, "graphs": graphs, "memory": memory, "api": api, "ranges": ranges,
	"mpi": mpi, "os": system, "directives": directives, "other": others,
}

// A classifier says in which report, and in which row, an event counts.
type classifier struct {
	mpi, os, openACC, openMP event.StringID
	pipe, otherSIMD          event.StringID
	kinds                    [event.Counter + 1]event.StringID
	directions               *memo.Memo[event.StringID, event.StringID]
}

func newClassifier(t *event.Trace) classifier {
	k := t.Intern
	c := classifier{mpi: k("mpi"), os: k("os"), openACC: k("openacc"), openMP: k("openmp"), pipe: k(dialect.Pipe), otherSIMD: k(dialect.OtherSIMD)}
	for kind := range c.kinds {
		c.kinds[kind] = k(event.Kind(kind).String())
	}
	// The vendors sum copies by direction, whatever the kinds of memory. The tables
	// must not grow once batches come, so the short names are interned now.
	short := map[event.StringID]event.StringID{}
	for id, name := range t.Strings {
		if strings.HasPrefix(name, "Memcpy ") || strings.HasPrefix(name, "Memset ") {
			direction, _, _ := strings.Cut(name, " (")
			short[event.StringID(id)] = k(direction)
		}
	}
	c.directions = memo.New(func(name event.StringID) event.StringID { return cmp.Or(short[name], name) })
	return c
}

// classify leaves ranges unreported, as they are counted once their work is known.
func (c *classifier) classify(e *event.Event) (in category, name, domain event.StringID) {
	switch e.Kind {
	case event.Kernel:
		return kernels, e.Name, 0
	case event.API:
		return c.library(e.Domain), e.Name, e.Domain
	case event.Graph:
		return graphs, e.Name, 0
	case event.Memcpy, event.Memset:
		return memory, c.directions.Get(e.Name), 0
	case event.Migration:
		if e.Flags.Has(event.Sized) {
			return memory, e.Name, 0
		}
		return others, e.Name, c.kinds[e.Kind]
	case event.Sync, event.Overhead, event.Wave, event.WaveState:
		return others, e.Name, c.kinds[e.Kind]
	case event.Other:
		if e.Domain != c.pipe && e.Domain != c.otherSIMD {
			return others, e.Name, e.Domain
		}
	}
	return unreported, 0, 0
}

func (c *classifier) library(domain event.StringID) category {
	switch domain {
	case c.mpi:
		return mpi
	case c.os:
		return system
	case c.openACC, c.openMP:
		return directives
	}
	return api
}
