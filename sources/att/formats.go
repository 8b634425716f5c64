package att

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/sources/internal/format"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// Formats are what this package reads. Programs reach them through sources.Open.
var Formats = format.ThreadTraces{Decoded: decodedProfile, IsRaw: isRaw, Raw: rawProfiles, Refuse: refuseCodeObject}

// manifestName is the file by which a decoded directory is known.
const manifestName = "filenames.json"

func decodedProfile(_ *input.Env, dir string) *format.Profile {
	if filepath.Base(dir) == manifestName {
		dir = filepath.Dir(dir)
	}
	if info, err := os.Lstat(filepath.Join(dir, manifestName)); err != nil || info.IsDir() {
		return nil
	}
	p := &format.Profile{Name: dir, Fidelity: format.Complete, IsThreadTrace: true}
	p.Read = func(env *input.Env, rec *event.Recorder) error { return readDirectory(env, dir, rec) }
	for _, folder := range []string{dir, filepath.Dir(dir)} {
		if _, err := os.Lstat(filepath.Join(folder, dialect.FileList)); err == nil {
			p.Fidelity = format.Derived
		}
	}
	return p
}

// isRaw goes by the name, since only some GPUs' raw files have a signature.
func isRaw(path string) bool { return strings.HasSuffix(path, ".att") }

func rawProfiles(_ *input.Env, paths []string) (list []*format.Profile) {
	for _, set := range groupRaw(paths) {
		read := func(env *input.Env, rec *event.Recorder) error { return set.read(env, rec) }
		list = append(list, &format.Profile{Name: set.Name, Read: read, Fidelity: format.Packed, IsThreadTrace: true})
	}
	return list
}

func refuseCodeObject(head []byte) error {
	const machine = 18
	if bytes.HasPrefix(head, []byte(elf.ELFMAG)) && len(head) > machine+1 && elf.Machine(binary.LittleEndian.Uint16(head[machine:])) == elf.EM_AMDGPU {
		return errors.New("an AMD code object, which holds no trace; give the folder that has it and the .att files")
	}
	return nil
}
