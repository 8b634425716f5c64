package nvprof

import (
	"strings"

	"github.com/traceconvert/trace-convert/internal/lazy"
	"github.com/traceconvert/trace-convert/sources/internal/process"
)

var (
	// A programFile has no ending, a version or one that programs have.
	programFile = lazy.Regexp(`(?i)^[\pL\pN_][\pL\pN_+-]*(\.\d+)*$|^[\pL\pN_][\pL\pN_.+-]*\.(exe|ex|x|out|o|elf|py|sh)$`)
	// A keyLike word has no ending, and is long with no small letter or with many digits.
	keyLike = lazy.Regexp(`^[^a-z.]{16,}$|^([^.\d]*\d){6}[^.]*$`)
)

// processName returns what is safe to show of the name that nvprof gave a process. That is
// the text of --process-name, or else the command line from its last slash on. So the
// first word may be the end of an argument, and stays only if it looks like a program.
func processName(recorded string) string {
	name := process.NameOfLine(recorded)
	first, _, hasMore := strings.Cut(name, " ")
	if !hasMore && (!programFile().MatchString(first) || keyLike().MatchString(first)) {
		return ""
	}
	return name
}
