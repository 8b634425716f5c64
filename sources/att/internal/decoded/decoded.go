// Package decoded reads the directories of JSON that rocprofv3 decodes a thread trace
// into, in any of their layouts.
package decoded

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
	"github.com/traceconvert/trace-convert/sources/internal/input"
	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
)

// Open begins an input of the recorder, and returns the capture in a directory. No
// name or link in the directory can lead a read out of it.
func Open(env *input.Env, dir string, rec *event.Recorder) (*capture.Capture, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fault.Cause(err)
	}
	rec.BeginInput(event.Input{Path: filepath.Clean(dir), Format: "decoded thread trace"})
	d := &directory{
		env:      env,
		root:     root,
		rec:      rec,
		tables:   &event.ThreadTrace{Kernels: map[int64]string{}, Realtime: map[int][][2]int64{}},
		reported: map[string]bool{},
	}
	if err := d.readTables(); err != nil {
		_ = d.Close() // it was only read
		return nil, err
	}
	if d.tables.Sampled {
		rec.Input.Format = "totals of PC samples"
	}
	return &capture.Capture{Store: d, Tables: d.tables, Waves: d.waves}, nil
}

// A directory is the capture.Store of a decoded thread trace.
type directory struct {
	env    *input.Env
	root   *os.Root
	rec    *event.Recorder
	tables *event.ThreadTrace

	waves           []capture.WaveRef
	counterFiles    []engineFile
	otherSIMDFiles  []engineFile
	shaderDataFiles []engineFile
	hasEvents       bool            // occupancy.json has hardware events
	reported        map[string]bool // the faults that have been salvaged
	damage          damageList
	texts           sync.Pool // of *bytes.Buffer, for the files of waves
}

// Close implements capture.Store. It reports the damage, which is known only now.
func (d *directory) Close() error {
	d.damage.account(d.rec.Input)
	return d.root.Close()
}

// An engineFile has records of one shader engine.
type engineFile struct {
	engine int
	name   string
}

// scan parses one file of the directory.
func (d *directory) scan(name string, parse func(*jsonFile)) error {
	f, err := input.OpenIn(d.env, d.root, name)
	if err != nil {
		return err
	}
	return d.scanFile(name, f, parse)
}

func (d *directory) scanFile(name string, f *input.File, parse func(*jsonFile)) error {
	r, err := f.Reader()
	if err != nil {
		return fault.In(f.Name, err)
	}
	defer r.Close()
	s := &jsonFile{Scanner: jsonscan.NewSized(r, f.Size)}
	s.Repair(d.env.Salvage)
	parse(s)
	d.damage.add(name, s)
	return fault.In(f.Name, s.End())
}

// read is scan for a file that must be whole, unless we are salvaging.
func (d *directory) read(name string, parse func(*jsonFile)) error {
	return d.Salvage(d.scan(name, parse))
}

// readOptional is read for a file that may be absent.
func (d *directory) readOptional(name string, parse func(*jsonFile)) error {
	if _, err := d.root.Lstat(name); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return d.read(name, parse)
}

// Salvage implements capture.Store.
func (d *directory) Salvage(err error) error {
	switch {
	case !fault.IsBroken(err):
		return err
	case !d.env.Salvage:
		return fault.Salvageable(err)
	case !d.reported[err.Error()]:
		const mostNamed = 10
		d.reported[err.Error()] = true
		if len(d.reported) <= mostNamed {
			d.rec.Input.Warn("%v; what is readable is kept", err)
		}
		d.rec.Input.Lose("missing files and unreadable remainders of files", 1)
	}
	return nil
}
