package output

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/cleanup"
	"github.com/traceconvert/trace-convert/internal/fault"
)

// A file appears whole or not at all: it is written under a temporary name, and
// renamed by commit. A device, a pipe or a caller's writer is written in place.
type file struct {
	name        string // what the user calls it
	f           *os.File
	w           io.Writer // a caller's, in place of f
	target      string    // where commit puts it, or empty if it is written in place
	interrupted chan struct{}
	before      fs.FileInfo // what was there, if anything
}

// InPlace reports whether path names standard output, a device or a pipe.
func InPlace(path string) bool {
	if path == "-" || path == "/dev/stdout" || path == "/dev/stderr" || strings.HasPrefix(path, "/dev/fd/") {
		return true
	}
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

func createFile(path string) (*file, error) {
	f := &file{name: path, interrupted: make(chan struct{})}
	var err error
	switch {
	case path == "-":
		f.name, f.f = "standard output", os.Stdout
		f.before, _ = os.Stdout.Stat()
	case InPlace(path):
		f.before, _ = os.Stat(path)
		f.f, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	default:
		err = f.createBeside(path)
	}
	return f, f.explain(err)
}

func (f *file) createBeside(path string) (err error) {
	f.target = followLinks(path)
	if f.before, err = os.Stat(f.target); err == nil {
		if f.before.IsDir() {
			return syscall.EISDIR // Windows would say that access is denied
		}
		// Renaming would replace even a file that we may not write.
		old, err := os.OpenFile(f.target, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		_ = old.Close()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	temporary := temporaryName(f.target)
	err = cleanup.Create(temporary, func() (err error) {
		f.f, err = os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("its folder does not exist")
	}
	if err == nil && f.before != nil {
		_ = f.f.Chmod(f.before.Mode().Perm()) // not every file system has modes
	}
	return err
}

// temporaryName returns an unused name in the folder of path.
func temporaryName(path string) string {
	dir, _ := filepath.Split(path)
	return dir + ".trace-convert-" + rand.Text()[:12] + ".tmp"
}

// followLinks returns the file that path leads to, whether or not it exists.
func followLinks(path string) string {
	const maxLinks = 40
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if dir, _ := filepath.Split(path); !filepath.IsAbs(target) {
			target = dir + target
		}
		path = target
	}
	return path
}

func (f *file) Write(p []byte) (int, error) {
	if f.w != nil {
		return f.w.Write(p)
	}
	if f.target != "" {
		n, err := f.f.Write(p)
		return n, f.explain(err)
	}
	// A pipe that nobody reads would hold us for ever.
	done := make(chan error, 1)
	go func() {
		_, err := f.f.Write(p)
		done <- err
	}()
	select {
	case err := <-done:
		if err != nil {
			return 0, f.explain(err)
		}
		return len(p), nil
	case <-f.interrupted:
		return 0, f.explain(context.Canceled)
	}
}

var errAlsoInput = errors.New("the output is also an input; choose another name with -o")

// checkNotInput refuses to replace a file that the trace was read from.
func (f *file) checkNotInput(t *event.Trace) error {
	if f.before == nil || !f.before.Mode().IsRegular() {
		return nil
	}
	for _, in := range t.Inputs {
		for _, path := range append([]string{in.Path}, in.Files...) {
			if info, err := os.Stat(path); err == nil && os.SameFile(info, f.before) {
				return fault.In(f.name, errAlsoInput)
			}
		}
	}
	return nil
}

// finish closes the file, which is when a network file system reports a full disk.
func (f *file) finish() error {
	if f.f == os.Stdout || f.w != nil {
		return nil
	}
	return f.explain(f.f.Close())
}

func (f *file) commit() error {
	if f.target == "" {
		return nil
	}
	if err := cleanup.Uninterrupted(func() error { return os.Rename(f.f.Name(), f.target) }); err != nil {
		return f.explain(err)
	}
	cleanup.Forget(f.f.Name())
	f.target = ""
	return nil
}

// discard removes the file unless it has been committed.
func (f *file) discard() error {
	_ = f.finish() // it may be closed already, and its content is not wanted
	if f.target == "" {
		return nil
	}
	f.target = ""
	return cleanup.Remove(f.f.Name())
}

func (f *file) explain(err error) error { return cannotWrite(f.name, err) }

func cannotWrite(name string, err error) error {
	if err == nil {
		return nil
	}
	return fault.In(name, fmt.Errorf("cannot write the output: %w", fault.Cause(err)))
}
