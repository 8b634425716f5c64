package analysis

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/classify"
)

// A labelKey tells the operators or the modules of one site apart.
type labelKey struct{ name, shape, dataType string }

// A label is what the slices with one key share.
type label struct {
	labelKey
	// flops is the arithmetic of one call, if it is a matrix product of known shape.
	flops float64

	rows    map[SiteID]*OperatorRow
	lastRow *OperatorRow // spares most slices the map
	// lastOperation is the number of the latest operation that a row got, which so counts
	// once where a slice lies within another of this label.
	lastOperation int64
}

// A labeler finds the labels of slices. It reads no argument unless byShape.
type labeler struct {
	trace   *event.Trace
	byShape bool

	byKey  map[labelKey]*label
	byName []*label // for slices without shapes among their arguments
	// byArguments has the label for a name and the arguments as they are written, so that
	// they are parsed once. argumentsKey is the buffer for its keys.
	byArguments  map[string]*label
	argumentsKey []byte
	// These are the keys of PyTorch's arguments. Its first versions wrote "Input dims".
	shapeKeys, typeKeys []event.StringID
}

func newLabeler(t *event.Trace, byShape bool) *labeler {
	l := &labeler{trace: t, byShape: byShape, byKey: map[labelKey]*label{}, byArguments: map[string]*label{}}
	if !byShape {
		return l
	}
	for id, text := range t.Strings {
		switch text {
		case "Input Dims", "Input dims":
			l.shapeKeys = append(l.shapeKeys, event.StringID(id))
		case "Input type":
			l.typeKeys = append(l.typeKeys, event.StringID(id))
		}
	}
	return l
}

// of returns the label of a slice.
func (l *labeler) of(e *event.Event, args event.Args) *label {
	if l.byShape {
		if shapes, types := l.shapeArguments(args); len(shapes) > 0 {
			return l.ofArguments(e.Name, shapes, types)
		}
	}
	if l.byName == nil {
		l.byName = make([]*label, len(l.trace.Strings))
	}
	if l.byName[e.Name] == nil {
		name := l.trace.Strings[e.Name]
		key := labelKey{name: classify.OperatorName(name)}
		if l.byShape {
			key.shape = sizesInName(name)
		}
		l.byName[e.Name] = l.ofKey(key)
	}
	return l.byName[e.Name]
}

// shapeArguments returns the JSON of the arguments that list the inputs' shapes and types.
func (l *labeler) shapeArguments(args event.Args) (shapes, types []byte) {
	var arg event.Arg
	for len(args) > 0 {
		args = args.Next(&arg)
		switch {
		case arg.Type != event.JSONArg:
		case slices.Contains(l.shapeKeys, arg.Key):
			shapes = arg.Text
		case slices.Contains(l.typeKeys, arg.Key):
			types = arg.Text
		}
	}
	return shapes, types
}

func (l *labeler) ofArguments(name event.StringID, shapes, types []byte) *label {
	key := binary.AppendUvarint(l.argumentsKey[:0], uint64(name))
	key = append(key, shapes...)
	key = append(key, 0)
	key = append(key, types...)
	l.argumentsKey = key

	found := l.byArguments[string(key)]
	if found == nil {
		found = l.ofKey(labelKey{
			name:     classify.OperatorName(l.trace.Strings[name]),
			shape:    formatShapes(string(shapes)),
			dataType: formatTypes(types),
		})
		l.byArguments[string(key)] = found
	}
	return found
}

func (l *labeler) ofKey(key labelKey) *label {
	found := l.byKey[key]
	if found == nil {
		found = &label{labelKey: key, flops: productFlops(key), rows: map[SiteID]*OperatorRow{}}
		l.byKey[key] = found
	}
	return found
}

// namesLaunch reports whether an event is a call that always starts a kernel, so that one
// without any has lost it.
func (l *labeler) namesLaunch(e *event.Event) bool {
	name := l.trace.Strings[e.Name]
	return e.Kind == event.API && strings.Contains(name, "Launch") && strings.Contains(name, "Kernel")
}
