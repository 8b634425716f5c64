package event

// A Receiver takes what a [Recorder] records.
type Receiver interface {
	// Receive takes one event. It must not keep the pointer or the slices.
	Receive(e *Event, args Args, arrows []Arrow)
	// Progress says how much of the current input has been read, in any unit.
	// Its error, once there is one, ends the reading.
	Progress(done, total int64) error
}

// A Recorder is what a source writes to. It serves one goroutine at a time.
type Recorder struct {
	*Trace
	// Input is the account of the input being read.
	Input *Input
	// Args and Arrows gather what belongs to the next event.
	Args   Args
	Arrows []Arrow

	receiver Receiver
	event    Event
	arrowIDs uint64
	// valuesLeft is the number of strings that String may still intern.
	valuesLeft int
}

// NewRecorder returns a recorder that fills t and passes events to r.
func NewRecorder(t *Trace, r Receiver) *Recorder {
	const allValues, leastValues = 1 << 14, 1 << 10
	values := allValues
	if shared, ok := r.(interface{ Recorders() int }); ok { // the inputs of a job share that room
		values = max(allValues/shared.Recorders(), leastValues)
	}
	return &Recorder{Trace: t, receiver: r, valuesLeft: values}
}

// BeginInput starts the account of an input. It comes before that input's
// processes and events.
func (r *Recorder) BeginInput(in Input) {
	r.Input = &in
	r.Inputs = append(r.Inputs, r.Input)
}

// AddProcess adds a process of the current input.
func (r *Recorder) AddProcess(pid int64, name string) ProcessID {
	r.Processes = append(r.Processes, Process{Input: r.Input, PID: pid, Name: r.Intern(name), Rank: NoRank})
	return ProcessID(len(r.Processes) - 1)
}

// NewArrowID returns the id for an arrow that the input itself holds. Sinks may
// see another, which no arrow from a correlation id has.
func (r *Recorder) NewArrowID() uint64 {
	r.arrowIDs++
	return r.arrowIDs
}

// String adds an argument whose text may or may not repeat. Short texts are
// interned until there are many, which keeps the outputs small and memory bounded.
func (r *Recorder) String(key StringID, text []byte) {
	const maxLength = 256
	if id, ok := r.stringIDs[string(text)]; ok {
		r.Args.Name(key, id)
	} else if r.valuesLeft > 0 && len(text) <= maxLength {
		r.valuesLeft--
		r.Args.Name(key, r.Intern(string(text)))
	} else {
		r.Args.Text(key, text)
	}
}

// maxTime bounds recorded times, so that the difference of any two fits an
// int64. As Unix time it falls in the year 2116.
const maxTime = 1<<62 - 1

// Emit records an event, with the arguments and arrows gathered since the last
// one. Events may come in any order. One with impossible times is counted as a
// loss instead.
func (r *Recorder) Emit(e Event) {
	if e.Flags.Has(Unclosed) && (e.End == 0 || e.End < e.Start) {
		e.End = e.Start
	}
	switch {
	case e.End < e.Start:
		r.Drop(e.Kind.String() + " records that end before they start")
	case e.Start < -maxTime || e.End > maxTime:
		r.Drop(e.Kind.String() + " records with times out of range")
	default:
		r.event = e // a pointer to e itself would move every event to the heap
		r.receiver.Receive(&r.event, r.Args, r.Arrows)
		r.Forget()
	}
}

// Drop counts the record at hand as a loss, and forgets what was gathered for it.
func (r *Recorder) Drop(what string) {
	r.Input.Lose(what, 1)
	r.Forget()
}

// Forget discards the arguments and arrows that have been gathered.
func (r *Recorder) Forget() { r.Args, r.Arrows = r.Args[:0], r.Arrows[:0] }

// Progress reports how much of the input has been read. A source calls it every
// few thousand records, and stops with its error if there is one: the
// conversion has been cancelled or has failed.
func (r *Recorder) Progress(done, total int64) error { return r.receiver.Progress(done, total) }
