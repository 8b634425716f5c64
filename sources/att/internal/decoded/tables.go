package decoded

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/internal/lazy"
	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
)

// ManifestName is the file that lists the others.
const ManifestName = "filenames.json"

// readTables reads what describes the records, and finds the files that hold them.
func (d *directory) readTables() error {
	entries, err := fs.ReadDir(d.root.FS(), ".")
	if err != nil {
		return fault.Cause(err)
	}
	if err := d.read(ManifestName, d.parseManifest); err != nil {
		return err
	}
	d.findFiles(entries)

	readCode := d.readOptional
	if len(d.waves) > 0 {
		readCode = d.read
	}
	return cmp.Or(
		readCode(CodeName, d.parseCode),
		d.readOptional("realtime.json", d.parseRealtime),
		d.readOptional("snapshots.json", func(s *jsonFile) { d.parseSnapshots(s, nil) }),
	)
}

// findFiles notes the files that the manifest does not list: those of counters and, if
// it was salvaged and its list may be cut, those of waves. Other files of records that
// it does not list are lost.
func (d *directory) findFiles(entries []fs.DirEntry) {
	isCut := len(d.reported) > 0
	listed := map[string]bool{}
	for _, w := range d.waves {
		listed[filepath.Clean(w.File)] = true
	}
	for _, f := range slices.Concat(d.otherSIMDFiles, d.shaderDataFiles) {
		listed[filepath.Clean(f.name)] = true
	}
	for _, entry := range entries {
		name := entry.Name()
		d.rec.Input.Files = append(d.rec.Input.Files, filepath.Join(d.root.Name(), name))
		if engine, ok := parseCounterName(name); ok {
			d.counterFiles = append(d.counterFiles, engineFile{engine: engine, name: name})
		}
		if listed[name] {
			continue
		}
		switch unit, isWave := parseWaveName(name); {
		case isWave && isCut:
			d.waves = append(d.waves, capture.WaveRef{Unit: unit, File: name})
		case isWave || recordFileName().MatchString(name):
			d.rec.Input.Lose("files of records that "+ManifestName+" does not list", 1)
		}
	}
}

var recordFileName = lazy.Regexp(`^(other_simd_se|shaderdata_)\d+_\d+\.json$`)

func parseCounterName(name string) (engine int, ok bool) {
	_, err := fmt.Sscanf(name+"$", "se%d_perfcounter.json$", &engine)
	return engine, err == nil
}

func parseWaveName(name string) (unit event.Unit, ok bool) {
	unit.CU = event.NoUnit
	_, err := fmt.Sscanf(name+"$", "se%d_sm%d_sl%d_wv%d.json$", &unit.Engine, &unit.SIMD, &unit.Slot, new(int))
	return unit, err == nil
}

func (d *directory) parseManifest(s *jsonFile) {
	t := d.tables
	for ok := s.Object(); ok; ok = s.NextKey() {
		switch key := string(s.Key()); key {
		case "gfxip":
			t.Generation = int(s.Int())
		case "gfxv":
			t.Family = s.String()
		case "pc_sampling":
			t.Sampled = s.Bool()
		case "is_pcs_stochastic":
			t.Stochastic = s.Bool()
		case dialect.PartialWavesKey:
			if s.Bool() {
				d.rec.Input.Warn(dialect.PartialWaves)
			}
		case "counter_names":
			for ok := s.Array(); ok; ok = s.NextItem() {
				t.Counters = append(t.Counters, s.String())
			}
		case "wave_filenames":
			d.parseWaveList(s)
		case "other_simd_filenames":
			d.otherSIMDFiles = parseEngineFiles(s)
		case "shaderdata_filenames":
			d.shaderDataFiles = parseEngineFiles(s)
		case "se_filenames": // rocprofv2's totals, which follow from the waves
			s.Skip()
		default:
			if strings.HasSuffix(key, "_filenames") {
				s.lose("files of an unknown kind that "+ManifestName+" lists", skipRows(s))
			} else {
				s.Skip()
			}
		}
	}
	if t.Generation == 0 && t.Family == capture.Navi {
		t.Generation = 10
	}
	t.Generation = cmp.Or(t.Generation, 9) // rocprofv2 does not say
	t.Family = cmp.Or(t.Family, capture.Family(t.Generation))
}

func (d *directory) parseWaveList(s *jsonFile) {
	numberedKeys(s, func(engine int) {
		numberedKeys(s, func(simd int) {
			numberedKeys(s, func(slot int) {
				for ok := s.Object(); ok; ok = s.NextKey() { // the key only counts the slot's waves
					w := capture.WaveRef{Unit: event.Unit{Engine: engine, CU: event.NoUnit, SIMD: simd, Slot: slot}}
					w.File, w.Begin, w.End = parseFileEntry(s)
					if s.Err() == nil {
						d.waves = append(d.waves, w)
					}
				}
			})
		})
	})
}

