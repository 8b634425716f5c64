package convert

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
)

func TestSelectionFlags(t *testing.T) {
	parse := func(text string) Time {
		parsed, err := ParseTime(text)
		require.NoError(t, err)
		return parsed
	}
	for want, job := range map[string]Job{
		"": {Memory: 1, Strict: true},
		"--start=0 --end=12.5% --min-duration=40us": {Select: Selection{Start: parse("0"), End: parse("12.50%"), MinDuration: parse("0.04ms")}},
		"--range=r":                  {Select: Selection{Range: "r", Nth: 1}},
		"--range=r --nth=-1 --owned": {Select: Selection{Range: "r", Nth: -1, Owned: true}},
		"--range=r --nth=all":        {Select: Selection{Range: "r", EveryRange: true}},
		"--only=api,communication,kernel --device=0,2": {Select: Selection{
			Only: []event.Kind{event.Kernel, event.API}, OnlyClasses: []event.Class{event.Communication}, Devices: []int64{2, 0, 2},
		}},
		"--project=thread --step=train --communication=^my": {OwnThreadOnly: true, Step: "train", Communication: regexp.MustCompile("^my")},
	} {
		assert.Equal(t, want, strings.Join(selectionFlags(job), " "))
	}
}
