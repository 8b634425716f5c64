package textexport

import (
	"bytes"
	"cmp"
	"io"
	"regexp"

	"github.com/traceconvert/trace-convert/sources/internal/format"
)

// searchedInFolders is how much of a file in a folder is searched for a table, unless it has
// a profiler's banner by then. A file that the user names is searched to its end.
const searchedInFolders = 1 << 20

// holdsTable returns the recogniser of text files that have a table of a wanted kind.
func holdsTable(isWanted func(tableKind) bool) format.Recogniser {
	return func(e *format.Entry) bool {
		if f := e.File(); f == nil || bytes.Contains(f.Head[:min(len(f.Head), 256)], []byte{0}) {
			return false
		}
		return format.ByContent(func(r io.Reader) bool {
			var s tableScanner
			var isFound bool
			limited := &searchReader{source: r, scanner: &s, isNamed: e.IsNamed}
			_ = s.scan(limited, func(t *table) error { // reading the profile will report a fault
				limited.hasTables = true
				isFound = isWanted(t.kind)
				if isFound {
					return io.EOF
				}
				return nil
			})
			return isFound
		})(e)
	}
}

// A searchReader ends a file in a folder early if its start shows no sign of a profiler.
type searchReader struct {
	source             io.Reader
	scanner            *tableScanner
	isNamed, hasTables bool
	read               int
}

func (r *searchReader) Read(p []byte) (int, error) {
	hasBanner := len(r.scanner.commands) > 0 || cmp.Or(r.scanner.banner.title, r.scanner.banner.database) != ""
	if r.read > searchedInFolders && !r.isNamed && !r.hasTables && !hasBanner {
		return 0, io.EOF
	}
	n, err := r.source.Read(p)
	r.read += n
	return n, err
}

// holdsLine returns the recogniser of text whose start matches a pattern.
func holdsLine(pattern func() *regexp.Regexp) format.Recogniser {
	return format.ByContent(func(r io.Reader) bool {
		start, _ := io.ReadAll(io.LimitReader(r, searchedInFolders)) // the entry keeps a fault
		return bytes.IndexByte(start, 0) < 0 && pattern().Match(start)
	})
}
