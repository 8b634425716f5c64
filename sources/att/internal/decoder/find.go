package decoder

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/sources/att/internal/rocm"
)

const libraryName = "librocprof-trace-decoder.so"

// ErrNotFound is within the error of Find if no library was given and none can be used. That error
// says how to get one, and is worded to follow a sentence about the trace.
var ErrNotFound = errors.New("it needs AMD's " + libraryName)

// Find returns the library: the one at given, a file or a folder, if that is not
// empty, and otherwise the first in the places where rocprofv3 looks.
func Find(given string) (string, error) {
	switch {
	case !canHost && given != "":
		return "", errors.New("--att-decoder works only on Linux")
	case !canHost:
		return "", fmt.Errorf("%w, which runs only on Linux; convert the ui_output directory that rocprofv3 wrote", ErrNotFound)
	case given != "":
		if path := libraryAt(given); path != "" {
			return filepath.Abs(path)
		}
		return "", fmt.Errorf("--att-decoder %s is neither %s nor a folder that holds it", given, libraryName)
	}
	places := slices.Concat(filepath.SplitList(os.Getenv("ROCPROF_ATT_LIBRARY_PATH")), filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")), rocm.Folders("lib"))
	for _, place := range places {
		if path := libraryAt(place); path != "" {
			return filepath.Abs(path)
		}
	}
	return "", fmt.Errorf("%w, which comes with ROCm 7.13 and later and is the package rocprof-trace-decoder before that "+
		"(source: github.com/ROCm/rocm-systems, projects/rocprof-trace-decoder); "+
		"install it in /opt/rocm/lib, or name it with --att-decoder or ROCPROF_ATT_LIBRARY_PATH", ErrNotFound)
}

// libraryAt returns place if that is a file, or else the library in that folder, or "". A runtime
// package may have only names with a version, such as librocprof-trace-decoder.so.0.1; the highest wins.
func libraryAt(place string) (path string) {
	if place == "" || isFile(place) {
		return place
	}
	if plain := filepath.Join(place, libraryName); isFile(plain) {
		return plain
	}
	var highest []int
	entries, _ := os.ReadDir(place) // if it cannot be listed, none is found
	for _, entry := range entries {
		candidate := filepath.Join(place, entry.Name())
		if version := versionOf(entry.Name()); slices.Compare(version, highest) > 0 && isFile(candidate) {
			path, highest = candidate, version
		}
	}
	return path
}

// versionOf returns the numbers after the library's name, or nil if this is another file's name.
func versionOf(name string) (version []int) {
	numbers, found := strings.CutPrefix(name, libraryName+".")
	if !found {
		return nil
	}
	for digits := range strings.SplitSeq(numbers, ".") {
		number, err := strconv.Atoi(digits)
		if err != nil {
			return nil
		}
		version = append(version, number)
	}
	return version
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
