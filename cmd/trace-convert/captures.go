package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/traceconvert/trace-convert/internal/lazy"
)

// captureName returns the folder for the profiler's own files, beside the output.
func captureName(output string) string {
	if info, err := os.Stat(output); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		output = filepath.Base(output) // a device
	}
	stem := strings.TrimSuffix(filepath.Clean(output), ".gz")
	return strings.TrimSuffix(stem, filepath.Ext(stem)) + ".capture"
}

// freeName returns name, or name with the lowest number that no file has.
func freeName(name string) string {
	free := name
	for n := 2; ; n++ {
		if _, err := os.Lstat(free); err != nil {
			return free
		}
		free = fmt.Sprint(name, "-", n)
	}
}

// numberedCapture matches the names that captureName and freeName make.
var numberedCapture = lazy.Regexp(`^(.+\.capture)(?:-([1-9][0-9]*))?$`)

// A captureFolder is one of app.capture, app.capture-2 and so on.
type captureFolder struct {
	path string
	// series is the absolute path without the number.
	series string
	number int
}

func parseCaptureFolder(path string) (captureFolder, bool) {
	match := numberedCapture().FindStringSubmatch(filepath.Base(path))
	if match == nil {
		return captureFolder{}, false
	}
	number, _ := strconv.Atoi(match[2]) // the first has none
	return captureFolder{path: path, series: filepath.Join(realPath(filepath.Dir(path)), match[1]), number: number}, true
}

// enclosingCapture returns the capture that a path names, or leads through.
func enclosingCapture(path string) (captureFolder, bool) {
	for path = filepath.Clean(path); path != filepath.Dir(path); path = filepath.Dir(path) {
		if folder, ok := parseCaptureFolder(path); ok {
			return folder, true
		}
	}
	return captureFolder{}, false
}

// recordedAt returns the time of the folder's oldest file, since an export may be added
// long after the run. It is zero if there is no file.
func (f captureFolder) recordedAt() (oldest time.Time) {
	_ = fs.WalkDir(os.DirFS(f.path), ".", func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return nil // reading the capture reports what is unreadable
		}
		if info, err := entry.Info(); err == nil && (oldest.IsZero() || info.ModTime().Before(oldest)) {
			oldest = info.ModTime()
		}
		return nil
	})
	return oldest
}

// newest returns the folder of f's series that was recorded last. The number only
// breaks a tie, as that of a deleted capture is used again.
func (f captureFolder) newest() captureFolder {
	newest, newestTime := f, f.recordedAt()
	entries, _ := os.ReadDir(filepath.Dir(f.path)) // a folder that cannot be listed shows no other
	for _, entry := range entries {
		other, ok := parseCaptureFolder(filepath.Join(filepath.Dir(f.path), entry.Name()))
		if !ok || other.series != f.series {
			continue
		}
		at := other.recordedAt()
		isLater := at.After(newestTime) || at.Equal(newestTime) && other.number > newest.number
		if isLater && !at.IsZero() {
			newest, newestTime = other, at
		}
	}
	return newest
}

// newerCaptureWarnings returns a warning for each series of captures whose newest is not among the inputs.
func newerCaptureWarnings(inputs []string) (warnings []string) {
	var read []captureFolder
	for _, input := range inputs {
		if folder, ok := enclosingCapture(input); ok && exists(input) {
			read = append(read, folder)
		}
	}
	seen := map[string]bool{}
	for _, folder := range read {
		if seen[folder.series] {
			continue
		}
		seen[folder.series] = true
		newest := folder.newest()
		isNewest := func(f captureFolder) bool { return f.series == newest.series && f.number == newest.number }
		if !slices.ContainsFunc(read, isNewest) {
			warnings = append(warnings, fmt.Sprintf("warning: %s is not the latest capture; %s beside it is newer", folder.path, newest.path))
		}
	}
	return warnings
}

// warnOfNewerCaptures keeps a user who has recorded again from reading the earlier run unawares.
func warnOfNewerCaptures(c *cli.Context, inputs []string) {
	if c.Bool("quiet") {
		return
	}
	for _, warning := range newerCaptureWarnings(inputs) {
		printLine(warning)
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
