package profiler

import (
	"path/filepath"
	"regexp"
	"strings"
)

// escapeGlob returns the pattern that matches just this path. On Windows a backslash is the
// separator and escapes nothing, so special characters go into brackets.
func escapeGlob(path string) string {
	if filepath.Separator != '\\' {
		path = strings.ReplaceAll(path, `\`, `\\`)
	}
	return strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]").Replace(path)
}

// globOf returns the pattern for a name with placeholders. One whose text is not known matches anything.
func globOf(name string, placeholders *regexp.Regexp, expand func(placeholder string) (text string, isKnown bool)) string {
	var pattern strings.Builder
	done := 0
	for _, span := range placeholders.FindAllStringIndex(name, -1) {
		pattern.WriteString(escapeGlob(name[done:span[0]]))
		if text, isKnown := expand(name[span[0]:span[1]]); isKnown {
			pattern.WriteString(escapeGlob(text))
		} else {
			pattern.WriteString("*")
		}
		done = span[1]
	}
	return filepath.Clean(pattern.String() + escapeGlob(name[done:]))
}
