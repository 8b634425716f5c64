package gfx9

const (
	// timerRegister is the general register to which the profiler copies the real-time timer.
	timerRegister = 0xc343
	// timerMagic comes before the values of a reading.
	timerMagic = 5
)

// A timerReading collects the three values of a reading: the low half of the timer, its
// high half, and the low half again.
type timerReading struct {
	values [3]int64
	// missing counts the values that are yet to come.
	missing int
}

// write takes a value of timerRegister, and returns the ticks if it completes a reading.
func (t *timerReading) write(value int64) (ticks int64, isComplete bool) {
	if t.missing == 0 {
		if value == timerMagic {
			t.missing = len(t.values)
		}
		return 0, false
	}
	t.values[len(t.values)-t.missing] = value
	t.missing--
	if t.missing > 0 {
		return 0, false
	}
	low, high, now := t.values[0], t.values[1], t.values[2]
	if now < low {
		high++
	}
	return high<<32 | now, true
}

func (r *replay) writeGeneral(t token) {
	address, data := t.bits(16, 31), t.bits(32, 63)
	if address == timerRegister && r.registers.HasAnnouncements {
		if ticks, isComplete := r.timer.write(data); isComplete {
			r.out.Realtime(r.clock, ticks)
		}
		return
	}
	if change, isChanged := r.registers.WriteGeneral(r.clock, t.registerQueue(), uint32(address), uint32(data)); isChanged {
		r.out.Event(new(change))
	}
}
