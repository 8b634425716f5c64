package event

// A Batch is a run of events with their arguments and arrows.
type Batch struct {
	Events []Event
	// Nestings has an entry for each event if the sink wants context. Otherwise it may be empty.
	Nestings []Nesting
	// Owners has an entry for each event if the sink wants context. Otherwise it may be empty.
	Owners []Owner

	ends   []batchEnd // where each event's share of args and arrows stops
	args   Args
	arrows []Arrow
}

type batchEnd struct{ args, arrows int }

// Add appends a copy of an event.
func (b *Batch) Add(e *Event, args Args, arrows []Arrow) {
	b.Events = append(b.Events, *e)
	b.args = append(b.args, args...)
	b.arrows = append(b.arrows, arrows...)
	b.ends = append(b.ends, batchEnd{args: len(b.args), arrows: len(b.arrows)})
}

// Args returns the arguments of the i-th event.
func (b *Batch) Args(i int) Args { return b.args[b.start(i).args:b.ends[i].args] }

// Arrows returns the arrows that start or end at the i-th event.
func (b *Batch) Arrows(i int) []Arrow { return b.arrows[b.start(i).arrows:b.ends[i].arrows] }

func (b *Batch) start(i int) batchEnd {
	if i == 0 {
		return batchEnd{}
	}
	return b.ends[i-1]
}

// Reset empties the batch and keeps its memory.
func (b *Batch) Reset() {
	b.Events, b.Nestings, b.Owners = b.Events[:0], b.Nestings[:0], b.Owners[:0]
	b.ends, b.args, b.arrows = b.ends[:0], b.args[:0], b.arrows[:0]
}

// CopyFrom makes b a copy of src that shares no memory with it.
func (b *Batch) CopyFrom(src *Batch) {
	b.Events = append(b.Events[:0], src.Events...)
	b.Nestings = append(b.Nestings[:0], src.Nestings...)
	b.Owners = append(b.Owners[:0], src.Owners...)
	b.ends = append(b.ends[:0], src.ends...)
	b.args = append(b.args[:0], src.args...)
	b.arrows = append(b.arrows[:0], src.arrows...)
}
