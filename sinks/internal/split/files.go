package split

import (
	"fmt"
	"os"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/sinks/internal/output"
)

// maxPieces stops a slip such as 1us for 1s before it fills a folder.
const maxPieces = 10_000

// lastPaddedPiece is the last number with three digits. Scripts depend on names such as out-001, so they never get more zeros.
const lastPaddedPiece = 999

// numberedFiles are the outputs of the pieces.
type numberedFiles struct {
	fileGroup
	path   string
	create func(path string) (convert.Sink, error)
	// remedy is what to give in place of a value of --split that makes too many pieces.
	remedy string
}

func (f *numberedFiles) nameOf(n int) string {
	stem, ending := cutEnding(output.TrimSeparators(f.path))
	return fmt.Sprintf("%s-%03d%s", stem, n, ending)
}

// add creates the next file.
func (f *numberedFiles) add() error {
	if len(f.files) == maxPieces {
		return fmt.Errorf("%w: --split would make over %s pieces; give %s", convert.ErrSelection, human.Count(maxPieces), f.remedy)
	}
	file, err := f.create(f.nameOf(len(f.files) + 1))
	if err != nil {
		return err
	}
	f.files = append(f.files, file)
	return f.guardCurrent()
}

// discardCurrent undoes add.
func (f *numberedFiles) discardCurrent() error {
	file := f.current()
	f.files = f.files[:len(f.files)-1]
	return file.Close()
}

// Guard passes a check of paths on to each file. It comes before Begin.
func (f *numberedFiles) Guard(check func(path string) error) error {
	f.check = check
	return f.guardCurrent()
}

// addNotes tells of the arrows that no piece draws, of names that sort wrongly, and of files that could be taken for pieces.
func (f *numberedFiles) addNotes(t *event.Trace, lostArrows int64) {
	if lostArrows > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("the pieces lack %s from one piece to another; GPU operations still state their launch delay", human.Plural(lostArrows, "arrow")))
	}
	if len(f.files) > lastPaddedPiece {
		t.Notes = append(t.Notes, fmt.Sprintf("%s and later pieces have more digits, so sort them by number, as ls -v does", f.nameOf(lastPaddedPiece+1)))
	}
	if next := f.nameOf(len(f.files) + 1); exists(next) {
		t.Warnings = append(t.Warnings, next+" and any later pieces are left from an earlier conversion")
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
