package raw

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
)

// The kinds of the decoder's records.
const (
	generationKind = iota
	occupancyKind
	sampleKind
	waveKind
	noticeKind
	eventKind
	shaderDataKind
	realtimeKind
	frequencyKind
	otherSIMDKind
	dispatchKind
)

const (
	waveSize        = 64
	stateSize       = 8
	instructionSize = 32
)

var leastSizes = map[int]int64{
	occupancyKind: 32, sampleKind: 24, waveKind: waveSize, noticeKind: 4, eventKind: 40,
	shaderDataKind: 24, realtimeKind: 24, frequencyKind: 8, otherSIMDKind: 24, dispatchKind: 80,
}

func (b batch) isReadable() bool {
	least, known := leastSizes[b.kind]
	return known && b.count > 0 && b.size%b.count == 0 && b.size/b.count >= least
}

// A record is one of the decoder's C structures. Its fields are read by offset.
type record []byte

func (r record) u16(at int) int64 { return int64(binary.LittleEndian.Uint16(r[at:])) }
func (r record) u32(at int) int64 { return int64(binary.LittleEndian.Uint32(r[at:])) }
func (r record) i32(at int) int64 { return int64(int32(r.u32(at))) }
func (r record) i64(at int) int64 { return int64(binary.LittleEndian.Uint64(r[at:])) }
func (r record) pc(at int) pc {
	return pc{codeObject: uint64(r.i64(at + 8)), address: uint64(r.i64(at))}
}
func (r record) startsWave() bool { return r.u32(28)&1 != 0 }

func (r record) unit(engine, at int) event.Unit {
	return event.Unit{Engine: engine, CU: int(r[at]), SIMD: int(r[at+1]), Slot: int(r[at+2])}
}

func (r record) waveLists() (states, instructions []byte) {
	lists := r[waveSize:]
	split := min(uint64(r.i64(32)), uint64(len(lists)/stateSize)) * stateSize
	states, instructions = lists[:split], lists[split:]
	return states, instructions[:len(instructions)/instructionSize*instructionSize]
}

func (r *store) spooled(offset, size int64) (record, error) {
	data := make(record, size)
	if _, err := r.spool.ReadAt(data, offset); err != nil {
		return nil, fault.Temporary(r.tempDir, err)
	}
	return data, nil
}

func (r *store) each(kind int, do func(engine int, item record)) error {
	for _, b := range r.batches {
		if b.kind != kind {
			continue
		}
		data, err := r.spooled(b.offset, b.size)
		if err != nil {
			return err
		}
		for item := range slices.Chunk(data, int(b.size/b.count)) {
			do(b.engine, item)
		}
	}
	return nil
}

// Salvage implements capture.Store. Only the spool can fail, and nothing makes up for that.
func (r *store) Salvage(err error) error { return err }

// LoadWave implements capture.Store.
func (r *store) LoadWave(ref *capture.WaveRef, w *capture.Wave) error {
	item, err := r.spooled(ref.Offset, ref.Size)
	if err != nil {
		return err
	}
	w.CU = int(item[0])
	states, instructions := item.waveLists()
	for s := range slices.Chunk(record(states), stateSize) {
		w.States = append(w.States, capture.State{State: s.i32(0), Cycles: s.i32(4)})
	}
	for in := range slices.Chunk(record(instructions), instructionSize) {
		w.Instructions = append(w.Instructions, capture.Instruction{
			Time:     in.i64(8),
			Class:    capture.Class(in.u32(0) & 0xff),
			Stall:    in.u32(0) >> 8,
			Duration: in.i32(4),
			Line:     r.programs.lines[in.pc(16)],
		})
	}
	return nil
}

// EachOccupancy implements capture.Store.
func (r *store) EachOccupancy(each func(*capture.Occupancy)) error {
	running := map[event.Unit]int64{}
	return r.each(occupancyKind, func(engine int, item record) {
		o := capture.Occupancy{Unit: item.unit(engine, 25), Time: item.i64(16), IsStart: item.startsWave()}
		if o.IsStart {
			running[o.Unit] = r.programs.kernelID(item.pc(0))
		}
		o.Kernel = running[o.Unit]
		if v := item.u32(28); v>>1 != 0 { // from decoder 0.2
			o.Extra = dialect.ExtraColumns{v >> 1 & 7, v >> 4 & 15, v >> 8 & 1, v >> 9 & 127, v >> 16 & 31}
		}
		each(&o)
	})
}

// EachCounterSample implements capture.Store.
func (r *store) EachCounterSample(each func(*capture.CounterSample)) error {
	return r.each(sampleKind, func(engine int, item record) {
		values := [capture.BankSize]int64{item.u16(8), item.u16(10), item.u16(12), item.u16(14)}
		each(&capture.CounterSample{Engine: engine, CU: int(item[16]), Time: item.i64(0), Bank: int64(item[17]), Values: values})
	})
}

// EachOtherSIMD implements capture.Store.
func (r *store) EachOtherSIMD(each func(*capture.OtherSIMD)) error {
	return r.each(otherSIMDKind, func(engine int, item record) {
		each(&capture.OtherSIMD{Engine: engine, Time: item.i64(8), Duration: item.u16(16), WGP: int64(item[18]), Class: capture.Class(item[19])})
	})
}

// EachShaderData implements capture.Store.
func (r *store) EachShaderData(each func(*capture.ShaderData)) error {
	return r.each(shaderDataKind, func(engine int, item record) {
		each(&capture.ShaderData{Unit: item.unit(engine, 16), Time: item.i64(0), Value: item.i64(8), Flags: int64(item[19])})
	})
}

// EachHardwareEvent implements capture.Store. It words each record as occupancy.json does.
func (r *store) EachHardwareEvent(each func(*capture.HardwareEvent)) error {
	err := r.each(eventKind, func(engine int, item record) {
		time, number := item.i64(8), item.i32(16)
		text := fmt.Appendf(nil,
			`{"kind":"event","time":%d,"type":%d,"me_id":%d,"pipe_id":%d,"flags":%d,"payload":%d,"byte_offset":%d}`,
			time, number, item[20], item[21], item.u16(22), uint64(item.i64(24)), item.i64(32))
		each(&capture.HardwareEvent{Engine: engine, Time: time, Name: capture.EventName(number), Record: text})
	})
	if err != nil {
		return err
	}
	return r.each(dispatchKind, func(engine int, item record) {
		time, entry := item.i64(8), item.pc(64)
		id := r.programs.kernelID(entry)
		text := fmt.Appendf(nil,
			`{"kind":"dispatch","time":%d,"me_id":%d,"pipe_id":%d,"kernel_id":%d,"kernel_name":%s,"entry_point":{"address":%d,"code_object_id":%d},`+
				`"user_sgprs":%d,"flags":%d,"vgprs":%d,"sgprs":%d,"lds_size":%d,"thread_dim_x":%d,"thread_dim_y":%d,"thread_dim_z":%d,"dispatch_pkt_addr":%d,"byte_offset":%d}`,
			time, item[16], item[17], id, jsonscan.AppendString(nil, []byte(r.tables.Kernels[id])), entry.address, entry.codeObject,
			item.u16(18), item.i32(20), item.u32(24), item.u32(28), item.u32(32), item.u32(36), item.u32(40), item.u32(44), uint64(item.i64(48)), item.i64(56))
		each(&capture.HardwareEvent{Engine: engine, Time: time, Name: capture.DispatchEvent, Record: text})
	})
}
