//go:build linux

package main

import (
	"bytes"
	"cmp"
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
		r.ours, r.size = b.timeOurs(input, t.what, b.runs)
		r.floor = min(b.floor(input, r.size), b.floor(input, r.size))
		if t.peer != nil {
			if _, ok := peers[t.peer]; !ok {
				peers[t.peer] = b.timePeer(t.peer, input, events)
			}
			r.peerName, r.peer = t.peer.name, peers[t.peer]
		}
		if b.large && s.events == 0 {
			r.large, _ = b.timeOurs(b.input(s, 10*events), t.what, b.runs)
		}
		b.rows = append(b.rows, r)
	}
}

func (b *bench) timeOurs(input, what string, runs int) (c cost, size int64) {
	ending, flags, _ := strings.Cut(what, " ")
	output := filepath.Join(b.dir, "output"+ending)
	command := []string{b.program, "-q", input, "-o", output}
	if !strings.HasPrefix(what, ".") {
		command = []string{b.program, "-q", ending, input}
	}
	c = measure(append(command, strings.Fields(flags)...), output, runs)
	eachFile(output, func(_ string, bytes int64) { size += bytes })
	check(os.RemoveAll(output))
	return c, size
}

func (b *bench) timePeer(p *peer, input string, events int) cost {
	output := filepath.Join(b.dir, "peer.out")
	command := b.commandOf(p, input, output, events)
	if command == nil {
		return cost{}
	}
	c := measure(command, output, b.runs)
	if p.verify != nil {
		data, err := os.ReadFile(output)
		check(err)
		if err := p.verify(data, events); err != nil {
			log.Fatalf("%s: %v", p.name, err)
		}
	}
	check(os.RemoveAll(output))
	return c
}

// measure returns the median time and the highest peak of some runs. It stops early, at
// an odd number of them, once they have taken long.
func measure(command []string, output string, runs int) cost {
	const long = 10 * time.Second
	var walls []time.Duration
	var total cost
	for len(walls) < runs && (total.wall < long || len(walls)%2 == 0) {
		c := measureOnce(command, output)
		walls, total = append(walls, c.wall), cost{total.wall + c.wall, max(total.peak, c.peak)}
	}
	slices.Sort(walls)
	return cost{walls[len(walls)/2], total.peak}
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
		log.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	return cost{time.Since(start), process.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10}
}

// forgetPeak resets our own peak memory, which Linux counts as a child's too.
func forgetPeak() {
	debug.FreeOSMemory()
	check(os.WriteFile("/proc/self/clear_refs", []byte("5"), 0))
}
