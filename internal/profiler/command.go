package profiler

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/traceconvert/trace-convert/internal/human"
)

// A Command is one run of a profiler.
type Command struct {
	Argv []string
	// Env is added to our own environment.
	Env []string
	// LeavesTimeline is false if there will be nothing to convert.
	LeavesTimeline bool
	// AsksForHelp says that the profiler may print something and run nothing.
	AsksForHelp bool
	// Next is the command that the user should run afterwards, if there is one.
	Next string

	needsProgram bool
	// The capture is in dir, unless the user has named its files.
	dir, filePattern string
	started          time.Time
}

// String returns the command as it is typed into a shell.
func (c *Command) String() string {
	var b strings.Builder
	for _, variable := range c.Env {
		name, value, _ := strings.Cut(variable, "=")
		fmt.Fprintf(&b, "%s=%s ", name, human.Command(value))
	}
	return b.String() + human.Command(c.Argv...)
}

// Run runs the profiler on our standard streams, passes signals on to it, and
// waits however long it takes to write. The status is as a shell would give it.
func (c *Command) Run() (status int, err error) {
	child := exec.Command(c.Argv[0], c.Argv[1:]...)
	child.Env = append(os.Environ(), c.Env...)
	child.Stdin = os.Stdin
	child.Stdout = os.Stdout
	child.Stderr = os.Stderr
	signals := make(chan os.Signal, 8)
	for _, s := range forwardedSignals {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	forward := signalForwarder(child)
	c.started = time.Now()
	if err := child.Start(); err != nil {
		signal.Stop(signals)
		return 0, fmt.Errorf("cannot run %s: %w", c.Argv[0], err)
	}
	go func() {
		for s := range signals {
			forward(s)
		}
	}()
	err = child.Wait()
	signal.Stop(signals)
	close(signals)
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return 0, err
	}
	if wait, ok := exit.Sys().(syscall.WaitStatus); ok && wait.Signaled() {
		return 128 + int(wait.Signal()), nil
	}
	return exit.ExitCode(), nil
}

// Captured returns the inputs that the run has left.
func (c *Command) Captured() []string {
	if c.filePattern != "" {
		return c.namedFiles()
	}
	dir, _, isPattern := strings.Cut(c.dir, "%")
	if _, err := os.Stat(c.dir); err == nil {
		dir = c.dir
	} else if isPattern {
		dir = filepath.Dir(dir)
	}
	found := false
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		found = err == nil && c.isFromThisRun(entry)
		if found {
			return fs.SkipAll
		}
		return nil
	})
	if !found {
		return nil
	}
	return []string{dir}
}

// isFromThisRun reports whether a file was written since the run began. It allows
// for file systems whose clocks are coarse.
func (c *Command) isFromThisRun(entry fs.DirEntry) bool {
	info, err := entry.Info()
	return err == nil && info.Mode().IsRegular() && info.ModTime().After(c.started.Add(-2*time.Second))
}

// namedFiles finds what NVIDIA's tools made of a name such as run-%p.
func (c *Command) namedFiles() (paths []string) {
	dir, name := filepath.Split(c.filePattern)
	prefix, _, _ := strings.Cut(strings.TrimSuffix(name, ".nsys-rep"), "%")
	entries, _ := os.ReadDir(filepath.Clean(dir))
	endings := []string{".sqlite", ".nsys-rep", ".qdrep"}
	if c.Argv[0] != "nsys" {
		ending, _, _ := strings.Cut(filepath.Ext(name), "%")
		endings = []string{strings.TrimSuffix(ending, ".")}
	}
	for _, ending := range endings {
		for _, entry := range entries {
			if name := entry.Name(); name[0] != '.' && strings.HasPrefix(name, prefix) && strings.HasSuffix(name, ending) && c.isFromThisRun(entry) {
				paths = append(paths, dir+name)
			}
		}
		if len(paths) > 0 {
			break
		}
	}
	return paths
}
