package program

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/traceconvert/trace-convert/internal/lazy"
)

var gfx9Name = lazy.Regexp(`[_"](gfx9[0-9a-f]{2})[_"]`)

// chipNamedBeside returns the gfx9 chip that rocprofv3's other files name, if they name just one.
func (o Origin) chipNamedBeside() string {
	const largestAgentList = 1 << 20
	var chips []string
	entries, _ := os.ReadDir(o.Dir) // if it cannot be listed, none is named
	for _, entry := range entries {
		var text string
		if isNumbered(entry.Name()) {
			text = entry.Name()
		} else if entry.Name() == o.Prefix+"_agent_info.csv" {
			if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && info.Size() < largestAgentList {
				content, _ := os.ReadFile(filepath.Join(o.Dir, entry.Name())) // if unreadable, it names none
				text = string(content)
			}
		}
		for _, m := range gfx9Name().FindAllStringSubmatch(text, -1) {
			chips = append(chips, m[1])
		}
	}
	if chips = slices.Compact(chips); len(chips) == 1 {
		return chips[0]
	}
	return ""
}
