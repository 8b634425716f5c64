//go:build linux

package main

import (
	"fmt"
	"runtime"
	"time"

	"github.com/traceconvert/trace-convert/internal/human"
)

func (c cost) String() string {
	return fmt.Sprintf("%s, %d MiB", human.Nanoseconds(float64(c.wall)), c.peak>>20)
}

func ratio(a, b time.Duration) string { return fmt.Sprintf("%.1fx", a.Seconds()/b.Seconds()) }

func (b *bench) print() {
	fmt.Printf("%s events, %d cores\n\n", human.Count(int64(b.events)), runtime.NumCPU())
	fmt.Println("| Input | Output | Time, peak | Events/s | Size | Over the floor | Peer: time, peak | Our speed over the peer's | Ten times the events |")
	fmt.Println("|---|---|--:|--:|--:|--:|---|--:|--:|")
	for _, r := range b.rows {
		peer, faster, large := "", "", ""
		if r.peer.wall > 0 {
			peer, faster = r.peerName+": "+r.peer.String(), ratio(r.peer.wall, r.ours.wall)
		}
		if r.large.wall > 0 {
			large = fmt.Sprintf("%s, %d MiB", ratio(r.large.wall, r.ours.wall), r.large.peak>>20)
		}
		fmt.Printf("| %s | `%s` | %s | %.2f M | %s | %s | %s | %s | %s |\n", r.input, r.what, r.ours,
			float64(r.events)/r.ours.wall.Seconds()/1e6, human.Bytes(r.size), ratio(r.ours.wall, r.floor), peer, faster, large)
	}
}
