package sources

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/sources/internal/format"

	"github.com/traceconvert/trace-convert/internal/fault"
)

// stemOf returns what the names of a profile's forms have in common: "1234" for
// 1234_results.db, rocpd-1234.db and perfetto-trace-1234.proto.
func stemOf(path string) string {
	name := strings.TrimSuffix(strings.TrimSuffix(filepath.Base(path), ".gz"), ".zst")
	name = strings.TrimSuffix(strings.TrimSuffix(name, filepath.Ext(name)), "_results")
	return strings.TrimPrefix(strings.TrimPrefix(name, "rocpd-"), "perfetto-trace-")
}

func folderOf(p *format.Profile) string { return filepath.Dir(p.Files[0].Name) }

// replaces reports whether p holds what other does, so that other need not be read.
func replaces(p, other *format.Profile) bool {
	switch {
	case p.Refusal != nil || p == other:
		return false
	case other.Refusal != nil:
		return true
	case other.Fidelity == format.Derived:
		return p.Fidelity > format.Derived
	case p.IsThreadTrace || other.IsThreadTrace:
		return false
	case other.Stem == "merged": // AMD's tools put the ranks together under this name
		return p.Stem != "merged" && p.Fidelity > format.Derived
	case p.Fidelity <= other.Fidelity || folderOf(p) != folderOf(other) || p.Stem == "merged":
		return false
	case p.PID != 0 && other.PID != 0:
		return p.PID == other.PID
	}
	return p.Stem == other.Stem || p.PID != 0 && other.Stem == strconv.FormatInt(p.PID, 10)
}

// choose keeps one form of each process, and notes what it chose.
func (s *source) choose(dir string, found []*format.Profile) error {
	if len(found) == 0 {
		return errors.New("the folder holds no profile in any format that trace-convert reads")
	}
	var read, repeats, ours []string
	for _, p := range found {
		name, _ := filepath.Rel(dir, p.Name)
		switch replaced := slices.ContainsFunc(found, func(better *format.Profile) bool { return replaces(better, p) }); {
		case !replaced && p.Refusal != nil:
			return fault.In(p.Name, p.Refusal)
		case !replaced:
			s.profiles, read = append(s.profiles, p), append(read, name)
		case p.Refusal != nil:
			s.notes = append(s.notes, fmt.Sprintf("%s: passing over %s: %v", dir, name, p.Refusal))
		case p.Fidelity == format.Derived:
			ours = append(ours, name)
		default:
			repeats = append(repeats, name)
		}
	}
	note := dir + ": reading " + listOf(read)
	if len(repeats) > 0 {
		note += "; the same processes are in " + listOf(repeats)
	}
	if len(ours) > 0 {
		note += "; passing over our own " + listOf(ours)
	}
	s.notes = append(s.notes, note)
	return nil
}

func listOf(names []string) string {
	const most = 8
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most-1], ", "), len(names)-most+1)
	}
	return strings.Join(names, ", ")
}

// preferThreadTraces keeps, of a folder that has thread traces, only their best form.
// A timeline beside them counts nanoseconds, so it is passed over too.
func (s *source) preferThreadTraces(dir string, found []*format.Profile) []*format.Profile {
	best := format.Derived
	for _, p := range found {
		if p.IsThreadTrace {
			best = max(best, p.Fidelity)
		}
	}
	var others []string
	found = slices.DeleteFunc(found, func(p *format.Profile) bool {
		passed := min(best, p.Fidelity) > format.Derived && (!p.IsThreadTrace || p.Fidelity < best)
		if name, _ := filepath.Rel(dir, p.Name); passed {
			others = append(others, name)
		}
		return passed
	})
	if len(others) > 0 {
		s.notes = append(s.notes, fmt.Sprintf("%s: passing over %s beside the thread trace; name a file to read it", dir, listOf(others)))
	}
	return found
}
