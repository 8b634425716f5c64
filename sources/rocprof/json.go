package rocprof

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/sources/internal/format"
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
	broken := file.readSections()
	if broken != nil && (!f.Salvage || !fault.IsBroken(broken)) {
		return f.Broken(rec.Input, broken)
	}
	file.damage.Account(rec.Input)
	records, threadTraces := 0, 0
	for _, p := range file.processes {
		if err := p.finish(); err != nil {
			return err
		}
		records += p.records
		threadTraces += p.threadTraces
	}
	if records == 0 && threadTraces > 0 && broken == nil {
		return format.ErrOnlyThreadTrace
	}
	rec.Input.Skip("thread trace files, which are converted by themselves", int64(threadTraces))
	return f.Broken(rec.Input, broken)
}

// A jsonFile is a file that is being read.
type jsonFile struct {
	*input.File
	rec       *event.Recorder
	processes []*jsonProcess
	damage    jsonscan.Damage
	passes    int // over the file, so far
}

// readSections passes over the file until no section is left to read. When salvaging, it
// does so in spite of a fault in the text, and then returns that.
func (f *jsonFile) readSections() error {
	for {
		err := f.readOnce()
		f.passes++
		if err != nil && (!f.Salvage || !fault.IsBroken(err)) {
			return err
		}
		for _, p := range f.processes {
			p.hasSeenAll = true
		}
		if !slices.ContainsFunc(f.processes, (*jsonProcess).hasUnreadSection) {
			return err
		}
	}
}

func (f *jsonFile) readOnce() error {
	r, err := f.Reader()
	if err != nil {
		return err
	}
	defer r.Close()
	s, n := jsonscan.New(r), 0
	s.Repair(f.Salvage)
	// Users join files by hand, into one array or one after the other.
	for first := true; first || s.Peek() == '{'; first = false {
		for ok := s.Object(); ok; ok = s.NextKey() {
			if key := string(s.Key()); key != rootKey {
				if f.passes == 0 {
					loseTimedRecords(s, r, f.rec, key)
				} else {
					s.Skip()
				}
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
	err = s.End()
	f.damage.Merge(s.Damage())
	return err
}

func (f *jsonFile) close() {
	for _, p := range f.processes {
		p.close()
	}
}

// A jsonProcess is one element of the file's array.
type jsonProcess struct {
	*process
	jsonTables
	handleParser
	s      *jsonscan.Scanner
	reader *input.Reader

	seen, done  map[string]bool // by section
	hasSeenAll  bool            // the first pass has ended
	samplesWait bool            // PC samples came before the code objects

	parameters  parameterKeys
	hasCounters bool
	sums        counterSums // of the record at hand
	records     int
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

	"callback_records": {read: (*jsonProcess).readCallbacks, needs: []string{"counters", "strings", "kernel_symbols"}},
	"buffer_records":   {read: (*jsonProcess).readBuffers, needs: []string{"agents", "strings", "kernel_symbols", "callback_records"}},
}

func (p *jsonProcess) read(s *jsonscan.Scanner, r *input.Reader) {
	p.s, p.reader = s, r
	for ok := s.Object(); ok; ok = s.NextKey() {
		name := string(s.Key())
		sec, known := sections[name]
		if !p.hasSeenAll && (!known || p.seen[name]) && name != "host_functions" { // that one is long, and has no times
			loseTimedRecords(s, r, p.Recorder, name)
			continue
		}
		if !known {
			s.Skip()
			continue
		}
		p.seen[name] = true
		if !p.done[name] && p.canRead(sec) {
			p.done[name] = true
			sec.read(p)
			continue
		}
		if name == "buffer_records" && p.samplesWait {
			p.readWaitingSamples()
			continue
		}
		isEmpty := p.skipSection()
		if isEmpty { // it is not worth another pass
			p.done[name] = true
		}
	}
}

// skipSection passes over a section, and reports whether it is an object of empty arrays.
func (p *jsonProcess) skipSection() (isEmpty bool) {
	if p.s.Peek() != '{' {
		p.s.Skip()
		return false
	}
	isEmpty = true
	for ok := p.s.Object(); ok; ok = p.s.NextKey() {
		if p.s.Peek() == '[' {
			elements := p.skipArray()
			isEmpty = isEmpty && elements == 0
		} else {
			p.s.Skip()
			isEmpty = false
		}
	}
	return isEmpty
}

// canRead reports whether all that a section refers to is known. Only the metadata says
// whether the names of ranges are meant for kernels.
func (p *jsonProcess) canRead(sec section) bool {
	hasRecords := len(sec.needs) > 0
	return p.haveRead(sec.needs...) && (!hasRecords || len(p.renames) == 0 || p.haveRead("metadata"))
}

// haveRead reports whether each of these sections has been read, or is not in the file.
func (p *jsonProcess) haveRead(names ...string) bool {
	for _, name := range names {
		isMissing := p.hasSeenAll && !p.seen[name]
		if !p.done[name] && !isMissing {
			return false
		}
	}
	return true
}

func (p *jsonProcess) hasUnreadSection() bool { return len(p.done) < len(p.seen) || p.samplesWait }
