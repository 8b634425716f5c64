package chrome

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/lazy"
	"github.com/traceconvert/trace-convert/internal/memo"
	"github.com/traceconvert/trace-convert/internal/spill"
	"github.com/traceconvert/trace-convert/sources/internal/gpu"
	"github.com/traceconvert/trace-convert/sources/internal/rebuild"
)

// A tensorFlow1Translator reads the GPU's rows in a timeline of TensorFlow 1.
//
// Such a file has each operation twice: under its stream, and under "stream:all" if it is a
// kernel or "memcpy" if it is a copy. Only that repeat tells a copy that is named after the
// graph's operation from a kernel, so the slices are sorted to bring the two together.
type tensorFlow1Translator struct {
	r       *reader
	owners  map[*rebuild.Owner]tensorFlow1Row
	gpus    *memo.Memo[tensorFlow1GPU, event.GroupID]
	held    *spill.Sorter[heldOperation] // with the arguments in the tail
	nodeKey event.StringID
}

// A tensorFlow1GPU is a GPU of a task, such as "/job:worker/replica:0/task:1". A local one has no task.
type tensorFlow1GPU struct {
	task   string
	device int
}

// A tensorFlow1Row is what the name of a pid says.
type tensorFlow1Row struct {
	gpu    tensorFlow1GPU
	stream int64
	// repeats is Kernel or Memcpy for a row that repeats the streams' work, and otherwise Other.
	repeats event.Kind
}

// A heldOperation is a slice of a GPU that waits for its repeat.
type heldOperation struct {
	event   event.Event
	group   event.GroupID
	stream  int64
	repeats event.Kind
}

// tensorFlow1Name matches "/device:GPU:0/stream:13 Compute" and the older "/gpu:0/memcpy Compute".
var tensorFlow1Name = lazy.Regexp(`^(/job:.*)?/(?:device:GPU|gpu):(\d{1,4})/(?:stream:(\d{1,18})(?:\D.*)?|(stream:all|memcpy)) Compute$`)

func parseTensorFlow1Row(name string) (row tensorFlow1Row, ok bool) {
	if !strings.HasSuffix(name, " Compute") { // spares other files the compiling of the pattern
		return row, false
	}
	match := tensorFlow1Name().FindStringSubmatch(name)
	if match == nil {
		return row, false
	}
	row.gpu.task = match[1]
	row.gpu.device, _ = strconv.Atoi(match[2])
	switch match[4] {
	case "stream:all":
		row.repeats = event.Kernel
	case "memcpy":
		row.repeats = event.Memcpy
	default:
		row.repeats = event.Other
		row.stream, _ = strconv.ParseInt(match[3], 10, 64)
	}
	return row, true
}

func newTensorFlow1Translator(r *reader) rebuild.Translator {
	owners := parseOwnerNames(r.rows, parseTensorFlow1Row)
	if len(owners) == 0 {
		return nil
	}
	processes := memo.New(func(task string) event.ProcessID { return r.addProcess(0, cmp.Or(task, "TensorFlow")) })
	return &tensorFlow1Translator{
		r:       r,
		owners:  owners,
		gpus:    memo.New(func(g tensorFlow1GPU) event.GroupID { return r.GPU(processes.Get(g.task), g.device) }),
		held:    spill.New(r.budget, (*heldOperation).key),
		nodeKey: r.Intern("name"),
	}
}

// key is the same for an operation and its repeat.
func (o *heldOperation) key() spill.Key {
	const groupBits = 20
	return spill.Key{Hi: spill.Signed(o.event.Start), Lo: uint64(o.event.Duration())<<groupBits + uint64(o.group)}
}

func (t *tensorFlow1Translator) Claims(row *rebuild.Row, _ string) bool {
	_, ok := t.owners[row.Owner]
	return ok
}

func (t *tensorFlow1Translator) Translate(s *rebuild.Slice) {
	row := t.owners[s.Row.Owner]
	operation, args := t.held.Add(len(s.Args))
	*operation = heldOperation{event: s.Event, group: t.gpus.Get(row.gpu), stream: row.stream, repeats: row.repeats}
	copy(args, s.Args)
}

// A simultaneousOperation is one of the slices that have one GPU and the same times.
type simultaneousOperation struct {
	heldOperation
	args event.Args
}

func (t *tensorFlow1Translator) Finish() error {
	const progressInterval = 1 << 14
	var simultaneous []simultaneousOperation
	next, args := t.held.Next()
	for n := 0; next != nil; n++ {
		simultaneous = simultaneous[:0]
		for key := next.key(); next != nil && next.key() == key; next, args = t.held.Next() {
			simultaneous = append(simultaneous, simultaneousOperation{heldOperation: *next, args: slices.Clone(args)})
		}
		t.emitSimultaneous(simultaneous)
		if n%progressInterval == 0 {
			if err := t.r.Progress(0, 0); err != nil {
				return err
			}
		}
	}
	return t.held.Close()
}

func (t *tensorFlow1Translator) Close() { _ = t.held.Close() } // Finish has reported its error

// An operationLabel tells apart the operations that run at the same time.
type operationLabel struct {
	name event.StringID
	node string
}

func (t *tensorFlow1Translator) labelOf(o *simultaneousOperation) operationLabel {
	s := rebuild.Slice{Args: o.args}
	return operationLabel{name: o.event.Name, node: s.Text(t.r.Trace, t.nodeKey)}
}

// emitSimultaneous emits each operation once: from its stream or, if no stream has it, from its repeat.
func (t *tensorFlow1Translator) emitSimultaneous(simultaneous []simultaneousOperation) {
	copies := map[operationLabel]int{}
	for i := range simultaneous {
		if simultaneous[i].repeats == event.Memcpy {
			copies[t.labelOf(&simultaneous[i])]++
		}
	}
	emitted := map[event.Kind]int{}
	for i := range simultaneous {
		o := &simultaneous[i]
		if o.repeats != event.Other {
			continue
		}
		kind := event.Kernel
		if label := t.labelOf(o); copies[label] > 0 {
			copies[label]--
			kind = event.Memcpy
		}
		emitted[t.emit(o, kind, t.r.Stream(o.group, o.stream))]++
	}
	for i := range simultaneous {
		o := &simultaneous[i]
		if o.repeats == event.Other {
			continue
		}
		if kind, _ := t.identify(o, o.repeats); emitted[kind] > 0 {
			emitted[kind]--
			t.r.Input.Skip("slices that repeat the work on a stream", 1)
		} else {
			t.emit(o, o.repeats, t.r.GroupTrack(o.group, event.OtherTrack, "Unknown stream"))
		}
	}
}

// identify returns an operation's kind and name. usual is its kind unless its name says otherwise.
func (t *tensorFlow1Translator) identify(o *simultaneousOperation, usual event.Kind) (event.Kind, event.StringID) {
	if direction, isCopy := strings.CutPrefix(t.r.Strings[o.event.Name], "MEMCPY"); isCopy {
		return event.Memcpy, gpu.CopyName(t.r.Trace, direction, "", "")
	}
	return usual, o.event.Name
}

// emit emits an operation, and returns the kind that it got.
func (t *tensorFlow1Translator) emit(o *simultaneousOperation, usual event.Kind, track event.TrackID) event.Kind {
	e := o.event
	e.Kind, e.Name = t.identify(o, usual)
	e.Track, e.Domain = track, 0
	t.r.Args = append(t.r.Args, o.args...)
	t.r.Emit(e)
	return e.Kind
}
