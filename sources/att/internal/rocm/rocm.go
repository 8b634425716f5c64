// Package rocm knows where ROCm is usually installed.
package rocm

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/traceconvert/trace-convert/internal/human"
)

// Folders returns this subfolder of each likely installation, the best first.
func Folders(sub string) (folders []string) {
	for _, root := range append([]string{os.Getenv("ROCM_PATH"), "/opt/rocm"}, newestFirst("/opt/rocm-*")...) {
		if root != "" {
			folders = append(folders, filepath.Join(root, sub))
		}
	}
	return folders
}

// newestFirst returns the paths that match a valid pattern, with 7.13 before 7.2.
func newestFirst(pattern string) []string {
	paths, _ := filepath.Glob(pattern)
	slices.SortFunc(paths, func(a, b string) int { return human.CompareNaturally(b, a) })
	return paths
}
