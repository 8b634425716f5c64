package load_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/convert/internal/load"
	"github.com/traceconvert/trace-convert/convert/internal/stagetest"
)

func TestImpossibleTimes(t *testing.T) {
	const (
		second, hour, day = int64(time.Second), int64(time.Hour), int64(24 * time.Hour)
		epoch             = int64(1.7e18)
		zero, wrapped     = "with a time of 0, far from all others", "with a time that has wrapped"
	)
	for _, c := range []struct {
		name    string
		account event.Input
		others  int64 // when they start
		doubted stagetest.Record
		lost    string
	}{
		{name: "untimed in Unix time", others: epoch, doubted: kernel("k", 0, 0, 0), lost: "kernel records " + zero},
		{name: "only the start untimed", others: epoch, doubted: kernel("k", 0, epoch+5, 0), lost: "kernel records " + zero},
		{name: "ten minutes after the boot", others: 600 * second, doubted: call("c", 0, 600*second, 0), lost: "api records " + zero},
		{name: "untimed under a base", account: event.Input{Base: epoch}, others: epoch + 46*day, doubted: kernel("k", epoch, epoch, 0), lost: "kernel records " + zero},
		{name: "a range from the boot", account: event.Input{Clock: event.BootClock}, others: 2 * hour, doubted: userRange("r", 0, 2*hour), lost: "range records " + zero},
		{name: "wrapped", others: 2 * hour, doubted: kernel("k", -5000, -5000, 0), lost: "kernel records " + wrapped},
		{name: "a kernel of weeks", others: 1000, doubted: kernel("k", 2000, 20*day, 0), lost: "kernel records that last for weeks"},
		{name: "a range of years", others: 1000, doubted: userRange("r", 2000, 800*day), lost: "range records that last for weeks"},

		{name: "a real start at 0", others: 10, doubted: kernel("k", 0, 0, 0)},
		{name: "a real start before 0", others: second, doubted: call("c", -5000, -4000, 0)},
		{name: "a call hours before its work", others: 3 * hour, doubted: call("c", 0, 5, 0)},
		{name: "a range hours before its work", others: 3 * hour, doubted: userRange("r", 0, 3*hour+9)},
		{name: "a range of weeks", others: 1000, doubted: userRange("r", 2000, 20*day)},
		{name: "a kernel of days", others: 1000, doubted: kernel("k", 2000, 3*day, 0)},
		{name: "our own output", account: event.Input{KeepsTimes: true}, others: 46 * day, doubted: kernel("k", 0, 46*day, 0)},
	} {
		t.Run(c.name, func(t *testing.T) {
			other := kernel("other", c.others, c.others+9, 0)
			for _, records := range [][]stagetest.Record{{c.doubted, other}, {other, c.doubted}} {
				s := stagetest.Load(t, stagetest.Options(t), stagetest.InputWith(c.account, records...))
				in := s.Trace.Inputs[0]
				if c.lost == "" {
					require.Empty(t, in.Losses)
					require.EqualValues(t, 2, s.Len())
					continue
				}
				require.Equal(t, []event.Tally{{What: c.lost, Count: 1}}, in.Losses)
				require.EqualValues(t, 1, s.Len())
				extent := s.Summary.InputExtents(s.Trace)[in]
				require.Equal(t, []int64{other.Start, other.End}, []int64{extent.Start, extent.End})
			}
		})
	}
}

func TestAnArrowGoesWithItsImpossibleEnd(t *testing.T) {
	s := stagetest.Load(t, stagetest.Options(t), load.Input{Read: func(rec *event.Recorder) error {
		rec.BeginInput(event.Input{})
		thread := rec.Thread(rec.AddProcess(1, ""), 1)
		timed := event.Event{Kind: event.API, Track: thread, Name: rec.Intern("c"), Start: 1e18, End: 1e18}
		untimed := event.Event{Kind: event.Other, Track: thread}
		id := rec.NewArrowID()
		rec.Arrows = append(rec.Arrows, event.ArrowTo(&untimed, id))
		rec.Emit(timed)
		rec.Arrows = append(rec.Arrows, event.ArrowFrom(&timed, id))
		rec.Emit(untimed)
		return nil
	}})
	require.Equal(t, []string{"api c 1000000000000000000-1000000000000000000"}, stagetest.Lines(t, s))
}
