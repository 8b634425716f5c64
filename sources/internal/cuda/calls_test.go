package cuda

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/traceconvert/trace-convert/sources/internal/gpu"
)

func TestNamesOfCalls(t *testing.T) {
	for name, want := range map[string]struct{ plain, library string }{
		"cudaMemcpy_ptds_v7000": {plain: "cudaMemcpy", library: gpu.Runtime},
		"cuMemAlloc_v2":         {plain: "cuMemAlloc", library: gpu.Driver},
		"cuLaunchKernel_ptsz":   {plain: "cuLaunchKernel", library: gpu.Driver},
		"hipLaunch_variant":     {plain: "hipLaunch_variant", library: gpu.Runtime},
	} {
		assert.Equal(t, want.plain, PlainCallName(name))
		assert.Equal(t, want.library, LibraryOfCall(name), name)
	}
}
