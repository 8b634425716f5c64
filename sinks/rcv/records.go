package rcv

import (
	"fmt"
	"iter"
	"maps"
	"slices"
)

// noExtraColumns stand in for those of a record that has none, where others have.
var noExtraColumns = []int64{0, 0, 0, 0, 0}

func (w *writer) occupancy() error {
	if w.part.tables.Sampled && !w.at(occupancySection) {
		return nil
	}
	return w.create("occupancy.json", func(s *stream) {
		s.text(`{"version":%q,`, w.part.version())
		if w.part.isWide {
			s.text(`"occupancy_fields":["time","cu","simd","wave_id","start","kernel_id","me_id","pipe_id","is_ext","workgroup_id","cluster_id"],`)
		}
		var columns []int64
		for w.at(occupancySection) {
			s.text(`"%d":[`, w.cursor.file)
			for c := range w.entriesOf(occupancySection, w.cursor.file) {
				isStart, kernel, extra := c.numbers[0], c.numbers[1], c.numbers[2:]
				if w.part.isWide && len(extra) == 0 {
					extra = noExtraColumns
				}
				columns = append(columns[:0], c.time, int64(c.unit.CU), int64(c.unit.SIMD), int64(c.unit.Slot), isStart, kernel)
				columns = append(columns, extra...)
				s.numbers(columns...)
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
		for c := range w.entriesOf(eventSection, w.cursor.file) {
			s.element(c.text)
		}
	}
	s.text(`]},`)
}

// eachEngine writes a file for each shader engine that has entries in a section, and
// returns the files for the manifest. fill returns the times that a file spans.
func (w *writer) eachEngine(of section, name string, fill func(*stream, iter.Seq[*cursor]) (end int64)) (map[int][]fileEntry, error) {
	files := map[int][]fileEntry{}
	for w.at(of) {
		engine := w.cursor.file
		entry := fileEntry{name: fmt.Sprintf(name, engine), begin: w.cursor.time}
		if err := w.create(entry.name, func(s *stream) { entry.end = fill(s, w.entriesOf(of, engine)) }); err != nil {
			return nil, err
		}
		files[int(engine)] = []fileEntry{entry}
	}
	return files, nil
}

// counters joins the values of a bank, which follow each other, into one sample.
func (w *writer) counters() error {
	const time, firstValue, cu, bank = 0, 1, 5, 6
	_, err := w.eachEngine(counterSection, "se%d_perfcounter.json", func(s *stream, entries iter.Seq[*cursor]) int64 {
		var sample [7]int64
		latest := int64(-1)
		s.text(`{"data":[`)
		for c := range entries {
			counter, value := c.numbers[0], c.numbers[1]
			index := counter & 3
			place := [7]int64{time: c.time, cu: int64(c.unit.CU), bank: counter >> 2}
			if index <= latest || place != [7]int64{time: sample[time], cu: sample[cu], bank: sample[bank]} {
				if latest >= 0 {
					s.numbers(sample[:]...)
				}
				sample = place
			}
			sample[firstValue+index] = value
			latest = index
		}
		s.numbers(sample[:]...)
		s.text(`]}`)
		return sample[time]
	})
	return err
}

func (w *writer) otherSIMD() (err error) {
	w.part.manifest.OtherSIMD, err = w.eachEngine(otherSIMDSection, "other_simd_se%d_0.json", func(s *stream, entries iter.Seq[*cursor]) (end int64) {
		count, wgp := 0, w.cursor.numbers[2]
		s.text(`{"type":"OTHER_SIMD_INSTRUCTIONS","wgp":%d,"begin_time":%d,"instructions_schema":["time","duration","category"],"instructions":[`, wgp, w.cursor.time)
		for c := range entries {
			duration, class := c.numbers[0], c.numbers[1]
			s.numbers(c.time, duration, class)
			count++
			end = max(end, c.time+duration)
		}
		s.text(`],"instructions_count":%d,"end_time":%d}`, count, end)
		return end
	})
	return err
}

func (w *writer) shaderData() (err error) {
	w.part.manifest.ShaderData, err = w.eachEngine(shaderDataSection, "shaderdata_%d_0.json", func(s *stream, entries iter.Seq[*cursor]) (end int64) {
		count := 0
		s.text(`{"type":"shaderdata","begin_time":%d,"records_schema":["time","value","cu","simd","wave_id","flags"],"records":[`, w.cursor.time)
		for c := range entries {
			value, flags := uint64(c.numbers[0]), c.numbers[1]
			s.element(fmt.Appendf(nil, "[%d,%d,%d,%d,%d,%d]", c.time, value, c.unit.CU, c.unit.SIMD, c.unit.Slot, flags))
			count++
			end = c.time
		}
		s.text(`],"records_count":%d,"end_time":%d}`, count, end)
		return end
	})
	return err
}
