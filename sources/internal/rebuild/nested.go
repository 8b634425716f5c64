package rebuild

import (
	"bytes"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
)

// AddNested appends an argument that is compact JSON. Three integers are a triple.
func AddNested(args *event.Args, key event.StringID, json []byte) {
	var v [3]int64
	if parseTriple(json, &v) {
		args.Triple(key, v[0], v[1], v[2])
	} else {
		args.JSON(key, json)
	}
}

func parseTriple(json []byte, v *[3]int64) (ok bool) {
	if len(json) < len("[1,1,1]") || json[0] != '[' || json[1] == '[' || json[1] == '"' {
		return false
	}
	rest := json[1:]
	for i, delimiter := range []byte(",,]") {
		end := bytes.IndexByte(rest, delimiter)
		if end < 0 {
			return false
		}
		v[i], ok = jsonscan.ParseInt(rest[:end])
		if !ok || v[i] < 0 {
			return false
		}
		rest = rest[end+1:]
	}
	return len(rest) == 0
}
