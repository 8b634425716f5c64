package rocprof

import (
	"bytes"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/input"
	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
)

// A timedRecordCounter passes over a value that we do not convert, and counts the objects
// in it that have a time.
type timedRecordCounter struct {
	s       *jsonscan.Scanner
	reader  *input.Reader
	rec     *event.Recorder
	objects int64
	timed   int64
}

// loseTimedRecords passes over the value of a member, and counts its timed records as lost.
func loseTimedRecords(s *jsonscan.Scanner, r *input.Reader, rec *event.Recorder, member string) {
	c := timedRecordCounter{s: s, reader: r, rec: rec}
	c.walk(0)
	rec.Input.Lose("timed records in the unknown or repeated member "+member, c.timed)
}

func (c *timedRecordCounter) walk(depth int) {
	const maxDepth = 8
	switch next := c.s.Peek(); {
	case depth < maxDepth && next == '[':
		for ok := c.s.Array(); ok; ok = c.s.NextItem() {
			c.walk(depth + 1)
		}
	case depth < maxDepth && next == '{':
		c.walkObject(depth)
	default:
		c.s.Skip()
	}
}

func (c *timedRecordCounter) walkObject(depth int) {
	const progressInterval = 1 << 14
	isTimed := false
	for ok := c.s.Object(); ok; ok = c.s.NextKey() {
		key := c.s.Key()
		isTimed = isTimed || bytes.HasSuffix(key, []byte("timestamp")) || string(key) == "ts" || string(key) == "start"
		c.walk(depth + 1)
	}
	if isTimed {
		c.timed++
	}
	c.objects++
	if c.objects%progressInterval == 0 {
		if err := c.rec.Progress(c.reader.Position()); err != nil {
			c.s.Stop(err)
		}
	}
}
