// Package attdir reads and writes decoded thread traces for tests. It shares no code
// with the product.
package attdir

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A Directory is the content of a decoded thread trace.
type Directory struct {
	Manifest Manifest
	Header   json.RawMessage
	Code     []CodeRow
	Waves    []Wave
	// Occupancy and Counters have the rows of each shader engine.
	Occupancy, Counters map[int][][]int64
	Kernels             map[string]string
	Realtime            map[int][][2]int64
}

// A Manifest is filenames.json.
type Manifest struct {
	Generation  int                                       `json:"gfxip"`
	Family      string                                    `json:"gfxv"`
	Counters    []string                                  `json:"counter_names"`
	Waves       map[int]map[int]map[int]map[int]FileEntry `json:"wave_filenames"`
	OtherSIMD   map[int][]FileEntry                       `json:"other_simd_filenames,omitempty"`
	ShaderData  map[int][]FileEntry                       `json:"shaderdata_filenames,omitempty"`
	ThreadTrace *bool                                     `json:"thread_trace,omitempty"`
	PCSampling  bool                                      `json:"pc_sampling,omitempty"`
}

// A FileEntry is a name, a beginning and an end.
type FileEntry [3]json.RawMessage

// Name returns the name of the file.
func (f FileEntry) Name() string { return strings.Trim(string(f[0]), `"`) }

// A CodeRow is a row of code.json. Totals has its columns from Hit on, and Stalls its last.
type CodeRow struct {
	Text, Source              string
	Line, CodeObject, Address int64
	Totals, Stalls            []int64
}

// UnmarshalJSON reads a row of any layout.
func (r *CodeRow) UnmarshalJSON(text []byte) error {
	var cells []json.RawMessage
	if err := json.Unmarshal(text, &cells); err != nil || len(cells) < 6 {
		return cmp.Or(err, errors.New("a short row of code"))
	}
	err := errors.Join(json.Unmarshal(cells[0], &r.Text), json.Unmarshal(cells[2], &r.Line), json.Unmarshal(cells[3], &r.Source),
		json.Unmarshal(cells[4], &r.CodeObject), json.Unmarshal(cells[5], &r.Address))
	for _, cell := range cells[6:] {
		if total, notNumber := strconv.ParseInt(string(cell), 10, 64); notNumber == nil {
			r.Totals = append(r.Totals, total)
		} else {
			err = cmp.Or(err, json.Unmarshal(cell, &r.Stalls))
		}
	}
	return err
}

// MarshalJSON writes a row with no totals.
func (r CodeRow) MarshalJSON() ([]byte, error) {
	text, _ := json.Marshal(r.Text)
	source, err := json.Marshal(r.Source)
	return fmt.Appendf(nil, "[%s,0,%d,%s,%d,%d,0,0,0,0]", text, r.Line, source, r.CodeObject, r.Address), err
}

// A Wave is the content of a wave's file.
type Wave struct {
	Engine       int             `json:"-"`
	Begin        int64           `json:"begin"`
	CU           int             `json:"cu"`
	End          int64           `json:"end"`
	ID           *int            `json:"id"`
	Instructions [][5]int64      `json:"instructions"` // time, type, stall, duration, line
	SIMD         int             `json:"simd"`
	Slot         int             `json:"slot"`
	Timeline     [][2]int64      `json:"timeline"`
	Waits        json.RawMessage `json:"waitcnt"`
}

type waveFile struct {
	Wave Wave `json:"wave"`
}

type codeFile struct {
	Code   []CodeRow       `json:"code"`
	Header json.RawMessage `json:"header"`
}

// Load reads a JSON file.
func Load[T any](path string, into *T) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

