package decoded

import (
	"bytes"
	"io"

	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// LoadWave implements capture.Store.
func (d *directory) LoadWave(ref *capture.WaveRef, w *capture.Wave) error {
	f, err := input.OpenIn(d.env, d.root, ref.File)
	if err != nil {
		return err
	}
	if d.loadCompactWave(f, w) {
		return nil
	}
	return d.scanFile(ref.File, f, func(s *jsonFile) { parseWaveFile(s, w) })
}

// loadCompactWave tries the fast parser, which needs the whole text in memory. If it
// returns false, w is as it was, and scanning the file will report any fault.
func (d *directory) loadCompactWave(f *input.File, w *capture.Wave) bool {
	const largest = 8 << 20
	if f.Size >= largest {
		return false
	}
	r, err := f.Reader()
	if err != nil {
		return false
	}
	defer r.Close()
	text, ok := d.texts.Get().(*bytes.Buffer)
	if !ok {
		text = new(bytes.Buffer)
	}
	defer d.texts.Put(text)
	text.Reset()
	text.Grow(int(f.Size) + bytes.MinRead)
	size, err := text.ReadFrom(io.LimitReader(r, largest))
	return err == nil && size < largest && parseCompactWave(text.Bytes(), w)
}

func parseWaveFile(s *jsonFile, w *capture.Wave) {
	found := member(s, "wave", func() { parseWave(s, w) })
	if !found {
		s.Stop(fault.Broken("the file holds no wave"))
	}
}

// The columns of an instruction and of a state.
const (
	instructionColumns = 5
	stateColumns       = 2
)

func instructionOf(row []int64) capture.Instruction {
	return capture.Instruction{Time: row[0], Class: capture.Class(row[1]), Stall: row[2], Duration: row[3], Line: row[4]}
}

func stateOf(row []int64) capture.State { return capture.State{State: row[0], Cycles: row[1]} }

func parseWave(s *jsonFile, w *capture.Wave) {
	integerOr := func(old int64) int64 {
		if v := s.Int(); s.Err() == nil {
			return v
		}
		return old
	}
	for ok := s.Object(); ok; ok = s.NextKey() {
		switch string(s.Key()) {
		case "cu":
			w.CU = int(integerOr(int64(w.CU)))
		case "begin":
			w.Begin = integerOr(w.Begin)
		case "end":
			w.End = integerOr(w.End)
		case "instructions":
			eachRow(s, instructionColumns, func(row []int64) { w.Instructions = append(w.Instructions, instructionOf(row)) })
		case "timeline":
			eachRow(s, stateColumns, func(row []int64) { w.States = append(w.States, stateOf(row)) })
		case "waitcnt":
			parseWaits(s, w)
		default:
			s.Skip()
		}
	}
	if s.Err() != nil {
		w.Waits = w.Waits[:0] // the replay does better than half a list
	}
}

func parseWaits(s *jsonFile, w *capture.Wave) {
	for ok := s.Array(); ok; ok = s.NextItem() {
		var wait int64
		columns(s, func(column int) bool {
			switch column {
			case 0:
				wait = s.Int()
			case 1:
				eachRow(s, 1, func(row []int64) { w.Waits = append(w.Waits, capture.ListedWait{Wait: wait, Memory: row[0]}) })
			}
			return column <= 1
		})
	}
}
