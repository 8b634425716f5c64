package input

import (
	"io"
	"os"
	"path/filepath"

	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
)

// Database opens the file as an SQLite database.
func (f *File) Database() (*sqlite.DB, error) {
	path, err := f.Path()
	if err != nil {
		return nil, err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	for _, suffix := range []string{"-wal", "-journal"} {
		if info, err := os.Stat(path + suffix); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
			if path, err = f.recoverCopy(path, suffix); err != nil {
				return nil, err
			}
			f.path = path
		}
	}
	if !f.Salvage {
		return sqlite.Open(path)
	}
	if f.path, err = f.wholePages(path); err != nil {
		return nil, err
	}
	return sqlite.Salvage(f.path)
}

// wholePages returns the database without a last page that is cut.
func (f *File) wholePages(path string) (string, error) {
	r, err := (&File{Env: f.Env, path: path}).Reader()
	if err != nil {
		return "", err
	}
	defer r.Close()
	info, err := os.Stat(path)
	if err != nil {
		return "", fault.Cause(err)
	}
	if whole := sqlite.WholePages(f.Head, info.Size()); whole < info.Size() {
		return f.Spool(io.LimitReader(r, whole))
	}
	return path, nil
}

// recoverCopy applies a journal, which a killed or running profiler leaves
// beside its database. That means writing, so it is done to copies.
func (f *File) recoverCopy(path, suffix string) (string, error) {
	database, err := f.copyOf(path)
	if err != nil {
		return "", err
	}
	journal, err := f.copyOf(path + suffix)
	if err != nil {
		return "", err
	}
	if err := os.Rename(journal, database+suffix); err != nil {
		return "", fault.Temporary(f.TempDir, err)
	}
	return database, sqlite.Recover(database)
}

func (f *File) copyOf(path string) (string, error) {
	r, err := (&File{Env: f.Env, path: path}).Reader()
	if err != nil {
		return "", fault.In(path, err)
	}
	defer r.Close()
	return f.Spool(r)
}
