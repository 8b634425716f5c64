package rcv

import (
	"fmt"
	"iter"
	"maps"
	"slices"
)

func (w *writer) occupancy() error {
	if w.part.tables.Sampled && !w.at(occupancySection) {
		return nil
	}
	return w.create("occupancy.json", func(s *stream) {
		s.text(`{"version":%q,`, w.part.version())
		if w.part.isWide {
			s.text(`"occupancy_fields":["time","cu","simd","wave_id","start","kernel_id","me_id","pipe_id","is_ext","workgroup_id","cluster_id"],`)
		}
		var text []byte
		for w.at(occupancySection) {
			s.text(`"%d":[`, w.cursor.file)
			for c := range w.stretch(occupancySection, w.cursor.file) {
				text = appendNumbers(text[:0], c.time, int64(c.unit.CU), int64(c.unit.SIMD), int64(c.unit.Slot), c.values[1], c.values[0])
				if more := c.tail; w.part.isWide {
					if len(more) == 0 {
						more = []byte("[0,0,0,0,0]")
					}
					text = append(append(text[:len(text)-1], ','), more[1:]...)
				}
				s.element(text)
			}
			s.text(`],`)
		}
		if w.at(eventSection) {
			w.hardwareEvents(s)
		}
		s.text(`"dispatches":{`)
		for _, id := range slices.Sorted(maps.Keys(w.part.tables.Kernels)) {
			s.element(fmt.Appendf(nil, `"%d":%s`, id, quoted(w.part.tables.Kernels[id])))
		}
		s.text(`}}`)
	})
}

func (w *writer) hardwareEvents(s *stream) {
	for opening := `"events":{`; w.at(eventSection); opening = `],` {
		s.text(`%s"%d":[`, opening, w.cursor.file)
		for c := range w.stretch(eventSection, w.cursor.file) {
			s.element(c.tail)
		}
	}
	s.text(`]},`)
}

// eachEngine writes a file for each shader engine that has rows in a section, and
// returns the files for the manifest. fill returns the times that a file spans.
func (w *writer) eachEngine(of section, name string, fill func(*stream, iter.Seq[*cursor]) (end int64)) (map[int][]fileEntry, error) {
	files := map[int][]fileEntry{}
	for w.at(of) {
		engine := w.cursor.file
		entry := fileEntry{name: fmt.Sprintf(name, engine), begin: w.cursor.time}
		if err := w.create(entry.name, func(s *stream) { entry.end = fill(s, w.stretch(of, engine)) }); err != nil {
			return nil, err
		}
		files[int(engine)] = []fileEntry{entry}
	}
	return files, nil
}

// counters joins the values of a bank, which follow each other, into one sample.
func (w *writer) counters() error {
	const time, firstValue, cu, bank = 0, 1, 5, 6
	_, err := w.eachEngine(counterSection, "se%d_perfcounter.json", func(s *stream, rows iter.Seq[*cursor]) int64 {
		var sample [7]int64
		latest := int64(-1)
		s.text(`{"data":[`)
		for c := range rows {
			index, place := c.values[0]&3, [7]int64{time: c.time, cu: int64(c.unit.CU), bank: c.values[0] >> 2}
			if index <= latest || place != [7]int64{time: sample[time], cu: sample[cu], bank: sample[bank]} {
				if latest >= 0 {
					s.numbers(sample[:]...)
				}
				sample = place
			}
			sample[firstValue+index], latest = c.values[1], index
		}
		s.numbers(sample[:]...)
		s.text(`]}`)
		return sample[time]
	})
	return err
}

func (w *writer) otherSIMD() (err error) {
	w.part.manifest.OtherSIMD, err = w.eachEngine(otherSIMDSection, "other_simd_se%d_0.json", func(s *stream, rows iter.Seq[*cursor]) (end int64) {
		count := 0
		s.text(`{"type":"OTHER_SIMD_INSTRUCTIONS","wgp":%d,"begin_time":%d,"instructions_schema":["time","duration","category"],"instructions":[`, w.cursor.values[2], w.cursor.time)
		for c := range rows {
			s.numbers(c.time, c.values[0], c.values[1])
			count, end = count+1, max(end, c.time+c.values[0])
		}
		s.text(`],"instructions_count":%d,"end_time":%d}`, count, end)
		return end
	})
	return err
}

func (w *writer) shaderData() (err error) {
	w.part.manifest.ShaderData, err = w.eachEngine(shaderDataSection, "shaderdata_%d_0.json", func(s *stream, rows iter.Seq[*cursor]) (end int64) {
		count := 0
		s.text(`{"type":"shaderdata","begin_time":%d,"records_schema":["time","value","cu","simd","wave_id","flags"],"records":[`, w.cursor.time)
		for c := range rows {
			s.element(fmt.Appendf(nil, "[%d,%d,%d,%d,%d,%d]", c.time, uint64(c.values[0]), c.unit.CU, c.unit.SIMD, c.unit.Slot, c.values[1]))
			count, end = count+1, c.time
		}
		s.text(`],"records_count":%d,"end_time":%d}`, count, end)
		return end
	})
	return err
}
