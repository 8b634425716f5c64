package gfx9

import "github.com/traceconvert/trace-convert/sources/att/internal/capture"

// banks is the number of groups of counters that a compute unit can sample.
const banks = 4

// A lastSample says whether a bank has been sampled, and when.
type lastSample struct {
	exists bool
	time   int64
}

func (r *replay) sampleCounters(t token) {
	if !t.isOfFirstArray() {
		return
	}
	// The compute units are sampled at once, but send their tokens in turn.
	cu, bank := t.bits(6, 9), t.bits(10, 11)
	time := max(0, r.clock-quantum*cu)
	r.lastSamples[cu][bank] = lastSample{exists: true, time: time}
	r.sample = capture.CounterSample{
		CU:     int(cu),
		Time:   time,
		Bank:   bank,
		Values: [capture.BankSize]int64{t.bits(12, 24), t.bits(25, 37), t.bits(38, 50), t.bits(51, 63)},
	}
	r.out.CounterSample(&r.sample)
}

// endCounters adds a sample of zeros one interval after the last of each bank, since an
// interval with nothing to count sends no token.
func (r *replay) endCounters() {
	interval := r.registers.CounterInterval
	if interval == 0 {
		return
	}
	for cu := range r.lastSamples {
		for bank, last := range r.lastSamples[cu] {
			if last.exists {
				r.out.CounterSample(&capture.CounterSample{CU: cu, Time: last.time + interval, Bank: int64(bank)})
			}
		}
	}
}