func parseFileEntry(s *jsonFile) (name string, begin, end int64) {
	columns(s, func(column int) bool {
		switch column {
		case 0:
			name = s.String()
		case 1:
			begin = s.Int()
		case 2:
			end = s.Int()
		}
		return column <= 2
	})
	return name, begin, end
}

func parseEngineFiles(s *jsonFile) (files []engineFile) {
	numberedKeys(s, func(engine int) {
		for ok := s.Array(); ok; ok = s.NextItem() {
			if name, _, _ := parseFileEntry(s); s.Err() == nil {
				files = append(files, engineFile{engine: engine, name: name})
			}
		}
	})
	slices.SortStableFunc(files, func(a, b engineFile) int { return cmp.Compare(a.engine, b.engine) })
	return files
}

func (d *directory) parseCode(s *jsonFile) {
	for ok := s.Object(); ok; ok = s.NextKey() {
		switch string(s.Key()) {
		case "code":
			for ok := s.Array(); ok; ok = s.NextItem() {
				if row := d.parseCodeRow(s); s.Err() == nil {
					d.tables.Code = append(d.tables.Code, row)
				}
			}
		case "sqtt_funcmap":
			for ok := s.Array(); ok; ok = s.NextItem() {
				if marker := parseMarker(s); s.Err() == nil {
					d.tables.Markers = append(d.tables.Markers, marker)
				}
			}
		default:
			s.Skip()
		}
	}
}

// parseCodeRow passes over the totals of cycles, which follow from the waves.
func (d *directory) parseCodeRow(s *jsonFile) (row event.CodeRow) {
	columns(s, func(column int) bool {
		switch column {
		case 0:
			row.Text = d.rec.InternBytes(s.Text())
			row.IsLabel = capture.IsLabel(d.rec.Strings[row.Text])
		case 2:
			row.Line = s.Int()
		case 3:
			row.Source = d.rec.InternBytes(s.Text())
		case 4:
			row.CodeObject = s.Int()
		case 5:
			row.Address = s.Int()
		case 10:
			row.Issued = s.Int()
		case 11:
			row.Stalled = s.Int()
		case 12:
			row.Stalls, _ = integers(s, nil, 0)
		default:
			return false
		}
		return true
	})
	return row
}

func parseMarker(s *jsonFile) (m event.Marker) {
	numbers, texts := []*int64{&m.CodeObject, &m.ID}, []*string{&m.Kind, &m.Name, &m.Source}
	columns(s, func(column int) bool {
		switch {
		case column < len(numbers):
			*numbers[column] = s.Int()
		case column < len(numbers)+len(texts):
			*texts[column-len(numbers)] = s.String()
		default:
			return false
		}
		return true
	})
	return m
}

func (d *directory) parseRealtime(s *jsonFile) {
	for ok := s.Object(); ok; ok = s.NextKey() {
		key := string(s.Key())
		if engine, err := strconv.Atoi(strings.TrimPrefix(key, "SE")); err == nil {
			eachRow(s, 2, func(row []int64) { d.tables.Realtime[engine] = append(d.tables.Realtime[engine], [2]int64(row)) })
		} else if key == "metadata" {
			member(s, "frequency", func() { d.tables.Frequency = s.Int() })
		} else {
			s.lose("clock readings under a key that is no shader engine", skipRows(s))
		}
	}
}

// parseSnapshots walks a tree of path components whose leaves name files.
func (d *directory) parseSnapshots(s *jsonFile, path []string) {
	for ok := s.Object(); ok; ok = s.NextKey() {
		path := append(slices.Clip(path), string(s.Key()))
		if s.Peek() == '{' {
			d.parseSnapshots(s, path)
			continue
		}
		dir := d.root.Name()
		name := s.String()
		switch info, err := d.root.Stat(name); {
		case errors.Is(err, fs.ErrNotExist): // rocprofv3 lists the sources that it could not copy too
			d.rec.Input.Skip("source snapshots that are listed and absent", 1)
		case err != nil || !info.Mode().IsRegular():
			d.rec.Input.Warn("the source snapshot %q is not a file within the directory, and is left out", name)
		default:
			open := func() (io.ReadCloser, error) { return os.OpenInRoot(dir, name) }
			d.tables.Snapshots = append(d.tables.Snapshots, event.Snapshot{Path: path, Open: open})
		}
	}
}
