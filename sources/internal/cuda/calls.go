package cuda

import (
	"strings"

	"github.com/traceconvert/trace-convert/sources/internal/gpu"
)

// PlainCallName drops what CUDA appends to a call's name: cudaMemcpy_ptds_v7000 is cudaMemcpy.
func PlainCallName(name string) string {
	for {
		i := strings.LastIndexByte(name, '_')
		suffix := name[i+1:]
		isVersion := len(suffix) > 1 && suffix[0] == 'v' && strings.Trim(suffix[1:], "0123456789") == ""
		if i <= 0 || !isVersion && suffix != "ptsz" && suffix != "ptds" {
			return name
		}
		name = name[:i]
	}
}

// LibraryOfCall returns the domain of a call of which only the name is known.
func LibraryOfCall(name string) string {
	if strings.HasPrefix(name, "cu") && !strings.HasPrefix(name, "cuda") {
		return gpu.Driver
	}
	return gpu.Runtime
}