func optional(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Read reads a directory. Its waves are by place and time.
func Read(dir string) (*Directory, error) {
	d := &Directory{Occupancy: map[int][][]int64{}, Counters: map[int][][]int64{}}
	var code codeFile
	var occupancy map[string]json.RawMessage
	err := errors.Join(Load(dir+"/filenames.json", &d.Manifest), optional(Load(dir+"/code.json", &code)), optional(Load(dir+"/occupancy.json", &occupancy)))
	d.Code, d.Header = code.Code, code.Header
	for key, value := range occupancy {
		if engine, notNumber := strconv.Atoi(key); notNumber == nil {
			d.Occupancy[engine] = unpack(value)
		} else if key == "dispatches" {
			err = cmp.Or(err, json.Unmarshal(value, &d.Kernels))
		}
	}
	for engine := range 16 {
		var counters struct{ Data [][]int64 }
		if _ = Load(fmt.Sprintf("%s/se%d_perfcounter.json", dir, engine), &counters); len(counters.Data) > 0 {
			d.Counters[engine] = counters.Data
		}
		for simd, slots := range d.Manifest.Waves[engine] {
			for slot, waves := range slots {
				for _, entry := range waves {
					file := waveFile{Wave{Engine: engine, SIMD: simd, Slot: slot}}
					err = cmp.Or(err, Load(filepath.Join(dir, entry.Name()), &file))
					d.Waves = append(d.Waves, file.Wave)
				}
			}
		}
	}
	slices.SortFunc(d.Waves, func(a, b Wave) int {
		return cmp.Or(a.Engine-b.Engine, a.SIMD-b.SIMD, a.Slot-b.Slot, cmp.Compare(a.Begin, b.Begin))
	})
	return d, err
}

func unpack(list []byte) (rows [][]int64) {
	var packed []int64
	if json.Unmarshal(list, &packed) != nil {
		_ = json.Unmarshal(list, &rows)
		return rows
	}
	for _, v := range packed {
		rows = append(rows, []int64{v >> 23 << 3, v >> 19 & 15, v >> 12 & 3, v >> 14 & 15, v >> 18 & 1, v & 4095})
	}
	return rows
}

func save[T any](path string, value T) error {
	text, err := json.Marshal(value)
	return cmp.Or(err, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, text, 0o666))
}

func within[V any](m map[int]map[int]V, key int) map[int]V {
	if m[key] == nil {
		m[key] = map[int]V{}
	}
	return m[key]
}

// WriteWave writes a wave's file and lists it in the manifest.
func (d *Directory) WriteWave(dir string, w Wave) error {
	if d.Manifest.Waves == nil {
		d.Manifest.Waves = map[int]map[int]map[int]map[int]FileEntry{}
	}
	slot := within(within(within(d.Manifest.Waves, w.Engine), w.SIMD), w.Slot)
	w.ID = new(len(slot))
	name := fmt.Sprintf("se%d_sm%d_sl%d_wv%d.json", w.Engine, w.SIMD, w.Slot, *w.ID)
	slot[*w.ID] = FileEntry{strconv.AppendQuote(nil, name), fmt.Append(nil, w.Begin), fmt.Append(nil, w.End)}
	return save(filepath.Join(dir, name), waveFile{w})
}

// Write writes the directory.
func (d *Directory) Write(dir string) (err error) {
	for _, w := range d.Waves {
		err = cmp.Or(err, d.WriteWave(dir, w))
	}
	occupancy, realtime := map[string]json.RawMessage{}, map[string][][2]int64{}
	occupancy["dispatches"], _ = json.Marshal(d.Kernels)
	for engine, rows := range d.Occupancy {
		occupancy[strconv.Itoa(engine)], _ = json.Marshal(rows)
	}
	for engine, rows := range d.Counters {
		err = cmp.Or(err, save(fmt.Sprintf("%s/se%d_perfcounter.json", dir, engine), map[string][][]int64{"data": rows}))
	}
	for engine, readings := range d.Realtime {
		realtime[fmt.Sprint("SE", engine)] = readings
		err = cmp.Or(err, save(dir+"/realtime.json", realtime))
	}
	header := json.RawMessage(`"ISA, _, LineNumber, Source, Codeobj, Vaddr, Hit, Latency, Stall, Idle"`)
	return cmp.Or(err, save(dir+"/filenames.json", d.Manifest), save(dir+"/code.json", codeFile{d.Code, header}), save(dir+"/occupancy.json", occupancy))
}
