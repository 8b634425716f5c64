package dialect

import "github.com/traceconvert/trace-convert/convert/event"

// IsReservedCategory reports whether a category stands for a kind in our own files alone. In
// any other file it is that file's own word. Our JSON marks an event that keeps such a word
// by repeating it as the argument [Domain].
func IsReservedCategory(category string) bool {
	switch category {
	case "gpu_range", "graph", "wave", "wave_state", "instruction", "sample":
		return true
	}
	return false
}

var chromeCategories = map[event.Kind]string{
	event.Memcpy:   "gpu_memcpy",
	event.Memset:   "gpu_memset",
	event.Range:    "user_annotation",
	event.GPURange: "gpu_user_annotation",
	event.Sync:     "cuda_sync",
}

// ChromeCategory returns the "cat" of a kind. A call, or an event of the kind
// Other, has its domain there instead if it has one.
func ChromeCategory(k event.Kind) string {
	if cat, ok := chromeCategories[k]; ok {
		return cat
	}
	return k.String()
}
