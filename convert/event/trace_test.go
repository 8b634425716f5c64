package event

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestClock(t *testing.T) {
	for _, c := range []struct {
		name       string
		clocks     []Clock
		unreadable int
		want       Clock
	}{
		{name: "shared", clocks: []Clock{BootClock, BootClock}, want: BootClock},
		{name: "different", clocks: []Clock{BootClock, UnixClock, BootClock}, want: UnknownClock},
		{name: "one unknown", clocks: []Clock{UnknownClock, UnixClock}, want: UnknownClock},
		{name: "one unreadable", clocks: []Clock{BootClock}, unreadable: 1, want: BootClock},
	} {
		rec := NewRecorder(NewTrace(), nil)
		for range c.unreadable {
			rec.BeginInput(Input{})
		}
		for _, clock := range c.clocks {
			rec.BeginInput(Input{Clock: clock})
			rec.AddProcess(1, "")
		}
		require.Equal(t, c.want, rec.Clock(), c.name)
	}
}
