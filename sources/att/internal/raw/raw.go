// Package raw decodes the .att files of a thread trace with the user's copy of AMD's
// decoder library.
package raw

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/internal/spill"
	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
	"github.com/traceconvert/trace-convert/sources/att/internal/decoder"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

var fileName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(.*)_)?(\d+)_shader_engine_(\d{1,4})_(\d+)\.att(?:\.gz|\.zst)?$`)
})

// A Set is the raw files of one dispatch, one for each shader engine.
type Set struct {
	// Name is that of the only file, or else one that stands for them all.
	Name   string
	prefix string // of the names of its process's files
	files  []engineFile
}

// A Member is a raw file that has been found.
type Member struct {
	Name string
	// File is nil if it is empty, or if Err says why it cannot be opened.
	File *input.File
	Err  error
}

// An engineFile has the trace of one shader engine.
type engineFile struct {
	Member
	engine int
}

// Group sorts the raw files of one folder into dispatches.
func Group(members []Member) (sets []*Set) {
	byName := map[string]*Set{}
	for _, member := range members {
		path := member.Name
		name, prefix, engine := path, "", 0
		if m := fileName().FindStringSubmatch(filepath.Base(path)); m != nil {
			prefix = m[1]
			name = filepath.Join(filepath.Dir(path), strings.TrimPrefix(prefix+"_agent_"+m[2]+"_dispatch_"+m[4], "_"))
			engine, _ = strconv.Atoi(m[3]) // it has at most four digits
		}
		set := byName[name]
		if set == nil {
			set = &Set{Name: path, prefix: prefix}
			byName[name] = set
			sets = append(sets, set)
		} else {
			set.Name = name
		}
		set.files = append(set.files, engineFile{Member: member, engine: engine})
	}
	return sets
}

// Decode begins an input of the recorder, and returns the capture in the set.
func (set *Set) Decode(env *input.Env, rec *event.Recorder) (*capture.Capture, error) {
	library, err := decoder.Find(env.Decoder)
	if err != nil {
		return nil, err
	}
	rec.BeginInput(event.Input{Path: set.Name, Format: "raw thread trace"})
	spool, err := spill.CreateTemp(env.TempDir)
	if err != nil {
		return nil, err
	}
	r := &store{
		rec:      rec,
		tables:   &event.ThreadTrace{Generation: 9, Realtime: map[int][][2]int64{}},
		programs: newPrograms(env.Context, rec.Input, filepath.Dir(set.Name), set.prefix),
		tempDir:  env.TempDir,
		spool:    spool,
	}
	for _, file := range set.files {
		if err := r.decode(env, library, file); err != nil {
			_ = r.Close() // its contents are no longer wanted
			return nil, err
		}
	}
	r.tables.Family = capture.Family(r.tables.Generation)
	r.programs.list(rec.Trace, r.tables)
	return &capture.Capture{Store: r, Tables: r.tables, Waves: r.waves}, nil
}

// A store is the capture.Store of a Set. The decoder's records wait in a temporary
// file, the spool, because the listing is known only once they have all come.
type store struct {
	rec      *event.Recorder
	tables   *event.ThreadTrace
	waves    []capture.WaveRef
	programs *programs
	tempDir  string
	spool    *spill.TempFile
	size     int64 // of the spool
	batches  []batch
	file     engineFile // being decoded
}

// A batch is records of one kind in the spool.
type batch struct {
	kind, engine        int
	offset, count, size int64
}

// Close implements capture.Store.
func (r *store) Close() error { return r.spool.Close() }

func (r *store) decode(env *input.Env, library string, file engineFile) error {
	r.file = file
	r.rec.Input.Files = append(r.rec.Input.Files, file.Name)
	if file.File == nil {
		if info, err := os.Stat(file.Name); err == nil && info.Size() == 0 {
			return nil // a shader engine that ran nothing
		}
		return fault.In(file.Name, cmp.Or(file.Err, errors.New("not a raw thread trace that can be read")))
	}
	f := file.File.Clone()
	f.Env = env
	content, err := f.Reader()
	if err != nil {
		return fault.In(file.Name, err)
	}
	defer content.Close()
	err = decoder.Run(env.Context, library, content, r)
	return fault.In(file.Name, f.Broken(r.rec.Input, err))
}

// Disassemble implements decoder.Client.
func (r *store) Disassemble(codeObject, address uint64) (string, int) {
	if in := r.programs.at(pc{codeObject: codeObject, address: address}); in != nil {
		return in.Text, in.Size
	}
	return "", 0
}

// Records implements decoder.Client.
func (r *store) Records(kind int, count uint64, data []byte) error {
	if kind == generationKind {
		r.tables.Generation = int(count)
		return nil
	}
	b := batch{kind: kind, engine: r.file.engine, offset: r.size, count: int64(count), size: int64(len(data))}
	if !b.isReadable() {
		r.rec.Input.Skip(fmt.Sprintf("decoder records of kind %d", kind), b.count)
		return nil
	}
	for item := range slices.Chunk(data, len(data)/int(count)) {
		r.note(kind, record(item))
	}
	if _, err := r.spool.Write(data); err != nil {
		return fault.Temporary(r.tempDir, err)
	}
	r.size += b.size
	r.batches = append(r.batches, b)
	return nil
}

// note takes from a record what the tables need.
func (r *store) note(kind int, item record) {
	switch kind {
	case waveKind:
		r.noteWave(item)
	case occupancyKind:
		if item.startsWave() {
			r.programs.kernelID(item.pc(0))
		}
	case dispatchKind:
		r.programs.kernelID(item.pc(64))
	case realtimeKind:
		r.tables.Realtime[r.file.engine] = append(r.tables.Realtime[r.file.engine], [2]int64{item.i64(0), item.i64(8)})
	case frequencyKind:
		r.tables.Frequency = item.i64(0)
	case noticeKind:
		notice, known := notices[item.u32(0)]
		if !known {
			notice = fmt.Sprintf("notice %d", item.u32(0))
		}
		r.rec.Input.Flaw(fmt.Sprintf("%s, in which the decoder reports %s", filepath.Base(r.file.Name), notice))
	}
}

var notices = map[int64]string{
	1: "lost data (a larger --att-buffer-size may help)",
	2: "instructions that it could not match to code",
	3: "incomplete waves (the trace is cut short)",
}

func (r *store) noteWave(item record) {
	states, instructions := item.waveLists()
	if len(instructions) == 0 && len(states) < 3*stateSize { // as rocprofv3 has it
		return
	}
	for in := range slices.Chunk(instructions, instructionSize) {
		r.programs.use(record(in).pc(16))
	}
	r.waves = append(r.waves, capture.WaveRef{
		Unit:   event.Unit{Engine: r.file.engine, CU: event.NoUnit, SIMD: int(item[1]), Slot: int(item[2])},
		Begin:  item.i64(16),
		End:    item.i64(24),
		File:   filepath.Base(r.file.Name),
		Offset: r.size,
		Size:   int64(len(item)),
	})
}
