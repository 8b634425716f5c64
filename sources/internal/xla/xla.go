// Package xla says what the records of the profiler that JAX and TensorFlow 2 share are: work,
// calls, operators or steps. It knows no file format, so it serves both an .xplane.pb and the
// trace.json.gz that is made from one.
package xla

import (
	"strconv"
	"strings"
)

// stepsLine is the derived line of a GPU that has a slice for each step.
const stepsLine = "Steps"

// GPUOfPlane returns the number in a name such as "/device:GPU:3". JSON may put the host's
// name and a space before it, and a remark after it.
func GPUOfPlane(name string) (device int, ok bool) {
	_, rest, isGPU := strings.Cut(name, "/device:GPU:")
	number, _, _ := strings.Cut(rest, " ")
	n, err := strconv.ParseUint(number, 10, 16)
	return int(n), isGPU && err == nil
}

// streamOfLine returns the number in a name such as "Stream #14(Compute)". Only these lines
// of a GPU hold its work. The others, such as "XLA Ops" and "Steps", are derived from
// them, and their events are ranges.
func streamOfLine(name string) (stream int64, ok bool) {
	rest, isStream := strings.CutPrefix(name, "Stream #")
	number, _, _ := strings.Cut(rest, "(")
	stream, err := strconv.ParseInt(strings.TrimSpace(number), 10, 64)
	return stream, isStream && err == nil
}
