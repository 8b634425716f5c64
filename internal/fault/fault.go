// Package fault words errors for users: the file once, then the cause.
package fault

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// Cause strips the system call and the path from an error of the os package.
// That path is often a temporary one, which the user never gave.
func Cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		return e.Err
	}
	return err
}

// In returns err as a fault of the named file, or nil if err is nil. An error
// that already names a file is returned as it is.
func In(path string, err error) error {
	if _, named := errors.AsType[*fileError](err); named || err == nil {
		return err
	}
	return &fileError{path: path, err: err}
}

// Temporary explains a failure to use a temporary file in dir, where an empty
// dir is the system's temporary folder.
func Temporary(dir string, err error) error {
	return In(cmp.Or(dir, os.TempDir()),
		fmt.Errorf("%w: %w; name a folder with room with --temp-dir", errTemporary, Cause(err)))
}

var errTemporary = errors.New("cannot keep a temporary file here")

// IsTemporary reports whether an error of Temporary is within err.
func IsTemporary(err error) bool { return errors.Is(err, errTemporary) }

type fileError struct {
	path string
	err  error
}

func (e *fileError) Error() string { return fmt.Sprintf("%s: %v", e.path, e.err) }
func (e *fileError) Unwrap() error { return e.err }

// Broken is a fault in the middle of a file, before which the file can be read.
type Broken string

func (b Broken) Error() string { return string(b) }

// Brokenf formats a Broken.
func Brokenf(format string, args ...any) error { return Broken(fmt.Sprintf(format, args...)) }

// Salvageable points out that a file with this fault can still be read in part.
func Salvageable(err error) error { return fmt.Errorf("%w; --salvage keeps what is readable", err) }

// IsBroken reports whether a Broken is within err.
func IsBroken(err error) bool {
	_, ok := errors.AsType[Broken](err)
	return ok
}
