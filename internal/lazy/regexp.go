// Package lazy puts off work that a run may never need.
package lazy

import (
	"regexp"
	"sync"
	"testing"
)

// Regexp returns a function that compiles a pattern when it is first called. Compiling all of
// ours at the start would take as long as converting a small file.
//
// In a test it compiles at once, so that a wrong pattern cannot go unnoticed.
func Regexp(pattern string) func() *regexp.Regexp {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	if testing.Testing() {
		compiled()
	}
	return compiled
}
