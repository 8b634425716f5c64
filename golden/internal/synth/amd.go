package synth

import (
	"bufio"
	"cmp"
	"fmt"
	"iter"
	"os"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// What the three forms of rocprofv3's output share. The machine has one CPU, which is
// agent 0, and GPU n is agent n+1.

const (
	fillKernel  = "__amd_rocclr_fillBufferAligned"
	counterName = "SQ_WAVES"
	firstHandle = 37900
	hostname    = "synthetic-host"
)

// amdRecords returns a run as rocprofv3 sees it: HIP's calls, demangled kernels, memsets
// that run as kernels, no waits, and an id for each range.
func amdRecords(run Run) iter.Seq[Record] {
	return func(yield func(Record) bool) {
		names, rangeID := map[string]string{}, int64(1<<32)
		for r := range run.Records {
			switch r.Type {
			case Wait:
				continue
			case Memset:
				r.Type, r.Name, r.Grid, r.Block = Kernel, fillKernel, [3]int64{64, 1, 1}, [3]int64{256, 1, 1}
			case Call, Kernel:
				if names[r.Name] == "" {
					names[r.Name] = demangle.Filter(strings.Replace(r.Name, "cuda", "hip", 1))
				}
				r.Name = names[r.Name]
			case Range, Mark, Allocation:
				rangeID++
				r.Correlation = cmp.Or(r.Correlation, rangeID)
			}
			if !yield(r) {
				return
			}
		}
	}
}

func (r *Record) agent() int64 { return r.Device + 1 }
func (r *Record) queue() int64 { return 1 + 4*r.Device + r.Stream%2 }

// items returns the grid in work-items.
func (r *Record) items() [3]int64 {
	return [3]int64{r.Grid[0] * r.Block[0], r.Grid[1] * r.Block[1], r.Grid[2] * r.Block[2]}
}

// amdKind returns the kind and the operation of a record.
func (r *Record) amdKind() (kind, operation string) {
	switch {
	case r.Type == Kernel:
		return "KERNEL_DISPATCH", "KERNEL_DISPATCH_COMPLETE"
	case r.Type == Copy:
		return "MEMORY_COPY", "MEMORY_COPY_" + map[int64]string{HostToDevice: "HOST_TO_DEVICE", DeviceToHost: "DEVICE_TO_HOST", DeviceToDevice: "DEVICE_TO_DEVICE"}[r.Direction]
	case r.Type == Range:
		return "MARKER_CORE_RANGE_API", "roctxThreadRangeA"
	case r.Type == Mark:
		return "MARKER_CORE_RANGE_API", "roctxMarkA"
	case r.Type == Allocation && r.Bytes == 0:
		return "MEMORY_ALLOCATION", "MEMORY_ALLOCATION_FREE"
	case r.Type == Allocation:
		return "MEMORY_ALLOCATION", "MEMORY_ALLOCATION_ALLOCATE"
	case strings.HasPrefix(r.Name, "hsa_"):
		return "HSA_CORE_API", r.Name
	}
	return "HIP_RUNTIME_API_EXT", r.Name
}

// A numbering gives names numbers, from 0, as they come.
type numbering struct {
	names []string
	ids   map[string]int64
}

func (n *numbering) id(name string) int64 {
	id, known := n.ids[name]
	if !known {
		if n.ids == nil {
			n.ids = map[string]int64{}
		}
		id = int64(len(n.names))
		n.ids[name], n.names = id, append(n.names, name)
	}
	return id
}

// A textFile keeps its first error.
type textFile struct {
	*bufio.Writer
	file *os.File
	err  error
}

func createText(path string) *textFile {
	f, err := os.Create(path)
	return &textFile{bufio.NewWriterSize(f, 1<<20), f, err}
}

func (t *textFile) printf(format string, args ...any) { _, _ = fmt.Fprintf(t, format, args...) }
func (t *textFile) close() error                      { return cmp.Or(t.err, t.Flush(), t.file.Close()) }
