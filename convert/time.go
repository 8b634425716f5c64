package convert

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/traceconvert/trace-convert/convert/event"
)

// ErrSelection is within the error for a selection that cannot apply to the trace.
var ErrSelection = errors.New("cannot select")

// A Time is a length, or a point counted from time 0, as a user writes it. The
// zero value is no time at all, which differs from "0".
type Time struct {
	text    string
	units   int64
	percent float64
	form    timeForm
}

type timeForm int

const (
	inNanoseconds timeForm = iota
	inCycles
	inPercent
)

// ParseTime reads "1.5s", "200ms", "10%" or, for a thread trace, a number of
// cycles. A percentage measures the span of the events other than ranges.
func ParseTime(text string) (Time, error) {
	t := Time{text: text}
	var err error
	if number, ok := strings.CutSuffix(text, "%"); ok {
		t.form = inPercent
		t.percent, err = strconv.ParseFloat(number, 64)
	} else if t.units, err = strconv.ParseInt(strings.TrimSpace(strings.TrimSuffix(text, "cycles")), 10, 64); err == nil {
		t.form = inCycles
	} else {
		var d time.Duration
		d, err = time.ParseDuration(strings.ReplaceAll(text, " ", ""))
		t.units = int64(d)
	}
	if err != nil || t.units < 0 || t.percent < 0 || t.percent > 100 || math.IsNaN(t.percent) {
		return Time{}, fmt.Errorf("%q is not a time such as 1.5s, 200ms, 40us, 10%% or a number of cycles", text)
	}
	return t, nil
}

// Length returns the time in the unit of a trace.
func (t Time) Length(trace *event.Trace) (int64, error) {
	switch span := trace.CoreEnd - trace.CoreStart; {
	case t.form == inPercent && t.percent == 100:
		return span, nil
	case t.form == inPercent:
		// Rounding up lets ten pieces of 10% cover the whole.
		return int64(math.Ceil(t.percent * float64(span) / 100)), nil
	case t.form == inCycles && t.units != 0 && trace.Clock() != event.CycleClock:
		return 0, fmt.Errorf("%w: the trace does not count cycles, so %s needs a unit, as in %dms", ErrSelection, t.text, t.units)
	}
	return t.units, nil
}

func (t Time) point(trace *event.Trace) (int64, error) {
	length, err := t.Length(trace)
	if t.form == inPercent {
		length += trace.CoreStart
	}
	return length, err
}
