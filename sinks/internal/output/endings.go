package output

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// otherPackings are the endings of compressed files and archives that we do not write.
var otherPackings = []string{".zst", ".zstd", ".xz", ".bz2", ".lz4", ".lzma", ".br", ".z", ".gzip", ".zip", ".7z", ".tar", ".tgz"}

// TrimSeparators returns a path without the separators that a shell's completion puts after a folder.
func TrimSeparators(path string) string {
	return strings.TrimRightFunc(path, func(r rune) bool { return r == '/' || r == filepath.Separator })
}

func endingOf(path string) string { return strings.ToLower(filepath.Ext(TrimSeparators(path))) }

// NamesGzip reports whether a path ends in .gz.
func NamesGzip(path string) bool { return endingOf(path) == ".gz" }

// CheckPacking refuses a path whose ending promises a compression or an archive other than gzip.
func CheckPacking(path string) error {
	ending := endingOf(path)
	if NamesGzip(path) {
		ending = endingOf(strings.TrimSuffix(strings.ToLower(path), ".gz"))
	}
	if ending == ".gz" || slices.Contains(otherPackings, ending) {
		return fmt.Errorf("outputs are not packed as %s; a single .gz compresses a file", ending)
	}
	return nil
}
