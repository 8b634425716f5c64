package rebuild

import (
	"bytes"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
)

// AddNested appends an argument that is compact JSON. Three integers are a triple.
func AddNested(args *event.Args, key event.StringID, json []byte) {
	var v [3]int64
	rest, ok := bytes.CutPrefix(json, []byte("["))
	for i, end := range []byte(",,]") {
		var digits []byte
		if digits, rest, _ = bytes.Cut(rest, []byte{end}); ok {
			v[i], ok = jsonscan.ParseInt(digits)
			ok = ok && v[i] >= 0
		}
	}
	if ok && len(rest) == 0 {
		args.Triple(key, v[0], v[1], v[2])
	} else {
		args.JSON(key, json)
	}
}
