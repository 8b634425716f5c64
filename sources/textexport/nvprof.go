package textexport

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/csvscan"
	"github.com/traceconvert/trace-convert/sources/internal/cuda"
	"github.com/traceconvert/trace-convert/sources/internal/input"
	"github.com/traceconvert/trace-convert/sources/internal/process"
)

// An nvprofReader reads the traces in one file, which has a table for each process.
type nvprofReader struct {
	*traceReader
	process event.ProcessID
	// open has the starts of the ranges that have not ended. nvprof prints no ids, so an
	// end belongs to the latest start of its name.
	open map[rangeName][]int64
}

type rangeName struct{ name, domain event.StringID }

func readNvprof(files []*input.File, rec *event.Recorder) (step int64, err error) {
	r := nvprofReader{traceReader: newTraceReader(files, rec, "nvprof CSV"), open: map[rangeName][]int64{}}
	hasProcess := false
	err = r.readFile(files[0], true, func(t *table) error {
		if t.kind != nvprofTrace {
			return r.passOver(t)
		}
		if !hasProcess || t.title != "" {
			r.closeRanges()
			r.process, hasProcess = r.AddProcess(t.pid, process.NameOfLine(t.command)), true
		}
		return r.readRecords(t, r.emit)
	})
	r.closeRanges()
	r.precision.report(rec, "nvprof's option -u ns")
	return max(r.precision.startStep, r.precision.durationStep), err
}

// host returns the one row of all calls and ranges, whose threads nvprof does not print.
func (r *nvprofReader) host() event.TrackID {
	track := r.Thread(r.process, r.Processes[r.process].PID)
	if r.Tracks[track].Name == 0 {
		r.Tracks[track].Name = r.Intern("All threads")
	}
	return track
}

func (r *nvprofReader) emit(l *layout, rec *record) {
	if l.correlation == csvscan.Absent && rec.grid[0] != csvscan.Absent {
		rec.name, rec.correlation = cutCorrelation(rec.name)
	}
	switch {
	case r.emitWork(r.process, l, rec):
	case len(rec.name) == 0 || rec.start == csvscan.Absent:
		r.Drop("rows that lack a name or a start")
	case rec.name[0] == '[':
		r.emitAnnotation(rec)
	case len(rec.device) == 0 && !bytes.HasPrefix(rec.name, []byte("acc_")):
		r.emitCall(r.host(), rec)
	default: // a row of an OpenACC or OpenMP trace
		r.emitAfterPrevious(event.Event{Kind: event.Other, Name: r.InternBytes(rec.name), Track: r.host()}, rec)
	}
}

// cutCorrelation takes the id from a name such as "add(int) [109]", where old releases print it.
func cutCorrelation(name []byte) (_ []byte, id int64) {
	open := bytes.LastIndex(name, []byte(" ["))
	if open < 0 || name[len(name)-1] != ']' {
		return name, csvscan.Absent
	}
	id, err := strconv.ParseInt(string(name[open+2:len(name)-1]), 10, 64)
	if err != nil {
		return name, csvscan.Absent
	}
	return name[:open], id
}

// emitAnnotation records a row whose name begins with a word in brackets, and is no GPU work.
func (r *nvprofReader) emitAnnotation(rec *record) {
	what, text, _ := bytes.Cut(rec.name[1:], []byte("]"))
	if gauges, isSample := systemGauges[string(what)]; isSample {
		r.emitSamples(rec, gauges)
		return
	}
	name, host := r.parseRangeName(text), r.host()
	time := r.precision.place(host, rec.start, 0)
	switch starts := r.open[name]; string(what) {
	case "Range start":
		r.open[name] = append(starts, time)
	case "Marker":
		r.emitRange(name, time, time, event.Mark)
	case "Range end":
		if len(starts) == 0 {
			r.Drop("range ends with no start")
			return
		}
		r.emitRange(name, starts[len(starts)-1], time, 0)
		r.open[name] = starts[:len(starts)-1]
		if len(starts) == 1 {
			delete(r.open, name)
		}
	default:
		r.Drop("rows of an unknown kind, [" + string(what) + "]")
	}
}

// parseRangeName reads " NAME (Domain: DOMAIN)".
func (r *nvprofReader) parseRangeName(text []byte) (name rangeName) {
	const beforeDomain = " (Domain: "
	if at := bytes.LastIndex(text, []byte(beforeDomain)); at >= 0 {
		if domain := bytes.TrimSuffix(text[at+len(beforeDomain):], []byte(")")); string(domain) != "<unnamed>" {
			name.domain = r.InternBytes(domain)
		}
		text = text[:at]
	}
	name.name = r.InternBytes(bytes.TrimPrefix(text, []byte(" ")))
	return name
}

func (r *nvprofReader) emitRange(name rangeName, start, end int64, flags event.Flags) {
	r.Emit(event.Event{Kind: event.Range, Name: name.name, Domain: name.domain, Track: r.host(), Start: start, End: end, Flags: flags})
}

// closeRanges records the ranges that never ended.
func (r *nvprofReader) closeRanges() {
	byIDs := func(a, b rangeName) int { return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.domain, b.domain)) }
	for _, name := range slices.SortedFunc(maps.Keys(r.open), byIDs) {
		for _, start := range r.open[name] {
			r.emitRange(name, start, start, event.Unclosed)
		}
	}
	clear(r.open)
}

// systemGauges lists the numbers, parted by slashes, in each kind of row of --system-profiling.
var systemGauges = map[string][]cuda.Gauge{
	"SM/Memory Clock (MHz)": cuda.ClockGauges,
	"Temperature (C)":       cuda.TemperatureGauges,
	"Power/Limit (mW)":      cuda.PowerGauges,
	"Fan Speed (%)":         cuda.FanGauges,
}

func (r *nvprofReader) emitSamples(rec *record, gauges []cuda.Gauge) {
	for i, text := range strings.SplitN(string(rec.reading), "/", len(gauges)) {
		value, err := strconv.ParseUint(text, 10, 32)
		if err != nil {
			r.Drop("environment samples that are not numbers")
			continue
		}
		g := gauges[i]
		r.Emit(event.Event{
			Kind: event.Counter, Name: r.Intern(g.Name), Value: float64(value) / g.Divisor,
			Track: r.rowOn(r.process, rec, event.CounterTrack, g.Name), Start: rec.start, End: rec.start,
		})
	}
}
