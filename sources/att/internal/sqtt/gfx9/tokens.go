package gfx9

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/traceconvert/trace-convert/sources/att/internal/sqtt"
)

// A token is the eight bytes that begin with one. Those past its size belong to the next.
type token uint64

// The kinds of token. Those that are not named are skipped.
const (
	miscKind            = 0
	timeKind            = 1
	generalRegisterKind = 2
	waveStartKind       = 3
	computeRegisterKind = 5
	waveEndKind         = 6
	classKind           = 10
	newPCKind           = 11
	shaderDataKind      = 12
	issueKind           = 13
	countersKind        = 14
	privateRegisterKind = 15
)

// The codes of a miscKind token.
const (
	resyncCode      = 1
	packetsLostCode = 2
	stallBeginCode  = 4
	stallEndCode    = 5
	contextSaveCode = 6
)

const (
	maxTokenSize = 8
	// stepBit is the step of every kind of token but miscKind.
	stepBit = 1 << 4
	// quantum is the cycles in which the clock moves, and the least that an instruction takes.
	quantum = 4
)

// tokenSizes has the bytes of each kind of token in one hexadecimal digit, kind 0 last.
// A shift is quicker than a table here, where each token waits for the size of the last.
const tokenSizes uint64 = 0x6846_8222_2262_4882

func (t token) kind() int { return int(t & 0xf) }
func (t token) size() int { return int(tokenSizes >> (t & 0xf * 4) & 0xf) }

// bits returns the bits from low to high, both included.
func (t token) bits(low, high uint) int64 { return int64(t >> low & (1<<(high-low+1) - 1)) }

func (t token) miscCode() int64 { return t.bits(13, 15) }
func (t token) isResync() bool  { return t.kind() == miscKind && t.miscCode() == resyncCode }

// step returns the cycles that pass before the token takes effect.
func (t token) step() int64 {
	if t.kind() == miscKind {
		return quantum * t.bits(4, 11)
	}
	return quantum * t.bits(4, 4)
}

// registerQueue returns the queue of a register write. These tokens count the ME from 1.
func (t token) registerQueue() sqtt.Queue {
	return sqtt.Queue{ME: int(t.bits(7, 8)+1) % 2, Pipe: int(t.bits(5, 6))}
}

const (
	// maxResyncDistance is how many bytes after a resync its time is looked for.
	// In real traces it follows within 20.
	maxResyncDistance = 32 << 10
	windowSize        = 4 * maxResyncDistance
)

// A tokenReader reads tokens through a window of the input.
type tokenReader struct {
	input io.Reader
	// window[at:end] has the bytes that are yet to be taken. The window is longer than
	// windowSize, so that eight bytes can be loaded wherever a token begins.
	window  []byte
	at, end int
	// passed counts the bytes of the input that come before the window.
	passed int64
	// err is what ended the input, if it has ended.
	err error
}

func newTokenReader(input io.Reader) tokenReader {
	return tokenReader{input: input, window: make([]byte, windowSize+maxTokenSize)}
}

// fill moves the remaining bytes to the start of the window and reads more after them.
// It reports whether there were any.
func (r *tokenReader) fill() bool {
	if r.err != nil {
		return false
	}
	kept := copy(r.window, r.window[r.at:r.end])
	r.passed += int64(r.at)
	r.at, r.end = 0, kept
	// io.ReadFull would hide the difference between the end and a cut compressed stream.
	for r.end < windowSize && r.err == nil {
		var n int
		n, r.err = r.input.Read(r.window[r.end:windowSize])
		r.end += n
	}
	return r.end > kept
}

// peek returns the token that begins some bytes ahead, if the window has all of it.
func (r *tokenReader) peek(ahead int) (token, bool) {
	at := r.at + ahead
	t := token(binary.LittleEndian.Uint64(r.window[at:]))
	return t, at+t.size() <= r.end
}

// offset returns the position in the input of the next token.
func (r *tokenReader) offset() int64 { return r.passed + int64(r.at) }

// failure returns the error that ended the input, unless that was its end.
func (r *tokenReader) failure() error {
	if errors.Is(r.err, io.EOF) {
		return nil
	}
	return r.err
}

// takeTime finds the time that belongs to the resync just read. It uses that token up,
// by clearing its step. The search ends at the next resync, so no byte is searched twice.
func (r *tokenReader) takeTime() (int64, bool) {
	for ahead := 0; ahead < maxResyncDistance; {
		t, isWhole := r.peek(ahead)
		switch {
		case !isWhole:
			if !r.fill() {
				return 0, false
			}
		case t.kind() == timeKind:
			r.window[r.at+ahead] &^= stepBit
			return t.bits(16, 63), true
		case t.isResync():
			return 0, false
		default:
			ahead += t.size()
		}
	}
	return 0, false
}
