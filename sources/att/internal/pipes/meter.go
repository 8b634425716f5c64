package pipes

import "math"

// Window returns the cycles over which to take a busy share, in a trace of so many
// cycles. It is a power of two that gives the trace up to some 500 windows.
func Window(cycles int64) int64 {
	const windows = 500
	window := int64(64)
	for window < cycles/windows {
		window *= 2
	}
	return window
}

// A Meter turns the spans in which a pipe is busy into its busy share of each window of time.
type Meter struct {
	window      int64
	changed     func(cycle int64, percent float64)
	first       int64 // the start of the first span
	until       int64 // the latest end
	start, busy int64 // of the current window
	reported    int64 // the busy cycles of the share that holds
}

// NewMeter returns a meter that calls changed whenever the share changes. window is
// a result of Window.
func NewMeter(window int64, changed func(cycle int64, percent float64)) *Meter {
	return &Meter{window: window, changed: changed, until: math.MinInt64}
}

// Add takes a span. Spans come in the order of their starts, and may overlap.
func (m *Meter) Add(start, end int64) {
	if m.until == math.MinInt64 {
		m.first = start
		m.start = start & -m.window
	}
	start = max(start, m.until)
	m.until = max(start, end)
	m.skipTo(start, 0)
	if boundary := m.start + m.window; end > boundary {
		m.busy += boundary - start
		m.skipTo(end, m.window)
		start = m.start
	}
	m.busy += max(end-start, 0)
}

// skipTo moves to the window of a time. Each window in between has this many busy cycles.
func (m *Meter) skipTo(time, between int64) {
	target := time & -m.window
	if target <= m.start {
		return
	}
	m.report(max(m.start, m.first), m.busy)
	if target > m.start+m.window {
		m.report(m.start+m.window, between)
	}
	m.start = target
	m.busy = 0
}

func (m *Meter) report(cycle, busy int64) {
	if busy != m.reported {
		m.reported = busy
		m.changed(cycle, 100*float64(busy)/float64(m.window))
	}
}

// Finish ends the curve with the last span, so that it does not lengthen the trace.
func (m *Meter) Finish() {
	m.report(max(m.start, m.first), m.busy)
	m.report(m.until, 0)
}
