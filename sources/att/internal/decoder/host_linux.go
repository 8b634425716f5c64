package decoder

// #cgo LDFLAGS: -ldl
import "C"

// hostProgram is the running program, even if its file has been replaced.
func hostProgram() (string, error) { return "/proc/self/exe", nil }
