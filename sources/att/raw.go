package att

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/sources/att/internal/decoder"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

var rawName = regexp.MustCompile(`^(?:(.*)_)?(\d+)_shader_engine_(\d{1,4})_(\d+)\.att$`)

// A rawSet is the raw files of one dispatch, one for each shader engine.
type rawSet struct {
	// Name is that of the only file, or else one that stands for them all.
	Name   string
	prefix string
	files  []engineFile
}

// groupRaw sorts the raw files of one folder into dispatches.
func groupRaw(paths []string) (sets []*rawSet) {
	byName := map[string]*rawSet{}
	for _, path := range paths {
		name, prefix, engine := path, "", 0
		if m := rawName.FindStringSubmatch(filepath.Base(path)); m != nil {
			prefix, name = m[1], filepath.Join(filepath.Dir(path), strings.TrimPrefix(m[1]+"_agent_"+m[2]+"_dispatch_"+m[4], "_"))
			engine, _ = strconv.Atoi(m[3])
		}
		set := byName[name]
		if set == nil {
			set = &rawSet{Name: path, prefix: prefix}
			byName[name], sets = set, append(sets, set)
		} else {
			set.Name = name
		}
		set.files = append(set.files, engineFile{engine, path})
	}
	return sets
}

// read decodes the set with the user's decoder library.
func (set *rawSet) read(env *input.Env, rec *event.Recorder) error {
	library, err := decoder.Find(env.Decoder)
	if err != nil {
		return err
	}
	rec.BeginInput(event.Input{Path: set.Name, Format: "raw thread trace"})
	r := &raw{rec: rec, programs: newPrograms(env.Context, rec.Input, filepath.Dir(set.Name), set.prefix)}
	r.capture = capture{store: r, tables: &event.ThreadTrace{Generation: 9, Realtime: map[int][][2]int64{}}}
	if r.spool, err = os.CreateTemp(env.TempDir, "trace-convert-att-*"); err != nil {
		return fault.Temporary(env.TempDir, err)
	}
	defer r.spool.Close()
	if err := os.Remove(r.spool.Name()); err != nil {
		return fault.Temporary(env.TempDir, err)
	}
	r.tempDir = env.TempDir
	for _, file := range set.files {
		if err := r.decode(env, library, file); err != nil {
			return err
		}
	}
	r.tables.Family = familyOf(r.tables.Generation)
	r.programs.list(rec.Trace, r.tables)
	return r.emit(env, rec)
}

// raw is the store of a rawSet. The decoder's records wait in a temporary file,
// because the listing is known only once they have all come.
type raw struct {
	capture
	rec      *event.Recorder
	programs *programs
	tempDir  string
	spool    *os.File
	size     int64
	batches  []batch
	file     engineFile // being decoded
}

// A batch is records of one kind in the spool.
type batch struct {
	kind, engine        int
	offset, count, size int64
}

func (r *raw) decode(env *input.Env, library string, file engineFile) error {
	r.file, r.rec.Input.Files = file, append(r.rec.Input.Files, file.name)
	if info, err := os.Stat(file.name); err == nil && info.Size() == 0 {
		return nil // a shader engine that ran nothing
	}
	f, err := os.Open(file.name)
	if err != nil {
		return fault.In(file.name, fault.Cause(err))
	}
	defer f.Close()
	err = decoder.Run(env.Context, library, f, r)
	return fault.In(file.name, (&input.File{Env: env, Name: file.name}).Broken(r.rec.Input, err))
}

// Disassemble implements decoder.Client.
func (r *raw) Disassemble(codeObject, address uint64) (string, int) {
	if in := r.programs.at(pc{codeObject, address}); in != nil {
		return in.Text, in.Size
	}
	return "", 0
}

// Records implements decoder.Client.
func (r *raw) Records(kind int, count uint64, data []byte) error {
	if kind == generationKind {
		r.tables.Generation = int(count)
		return nil
	}
	b := batch{kind, r.file.engine, r.size, int64(count), int64(len(data))}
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
	r.size, r.batches = r.size+b.size, append(r.batches, b)
	return nil
}

// note takes from a record what the tables need.
func (r *raw) note(kind int, item record) {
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
		r.rec.Input.Flaw(fmt.Sprintf("%s, in which the decoder reports %s", filepath.Base(r.file.name), notice))
	}
}

var notices = map[int64]string{
	1: "lost data (a larger --att-buffer-size may help)",
	2: "instructions that it could not match to code",
	3: "incomplete waves (the trace is cut short)",
}

func (r *raw) noteWave(item record) {
	states, instructions := item.waveLists()
	if len(instructions) == 0 && len(states) < 3*stateSize { // as rocprofv3 has it
		return
	}
	for in := range slices.Chunk(instructions, instructionSize) {
		r.programs.use(record(in).pc(16))
	}
	unit := event.Unit{Engine: r.file.engine, CU: event.NoUnit, SIMD: int(item[1]), Slot: int(item[2])}
	r.waves = append(r.waves, waveRef{unit, item.i64(16), item.i64(24), filepath.Base(r.file.name), r.size, int64(len(item))})
}
