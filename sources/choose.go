package sources

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/internal/fault"
)

// stemOf returns what the names of a profile's forms have in common: "1234" for
// 1234_results.db, rocpd-1234.db and perfetto-trace-1234.proto.
func stemOf(path string) string {
	name := strings.TrimSuffix(strings.TrimSuffix(filepath.Base(path), ".gz"), ".zst")
	name = strings.TrimSuffix(strings.TrimSuffix(name, filepath.Ext(name)), "_results")
	return strings.TrimPrefix(strings.TrimPrefix(name, "rocpd-"), "perfetto-trace-")
}

func (p *profile) dir() string { return filepath.Dir(p.files[0].Name) }

// replaces reports whether p holds what other does, so that other need not be read.
func (p *profile) replaces(other *profile) bool {
	switch {
	case p.refusal != nil || p == other:
		return false
	case other.refusal != nil:
		return true
	case other.fidelity == derived:
		return p.fidelity > derived
	case p.threadTrace != noThreadTrace || other.threadTrace != noThreadTrace:
		return false
	case other.stem == "merged": // AMD's tools put the ranks together under this name
		return p.stem != "merged" && p.fidelity > derived
	case p.fidelity <= other.fidelity || p.dir() != other.dir() || p.stem == "merged":
		return false
	case p.pid != 0 && other.pid != 0:
		return p.pid == other.pid
	}
	return p.stem == other.stem || p.pid != 0 && other.stem == strconv.FormatInt(p.pid, 10)
}

// choose keeps one form of each process, and notes what it chose.
func (s *source) choose(dir string, found []*profile) error {
	if len(found) == 0 {
		return errors.New("the folder holds no profile in any format that trace-convert reads")
	}
	var read, repeats, ours []string
	for _, p := range found {
		name, _ := filepath.Rel(dir, p.name)
		switch replaced := slices.ContainsFunc(found, func(better *profile) bool { return better.replaces(p) }); {
		case !replaced && p.refusal != nil:
			return fault.In(p.name, p.refusal)
		case !replaced:
			s.profiles, read = append(s.profiles, p), append(read, name)
		case p.refusal != nil:
			s.notes = append(s.notes, fmt.Sprintf("%s: passing over %s: %v", dir, name, p.refusal))
		case p.fidelity == derived:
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
