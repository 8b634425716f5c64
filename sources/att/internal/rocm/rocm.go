// Package rocm knows where ROCm is usually installed.
package rocm

import (
	"os"
	"path/filepath"
	"slices"
)

// Folders returns this subfolder of each likely installation, the best first.
func Folders(sub string) (folders []string) {
	versions, _ := filepath.Glob("/opt/rocm-*") // the pattern is valid
	slices.Reverse(versions)
	for _, root := range append([]string{os.Getenv("ROCM_PATH"), "/opt/rocm"}, versions...) {
		if root != "" {
			folders = append(folders, filepath.Join(root, sub))
		}
	}
	return folders
}
