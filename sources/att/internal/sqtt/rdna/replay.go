// Package rdna replays the raw thread traces of gfx11 and gfx12. It turns their tokens into
// waves whose instructions have classes and times, and into the other records of sqtt.
package rdna

import (
	"cmp"
	"context"
	"io"
	mathbits "math/bits"

	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
	"github.com/traceconvert/trace-convert/sources/att/internal/sqtt"
)

const (
	// maxClock is weeks of cycles. Only damage leads further, and on to an overflow.
	maxClock = 1 << 53
	// maxHeldTokens is far more than one cycle of a sound trace has.
	maxHeldTokens = 1024
)

// A replay is the state of one shader engine while its trace is read.
type replay struct {
	in      stream
	out     sqtt.LateResolver
	layout  *layout
	summary sqtt.Summary
	// receiverErr is the first error that the receiver has returned.
	receiverErr error

	clock int64
	// held has the tokens of gfx11's latest cycle, which a ready token may yet go before.
	held []token
	// unknownTokens counts the places at which no token begins, and firstUnknown is the byte of the first.
	unknownTokens, firstUnknown int64

	tracedCU, tracedSIMD int
	operations           operations
	registers            sqtt.Registers
	// dispatches has the latest of each queue, and reading the latest of the timer.
	dispatches [2][4]sqtt.Dispatch
	reading    reading
	slots      [arrays][wgpsPerArray][simdsPerWGP][slotsPerSIMD]slot
	waves      [slotsPerSIMD]wave
	// occupiedSlots counts the waves that are running on any SIMD.
	occupiedSlots int

	// These are passed to the receiver, which saves an allocation for each record.
	finished  sqtt.Wave
	occupancy capture.Occupancy
	otherSIMD capture.OtherSIMD
}

// Replay reads a trace from its first byte, and gives its records to the receiver. If the trace
// is damaged or cannot be read to its end, it gives what can be had before it returns the error.
func Replay(ctx context.Context, source io.Reader, receiver sqtt.Receiver) (sqtt.Summary, error) {
	r := &replay{}
	r.in.source = source
	r.out = sqtt.LateResolver{Receiver: receiver, Registers: &r.registers}
	if err := r.open(ctx); err != nil {
		return sqtt.Summary{}, err
	}
	err := r.readTokens(ctx)
	if ctx.Err() != nil {
		return r.summary, ctx.Err()
	}
	if r.receiverErr == nil {
		r.finish()
	}
	return r.summary, cmp.Or(r.receiverErr, r.in.err, err, r.unknownTokensError())
}

// open chooses the layout by the header.
func (r *replay) open(ctx context.Context) error {
	if err := r.in.fill(ctx); err != nil {
		return err
	}
	header, ok := sqtt.ParseHeader(r.in.buffer[:r.in.end/2])
	switch {
	case ok && header.Generation == 11:
		r.layout = &gfx11Layout
	case ok && header.Generation == 12 && !header.IsMI400:
		r.layout = &gfx12Layout
	default:
		return cmp.Or(r.in.err, fault.Brokenf("it does not begin like a thread trace of gfx11 or gfx12"))
	}
	return nil
}

// readTokens keeps the clock, and applies each token until the trace ends or the receiver fails.
func (r *replay) readTokens(ctx context.Context) error {
	in, shapes := &r.in, &r.layout.shapes
	isGFX12 := r.layout.generation == 12
	// On gfx12, bytes whose lowest bit is set may extend a long start.
	mayExtend := false
	for r.receiverErr == nil {
		if in.needsFill() {
			if err := in.fill(ctx); err != nil {
				return err
			}
		}
		word := in.wordAt(in.position)
		shape := shapes[uint8(word)]
		if mayExtend {
			mayExtend = hasBit(word, 0)
			if mayExtend {
				shape = extensionShape
			}
		}
		if int(shape.nibbles) > in.left() {
			r.applyHeld()
			r.summary.IsCut = r.isCut()
			return nil
		}
		in.position += int(shape.nibbles)
		r.clock += int64(shape.step.of(word))

		switch shape.kind {
		case stepToken:
			continue
		case timeToken:
			r.clock += 4
			continue
		case paddingToken:
			in.position += min(mathbits.TrailingZeros64(word)/4-1, in.left())
			continue
		case unknownToken:
			r.noteUnknownToken()
			continue
		case stampToken:
			r.readStamp(word)
			if r.clock > maxClock {
				return fault.Brokenf("its clock jumps to an impossible time before byte %d", in.byteOffset())
			}
			continue
		case longStartToken:
			mayExtend = isGFX12
		case newPCToken:
			word = in.wordAt(in.position - 16)
		default:
		}

		t := token{bits: word, time: r.clock, kind: shape.kind}
		if isGFX12 {
			r.apply(t)
		} else {
			r.applyInOrder(t)
		}
	}
	return nil
}

