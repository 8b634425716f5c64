package capture

import "strings"

// IsLabel reports whether a row of the listing with this text begins a function.
func IsLabel(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), ";") }

// IsMatrix reports whether the instruction with this text is of the class Matrix.
func IsMatrix(text string) bool {
	return HasPrefix(strings.TrimSpace(text), "v_mfma", "v_smfma", "v_wmma", "v_swmma")
}

// HasPrefix reports whether the text of an instruction begins with any of the prefixes.
func HasPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}
