package sqtt

// A Queue is the hardware queue that writes a register or starts a wave.
// ME is 0 or 1, and Pipe is from 0 to 3.
type Queue struct{ ME, Pipe int }

// Registers follows the register writes of one trace, which say what kernel a wave runs
// and where the code objects are loaded. The zero value is ready to use.
type Registers struct {
	// Frequency is that of the real-time timer in hertz, and CounterInterval the cycles
	// between samples of the counters. Each is 0 until the trace has announced it.
	Frequency, CounterInterval int64
	// HasAnnouncements says that the profiler has opened its announcements.
	HasAnnouncements bool

	queues [2][4]queueRegisters
	// field is the part of an announcement that the next value is, if awaitsField.
	field       uint32
	awaitsField bool
	// loaded has the code objects that are loaded now, and preloaded those that were
	// when tracing began.
	loaded, preloaded addressMap
}

// queueRegisters is what each queue has its own copy of.
type queueRegisters struct {
	program, packet        uint64
	block                  [3]int64
	resources1, resources2 uint32
	// hasNewDispatch says that a dispatch was set up since the queue last started a wave.
	hasNewDispatch bool
	// announced is the code object that is being announced.
	announced codeObject
}

// The compute registers.
const (
	blockXRegister      = 0x07
	blockYRegister      = 0x08
	blockZRegister      = 0x09
	programLowRegister  = 0x0c
	programHighRegister = 0x0d
	packetLowRegister   = 0x0e
	packetHighRegister  = 0x0f
	resources1Register  = 0x12
	resources2Register  = 0x13
)

// AnnouncementRegister is the general register in which the profiler announces code
// objects and clocks.
const AnnouncementRegister = 0xc342

// announcementMagic opens the announcements. Its bytes are "\0ROC".
const announcementMagic = 0x434f5200

// The opcodes of an announcement's header.
const (
	codeObjectOpcode = 4
	clockOpcode      = 6
)

// The subtypes of clockOpcode.
const (
	frequencyField = iota
	counterIntervalField
)

// The subtypes of codeObjectOpcode.
const (
	commitField = iota
	sizeLowField
	addressLowField
	addressHighField
	sizeHighField
	idLowField
	idHighField
)

func (r *Registers) of(q Queue) *queueRegisters { return &r.queues[q.ME&1][q.Pipe&3] }

func withLow(value uint64, low uint32) uint64   { return value>>32<<32 | uint64(low) }
func withHigh(value uint64, high uint32) uint64 { return uint64(high)<<32 | value&0xffffffff }

// WriteCompute follows a write to a compute register.
func (r *Registers) WriteCompute(q Queue, address, data uint32) {
	queue := r.of(q)
	switch address {
	case blockXRegister, blockYRegister, blockZRegister:
		queue.block[address-blockXRegister] = int64(data)
	case programLowRegister:
		queue.program = withLow(queue.program, data)
	case programHighRegister:
		queue.program = withHigh(queue.program, data)
	case packetLowRegister:
		queue.packet = withLow(queue.packet, data)
	case packetHighRegister:
		queue.packet = withHigh(queue.packet, data)
	case resources1Register:
		queue.resources1 = data
	case resources2Register:
		queue.resources2 = data
	default:
		return
	}
	queue.hasNewDispatch = true
}

// WriteGeneral follows a write to a general register. If that loads or unloads a code
// object during the trace, it returns the event, whose Payload is the object's id.
func (r *Registers) WriteGeneral(time int64, q Queue, address, data uint32) (Event, bool) {
	switch {
	case address != AnnouncementRegister:
	case !r.HasAnnouncements:
		r.HasAnnouncements = data == announcementMagic
	case !r.awaitsField:
		r.readHeader(data)
	case r.field == commitField:
		r.awaitsField = false
		return r.commit(time, q, data)
	default:
		r.awaitsField = false
		r.of(q).announced.set(r.field, data)
	}
	return Event{}, false
}

func (r *Registers) readHeader(data uint32) {
	opcode, subtype, argument := data&0xff, data>>8&0xf, int64(data>>12)
	switch {
	case opcode == clockOpcode && subtype == frequencyField:
		r.Frequency = argument * 1000
	case opcode == clockOpcode && subtype == counterIntervalField:
		r.CounterInterval = argument
	case opcode == codeObjectOpcode && argument == 0:
		r.field = subtype
		r.awaitsField = true
	}
}

func (o *codeObject) set(field, data uint32) {
	switch field {
	case sizeLowField:
		o.size = withLow(o.size, data)
	case sizeHighField:
		o.size = withHigh(o.size, data)
	case addressLowField:
		o.address = withLow(o.address, data)
	case addressHighField:
		o.address = withHigh(o.address, data)
	case idLowField:
		o.id = withLow(o.id, data)
	case idHighField:
		o.id = withHigh(o.id, data)
	}
}

// commit ends the announcement of a code object.
func (r *Registers) commit(time int64, q Queue, data uint32) (Event, bool) {
	isUnload, isPreloaded := data&1 != 0, data&2 != 0
	object := r.of(q).announced
	if id := data >> 2; id != 0 {
		object.id = uint64(id)
	}
	change := Event{Time: time, Type: CodeObjectLoadEvent, ME: q.ME, Pipe: q.Pipe, Payload: object.id}
	if isUnload {
		change.Type = CodeObjectUnloadEvent
		return change, r.loaded.remove(object.id)
	}
	if !r.loaded.add(object) {
		return Event{}, false
	}
	if isPreloaded {
		r.preloaded.add(object)
	}
	return change, !isPreloaded
}

// Resolve turns an absolute address into one in the code object that is loaded there.
// An address that is in none stays absolute.
func (r *Registers) Resolve(address uint64) PC { return r.loaded.resolve(address) }

// ResolveLate looks a PC that stayed absolute up again, among the code objects that were
// loaded before tracing began. Those may be announced after their first waves.
func (r *Registers) ResolveLate(pc PC) PC {
	if pc.CodeObject != 0 {
		return pc
	}
	return r.preloaded.resolve(pc.Address)
}

// Entry returns the address at which a wave of the queue begins. It is the zero PC if
// the trace has not said.
func (r *Registers) Entry(q Queue) PC {
	const addressMask = 1<<48 - 1
	return r.Resolve(r.of(q).program << 8 & addressMask)
}

// TakeDispatch is for the start of a wave. It returns the wave's dispatch if this is the
// first wave of its queue since the registers of a dispatch were written.
func (r *Registers) TakeDispatch(time int64, q Queue) (Dispatch, bool) {
	queue := r.of(q)
	if !queue.hasNewDispatch {
		return Dispatch{}, false
	}
	queue.hasNewDispatch = false
	return Dispatch{
		Time:       time,
		ME:         q.ME,
		Pipe:       q.Pipe,
		Entry:      r.Entry(q),
		Packet:     queue.packet,
		Block:      queue.block,
		Resources1: queue.resources1,
		Resources2: queue.resources2,
	}, true
}
