package convert

import (
	"path/filepath"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
)

// nameProcesses adds its file to the name of each process of a merge that no rank
// tells from the others.
func nameProcesses(t *event.Trace) {
	if len(t.Inputs) < 2 {
		return
	}
	ranks := map[int]int{}
	for _, p := range t.Processes {
		ranks[p.Rank]++
	}
	labels := shortNames(t.Inputs)
	for id := range t.Processes {
		p := &t.Processes[id]
		if p.Rank != event.NoRank && ranks[p.Rank] == 1 {
			continue
		}
		switch name, label := t.Strings[p.Name], labels[p.Input]; {
		case name == "":
			p.Name = t.Intern(label)
		case !strings.HasPrefix(name, label):
			p.Name = t.Intern(name + " [" + label + "]")
		}
	}
}

// shortNames returns the inputs' base names, with as many folders as tell them apart.
func shortNames(inputs []*event.Input) map[*event.Input]string {
	const maxFolders = 8
	for folders := 0; ; folders++ {
		names, paths, clash := map[*event.Input]string{}, map[string]string{}, false
		for _, in := range inputs {
			parts := strings.Split(filepath.ToSlash(filepath.Clean(in.Path)), "/")
			name := strings.Join(parts[max(len(parts)-1-folders, 0):], "/")
			clash = clash || paths[name] != "" && paths[name] != in.Path
			names[in], paths[name] = name, in.Path
		}
		if !clash || folders == maxFolders {
			return names
		}
	}
}
