//go:build linux

package main

import (
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/traceconvert/trace-convert/internal/human"
)

// A column is one column of the printed table.
type column struct {
	title  string
	isText bool
	cell   func(r *result) string
}

var columns = []column{
	{title: "Input", isText: true, cell: func(r *result) string { return r.input }},
	{title: "Output", isText: true, cell: func(r *result) string { return "`" + r.output + "`" }},
	{title: "Time, peak", cell: func(r *result) string { return r.ours.String() }},
	{title: "CPU seconds", cell: func(r *result) string { return r.ours.cpuSeconds() }},
	{title: "Release: time, peak", cell: func(r *result) string { return r.release.String() }},
	{title: "Release: CPU seconds", cell: func(r *result) string { return r.release.cpuSeconds() }},
	{title: "Times as fast as the release", cell: func(r *result) string { return ratio(r.release.wall, r.ours.wall, 2) }},
	{title: "Times as long as `.pftrace`", cell: func(r *result) string {
		if r.timeline.wall == 0 {
			return ""
		}
		return ratio(r.ours.wall, r.timeline.wall, 2)
	}},
	{title: "Events/s", cell: func(r *result) string { return fmt.Sprintf("%.2f M", float64(r.events)/r.ours.wall.Seconds()/1e6) }},
	{title: "Size", cell: func(r *result) string { return human.Bytes(r.size) }},
	{title: "Over the floor", cell: func(r *result) string { return ratio(r.ours.wall, r.floor, 1) }},
	{title: "Peer: time, peak", isText: true, cell: func(r *result) string {
		if r.peer.wall == 0 {
			return ""
		}
		return r.peerName + ": " + r.peer.String()
	}},
	{title: "Our speed over the peer's", cell: func(r *result) string { return ratio(r.peer.wall, r.ours.wall, 1) }},
	{title: "Ten times the events", cell: func(r *result) string {
		if r.large.wall == 0 {
			return ""
		}
		return fmt.Sprintf("%s, %d MiB", ratio(r.large.wall, r.ours.wall, 1), r.large.peak>>20)
	}},
}

// String returns the time and the peak. Like cpuSeconds and ratio, it is empty for what was not measured.
func (c cost) String() string {
	if c.wall == 0 {
		return ""
	}
	return fmt.Sprintf("%s, %d MiB", human.Nanoseconds(float64(c.wall)), c.peak>>20)
}

func (c cost) cpuSeconds() string {
	if c.wall == 0 {
		return ""
	}
	return fmt.Sprintf("%.2f", c.cpu.Seconds())
}

func ratio(a, b time.Duration, decimals int) string {
	if a == 0 {
		return ""
	}
	return fmt.Sprintf("%.*fx", decimals, a.Seconds()/b.Seconds())
}

func (b *bench) print() {
	fmt.Printf("%s events, %d cores\n\n", human.Count(int64(b.events)), runtime.NumCPU())
	printLine(func(c column) string { return c.title })
	printLine(func(c column) string {
		if c.isText {
			return "---"
		}
		return "--:"
	})
	for _, r := range b.results {
		printLine(func(c column) string { return c.cell(&r) })
	}
}

func printLine(cell func(column) string) {
	cells := make([]string, len(columns))
	for i, c := range columns {
		cells[i] = cell(c)
	}
	fmt.Println("| " + strings.Join(cells, " | ") + " |")
}
