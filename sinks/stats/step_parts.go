package stats

import (
	"slices"

	"github.com/traceconvert/trace-convert/sinks/internal/page"
	"github.com/traceconvert/trace-convert/sinks/stats/internal/verdict"
)

// A stepPart is one of the parts that a step's length is divided into for people. The default
// screen, diff and its page all go by this list, so that a heading has one meaning.
type stepPart struct {
	// Series has the part's heading, and its look on a page.
	page.Series
	key  string
	time func(verdict.Parts) int64
}

var busyStepParts = []stepPart{
	{
		Series: page.Series{Label: "Compute", Color: "compute"},
		key:    "compute", time: func(p verdict.Parts) int64 { return p.Compute },
	},
	{
		Series: page.Series{Label: "Collectives", Color: "communication", Pattern: page.Rising},
		key:    "communication", time: func(p verdict.Parts) int64 { return p.Communication },
	},
	{
		Series: page.Series{Label: "Copies", Color: "copy", Pattern: page.Horizontals},
		key:    "copy", time: func(p verdict.Parts) int64 { return p.Copy },
	},
}

var stepParts = slices.Concat(busyStepParts, []stepPart{
	{
		Series: page.Series{Label: "Idle: host", Color: "host", Pattern: page.Dotted},
		key:    "host", time: func(p verdict.Parts) int64 { return p.Host },
	},
	{
		Series: page.Series{Label: "Idle: queued", Color: "idle"},
		key:    "queued", time: func(p verdict.Parts) int64 { return p.Queued },
	},
})

// stepPartsWithPlainIdle is stepParts for a capture that does not tell why a GPU was idle.
var stepPartsWithPlainIdle = slices.Concat(busyStepParts, []stepPart{{
	Series: page.Series{Label: "Idle", Color: "idle"},
	key:    "idle", time: func(p verdict.Parts) int64 { return p.Host + p.Queued },
}})
