package rocprof

import (
	"cmp"
	"regexp"
	"strconv"

	"github.com/traceconvert/trace-convert/sources/internal/format"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/sources/internal/input"
	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
)

const rootKey = "rocprofiler-sdk-tool"

// isJSON reports whether a file is rocprofv3's JSON.
func isJSON(head []byte) bool {
	s := jsonscan.Of(head)
	return s.Peek() == '{' && s.Object() && string(s.Key()) == rootKey
}

// pidOfJSON returns the pid of a JSON file's process, or 0 if it is not near the start.
func pidOfJSON(head []byte) int64 {
	var pid int64
	if match := regexp.MustCompile(`"pid"\s*:\s*(\d+)`).FindSubmatch(head); match != nil {
		pid, _ = strconv.ParseInt(string(match[1]), 10, 64)
	}
	return pid
}

// readJSON emits the events of a JSON file.
//
// Records refer to tables, and kernels to their counters. rocprofv3 writes them
// in that order, and one pass does. If keys have been sorted, what came too early
// is skipped and read in another pass.
func readJSON(f *input.File, rec *event.Recorder) error {
	rec.BeginInput(event.Input{Path: f.Name, Format: "rocprofv3 JSON", Clock: event.BootClock, EmptyHint: emptyHint})
	file := jsonFile{File: f, rec: rec}
	defer file.close()
	var broken error
	for again := true; again; {
		if broken = file.pass(); broken != nil && (!f.Salvage || !fault.IsBroken(broken)) {
			return f.Broken(rec.Input, broken)
		}
		again = false
		for _, p := range file.processes {
			again = p.endPass() || again
		}
	}
	records, threadTraces := 0, 0
	for _, p := range file.processes {
		if err := p.finish(); err != nil {
			return err
		}
		records, threadTraces = records+p.records, threadTraces+p.threadTraces
	}
	if records == 0 && threadTraces > 0 && broken == nil {
		return format.ErrOnlyThreadTrace
	}
	rec.Input.Skip("thread trace files, which are converted by themselves", int64(threadTraces))
	return f.Broken(rec.Input, broken)
}

type jsonFile struct {
	*input.File
	rec       *event.Recorder
	processes []*jsonProcess
}

func (f *jsonFile) pass() error {
	r, err := f.Reader()
	if err != nil {
		return err
	}
	defer r.Close()
	s, n := jsonscan.New(r), 0
	// Users join files by hand, into one array or one after the other.
	for first := true; first || s.Peek() == '{'; first = false {
		for ok := s.Object(); ok; ok = s.NextKey() {
			if string(s.Key()) != rootKey {
				s.Skip()
				continue
			}
			for ok := s.Array(); ok; ok = s.NextItem() {
				if n == len(f.processes) {
					f.processes = append(f.processes, newJSONProcess(newProcess(f.Env, f.rec, 0)))
				}
				f.processes[n].read(s, r)
				n++
			}
		}
	}
	return s.End()
}

func (f *jsonFile) close() {
	for _, p := range f.processes {
		p.close()
		p.join.close()
	}
}

// A jsonProcess is one element of the file's array.
type jsonProcess struct {
	*process
	jsonTables
	s      *jsonscan.Scanner
	reader *input.Reader

	// seen and done are by section. A pass is the first that has seen them all.
	seen, done map[string]bool
	passed     bool

	join    *kernelJoin // once there are counters
	sums    counterSums
	value   []byte
	records int
}

func newJSONProcess(p *process) *jsonProcess {
	return &jsonProcess{process: p, jsonTables: newJSONTables(), seen: map[string]bool{}, done: map[string]bool{}}
}

// A section is a member of a process, and the sections that must be read before it.
type section struct {
	read  func(*jsonProcess)
	needs []string
}

var sections = map[string]section{
	"metadata":       {read: (*jsonProcess).readMetadata},
	"agents":         {read: (*jsonProcess).readAgents},
	"counters":       {read: (*jsonProcess).readCounterNames},
	"strings":        {read: (*jsonProcess).readStrings},
	"code_objects":   {read: (*jsonProcess).readCodeObjects},
	"kernel_symbols": {read: (*jsonProcess).readSymbols},

	"callback_records": {(*jsonProcess).readCallbacks, []string{"counters", "strings", "kernel_symbols"}},
	"buffer_records":   {(*jsonProcess).readBuffers, []string{"agents", "strings", "code_objects", "kernel_symbols", "callback_records"}},
}

func (p *jsonProcess) read(s *jsonscan.Scanner, r *input.Reader) {
	p.s, p.reader = s, r
	for ok := s.Object(); ok; ok = s.NextKey() {
		name := string(s.Key())
		sec, known := sections[name]
		if known {
			p.seen[name] = true
		}
		if known && !p.done[name] && p.isReady(sec) {
			p.done[name] = true
			sec.read(p)
		} else {
			s.Skip()
		}
	}
}

func (p *jsonProcess) isReady(sec section) bool {
	for _, need := range sec.needs {
		if lacking := p.passed && !p.seen[need]; !p.done[need] && !lacking {
			return false
		}
	}
	return true
}

// endPass reports whether a section still waits to be read.
func (p *jsonProcess) endPass() bool {
	p.passed = true
	return len(p.done) < len(p.seen)
}

func (p *jsonProcess) finish() error {
	var err error
	if p.join != nil {
		err = p.join.emit()
	}
	return cmp.Or(err, p.process.finish())
}
