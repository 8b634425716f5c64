package att

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/sources/internal/input"
	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
)

// readDirectory reads a decoded thread trace, in any of its layouts. No name or link
// in the directory can lead a read out of it.
func readDirectory(env *input.Env, dir string, rec *event.Recorder) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return fault.Cause(err)
	}
	defer root.Close()
	rec.BeginInput(event.Input{Path: filepath.Clean(dir), Format: "decoded thread trace"})
	d := &decoded{env: env, root: root, rec: rec, reported: map[string]bool{}}
	d.capture = capture{store: d, tables: &event.ThreadTrace{Kernels: map[int64]string{}, Realtime: map[int][][2]int64{}}}
	if err := d.readTables(); err != nil {
		return err
	}
	if d.tables.Sampled {
		rec.Input.Format = "totals of PC samples"
	}
	return d.emit(env, rec)
}

// decoded is the store of a directory.
type decoded struct {
	capture
	env  *input.Env
	root *os.Root
	rec  *event.Recorder

	counterFiles, otherSIMDFiles, shaderDataFiles []engineFile
	hasEvents                                     bool
	reported                                      map[string]bool
}

// An engineFile has records of one shader engine.
type engineFile struct {
	engine int
	name   string
}

// scan parses one file of the directory.
func (d *decoded) scan(name string, parse func(*jsonscan.Scanner)) error {
	f, err := input.OpenIn(d.env, d.root, name)
	if err != nil {
		return err
	}
	r, err := f.Reader()
	if err != nil {
		return fault.In(f.Name, err)
	}
	defer r.Close()
	s := jsonscan.NewSized(r, f.Size)
	parse(s)
	return fault.In(f.Name, s.End())
}

// read is scan for a file that must be whole, unless we are salvaging.
func (d *decoded) read(name string, parse func(*jsonscan.Scanner)) error {
	return d.broken(d.scan(name, parse))
}

// readOptional is read for a file that may be absent.
func (d *decoded) readOptional(name string, parse func(*jsonscan.Scanner)) error {
	if _, err := d.root.Lstat(name); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return d.read(name, parse)
}

func (d *decoded) broken(err error) error {
	switch {
	case !fault.IsBroken(err):
		return err
	case !d.env.Salvage:
		return fault.Salvageable(err)
	case !d.reported[err.Error()]:
		const mostNamed = 10
		if d.reported[err.Error()] = true; len(d.reported) <= mostNamed {
			d.rec.Input.Warn("%v; what is readable is kept", err)
		}
		d.rec.Input.Lose("missing files and unreadable remainders of files", 1)
	}
	return nil
}
