package output

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/cleanup"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/internal/fault"
)

// A Directory appears whole or not at all, as a file does. It replaces only a
// directory that is empty, or that holds nothing but what an earlier one of ours did.
type Directory struct {
	name, target string
	staging      string // holds the new directory and, for a moment, the old
	written      []string
}

// CreateDirectory begins the directory at path.
func CreateDirectory(path string) (*Directory, error) {
	d := &Directory{name: path, target: followLinks(filepath.Clean(path))}
	if InPlace(path) {
		return nil, d.explain(errors.New("this format is a directory, so it needs a name"))
	}
	if base := filepath.Base(d.target); base == "." || base == ".." {
		return nil, d.explain(errors.New("name a new directory within it"))
	}
	if err := d.checkReplaceable(); err != nil {
		return nil, err
	}
	staging := temporaryName(d.target)
	err := cleanup.Create(staging, func() error { return os.Mkdir(staging, 0o777) })
	if errors.Is(err, fs.ErrNotExist) {
		return nil, d.explain(errors.New("its folder does not exist"))
	} else if err != nil {
		return nil, d.explain(err)
	}
	d.staging = staging
	return d, nil
}

func (d *Directory) checkReplaceable() error {
	if info, err := os.Stat(d.target); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err == nil && !info.IsDir() {
		return d.explain(errors.New("this format is a directory, and a file has that name"))
	}
	ours := map[string]bool{".": true}
	if list, err := os.ReadFile(filepath.Join(d.target, dialect.FileList)); err == nil {
		for _, name := range append(strings.Split(string(list), "\n"), dialect.FileList) {
			ours[name], ours[path.Dir(name)] = true, true
		}
	}
	return d.explain(fs.WalkDir(os.DirFS(d.target), ".", func(name string, _ fs.DirEntry, err error) error {
		if err == nil && !ours[name] {
			err = fmt.Errorf("the directory holds %s, which trace-convert did not write; choose another name", name)
		}
		return err
	}))
}

// CheckNotInput refuses to replace a directory that the trace was read from.
func (d *Directory) CheckNotInput(t *event.Trace) error {
	before, err := os.Stat(d.target)
	if err != nil {
		return nil
	}
	for _, in := range t.Inputs {
		for _, candidate := range []string{in.Path, in.Path + "/.."} {
			if info, err := os.Stat(candidate); err == nil && os.SameFile(info, before) {
				return fault.In(d.name, errAlsoInput)
			}
		}
	}
	return nil
}

// Scratch returns a folder for temporary files.
func (d *Directory) Scratch() string { return d.staging }

// Write makes one file. Its name may have one slash, and no line break.
func (d *Directory) Write(name string, fill func(*bufio.Writer) error) error {
	full := filepath.Join(d.staging, "new", name)
	var f *os.File
	err := cleanup.Uninterrupted(func() error {
		err := os.MkdirAll(filepath.Dir(full), 0o777)
		if err == nil {
			f, err = os.Create(full)
		}
		return err
	})
	if err != nil {
		return d.explain(err)
	}
	d.written = append(d.written, name)
	w := bufio.NewWriterSize(f, 32<<10)
	err = fill(w)
	return d.explain(cmp.Or(err, w.Flush(), f.Close()))
}

// End writes the list by which the directory is later known as ours.
func (d *Directory) End() error {
	list := strings.Join(d.written, "\n") + "\n"
	return d.Write(dialect.FileList, func(w *bufio.Writer) error {
		_, err := w.WriteString(list)
		return err
	})
}

// Commit puts the directory in its place.
func (d *Directory) Commit() error {
	if err := d.checkReplaceable(); err != nil {
		return err
	}
	if err := cleanup.Uninterrupted(d.swap); err != nil {
		return d.explain(err)
	}
	return d.Close()
}

// swap moves the old directory, if any, into the staging folder, and the new one out of it.
func (d *Directory) swap() error {
	old := filepath.Join(d.staging, "old")
	if err := os.Rename(d.target, old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	err := os.Rename(filepath.Join(d.staging, "new"), d.target)
	if err != nil {
		_ = os.Rename(old, d.target)
	}
	return err
}

// Close removes all that is temporary.
func (d *Directory) Close() error { return d.explain(cleanup.Remove(d.staging)) }

func (d *Directory) explain(err error) error { return cannotWrite(d.name, err) }
