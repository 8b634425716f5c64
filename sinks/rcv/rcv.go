// Package rcv writes the directories that the ROCprof Compute Viewer opens: from a
// thread trace, from PC samples, or from any timeline of kernels. Programs reach it
// through sinks.Create.
package rcv

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/internal/human"
	"github.com/traceconvert/trace-convert/internal/spill"
	"github.com/traceconvert/trace-convert/sinks/internal/listing"
	"github.com/traceconvert/trace-convert/sinks/internal/output"
)

// ownMemory is for regrouping the stream by file, if the job gives the sink no budget.
const ownMemory = 16 << 20

// Create returns the sink for a directory.
func Create(path string) (convert.Sink, error) {
	dir, err := output.CreateDirectory(path)
	if err != nil {
		return nil, err
	}
	s := &sink{Directory: dir, name: path}
	s.UseBudget(spill.NewBudget(ownMemory, dir.Scratch()))
	return s, nil
}

type sink struct {
	*output.Directory
	name     string
	trace    *event.Trace
	code     *listing.Set
	gatherer *gatherer
	parts    []*part // by process, or nil
	timeline *part   // the part that shows the kernels, or nil

	entries *entrySorter
	kernels *spill.Sorter[kernelRun]
	span    struct{ count, first, last int64 } // of the kernels

	cutsWaves    bool  // the selection may keep a wave and not all its instructions
	unplaced     int64 // events
	longestStall int64
}

// UseBudget makes the sink sort within the job's memory. It comes before Begin.
func (s *sink) UseBudget(budget *spill.Budget) {
	s.entries = newEntrySorter(budget)
	s.kernels = spill.New(budget, kernelRunKey)
}

// UseSelection takes the job's flags that choose events. It comes before Begin.
func (s *sink) UseSelection(flags []string) {
	cutting := []string{"--start", "--end", "--range", "--only", "--exclude", "--match", "--min-duration"}
	s.cutsWaves = slices.ContainsFunc(flags, func(flag string) bool {
		name, _, _ := strings.Cut(flag, "=")
		return slices.Contains(cutting, name)
	})
}

// A part is one directory for the viewer. If there are several, each is a subfolder.
type part struct {
	index    int32
	folder   string
	tables   *event.ThreadTrace
	listing  *listing.Listing
	manifest manifest
	// shift turns an event's time into the aligned cycles of its dispatch.
	shift int64
	// Which optional parts of occupancy.json there are.
	isWide, hasEvents bool
}

func (s *sink) Begin(t *event.Trace) error {
	s.trace = t
	s.code = listing.NewSet(t)
	s.gatherer = newGatherer(t, s.entries)
	s.parts = make([]*part, len(t.Processes))
	for id, p := range t.Processes {
		if tables := p.Input.ThreadTrace; tables != nil {
			if p.Input.Clock != event.CycleClock {
				return fmt.Errorf("%w: %s must count cycles, so it cannot be written with --clock", convert.ErrSelection, s.name)
			}
			s.parts[id] = &part{index: int32(id), tables: tables, shift: t.Origin - p.Input.Shift}
			isPartial := s.cutsWaves || slices.Contains(p.Input.Warnings, dialect.PartialWaves)
			s.parts[id].manifest.HasPartialWaves = isPartial && !tables.Sampled
		}
	}
	return s.CheckNotInput(t)
}

func (s *sink) Write(b *event.Batch) error {
	for i := range b.Events {
		if err := s.add(b, i); err != nil {
			return err
		}
	}
	return cmp.Or(s.entries.Err(), s.kernels.Err())
}

// add takes the i-th event of a batch.
func (s *sink) add(b *event.Batch, i int) error {
	e := &b.Events[i]
	track := &s.trace.Tracks[e.Track]
	p := s.parts[track.Process]
	isTraced := p != nil && track.Unit != nil
	details := s.code.AddAndDecode(b, i)
	switch {
	case isTraced && e.Kind == event.Instruction:
		s.gatherer.addInstruction(p, track.Unit, e, details, b.Arrows(i))
	case isTraced:
		return s.gatherer.add(p, track.Unit, e, b.Args(i))
	case e.Kind == event.Kernel || e.Kind == event.Graph:
		s.addKernel(e)
	case p == nil && (e.Kind != event.Sample || !details.IsSample):
		s.unplaced++
	}
	return nil
}

