package sources

import (
	"errors"
	"fmt"
	"os"

	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/sources/internal/archive"
	"github.com/traceconvert/trace-convert/sources/internal/format"
)

// explainNoProfile returns the error for a search that found no profile. It tells of the
// archives, or else the summaries, or else the other known files that the search passed over.
func (s *folderSearch) explainNoProfile() error {
	place := "the folder"
	if s.archive != nil {
		if len(s.archives) > 0 {
			return fault.In(s.archives[0], archive.ErrNested)
		}
		place = "the archive"
	}
	noProfile := place + " holds no profile in any format that trace-convert reads"
	if len(s.archives) > 0 {
		return fmt.Errorf("%s; an archive is read only if it is named: %s", noProfile, format.ListNames(s.archives))
	}
	var summaries []string
	for _, e := range s.entries { // a grouped format may have taken a summary, and made no profile of it
		if s.formatIfNamed(e.Path).Fidelity == format.Summary {
			summaries = append(summaries, e.Path)
		}
	}
	var known []unknownFile
	for _, f := range s.unknownFiles.list {
		form := s.formatIfNamed(f.path)
		switch {
		case form.Fidelity == format.Summary:
			summaries = append(summaries, f.path)
		case form.Refusal != nil:
			known = append(known, unknownFile{path: f.path, reason: form.Refusal})
		case !errors.Is(f.reason, errUnknownFile) && !errors.Is(f.reason, errUnknownDatabase):
			known = append(known, f)
		}
	}
	if len(summaries) > 0 {
		return fmt.Errorf("%s holds no trace, only summaries, which stats, info and diff read if they are named: %s", place, format.ListNames(summaries))
	}
	if len(known) == 0 {
		return errors.New(noProfile)
	}
	if len(known) > 1 {
		noProfile += ", but " + human.Plural(int64(len(known)), "file") + " that it knows and does not read"
	}
	return fmt.Errorf("%s; %s: %w", noProfile, nameWithin(s.root, known[0].path), known[0].reason)
}

// formatIfNamed returns the format that a small file would be in if the user named it, or the
// zero format. A large one is not tried, since a named file is searched to its end.
func (s *folderSearch) formatIfNamed(path string) format.File {
	const largest = 4 << 20
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return format.File{}
	}
	e := format.Named(s.env, path)
	defer e.Close()
	index, ok := recognise(e)
	if !ok {
		return format.File{}
	}
	form, _ := formats[index].(format.File)
	return form
}
