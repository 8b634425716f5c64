package gpu

import "github.com/ianlancetaylor/demangle"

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
	if len(name) > maxMangledLength {
		return name
	}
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
