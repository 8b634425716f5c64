package att

import (
	"strconv"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
)

func (d *decoded) loadWave(ref *waveRef, w *wave) error {
	return d.scan(ref.file, func(s *jsonscan.Scanner) {
		found := false
		member(s, "wave", func() {
			found = true
			parseWave(s, w)
		})
		if !found {
			s.Stop(fault.Broken("the file holds no wave"))
		}
	})
}

func parseWave(s *jsonscan.Scanner, w *wave) {
	integer := func(old int64) int64 {
		if v := s.Int(); s.Err() == nil {
			return v
		}
		return old
	}
	for ok := s.Object(); ok; ok = s.NextKey() {
		switch string(s.Key()) {
		case "cu":
			w.cu = int(integer(int64(w.cu)))
		case "begin":
			w.begin = integer(w.begin)
		case "end":
			w.end = integer(w.end)
		case "instructions":
			eachRow(s, 5, func(r []int64) { w.instructions = append(w.instructions, instruction{r[0], r[1], r[2], r[3], r[4]}) })
		case "timeline":
			eachRow(s, 2, func(r []int64) { w.states = append(w.states, state{r[0], r[1]}) })
		case "waitcnt":
			parseWaits(s, w)
		default:
			s.Skip()
		}
	}
	if s.Err() != nil {
		w.waits = w.waits[:0] // the replay does better than half a list
	}
}

func parseWaits(s *jsonscan.Scanner, w *wave) {
	for ok := s.Array(); ok; ok = s.NextItem() {
		var wait int64
		columns(s, func(column int) bool {
			switch column {
			case 0:
				wait = s.Int()
			case 1:
				eachRow(s, 1, func(r []int64) { w.waits = append(w.waits, listedWait{wait, r[0]}) })
			}
			return column <= 1
		})
	}
}

const occupancyName = "occupancy.json"

func (d *decoded) eachOccupancy(each func(*occupancy)) error {
	return d.readOptional(occupancyName, func(s *jsonscan.Scanner) {
		for ok := s.Object(); ok; ok = s.NextKey() {
			key := string(s.Key())
			if engine, err := strconv.Atoi(key); err == nil && engine >= 0 {
				parseOccupancy(s, engine, each)
			} else if key == "dispatches" {
				numberedKeys(s, func(id int) { d.tables.Kernels[int64(id)] = s.String() })
			} else {
				d.hasEvents = d.hasEvents || key == "events"
				s.Skip()
			}
		}
	})
}

func parseOccupancy(s *jsonscan.Scanner, engine int, each func(*occupancy)) {
	const usualColumns = 6
	var (
		o   occupancy
		row []int64
	)
	for ok := s.Array(); ok; ok = s.NextItem() {
		if s.Peek() == '[' {
			row, _ = integers(s, row, usualColumns)
		} else { // packed, up to May 2025
			v := s.Int()
			row = append(row[:0], v>>23*8, v>>19&15, v>>12&3, v>>14&15, v>>18&1, v&0xfff)
		}
		if s.Err() != nil {
			return
		}
		unit := event.Unit{Engine: engine, CU: int(row[1]), SIMD: int(row[2]), Slot: int(row[3])}
		o = occupancy{unit, row[0], row[5], row[4] != 0, appendList(o.more[:0], row[usualColumns:])}
		each(&o)
	}
}

// appendList appends numbers as a JSON array, unless there are none.
func appendList(b []byte, numbers []int64) []byte {
	separator := byte('[')
	for _, n := range numbers {
		b, separator = strconv.AppendInt(append(b, separator), n, 10), ','
	}
	if len(numbers) > 0 {
		b = append(b, ']')
	}
	return b
}

func (d *decoded) eachHardwareEvent(each func(*hardwareEvent)) error {
	if !d.hasEvents {
		return nil
	}
	return d.read(occupancyName, func(s *jsonscan.Scanner) {
		member(s, "events", func() {
			numberedKeys(s, func(engine int) {
				for ok := s.Array(); ok; ok = s.NextItem() {
					if record := s.AppendValue(nil); s.Err() == nil {
						each(parseHardwareEvent(engine, record))
					}
				}
			})
		})
	})
}

func parseHardwareEvent(engine int, record []byte) *hardwareEvent {
	h, s := &hardwareEvent{engine: engine, name: "dispatch", record: record}, jsonscan.Of(record)
	for ok := s.Object(); ok; ok = s.NextKey() {
		switch string(s.Key()) {
		case "time":
			h.time = s.Int()
		case "type":
			h.name = dialect.Word(eventNames, s.Int())
		default:
			s.Skip()
		}
	}
	return h
}

func (d *decoded) eachSample(each func(*sample)) error {
	return d.eachFile(d.counterFiles, func(engine int, s *jsonscan.Scanner) {
		var latest sample
		member(s, "data", func() {
			eachRow(s, 7, func(r []int64) {
				latest = sample{engine, int(r[5]), r[0], r[6], [4]int64(r[1:5])}
				each(&latest)
			})
		})
	})
}

func (d *decoded) eachShaderData(each func(*shaderData)) error {
	return d.eachFile(d.shaderDataFiles, func(engine int, s *jsonscan.Scanner) {
		var latest shaderData
		member(s, "records", func() {
			eachRow(s, 6, func(r []int64) {
				latest = shaderData{event.Unit{Engine: engine, CU: int(r[2]), SIMD: int(r[3]), Slot: int(r[4])}, r[0], r[1], r[5]}
				each(&latest)
			})
		})
	})
}

func (d *decoded) eachFile(files []engineFile, parse func(engine int, s *jsonscan.Scanner)) error {
	for _, f := range files {
		if err := d.read(f.name, func(s *jsonscan.Scanner) { parse(f.engine, s) }); err != nil {
			return err
		}
	}
	return nil
}

// eachOtherSIMD reads each file twice, since the order of its columns follows its rows.
func (d *decoded) eachOtherSIMD(each func(*otherSIMD)) error {
	for _, f := range d.otherSIMDFiles {
		o, at := otherSIMD{engine: f.engine}, map[string]int{"time": 0, "duration": 1, "category": 2}
		err := d.read(f.name, func(s *jsonscan.Scanner) {
			for ok := s.Object(); ok; ok = s.NextKey() {
				switch string(s.Key()) {
				case "wgp":
					o.wgp = s.Int()
				case "instructions_schema":
					columns(s, func(column int) bool {
						at[s.String()] = column
						return true
					})
				default:
					s.Skip()
				}
			}
		})
		if err != nil {
			return err
		}
		time, duration, class := at["time"], at["duration"], at["category"]
		err = d.read(f.name, func(s *jsonscan.Scanner) {
			member(s, "instructions", func() {
				eachRow(s, max(time, duration, class)+1, func(r []int64) {
					o.time, o.duration, o.class = r[time], r[duration], r[class]
					each(&o)
				})
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}
