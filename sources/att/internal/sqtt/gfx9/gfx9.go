// Package gfx9 replays the raw thread traces of MI200, MI300 and MI350.
package gfx9

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
	"github.com/traceconvert/trace-convert/sources/att/internal/sqtt"
)

// The units that a token can name.
const (
	computeUnits = 16
	simds        = 4
	slots        = 10
)

// firstPhase is the phase with which a trace begins.
const firstPhase = 15

// A replay is the state of one shader engine, as far as its tokens have been read.
type replay struct {
	tokens    tokenReader
	out       sqtt.LateResolver
	registers sqtt.Registers
	summary   sqtt.Summary
	tracedCU  int

	// clock is the present cycle, and origin the absolute time of cycle 0, if hasOrigin.
	clock, origin int64
	hasOrigin     bool
	// phase says how the SIMDs' turns to issue lie against the clock's steps. All waves
	// share it, and only its remainder by simds matters.
	phase int64

	// waves has the running waves of the traced compute unit, and spare the memory of ended ones.
	waves [simds][slots]*wave
	spare []*wave

	occupants [computeUnits][simds][slots]occupant

	timer timerReading
	// lastSamples has the time of the latest sample of each compute unit and bank.
	lastSamples [computeUnits][banks]lastSample

	// These are the records that the receiver is given, kept here to save allocating each.
	finished  sqtt.Wave
	occupancy capture.Occupancy
	sample    capture.CounterSample
	written   capture.ShaderData
}

// Replay reads the trace of one shader engine from its first byte, and gives the receiver
// its records. If the trace is damaged or unreadable, the receiver gets all that came
// before, with the running waves as incomplete, and the error is returned. A trace that
// merely stops early is no error: the summary says so.
func Replay(ctx context.Context, input io.Reader, receiver sqtt.Receiver) (sqtt.Summary, error) {
	r := &replay{tokens: newTokenReader(input), phase: firstPhase}
	r.out = sqtt.LateResolver{Receiver: receiver, Registers: &r.registers}
	if err := r.readHeader(); err != nil {
		return sqtt.Summary{}, err
	}
	err := r.applyAll(ctx)
	if errors.Is(err, errBadSlot) {
		finishErr := r.finish()
		return r.summary, cmp.Or(finishErr, err)
	}
	if err != nil {
		return r.summary, err
	}
	r.summary.IsCut = r.tokens.at < r.tokens.end
	err = r.finish()
	return r.summary, cmp.Or(err, r.tokens.failure())
}

// errBadSlot ends the reading of tokens: after such a token, none can be trusted.
var errBadSlot = fault.Brokenf("the trace is damaged: a token names a wave slot that does not exist")

// locate adds to errBadSlot the position of the token just read. Other errors stay as they are.
func (r *replay) locate(t token, err error) error {
	if !errors.Is(err, errBadSlot) {
		return err
	}
	return fmt.Errorf("%w, at byte %d", err, r.tokens.offset()-int64(t.size()))
}

func (r *replay) readHeader() error {
	r.tokens.fill()
	header, isTrace := sqtt.ParseHeader(r.tokens.window[:r.tokens.end])
	if !isTrace || header.Generation != 9 {
		return cmp.Or(r.tokens.failure(), fault.Brokenf("the file does not begin as a gfx9 thread trace does"))
	}
	r.tracedCU = header.TracedCU
	r.tokens.at = sqtt.HeaderSize
	return nil
}

// applyAll applies each whole token of the input.
func (r *replay) applyAll(ctx context.Context) error {
	for {
		t, isWhole := r.tokens.peek(0)
		if !isWhole {
			if !r.tokens.fill() {
				return nil
			}
			if err := ctx.Err(); err != nil {
				return err
			}
			continue
		}
		r.tokens.at += t.size()
		r.clock += t.step()
		// Nearly all tokens are of the first three cases.
		switch kind := t.kind(); {
		case kind == miscKind && t.miscCode() == 0:
		case kind == issueKind:
			r.issue(t)
		case kind == classKind:
			if err := r.classify(t); err != nil {
				return r.locate(t, err)
			}
		default:
			if err := r.applyRare(t); err != nil {
				return r.locate(t, err)
			}
			// A resync may fill the window too, so that the check above is never reached.
			if err := ctx.Err(); err != nil {
				return err
			}
		}
	}
}

func (r *replay) applyRare(t token) error {
	switch t.kind() {
	case miscKind:
		r.misc(t)
	case generalRegisterKind:
		r.writeGeneral(t)
	case computeRegisterKind, privateRegisterKind:
		r.registers.WriteCompute(t.registerQueue(), uint32(t.bits(9, 15)), uint32(t.bits(16, 47)))
	case waveStartKind:
		return r.startWave(t)
	case waveEndKind:
		return r.endWave(t)
	case newPCKind:
		return r.newPC(t)
	case shaderDataKind:
		return r.shaderData(t)
	case countersKind:
		r.sampleCounters(t)
	}
	return nil
}

func (r *replay) misc(t token) {
	switch t.miscCode() {
	case resyncCode:
		r.resync()
	case packetsLostCode:
		r.summary.LostPackets++
		r.event(sqtt.PacketLossEvent)
	case stallBeginCode:
		r.event(sqtt.StallBeginEvent)
	case stallEndCode:
		r.event(sqtt.StallEndEvent)
	case contextSaveCode:
		r.requestSaves()
		r.event(sqtt.SaveContextEvent)
	}
}

func (r *replay) event(number int64) { r.out.Event(&sqtt.Event{Time: r.clock, Type: number}) }

// resync sets the clock by the absolute time that follows. The first one fixes the origin.
func (r *replay) resync() {
	time, isFound := r.tokens.takeTime()
	if !isFound {
		return
	}
	if !r.hasOrigin {
		r.origin = time - r.clock + quantum
		r.hasOrigin = true
	}
	if time > r.origin {
		r.clock = (time - r.origin) &^ (quantum - 1)
	}
}

// finish gives the receiver what is still held when the tokens have ended.
func (r *replay) finish() error {
	r.summary.Frequency = r.registers.Frequency
	r.out.Flush()
	r.endCounters()
	for simd := range simds {
		for slot := range slots {
			if r.waves[simd][slot] == nil {
				continue
			}
			if err := r.deliver(simd, slot, false); err != nil {
				return err
			}
		}
	}
	return nil
}
