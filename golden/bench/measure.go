//go:build linux

package main

import (
	"bytes"
	"cmp"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A cost is what one process took. The zero value is "not measured".
type cost struct {
	wall time.Duration
	peak int64 // bytes resident
}

// A row is one task's results.
type row struct {
	input, what, peerName string
	events                int
	ours, large, peer     cost
	floor                 time.Duration
	size                  int64
}

func (b *bench) run(s suite) {
	events := cmp.Or(s.events, b.events)
	input, peers := b.input(s, events), map[*peer]cost{}
	for _, t := range s.tasks {
		log.Println("timing", s.name, t.what)
		r := row{input: s.name, what: t.what, events: events}
		if t.peer != nil {
			r.peerName, r.peer = t.peer.name, peers[t.peer]
		}
		b.compare(&r, s, t)
		if r.floor = min(b.floor(input, r.size), b.floor(input, r.size)); r.peer.wall > long {
			peers[t.peer] = r.peer
		}
		b.rows = append(b.rows, r)
	}
}

// long is the time after which a command is not run again for its median.
const long = 10 * time.Second

// A trial is a command that is run several times.
type trial struct {
	command []string
	output  string
	walls   []time.Duration
	total   cost
}

// cost returns the median time and the highest peak.
func (t *trial) cost() cost {
	if slices.Sort(t.walls); len(t.walls) == 0 {
		return cost{}
	}
	return cost{t.walls[len(t.walls)/2], t.total.peak}
}

func (b *bench) ours(input, what, output string) *trial {
	ending, flags, _ := strings.Cut(what, " ")
	t := &trial{output: filepath.Join(b.dir, output+ending), command: []string{b.program, "-q", ending, input}}
	if strings.HasPrefix(what, ".") {
		t.command = []string{b.program, "-q", input, "-o", t.output}
	}
	t.command = append(t.command, strings.Fields(flags)...)
	return t
}

// compare runs our command, the peer's and ours on the large input in turns, so that a
// busy spell of the machine slows them alike.
func (b *bench) compare(r *row, s suite, t task) {
	input := b.input(s, r.events)
	ours, large, peer := b.ours(input, t.what, "output"), &trial{}, &trial{output: filepath.Join(b.dir, "peer.out")}
	if b.large && s.events == 0 {
		large = b.ours(b.input(s, 10*r.events), t.what, "large")
	}
	if t.peer != nil && r.peer.wall == 0 {
		peer.command = b.commandOf(t.peer, input, peer.output, r.events)
	}
	for range b.runs {
		for _, t := range []*trial{ours, peer, large} {
			if t.command != nil && (t.total.wall < long || len(t.walls)%2 == 0) {
				c := measureOnce(t.command, t.output)
				t.walls, t.total = append(t.walls, c.wall), cost{t.total.wall + c.wall, max(t.total.peak, c.peak)}
			}
			check(os.RemoveAll(large.output))
		}
	}
	r.ours, r.large, r.peer = ours.cost(), large.cost(), cmp.Or(r.peer, peer.cost())
	eachFile(ours.output, func(_ string, size int64) { r.size += size })
	if peer.command != nil && t.peer.verify != nil {
		data, err := os.ReadFile(peer.output)
		if err := cmp.Or(err, t.peer.verify(data, r.events)); err != nil {
			log.Fatalf("%s: %v", t.peer.name, err)
		}
	}
	check(cmp.Or(os.RemoveAll(ours.output), os.RemoveAll(peer.output)))
}

func measureOnce(command []string, output string) cost {
	check(os.RemoveAll(output))
	syscall.Sync() // or this run would pay for the writes of the one before
	forgetPeak()
	var stderr bytes.Buffer
	process := exec.Command(command[0], command[1:]...)
	if process.Stderr = &stderr; !slices.Contains(command, output) {
		f, err := os.Create(output)
		check(err)
		defer f.Close()
		process.Stdout = f
	}
	start := time.Now()
	if err := process.Run(); err != nil {
		check(fmt.Errorf("%s: %w\n%s", command, err, &stderr))
	}
	return cost{time.Since(start), process.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10}
}

// forgetPeak resets our own peak memory, which Linux counts as a child's too.
func forgetPeak() {
	debug.FreeOSMemory()
	check(os.WriteFile("/proc/self/clear_refs", []byte("5"), 0))
}
