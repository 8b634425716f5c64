package program

import (
	"bytes"
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/internal/lazy"
	"github.com/traceconvert/trace-convert/sources/att/internal/codeobject"
	"github.com/traceconvert/trace-convert/sources/att/internal/decoded"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// An Origin is what the names of a dispatch's raw files say about it. Any field may be empty.
type Origin struct {
	// Dir is the folder of the raw files.
	Dir string
	// Prefix begins the names of all the files of the process.
	Prefix          string
	Agent, Dispatch string
}

var (
	numberedName  = lazy.Regexp(`code_object_id_(\d{1,18})\.(?:out|hsaco|co)(?:\.gz|\.zst)?$`)
	objectName    = lazy.Regexp(`\.(?:out|hsaco|co|elf|o|so)(?:\.gz|\.zst)?$`)
	directoryName = lazy.Regexp(`agent_(\d+)_dispatch_(\d+)$`)
)

// search returns the files that may hold a dispatch's code, the likeliest first: those that
// the user gave, and then those beside the trace.
func search(env *input.Env, origin Origin) ([]*codeFile, error) {
	var given []*codeFile
	for argument := range strings.SplitSeq(env.Code, "\n") {
		if argument == "" {
			continue
		}
		files, err := origin.filesOf(env, argument)
		if err != nil {
			return nil, fmt.Errorf("--att-code %s: %w", argument, err)
		}
		for _, f := range files {
			f.argument = argument
		}
		given = append(given, files...)
	}
	return slices.Concat(surestFirst(given), surestFirst(origin.filesBeside())), nil
}

func surestFirst(files []*codeFile) []*codeFile {
	slices.SortStableFunc(files, func(a, b *codeFile) int { return cmp.Compare(a.certainty, b.certainty) })
	return files
}

// filesOf returns the files that one value of --att-code stands for.
func (o Origin) filesOf(env *input.Env, argument string) ([]*codeFile, error) {
	path, base, isPlaced, err := splitAddress(argument)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, fault.Cause(err)
	case info.IsDir() && isPlaced:
		return nil, errors.New("an address goes with one code object, not with a folder")
	case info.IsDir():
		return o.filesIn(path)
	case !info.Mode().IsRegular():
		return nil, errors.New("neither a plain file nor a folder")
	}
	f, err := input.Open(env, path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	isObject := bytes.HasPrefix(f.Head, []byte(elf.ELFMAG))
	if isObject {
		if err := codeobject.CheckHeader(f.Head); err != nil {
			return nil, err
		}
	}
	switch {
	case isObject && isPlaced:
		return []*codeFile{{path: path, base: base}}, nil
	case isObject:
		return []*codeFile{o.objectAt(path)}, nil
	case !bytes.HasPrefix(bytes.TrimSpace(f.Head), []byte("{")):
		return nil, errors.New("neither a code object (an ELF file) nor a " + decoded.CodeName)
	case isPlaced:
		return nil, errors.New("an address goes with a code object; a " + decoded.CodeName + " has its own")
	}
	file := o.listingAt(path)
	if file.listing, err = decoded.ReadCode(f); err != nil {
		return nil, fmt.Errorf("cannot be read as a %s: %w", decoded.CodeName, err)
	}
	// The listing of a dispatch that traced no wave is empty, and only its name tells it from other JSON.
	if len(file.listing.Rows) == 0 && !strings.HasPrefix(filepath.Base(path), decoded.CodeName) {
		return nil, errors.New("JSON that lists no instructions, as a " + decoded.CodeName + " would")
	}
	return []*codeFile{file}, nil
}

// splitAddress takes PATH@ADDRESS apart, unless a file has that whole name.
func splitAddress(argument string) (path string, address uint64, hasAddress bool, err error) {
	at := strings.LastIndexByte(argument, '@')
	if at < 0 || exists(argument) || !exists(argument[:at]) {
		return argument, 0, false, nil
	}
	address, err = strconv.ParseUint(argument[at+1:], 0, 64)
	if err != nil {
		return "", 0, false, fmt.Errorf("%q is not an address, such as 0x7f0000001000", argument[at+1:])
	}
	return argument[:at], address, true, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// filesIn returns the code in a folder that the user gave: its listing if it is a decoded
// directory, and otherwise its code objects and the listings of the directories in it.
func (o Origin) filesIn(dir string) ([]*codeFile, error) {
	if path := filepath.Join(dir, decoded.CodeName); exists(path) {
		return []*codeFile{o.listingAt(path)}, nil
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fault.Cause(err)
	}
	var objects, listings []*codeFile
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if listing := filepath.Join(path, decoded.CodeName); exists(listing) {
			listings = append(listings, o.listingAt(listing))
		} else if !entry.IsDir() && objectName().MatchString(entry.Name()) {
			objects = append(objects, o.objectAt(path))
		}
	}
	if len(objects)+len(listings) == 0 {
		return nil, errors.New("the folder holds no code object (*.out, *.hsaco, *.co) and no decoded directory")
	}
	// The dispatch's own listing has all that it ran.
	if own := slices.IndexFunc(listings, func(f *codeFile) bool { return f.certainty == ofThisRun }); own >= 0 {
		listings = listings[own : own+1]
	}
	return slices.Concat(objects, listings), nil
}

// filesBeside returns the code objects that rocprofv3 leaves with the raw files. As for RCV,
// a .hsaco with no number is object 0.
func (o Origin) filesBeside() (files []*codeFile) {
	entries, _ := os.ReadDir(o.Dir) // if it cannot be listed, none is found
	for _, entry := range entries {
		if name := entry.Name(); isNumbered(name) {
			files = append(files, o.objectAt(filepath.Join(o.Dir, name)))
		} else if strings.HasSuffix(name, ".hsaco") {
			files = append(files, &codeFile{path: filepath.Join(o.Dir, name), certainty: ofAnyRun})
		}
	}
	return files
}

// isNumbered spares the pattern most names, since every dispatch of a folder asks about all.
func isNumbered(name string) bool {
	return strings.Contains(name, "code_object_id_") && numberedName().MatchString(name)
}

func (o Origin) objectAt(path string) *codeFile {
	name := filepath.Base(path)
	m := numberedName().FindStringSubmatch(name)
	if m == nil {
		return &codeFile{path: path, certainty: unnumbered}
	}
	f := &codeFile{path: path}
	f.id, _ = strconv.ParseUint(m[1], 10, 64) // it has at most 18 digits
	if o.Prefix != "" && !strings.HasPrefix(name, o.Prefix+"_") {
		f.certainty = ofAnyRun
	}
	return f
}

func (o Origin) listingAt(path string) *codeFile {
	f := &codeFile{path: path, isListing: true, certainty: ofAnyRun}
	if m := directoryName().FindStringSubmatch(filepath.Dir(path)); m != nil && m[1] == o.Agent && m[2] == o.Dispatch {
		f.certainty = ofThisRun
	}
	return f
}

// decodedDirectory returns what rocprofv3 decoded the dispatch into, if that is nearby.
func (o Origin) decodedDirectory() (dir string, isFound bool) {
	for _, parent := range []string{o.Dir, filepath.Join(o.Dir, "..")} {
		dir = filepath.Join(parent, "ui_output_agent_"+o.Agent+"_dispatch_"+o.Dispatch)
		if o.Dir != "" && exists(filepath.Join(dir, decoded.CodeName)) {
			return dir, true
		}
	}
	return "", false
}
