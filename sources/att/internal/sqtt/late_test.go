package sqtt

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
)

// addressLog lists the addresses of the records that it receives.
type addressLog struct {
	Receiver
	occupancy, dispatches, anchors []PC
}

func (l *addressLog) Occupancy(_ *capture.Occupancy, entry PC) {
	l.occupancy = append(l.occupancy, entry)
}

func (l *addressLog) Dispatch(d *Dispatch) { l.dispatches = append(l.dispatches, d.Entry) }

func (l *addressLog) Wave(w *Wave) error {
	for _, anchor := range w.Anchors {
		l.anchors = append(l.anchors, anchor.PC)
	}
	return nil
}

func TestLateAnnouncementsCountOnlyForPreloadedObjects(t *testing.T) {
	var log addressLog
	late := LateResolver{Receiver: &log, Registers: &Registers{}}
	var wave Wave
	for _, pc := range []PC{{CodeObject: 9, Address: 0x1004}, {Address: 0x1004}, {CodeObject: 9}, {Address: 0x2004}} {
		late.Occupancy(&capture.Occupancy{}, pc)
		late.Dispatch(&Dispatch{Entry: pc})
		wave.Anchors = append(wave.Anchors, Anchor{PC: pc, IsKnown: true})
	}
	assert.Len(t, log.occupancy, 1, "what comes before an absolute address is not held")

	announce(late.Registers, Queue{}, magic, preload(1, 0x1000, 8), load(2, 0x2000, 8), unload(1))
	require.NoError(t, late.Wave(&wave))
	late.Flush()
	want := []PC{{CodeObject: 9, Address: 0x1004}, {CodeObject: 1, Address: 4}, {CodeObject: 9}, {Address: 0x2004}}
	assert.Equal(t, want, log.occupancy)
	assert.Equal(t, want, log.dispatches)
	assert.Equal(t, want, log.anchors)
}

func TestHeldRecordsAreBounded(t *testing.T) {
	var log addressLog
	late := LateResolver{Receiver: &log, Registers: &Registers{}}
	for range maxHeldRecords + 1 {
		late.Occupancy(&capture.Occupancy{}, PC{Address: 4})
	}
	assert.Len(t, log.occupancy, maxHeldRecords)
	for range maxHeldRecords + 1 {
		late.Dispatch(&Dispatch{Entry: PC{Address: 4}})
	}
	assert.Len(t, log.dispatches, maxHeldRecords)
	late.Flush()
	assert.Len(t, log.occupancy, maxHeldRecords+1)
	assert.Len(t, log.dispatches, maxHeldRecords+1)
}
