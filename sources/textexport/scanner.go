package textexport

import (
	"bytes"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/internal/lazy"
	"github.com/traceconvert/trace-convert/sources/internal/csvscan"
)

// A tableScanner finds the tables of one file.
type tableScanner struct {
	// salvage makes the tables drop rows that have a fault.
	salvage bool
	// damage is that of all tables that have been read.
	damage csvscan.Damage
	// strayRows counts the lines after a trace that look like rows and have no header.
	strayRows int64
	// warnings are nvprof's own warnings and errors.
	warnings []string

	banner      banner
	commands    map[int64]string // by pid
	isAnnounced bool             // the next line with cells is a header
	traceWidth  int              // of the last table, if that was a trace
}

var (
	nvprofBanner = lazy.Regexp(`^"?(?:==(\d+)==|========) (.*?)[",;\t\r\n]*$`)
	nsysBanner   = lazy.Regexp(`^"?(?:Processing|Running) \[(.*?)\](?: with \[(?:.*[/\\])?(\w+))?`)
	columnUnit   = lazy.Regexp(`^(.*?)_?\((\w+)(?:/s)?\)$`)
)

// scan calls visit for each table, which need not read its rows. An error of visit ends the scan.
func (s *tableScanner) scan(r io.Reader, visit func(*table) error) error {
	s.commands = map[int64]string{}
	var found table
	rows := csvscan.Open(r, &csvscan.Dialect{
		Writer:       "the profiler",
		HeaderWithin: math.MaxInt64,
		FreeText:     []string{"name", "kernel_name"},
		Preamble:     s.readText,
		EndsTable:    endsTable,
		IsHeader: func(h *csvscan.Header) bool {
			found = s.describe(h)
			return found.kind != otherTable || s.isAnnounced && len(found.columns) > 2
		},
	})
	if s.salvage {
		rows.Salvage()
	}
	defer func() { s.damage = rows.Damage() }()
	for more := rows.HasHeader(); more; more = rows.NextTable() {
		t := found
		t.Table = rows
		s.isAnnounced, s.banner.title, s.traceWidth = false, "", 0
		if t.kind.isTrace() {
			s.traceWidth = len(t.columns)
		}
		if t.kind == nvprofTrace || t.kind == nvprofSummary {
			t.readUnitRow()
		}
		if err := visit(&t); err != nil {
			return err
		}
	}
	return rows.Err()
}

// describe returns the table that a line would be the header of.
func (s *tableScanner) describe(h *csvscan.Header) table {
	t := table{banner: s.banner, columns: map[string]column{}}
	for i, name := range h.Names() {
		c := column{index: i}
		if parts := columnUnit().FindStringSubmatch(name); parts != nil {
			name, c.unit = parts[1], parts[2]
		}
		if name != "" {
			t.columns[name] = c
		}
	}
	for _, known := range tableKinds {
		if t.has(known.columns...) {
			t.kind = known.kind
			return t
		}
	}
	// An old profile's calls have no ids. Any program may write these three columns.
	if t.has("start", "duration", "name") && t.title == "Profiling result" {
		t.kind = nvprofTrace
		return t
	}
	t.lackedColumn = t.findLackedColumn()
	if t.lackedColumn != "" {
		t.kind = nsysEditedTrace
	}
	return t
}

// readText notes what a line outside the tables says, and reports whether it may be a header.
func (s *tableScanner) readText(line []byte) (mayBeHeader bool) {
	if startsWithDigit(line) {
		if s.traceWidth > 0 && countSeparators(line) >= s.traceWidth-1 {
			s.strayRows++
		}
		return false
	}
	if !isBanner(line) {
		s.isAnnounced = s.isAnnounced && (len(bytes.TrimSpace(line)) == 0 || countSeparators(line) > 0)
		return s.isAnnounced || hasHeaderWords(line)
	}
	s.isAnnounced = false
	if parts := nvprofBanner().FindSubmatch(line); parts != nil {
		pid, _ := strconv.ParseInt(string(parts[1]), 10, 64) // 0 if there is none
		s.readNvprofBanner(pid, string(parts[2]))
	} else if parts := nsysBanner().FindSubmatch(line); parts != nil {
		s.banner = banner{database: string(parts[1]), title: string(parts[2])}
		s.isAnnounced = true
	}
	return false
}

func (s *tableScanner) readNvprofBanner(pid int64, text string) {
	const mostWarnings = 8
	label, rest, _ := strings.Cut(text, ":")
	switch {
	case label == "Profiling application" || strings.HasPrefix(label, "NVPROF is profiling process"):
		s.commands[pid] = strings.TrimSpace(rest)
	case strings.HasSuffix(label, " result"):
		s.banner = banner{pid: pid, command: s.commands[pid], title: label}
		s.isAnnounced = true
	case (label == "Warning" || label == "Error") && len(s.warnings) < mostWarnings:
		s.warnings = append(s.warnings, text)
	}
}

// endsTable reports whether a line is a tool's message, or the header of another table.
func endsTable(line []byte) bool {
	return !startsWithDigit(line) && (isBanner(line) || isHeaderLine(line))
}

func startsWithDigit(line []byte) bool {
	line = bytes.TrimPrefix(line, []byte{'"'})
	return len(line) > 0 && line[0]-'0' <= 9
}

var bannerStarts = []string{
	"==", "No kernels were ", "No API activities were ",
	"Processing [", "Running [", "SKIPPED: ", "NOTICE: ", "Generating SQLite", "Exporting ", " ** ",
}

func isBanner(line []byte) bool {
	line = bytes.TrimPrefix(line, []byte{'"'})
	return slices.ContainsFunc(bannerStarts, func(start string) bool { return bytes.HasPrefix(line, []byte(start)) })
}

// hasHeaderWords is a quick test that every known header passes.
func hasHeaderWords(line []byte) bool {
	const longestHeader = 1 << 20
	if len(line) > longestHeader || hasLongNumber(line) || countSeparators(line) < 2 {
		return false
	}
	line = bytes.ToLower(line)
	hasBoth := func(a, b string) bool { return bytes.Contains(line, []byte(a)) && bytes.Contains(line, []byte(b)) }
	return hasBoth("start", "dur") || hasBoth("time", "avg") || hasBoth("total", "time") || hasBoth("context", "kernel") ||
		hasBoth("corrid", "name") || hasBoth("rangeid", "name")
}

// hasLongNumber reports whether a line has as many digits in a row as a time has, and no column's name.
// It spares the other tests on the records of other profilers, whose files are searched too.
func hasLongNumber(line []byte) bool {
	const digitsOfATime = 9
	run := 0
	for _, c := range line {
		run++
		if c-'0' > 9 {
			run = 0
		} else if run == digitsOfATime {
			return true
		}
	}
	return false
}

// isHeaderLine reports whether a line is the header of a table that we know.
func isHeaderLine(line []byte) bool {
	if !hasHeaderWords(line) {
		return false
	}
	isKnown := func(h *csvscan.Header) bool { return new(tableScanner).describe(h).kind != otherTable }
	return csvscan.IsHeader(bytes.TrimRight(line, "\r\n"), isKnown)
}

func countSeparators(line []byte) int {
	count := func(separator byte) int { return bytes.Count(line, []byte{separator}) }
	return max(count(','), count(';'), count('\t'), count('|'))
}
