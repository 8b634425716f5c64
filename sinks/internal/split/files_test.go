package split

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/convert/event"
)

func TestANoteSaysWhenNamesSortWrongly(t *testing.T) {
	for count, want := range map[int][]string{
		999:  nil,
		1000: {"absent/p-1000.json and later pieces have more digits, so sort them by number, as ls -v does"},
	} {
		trace := event.NewTrace()
		f := numberedFiles{path: "absent/p.json", fileGroup: fileGroup{files: make([]convert.Sink, count)}}
		f.addNotes(trace, 0)
		require.Equal(t, want, trace.Notes)
	}
}
