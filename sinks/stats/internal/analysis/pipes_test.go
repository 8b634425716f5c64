package analysis

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/internal/dialect"
)

func TestPipes(t *testing.T) {
	trace := newTestTrace()
	newPipe := func(name string, engine int) event.TrackID {
		id := trace.ProcessTrack(0, event.OtherTrack, "the track of "+name)
		trace.Tracks[id].Unit = &event.Unit{Engine: engine}
		trace.Tracks[id].Pipe = name
		return id
	}
	issue := func(pipe event.TrackID, start, end int64) {
		trace.add(event.Other, "instruction", pipe, start, end).Domain = trace.Intern(dialect.Pipe)
	}
	lds := newPipe("LDS", 1)
	salu := newPipe("SALU", 0)
	valu := newPipe("VALU", 0)
	newPipe("idle", 0)
	issue(valu, 10, 20)
	issue(valu, 15, 25)
	trace.add(event.Other, "no instruction", valu, 30, 90)
	issue(salu, 46, 50)
	issue(lds, 100, 108)

	describe := func(pipes []*Pipe) (lines []string) {
		for _, p := range pipes {
			lines = append(lines, fmt.Sprintf("%s: %d in %d cycles, busy %d of %d", p.Track.Pipe, p.Instructions, p.Cycles, p.Busy, p.EngineSpan))
		}
		return lines
	}
	const (
		wantSALU = "SALU: 1 in 4 cycles, busy 4 of 40"
		wantVALU = "VALU: 2 in 20 cycles, busy 15 of 40"
		wantLDS  = "LDS: 1 in 8 cycles, busy 8 of 8"
	)
	pipes := collect(trace, Split{}, NewPipes)
	assert.Equal(t, []string{wantSALU, wantVALU, wantLDS}, describe(pipes.Rows()))
	assert.Equal(t, []string{wantVALU, wantLDS, wantSALU}, describe(pipes.Busiest()))
}
