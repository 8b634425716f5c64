//go:build linux

package main

import (
	"fmt"
	"runtime"

	"github.com/traceconvert/trace-convert/internal/human"
)

func (c cost) String() string {
	if c.wall == 0 {
		return "-"
	}
	return fmt.Sprintf("%.2f s, %d MiB", c.wall.Seconds(), c.peak>>20)
}

func (b *bench) print() {
	fmt.Printf("%s events, %d cores\n\n", human.Count(int64(b.events)), runtime.NumCPU())
	fmt.Println("| Input | Output | Time, peak | Events/s | Size | Peer | Peer's time, peak | We are faster by | Ten times the events |")
	fmt.Println("|---|---|--:|--:|--:|---|--:|--:|--:|")
	for _, r := range b.rows {
		size, name, ratio := "-", "-", "-"
		if r.size > 0 {
			size = human.Bytes(r.size)
		}
		if r.peer.wall > 0 {
			name, ratio = r.peerName, fmt.Sprintf("%.1fx", r.peer.wall.Seconds()/r.ours.wall.Seconds())
		}
		fmt.Printf("| %s | `%s` | %s | %.2f M | %s | %s | %s | %s | %s |\n",
			r.input, r.what, r.ours, float64(b.events)/r.ours.wall.Seconds()/1e6, size, name, r.peer, ratio, r.large)
	}
}
