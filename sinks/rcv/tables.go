package rcv

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/sinks/internal/listing"
)

// A manifest is filenames.json.
type manifest struct {
	Version    string              `json:"version"`
	Generation int                 `json:"gfxip"`
	Family     string              `json:"gfxv"`
	Begin      int64               `json:"global_begin_time"`
	Counters   []string            `json:"counter_names"`
	Waves      map[int]engineWaves `json:"wave_filenames"`
	OtherSIMD  map[int][]fileEntry `json:"other_simd_filenames,omitempty"`
	ShaderData map[int][]fileEntry `json:"shaderdata_filenames,omitempty"`
	// HasPartialWaves is our own, as dialect.PartialWavesKey.
	HasPartialWaves bool `json:"partial_waves,omitempty"`
	// These are only for PC samples.
	IsTraced   *bool `json:"thread_trace,omitempty"`
	Sampled    bool  `json:"pc_sampling,omitempty"`
	Stochastic *bool `json:"is_pcs_stochastic,omitempty"`
}

// engineWaves is by SIMD, slot and succession.
type engineWaves map[int]map[int]map[int]fileEntry

type fileEntry struct {
	name       string
	begin, end int64
}

// MarshalJSON writes the entry as an array.
func (f fileEntry) MarshalJSON() ([]byte, error) {
	return fmt.Appendf(nil, "[%s,%d,%d]", quoted(f.name), f.begin, f.end), nil
}

func (m *manifest) slot(u event.Unit) map[int]fileEntry {
	if m.Waves == nil {
		m.Waves = map[int]engineWaves{}
	}
	return within(within(within(m.Waves, u.Engine), u.SIMD), u.Slot)
}

// within returns an inner map, which it makes if it is new.
func within[M ~map[K]V, K comparable, V any](outer map[K]M, key K) M {
	if outer[key] == nil {
		outer[key] = M{}
	}
	return outer[key]
}

func (p *part) version() string {
	if p.isWide || p.hasEvents {
		return "3.1.0"
	}
	return "3.0.0"
}

func (w *writer) writeManifest() error {
	m, t := &w.part.manifest, w.part.tables
	m.Version = w.part.version()
	m.Generation = t.Generation
	m.Family = t.Family
	m.Counters = append([]string{}, t.Counters...) // never null
	if t.Sampled {
		m.IsTraced = new(false)
		m.Sampled = true
		m.Stochastic = &t.Stochastic
	}
	return marshal(w, "filenames.json", m)
}

var codeColumns = []string{"ISA", "_", "LineNumber", "Source", "Codeobj", "Vaddr", "Hit", "Latency", "Stall", "Idle"}

// maxStallReasons is the most that the viewer survives.
const maxStallReasons = 16

func (w *writer) code() error {
	if w.part.listing == nil && w.part == w.timeline {
		return nil
	}
	tables, text := w.part.tables, w.trace.Strings
	return w.create("code.json", func(s *stream) {
		header := quoted(strings.Join(codeColumns, ", "))
		if tables.Sampled {
			header = `["` + strings.Join(codeColumns, `","`) + `","PC_Issued","PC_Stalled","Stall_Reasons"]`
		}
		s.text(`{"version":%q,"header":%s,"code":[`, w.part.version(), header)
		for _, r := range cmp.Or(w.part.listing, &listing.Listing{}).Rows {
			b := fmt.Appendf(nil, "\n[%s,0,%d,%s,%d,%d,%d,%d,%d,%d",
				quoted(text[r.Text]), r.Line, quoted(text[r.Source]), uint64(r.CodeObject), uint64(r.Address), r.Hits, r.Latency, r.Stall, r.Idle)
			if tables.Sampled {
				b = appendNumbers(fmt.Appendf(b, ",%d,%d,", r.Issued+r.Untold, r.Stalled), r.Stalls[:min(len(r.Stalls), maxStallReasons)]...)
			}
			s.element(append(b, ']'))
		}
		if len(tables.Markers) > 0 {
			s.text(`],"sqtt_funcmap":[`)
		}
		for _, m := range tables.Markers {
			s.element(fmt.Appendf(nil, "[%d,%d,%s,%s,%s]", m.CodeObject, m.ID, quoted(m.Kind), quoted(m.Name), quoted(m.Source)))
		}
		s.text(`]}`)
	})
}

func (w *writer) realtime() error {
	t := w.part.tables
	if len(t.Realtime) == 0 {
		return nil
	}
	return w.create("realtime.json", func(s *stream) {
		s.text(`{`)
		for _, engine := range slices.Sorted(maps.Keys(t.Realtime)) {
			s.text(`"SE%d":[`, engine)
			for _, reading := range t.Realtime[engine] {
				s.numbers(reading[:]...)
			}
			s.text(`],`)
		}
		s.text(`"metadata":{"descriptor":"[gfx_clock, realtime_clock]","frequency":%d}}`, t.Frequency)
	})
}

// A sourceTree is snapshots.json: a folder, or the name of a file's copy.
type sourceTree struct {
	children map[string]*sourceTree
	file     string
}

// MarshalJSON writes an object or a string.
func (t *sourceTree) MarshalJSON() ([]byte, error) {
	if len(t.children) == 0 {
		return json.Marshal(t.file)
	}
	return json.Marshal(t.children)
}

func (w *writer) snapshots() error {
	root := &sourceTree{children: map[string]*sourceTree{}}
	for n, snapshot := range w.part.tables.Snapshots {
		node := root
		for _, component := range snapshot.Path {
			if node.children[component] == nil {
				node.children[component] = &sourceTree{children: map[string]*sourceTree{}}
			}
			node = node.children[component]
		}
		node.file = fmt.Sprintf("source_%d_%s", n, plainName(path.Base(path.Join(snapshot.Path...))))
		original, err := snapshot.Open()
		if err != nil {
			return fault.In(w.trace.Processes[w.part.index].Input.Path, fmt.Errorf("cannot read a source snapshot: %w", err))
		}
		err = w.Directory.Write(path.Join(w.part.folder, node.file), func(out *bufio.Writer) error {
			_, err := out.ReadFrom(original)
			return err
		})
		if err := cmp.Or(err, original.Close()); err != nil {
			return err
		}
	}
	if len(root.children) == 0 {
		return nil
	}
	return marshal(w, "snapshots.json", root)
}
