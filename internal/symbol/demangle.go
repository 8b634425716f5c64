// Package symbol reads the names of C++ functions.
package symbol

import (
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// The limits of demangling. Parsing takes time with the square of a name's length, and
// printing with its parts times their depth. A short name can have any number of parts,
// since one can stand for all before it. Template libraries reach some kilobytes.
const (
	maxMangledLength = 16 << 10
	maxNameDepth     = 256
	maxNameParts     = 1 << 17
	maxLengthBits    = 20 // of the result
)

// Demangle returns a C++ name as it is written, or the name itself if it is not
// one or is beyond the limits.
func Demangle(name string) string {
	if len(name) > maxMangledLength || !strings.HasPrefix(name, "_") {
		return name
	}
	return demangled.get(name, demangleWithinLimits)
}

var demangled knownNames

func demangleWithinLimits(name string) string {
	if tree, err := demangle.ToAST(name); err == nil {
		partsLeft := maxNameParts
		if !fits(tree, maxNameDepth, &partsLeft) {
			return name
		}
	}
	return demangle.Filter(name, demangle.MaxLength(maxLengthBits))
}

// fits reports whether a part of a name is within the limits.
func fits(part demangle.AST, depthLeft int, partsLeft *int) bool {
	*partsLeft--
	ok := depthLeft > 0 && *partsLeft >= 0
	isSelf := true // Traverse visits the part before its children
	part.Traverse(func(child demangle.AST) bool {
		if isSelf {
			isSelf = false
			return ok
		}
		ok = ok && fits(child, depthLeft-1, partsLeft)
		return false
	})
	return ok
}

// IsMangled reports whether a name begins as mangled ones do.
func IsMangled(name string) bool { return strings.HasPrefix(name, "_Z") }

// Readable returns a kernel's name as reports show it: demangled if it can be, and otherwise
// as it is. AMD's ending for a kernel's descriptor stays an ending.
func Readable(name string) string {
	if !IsMangled(name) {
		return name
	}
	function := strings.TrimSuffix(name, ".kd")
	return Demangle(function) + name[len(function):]
}
