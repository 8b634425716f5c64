package rebuild

import (
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/lazy"
	"github.com/traceconvert/trace-convert/sources/internal/process"
)

var (
	flag = lazy.Regexp(`[\s\x00]--?\pL`)
	// argument finds a word that only a command line has: a flag, a setting or a URL.
	argument = lazy.Regexp(`[\s\x00](--?\pL|\w+=\S|\w+://)`)
	// inputLabel is what we put behind a process's name to tell inputs apart.
	inputLabel = lazy.Regexp(` \[[^\[\]]*\]$`)
)

// processName returns the name of a process without its program's arguments. Names in our
// own files stay, except for the command lines that the first release wrote.
func processName(name string, ours bool) string {
	if name == markersOwner {
		return name
	}
	if !ours {
		return process.NameOfLine(name)
	}
	label := inputLabel().FindString(name)
	if line := strings.TrimSuffix(name, label); argument().MatchString(line) {
		return process.NameOfLine(line) + label
	}
	return name
}

// rowName returns the name of a row without a program's arguments. A main thread is often
// named as its process is. Otherwise a name is free text, and only a flag gives a command away.
func (p *placer) rowName(row *Row, kind event.Kind) string {
	name, line := row.Name, row.Owner.Name
	if line != "" && strings.Contains(name, line) {
		name = strings.ReplaceAll(name, line, processName(line, isOurs(p.recorder)))
	}
	mayBeThread := row.IsThread || !isOurs(p.recorder) && kind != event.Counter
	if mayBeThread && flag().MatchString(name) {
		return process.NameOfLine(name)
	}
	return name
}

// ThreadName returns the name of a translator's thread, without a program's arguments.
func ThreadName(row *Row) string {
	if flag().MatchString(row.Name) {
		return process.NameOfLine(row.Name)
	}
	return row.Name
}
