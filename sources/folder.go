package sources

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/sources/internal/archive"
	"github.com/traceconvert/trace-convert/sources/internal/format"
)

// findInFolder searches a profiler's output for profiles, and chooses among them.
func (s *source) findInFolder(dir string) error {
	search := newFolderSearch(s, dir)
	listing, err := search.list(dir)
	if err != nil {
		return err
	}
	if err := search.members(listing); err != nil {
		return err
	}
	return search.finish()
}

// findInIndex is findInFolder for the files that an index lists.
func (s *source) findInIndex(form format.Index, index *format.Entry) error {
	search := newFolderSearch(s, filepath.Dir(index.Path))
	if err := search.readIndex(form, index); err != nil {
		return err
	}
	return search.finish()
}

// A folderSearch is a walk through a folder and those below it. It follows links to
// files but not to folders, and passes over hidden names.
type folderSearch struct {
	*source
	root  string
	found []*format.Profile
	// listed are the paths that indexes name, which are examined last.
	listed       []string
	examined     map[string]bool // by absolute path
	unknownFiles *unknownFiles
	// archives are the paths of those that were found. The search does not look inside them.
	archives []string
}

func newFolderSearch(s *source, root string) *folderSearch {
	return &folderSearch{source: s, root: root, examined: map[string]bool{}, unknownFiles: newUnknownFiles()}
}

// finish examines the listed files, and chooses among all that was found.
func (s *folderSearch) finish() error {
	for _, path := range s.listed {
		s.unknownFiles.expect(path)
	}
	if err := s.members(slices.DeleteFunc(slices.Clone(s.listed), isFolder)); err != nil {
		return err
	}
	s.unreadable = append(s.unreadable, s.unknownFiles.faults()...)
	if s.archive != nil && len(s.archives) > 0 {
		s.notef("passing over archives within the archive; unpack it to read them: %s", format.ListNames(s.archives))
	}
	if s.archive == nil && len(s.archives) > 0 {
		s.notef("%s: an archive in a folder is not opened; name it to read it: %s", s.root, s.listWithinRoot(s.archives))
	}
	switch {
	case len(s.found) > 0:
		return s.choose(s.root, s.found)
	case len(s.unreadable) > 0:
		return s.unreadable[0]
	case s.from != "":
		return fmt.Errorf("the folder holds no profile in the format %s", s.from)
	}
	return s.explainNoProfile()
}

func (s *folderSearch) listWithinRoot(paths []string) string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = nameWithin(s.root, path)
	}
	return format.ListNames(names)
}

// members finds the profiles at some paths and below them: first those that are one entry
// each, and then those of each grouped format.
func (s *folderSearch) members(paths []string) error {
	groups := make([][]*format.Entry, len(formats))
	for _, path := range paths {
		if s.examined[absolute(path)] {
			continue
		}
		s.examined[absolute(path)] = true
		e := format.Member(s.env, path)
		index, ok := s.recogniseMember(e)
		var err error
		switch {
		case !ok:
			err = s.unrecognised(e)
		case !s.wants(formats[index]):
			e.Close()
		case formats[index].Traits().IsGrouped:
			groups[index] = append(groups[index], e)
		default:
			err = s.add(formats[index], e)
		}
		if err := s.tolerate(err); err != nil {
			return err
		}
	}
	for index, entries := range groups {
		if len(entries) == 0 {
			continue
		}
		if err := s.tolerate(s.add(formats[index], entries...)); err != nil {
			return err
		}
	}
	return nil
}

// recogniseMember is recognise, but puts an archive in no format: the text of its first
// member would pass for that of the whole file.
func (s *folderSearch) recogniseMember(e *format.Entry) (index int, ok bool) {
	if archive.Is(e.File()) {
		s.archives = append(s.archives, e.Path)
		return 0, false
	}
	return recognise(e)
}

// tolerate counts a member's fault as a loss. It returns what must end the search.
func (s *folderSearch) tolerate(err error) error {
	if fatal := cmp.Or(context.Cause(s.env.Context), s.fatal(err)); fatal != nil {
		return fatal
	}
	if err != nil {
		s.unreadable = append(s.unreadable, err)
	}
	return nil
}

// add takes the profiles in entries of one format.
func (s *folderSearch) add(form format.Format, entries ...*format.Entry) error {
	if index, isIndex := form.(format.Index); isIndex {
		return s.readIndex(index, entries[0])
	}
	profiles, err := s.profilesOf(form, entries...)
	for _, p := range profiles {
		if p.Read == nil && p.Refusal == nil {
			s.unreadable = append(s.unreadable, p.Unreadable...)
			continue
		}
		s.found = append(s.found, p)
		if p.Fidelity > format.Derived && !form.Traits().IsGrouped {
			s.unknownFiles.addReadable(p.Name)
		}
	}
	return err
}

// readIndex notes the files that an index lists.
func (s *folderSearch) readIndex(form format.Index, index *format.Entry) error {
	defer index.Close()
	paths, err := form.List(index)
	listed := len(paths)
	paths = slices.DeleteFunc(paths, func(path string) bool { return !index.MayName(path) })
	if len(paths) < listed {
		err = fmt.Errorf("it lists %s outside the archive, where nothing is read", human.Plural(int64(listed-len(paths)), "path"))
	}
	parent := filepath.Dir(withoutLinks(filepath.Dir(index.Path)))
	var outside []string
	for _, path := range paths {
		if !filepath.IsLocal(nameWithin(parent, withoutLinks(path))) {
			outside = append(outside, withoutLinks(path))
		}
	}
	if len(outside) > 0 {
		s.notef("%s lists files outside %s: %s", index.Name, parent, format.ListNames(outside))
	}
	s.listed = append(s.listed, paths...)
	return fault.In(index.Name, err)
}

// unrecognised searches an entry that is in no format, if it is a folder.
func (s *folderSearch) unrecognised(e *format.Entry) error {
	if e.IsDir() {
		listing, err := s.list(e.Path)
		if err != nil {
			return err
		}
		return s.members(listing)
	}
	defer e.Close()
	if e.Err() == nil {
		s.unknownFiles.addUnknown(e)
	}
	return fault.In(e.Name, e.Err())
}

// list returns the paths that are to be examined in a folder, in order.
func (s *folderSearch) list(dir string) (paths []string, err error) {
	listing, err := os.ReadDir(dir)
	if err != nil {
		return nil, fault.In(dir, fault.Cause(err))
	}
	listing = s.latestRun(dir, listing)
	slices.SortStableFunc(listing, func(a, b os.DirEntry) int { return human.CompareNaturally(a.Name(), b.Name()) })
	for _, item := range listing {
		path := filepath.Join(dir, item.Name())
		isLinkToFolder := item.Type() == fs.ModeSymlink && isFolder(path)
		if !strings.HasPrefix(item.Name(), ".") && !isLinkToFolder {
			paths = append(paths, path)
		}
	}
	return paths, nil
}
