package att

import "math"

// A meter turns the spans in which a pipe is busy, which come by start, into its busy
// share of each window of time.
type meter struct {
	window      int64
	tell        func(cycle int64, percent float64)
	first       int64 // the start of the first span
	until       int64 // the latest end
	start, busy int64 // of the current window
	told        int64
}

func newMeter(window int64, tell func(int64, float64)) *meter {
	return &meter{window: window, tell: tell, until: math.MinInt64}
}

func (m *meter) add(start, end int64) {
	if m.until == math.MinInt64 {
		m.first, m.start = start, start&-m.window
	}
	start = max(start, m.until)
	m.until = max(m.until, start, end)
	m.skipTo(start, 0)
	if boundary := m.start + m.window; end > boundary {
		m.busy += boundary - start
		m.skipTo(end, m.window)
		start = m.start
	}
	m.busy += max(end-start, 0)
}

// skipTo moves to the window of a time. Each window in between has this many busy cycles.
func (m *meter) skipTo(time, between int64) {
	if target := time & -m.window; target > m.start {
		m.report(max(m.start, m.first), m.busy)
		if target > m.start+m.window {
			m.report(m.start+m.window, between)
		}
		m.start, m.busy = target, 0
	}
}

func (m *meter) report(cycle, busy int64) {
	if busy != m.told {
		m.told = busy
		m.tell(cycle, 100*float64(busy)/float64(m.window))
	}
}

// finish ends the curve with the last span, so that it does not lengthen the trace.
func (m *meter) finish() {
	m.report(max(m.start, m.first), m.busy)
	m.report(m.until, 0)
}
