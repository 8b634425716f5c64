package xplane

import (
	"path/filepath"
	"strings"

	"github.com/traceconvert/trace-convert/internal/lazy"
	"github.com/traceconvert/trace-convert/sources/internal/format"
)

// Formats are what this package reads. Programs reach them through sources.Open.
var Formats = format.Table{
	format.File{Name: "xplane", Recognise: format.ByHead(isSpace), Read: readSpace, Fidelity: format.Complete, HasExport: hasExport},
}

var planeName = lazy.Regexp(`^(/(host|device):[ -~]+|Task Environment|TFStreamz|#Chip[ -~]+)$`)

// isSpace reports whether a file begins with a plane. A Perfetto trace begins with the same
// byte, but its packets have nothing like a plane's name.
func isSpace(head []byte) bool {
	var first field
	size := first.consumeHeader(head)
	if size == 0 || first.number != spacePlane || !first.isBytes {
		return false
	}
	plane := message{rest: head[size:]}
	if plane.next() && plane.number == fieldID && !plane.isBytes && !plane.next() {
		return false
	}
	return plane.number == fieldName && planeName().Match(plane.bytes)
}

// hasExport reports whether a file is one of those that the profiler makes from a profile,
// and writes beside it.
func hasExport(profile, other string) bool {
	host, _, isUsual := strings.Cut(filepath.Base(profile), ".xplane.pb")
	name := strings.TrimSuffix(filepath.Base(other), ".gz")
	return isUsual && filepath.Dir(profile) == filepath.Dir(other) && (name == host+".trace.json" || name == "perfetto_trace.json")
}
