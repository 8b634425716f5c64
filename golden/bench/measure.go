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
	ours, large, peer     cost
	size                  int64
}

func (b *bench) run(s suite) {
	input, peers := b.input(s, b.events), map[*peer]cost{}
	for _, t := range s.tasks {
		log.Println("timing", s.name, t.what)
		r := row{input: s.name, what: t.what}
		r.ours, r.size = b.timeOurs(input, t.what, b.runs)
		if t.peer != nil {
			if _, ok := peers[t.peer]; !ok {
				peers[t.peer] = b.timePeer(t.peer, s, input)
			}
			r.peerName, r.peer = t.peer.name, peers[t.peer]
		}
		if b.large {
			r.large, _ = b.timeOurs(b.input(s, 10*b.events), t.what, 1)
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
	if strings.HasPrefix(what, ".") {
		size = sizeOf(output)
	}
	check(os.RemoveAll(output))
	return c, size
}

func (b *bench) timePeer(p *peer, s suite, input string) cost {
	if _, err := exec.LookPath(p.command[0]); err != nil {
		log.Printf("skipping the peer: %s is not on PATH", p.command[0])
		return cost{}
	}
	output := filepath.Join(b.dir, "peer.out")
	command := slices.Clone(p.command)
	for i, word := range command {
		command[i] = cmp.Or(map[string]string{"IN": input, "OUT": output}[word], word)
	}
	c := measure(command, output, b.runs)
	if p.verify != nil {
		data, err := os.ReadFile(output)
		check(err)
		if err := p.verify(data, s.run(b.events)); err != nil {
			log.Fatalf("%s: %v", p.name, err)
		}
	}
	check(os.RemoveAll(output))
	return c
}

// measure returns the median time and the highest peak of some runs. A command
// that takes long is run once.
func measure(command []string, output string, runs int) cost {
	const long = 10 * time.Second
	var walls []time.Duration
	var peak int64
	for len(walls) < runs && (len(walls) == 0 || walls[0] < long) {
		check(os.RemoveAll(output))
		syscall.Sync() // or this run would pay for the writes of the one before
		forgetPeak()
		var stderr bytes.Buffer
		process := exec.Command(command[0], command[1:]...)
		process.Stderr = &stderr
		start := time.Now()
		if err := process.Run(); err != nil {
			log.Fatalf("%s: %v\n%s", command, err, &stderr)
		}
		walls = append(walls, time.Since(start))
		peak = max(peak, process.ProcessState.SysUsage().(*syscall.Rusage).Maxrss<<10)
	}
	slices.Sort(walls)
	return cost{walls[len(walls)/2], peak}
}

// forgetPeak resets our own peak memory, which Linux counts as a child's too.
func forgetPeak() {
	debug.FreeOSMemory()
	check(os.WriteFile("/proc/self/clear_refs", []byte("5"), 0))
}
