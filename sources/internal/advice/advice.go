// Package advice says what a file is, and what to do with it, if we know it and do not read it.
// It is asked only about files that are in no format, so it cannot change what is read.
package advice

import (
	"bytes"
	"errors"
	"strings"

	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/internal/lazy"
	"github.com/traceconvert/trace-convert/sources/internal/format"
)

// A knownFile is a kind of file that people take for a profile.
type knownFile struct {
	is   func(head []byte) bool
	what string
	// remedy says what to do. In it, the word FILE stands for the file's name.
	remedy string
	// isOfThreadTrace says that the file belongs to a decoded thread trace. If that is
	// beside it, the remedy is to name its folder.
	isOfThreadTrace bool
}

// For returns an error that explains an entry, or nil if the entry is not a known file.
func For(e *format.Entry) error {
	f := e.File()
	if f == nil {
		return nil
	}
	for _, known := range knownFiles {
		if known.is(f.Head) {
			return errors.New(known.what + "; " + known.remedyFor(e))
		}
	}
	// The smaller JSON files of a thread trace have no mark but their place.
	if remedy, ok := giveItsFolder(e.Path); ok && bytes.HasPrefix(f.Head, []byte("{")) {
		return errors.New("a file in the folder of a thread trace; " + remedy)
	}
	return nil
}

func (k knownFile) remedyFor(e *format.Entry) string {
	if e.Path == "" { // a stream has no name that a command could use
		return k.remedy
	}
	if k.isOfThreadTrace {
		if remedy, ok := giveItsFolder(e.Path); ok {
			return remedy
		}
	}
	return strings.ReplaceAll(k.remedy, " FILE", " "+shellWord(e.Name))
}

// shellWord returns a path in a form that a shell keeps whole and no program takes for a flag.
func shellWord(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	return human.Command(path)
}

func startsWith(magic string) func([]byte) bool {
	return func(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) }
}

func matches(pattern string) func([]byte) bool {
	compiled := lazy.Regexp(pattern)
	return func(head []byte) bool { return compiled().Match(head) }
}

// jsonMatches is matches for the start of a JSON text, from which all white space is removed.
func jsonMatches(pattern string) func([]byte) bool {
	is := matches(`^(?:` + pattern + `)`)
	return func(head []byte) bool {
		head = bytes.TrimSpace(head)
		isJSON := bytes.HasPrefix(head, []byte("{")) || bytes.HasPrefix(head, []byte("["))
		return isJSON && is(bytes.Join(bytes.Fields(head), nil))
	}
}