func (s *sink) End() error {
	parts := s.arrange()
	if s.timeline != nil {
		if err := s.placeKernels(s.timeline); err != nil {
			return err
		}
	}
	if s.unplaced > 0 {
		s.trace.Notes = append(s.trace.Notes, fmt.Sprintf("%s has no place for %s, such as calls, ranges and copies", s.name, human.Plural(s.unplaced, "other event")))
	}
	entries := newCursor(s.entries)
	for _, p := range parts {
		w := &writer{sink: s, part: p, cursor: entries}
		for _, write := range []func() error{w.waves, w.waveStates, w.occupancy, w.counters, w.otherSIMD, w.shaderData, w.code, w.realtime, w.snapshots, w.writeManifest} {
			if err := write(); err != nil {
				return err
			}
		}
	}
	if s.longestStall > math.MaxUint16 {
		s.trace.Notes = append(s.trace.Notes, s.name+" has stalls of over 65,535 cycles, for which RCV 0.2.0 shows wrong hidden latency and utilization; stats has them right")
	}
	return cmp.Or(s.entries.Close(), s.Directory.End())
}

// arrange returns the parts in the order of their entries, and names their folders.
func (s *sink) arrange() (parts []*part) {
	for _, l := range s.code.Listings() {
		if s.parts[l.Process] == nil {
			s.parts[l.Process] = s.sampledPart(l)
		}
		s.parts[l.Process].listing = l
	}
	parts = slices.DeleteFunc(slices.Clone(s.parts), func(p *part) bool { return p == nil })
	switch {
	case s.span.count == 0 && len(parts) > 0:
	case len(parts) == 1 && s.trace.Processes[parts[0].index].Input.ThreadTrace == nil:
		s.timeline = parts[0] // a process's samples and its kernels are shown together
	default:
		s.timeline = &part{index: int32(len(s.parts)), tables: &event.ThreadTrace{Generation: 9, Family: "vega"}}
		parts = append(parts, s.timeline)
	}
	if len(parts) > 1 {
		s.nameFolders(parts)
	}
	return parts
}

func (s *sink) sampledPart(l *listing.Listing) *part {
	tables := &event.ThreadTrace{Generation: 9, Family: "vega"}
	for _, r := range l.Rows {
		tables.Sampled = tables.Sampled || r.Samples() > 0
		tables.Stochastic = tables.Stochastic || r.Issued+r.Stalled > 0
	}
	if slices.ContainsFunc(l.Rows, func(r *listing.Row) bool { return r.Untold > 0 }) {
		s.trace.Notes = append(s.trace.Notes, s.name+": host-trap samples do not say whether the wave issued, and are all in the column PC_Issued")
	}
	return &part{index: int32(l.Process), tables: tables}
}

func (s *sink) nameFolders(parts []*part) {
	taken := map[string]bool{}
	for _, p := range parts {
		name := "kernels"
		if int(p.index) < len(s.parts) {
			name = filepath.Base(s.trace.Processes[p.index].Input.Path)
			for _, ending := range []string{".gz", ".zst", ".att"} { // or the folder would pass for a raw file
				name = strings.TrimSuffix(name, ending)
			}
			name = plainName(name)
		}
		p.folder = name
		for n := 2; taken[p.folder]; n++ {
			p.folder = name + "_" + strconv.Itoa(n)
		}
		taken[p.folder] = true
	}
	s.trace.Notes = append(s.trace.Notes, fmt.Sprintf("%s has %d folders; open one at a time in the viewer", s.name, len(parts)))
}

// plainName makes text from a trace safe as the name of a file.
func plainName(text string) string {
	const longest = 100
	name := strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(".-+", r)) {
			return r
		}
		return '_'
	}, text)
	return cmp.Or(strings.TrimLeft(name[max(len(name)-longest, 0):], "."), "trace")
}

func (s *sink) Close() error {
	_, _ = s.entries.Close(), s.kernels.Close() // End has reported their errors
	return s.Directory.Close()
}