// isCut reports whether the trace, which has no whole token left, lacks its end. The hardware
// writes blocks, and a sound trace can stop within a token once all of its waves have ended.
func (r *replay) isCut() bool {
	size := r.in.offset + int64(r.in.end/2)
	return r.in.left() > 0 && (size%sqtt.BlockSize != 0 || r.occupiedSlots > 0)
}

var extensionShape = shape{kind: stepToken, nibbles: 2}

func (r *replay) noteUnknownToken() {
	if r.unknownTokens == 0 {
		r.firstUnknown = r.in.offset + int64((r.in.position-1)/2)
	}
	r.unknownTokens++
}

// unknownTokensError returns nil if every token was known. After one that is not, the replay
// may be out of step for a while, and take any bits for tokens.
func (r *replay) unknownTokensError() error {
	if r.unknownTokens == 0 {
		return nil
	}
	return fault.Brokenf("it has data that is no token, first at byte %d (%d in all)", r.firstUnknown, r.unknownTokens)
}

// applyInOrder applies a token of gfx11. There a ready token is sent a cycle late, and so goes
// before the other tokens of its cycle.
func (r *replay) applyInOrder(t token) {
	if len(r.held) > 0 && (r.held[0].time < t.time || len(r.held) == maxHeldTokens) {
		r.applyHeld()
	}
	if t.kind == readyToken {
		t.time--
		r.apply(t)
		return
	}
	r.held = append(r.held, t)
}

func (r *replay) applyHeld() {
	for _, t := range r.held {
		r.apply(t)
	}
	r.held = r.held[:0]
}

func (r *replay) apply(t token) {
	switch t.kind {
	case instructionToken:
		r.instruction(t)
	case vectorToken:
		r.waves[bits(7, 11).of(t.bits)].issue(t.time, capture.VectorALU, 1)
	case immediateToken:
		r.waves[bits(7, 11).of(t.bits)].immediate(t.time)
	case immediateMaskToken:
		for mask := bits(8, 23).of(t.bits); mask != 0; mask &= mask - 1 {
			r.waves[mathbits.TrailingZeros64(mask)].immediate(t.time)
		}
	case readyToken:
		for mask := bits(8, 23).of(t.bits); mask != 0; mask &= mask - 1 {
			r.waves[mathbits.TrailingZeros64(mask)].ready(t.time)
		}
	case newPCToken:
		pc := r.registers.Resolve(4 * r.layout.newPCAddress.of(t.bits))
		r.waves[r.layout.newPCSlot.of(t.bits)].jumpTo(t.time, pc)
	case startToken, longStartToken:
		r.start(t)
	case endToken:
		r.endWave(t)
	case headerToken:
		r.readHeader(t.bits)
	case registerToken:
		r.writeRegister(t)
	case setUpToken:
		r.setUp(t)
	case eventToken:
		r.queueEvent(t)
	case miscToken:
		r.misc(t)
	case shaderDataToken, shortShaderDataToken:
		r.shaderData(t)
	default:
	}
}

func (r *replay) instruction(t token) {
	number := r.layout.operation.of(t.bits)
	op := &r.operations[number]
	if op.isOtherSIMD {
		r.otherSIMD = capture.OtherSIMD{Time: t.time, Duration: op.cycles, WGP: int64(r.tracedCU), Class: op.class}
		r.out.OtherSIMD(&r.otherSIMD)
		return
	}
	w := &r.waves[r.layout.instructionSlot.of(t.bits)]
	if !w.isRunning {
		return
	}
	w.issue(t.time, op.class, op.cycles)
	switch {
	case number == enterTrapOperation:
		w.enterTrap(t.time)
	case number == leaveTrapOperation:
		w.leaveTrap(t.time)
	case w.isInTrap:
	case number == setPCOperation:
		w.expectJump()
	case number == barrierOperation:
		w.immediate(t.time)
		w.isInBarrier = r.layout.generation == 11
	}
}

// finish delivers all that is still held when the tokens end.
func (r *replay) finish() {
	r.applyHeld()
	for i := range r.waves {
		r.deliver(&r.waves[i])
	}
	r.flushReading()
	r.out.Flush()
	r.summary.Frequency = r.registers.Frequency
}
