//go:build linux

package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"sync"
	"syscall"
	"time"
)

// A cost is what one process took. The zero value is "not measured".
type cost struct {
	wall time.Duration
	cpu  time.Duration // user and system
	peak int64         // bytes resident
}

// long is the time after which a command is not run again for its median.
const long = 10 * time.Second

// A trial is a command that is run several times. One without a command is never run.
type trial struct {
	command []string
	// output is the path that the command names, or else where its standard output goes.
	output string
	runs   []cost
}

// needsRun reports whether another run is worth its time. The runs end at an odd number,
// so that the median is one of them.
func (t *trial) needsRun() bool {
	var spent time.Duration
	for _, run := range t.runs {
		spent += run.wall
	}
	return t.command != nil && (spent < long || len(t.runs)%2 == 0)
}

// cost returns the median times and the highest peak.
func (t *trial) cost() cost {
	if len(t.runs) == 0 {
		return cost{}
	}
	var walls, cpus []time.Duration
	var peak int64
	for _, run := range t.runs {
		walls = append(walls, run.wall)
		cpus = append(cpus, run.cpu)
		peak = max(peak, run.peak)
	}
	return cost{wall: median(walls), cpu: median(cpus), peak: peak}
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}

func (t *trial) removeOutput() { check(os.RemoveAll(t.output)) }

// run runs the command once, and adds its cost to t.runs.
func (t *trial) run() {
	t.removeOutput()
	syscall.Sync() // or this run would pay for the writes of the one before
	forgetPeak()
	var stderr bytes.Buffer
	process := exec.Command(t.command[0], t.command[1:]...)
	process.Stderr = &stderr
	if !slices.Contains(t.command, t.output) {
		f, err := os.Create(t.output)
		check(err)
		defer f.Close()
		process.Stdout = f
	}
	start := time.Now()
	if err := process.Run(); err != nil {
		check(fmt.Errorf("%s: %w\n%s", t.command, err, &stderr))
	}
	state := process.ProcessState
	t.runs = append(t.runs, cost{
		wall: time.Since(start),
		cpu:  state.UserTime() + state.SystemTime(),
		peak: state.SysUsage().(*syscall.Rusage).Maxrss << 10,
	})
}

// forgetPeak resets our own peak memory, which Linux counts as a child's too.
func forgetPeak() {
	debug.FreeOSMemory()
	if err := os.WriteFile("/proc/self/clear_refs", []byte("5"), 0); err != nil {
		warnOfPeaks.Do(func() { log.Printf("a peak may be the benchmark's own and not the command's: %v", err) })
	}
}

var warnOfPeaks sync.Once
