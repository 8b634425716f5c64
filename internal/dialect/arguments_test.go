package dialect

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/traceconvert/trace-convert/convert/event"
)

func TestNoteArgument(t *testing.T) {
	for _, test := range []struct {
		key  string
		want event.Event
	}{
		{key: ExecMask, want: event.Event{Kind: event.Sample, Flags: event.PCSample}},
		{key: ExecMask, want: event.Event{Kind: event.Kernel}},
		{key: CollectiveName, want: event.Event{Kind: event.Kernel, Class: event.Communication}},
		{key: CollectiveName, want: event.Event{Kind: event.Sample}},
	} {
		e := event.Event{Kind: test.want.Kind}
		NoteArgument(&e, test.key)
		assert.Equal(t, test.want, e, test.key)
	}
}
