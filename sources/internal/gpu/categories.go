package gpu

import (
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
)

// HSA is the library below HIP. Its calls are inner ones.
const HSA = "hsa"

// libraries maps the categories of host calls to their domains.
var libraries = map[string]string{
	Runtime: Runtime, "runtime": Runtime, Driver: Driver, "openacc": "openacc", "openmp": "openmp", "ompt": "openmp", "rocm_ompt_api": "openmp",
	HSA: HSA, "rccl": "rccl", "rocdecode": "rocdecode", "rocjpeg": "rocjpeg", "roctx": "roctx",
	"marker_control_api": "roctx", "marker_name_api": "roctx",
	"mpi": "mpi", "os": "os", "pthread": "os", "numa": "os", "cublas": "cublas", "cudnn": "cudnn",
}

// kinds maps the other categories that say what their events are.
var kinds = func() map[string]event.Kind {
	m := map[string]event.Kind{
		"kernel_dispatch": event.Kernel, "device_hip": event.Kernel, "memory_copy": event.Memcpy,
		"marker_api": event.Range, "marker_core_api": event.Range, "marker_core_range_api": event.Range, "user": event.Range,
		"rocm_roctx":     event.Range,
		"timer_sampling": event.Sample, "overflow_sampling": event.Sample,
		"kfd_page_migrate": event.Migration, "kfd_page_fault": event.Migration,
	}
	for kind := range event.Counter {
		m[kind.String()], m[dialect.ChromeCategory(kind)] = kind, kind
	}
	return m
}()

// Classify returns an event with the kind, domain and flags that a category
// stands for: ours, PyTorch's, rocprofv3's or the ROCm Systems Profiler's. Any
// other is kept as the domain of the kind Other.
func Classify(t *event.Trace, category string) event.Event {
	full := strings.ToLower(category)
	word := strings.TrimPrefix(full, "rocm_")
	for _, spelling := range []string{full, word} {
		if kind, ok := kinds[spelling]; ok {
			return event.Event{Kind: kind}
		}
	}
	library, ok := libraries[full]
	if first, rest, _ := strings.Cut(word, "_"); !ok && (word != full || strings.Contains(rest, "api")) {
		// As in HIP_RUNTIME_API_EXT, HSA_CORE_API and rocm_rccl.
		if library, ok = libraries[first]; first == "hip" {
			library, ok = Runtime, true
		}
	}
	if !ok {
		return event.Event{Kind: event.Other, Domain: t.Intern(category)}
	}
	e := event.Event{Kind: event.API, Domain: t.Intern(library)}
	if library == HSA {
		e.Flags = event.Inner
	}
	return e
}
