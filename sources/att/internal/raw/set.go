package raw

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/internal/lazy"
	"github.com/traceconvert/trace-convert/sources/att/internal/program"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// A Set is the raw files of one dispatch, one for each shader engine.
type Set struct {
	// Name is that of the dispatch, in its folder. A lone file keeps its own name, unless
	// that tells its dispatch and others are beside it.
	Name          string
	isAmongOthers bool
	origin        program.Origin
	files         []engineFile // by engine
}

// A Member is a raw file that has been found.
type Member struct {
	Name string
	// Dir is its folder, or empty for a stream.
	Dir string
	// File is nil if it is empty, or if Err says why it cannot be opened.
	File *input.File
	Err  error
}

// An engineFile has the trace of one shader engine.
type engineFile struct {
	Member
	engine int
}

// The names that tell a file's shader engine: rocprofv3's with any ending, and others such as run_se1.att.
var (
	usualName = lazy.Regexp(`^(?:(.*)_)?(\d+)_shader_engine_(\d{1,4})_(\d+)(?:\.[\w.]*)?$`)
	otherName = lazy.Regexp(`(?i)^((?:.*[_.-])?(?:se|engine)[_-]?)(\d{1,4})([_.-].*)?$`)
)

// Group sorts the raw files of one folder into dispatches. Nothing in a file says which
// dispatch it is of, so one whose name has no shader engine is a set of its own.
func Group(members []Member) (sets []*Set) {
	byName := map[string]*Set{}
	for _, member := range members {
		name, engine, origin := parseName(filepath.Base(member.Name))
		name = filepath.Join(filepath.Dir(member.Name), name)
		origin.Dir = member.Dir
		set := byName[name]
		if set == nil {
			set = &Set{Name: member.Name, origin: origin}
			byName[name] = set
			sets = append(sets, set)
		} else {
			set.Name = name
		}
		set.files = append(set.files, engineFile{Member: member, engine: engine})
	}
	for name, set := range byName {
		set.isAmongOthers = len(sets) > 1
		if set.isAmongOthers && set.origin.Dispatch != "" {
			set.Name = name
		}
		slices.SortStableFunc(set.files, func(a, b engineFile) int { return cmp.Compare(a.engine, b.engine) })
	}
	return sets
}

// Dispatch returns the agent and the dispatch as a decoded directory's name ends, or "" if the
// names of the files do not tell them.
func (set *Set) Dispatch() string {
	if set.origin.Dispatch == "" {
		return ""
	}
	return "agent_" + set.origin.Agent + "_dispatch_" + set.origin.Dispatch
}

// Paths returns the names of the files.
func (set *Set) Paths() (paths []string) {
	for _, file := range set.files {
		paths = append(paths, file.Name)
	}
	return paths
}

// FaultsIfEmpty returns a fault for each file if all of them are empty, and otherwise nil.
func (set *Set) FaultsIfEmpty() (faults []error) {
	for _, file := range set.files {
		if !file.isEmpty() {
			return nil
		}
		faults = append(faults, fault.In(file.Name, errEmpty))
	}
	return faults
}

// parseName returns the name of a file's set, and what else its own name says.
func parseName(name string) (setName string, engine int, origin program.Origin) {
	if m := usualName().FindStringSubmatch(name); m != nil {
		origin = program.Origin{Prefix: m[1], Agent: m[2], Dispatch: m[4]}
		engine, _ = strconv.Atoi(m[3]) // it has at most four digits
		return strings.TrimPrefix(origin.Prefix+"_agent_"+origin.Agent+"_dispatch_"+origin.Dispatch, "_"), engine, origin
	}
	if m := otherName().FindStringSubmatch(input.WithoutCompression(name)); m != nil {
		engine, _ = strconv.Atoi(m[2]) // as above
		return m[1] + "N" + m[3], engine, origin
	}
	return name, 0, origin
}
