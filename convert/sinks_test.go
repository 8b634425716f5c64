package convert

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// A contextWish is a sink that only says whether it wants the events' context.
type contextWish struct {
	Sink
	wants bool
}

func (s contextWish) WantsContext() bool { return s.wants }

func TestSinksWithTablesGetHalfOfTheMemory(t *testing.T) {
	timeline, statistics := contextWish{wants: false}, contextWish{wants: true}
	assert.EqualValues(t, 100, sinkList{timeline}.memoryForEvents(100))
	assert.EqualValues(t, 50, sinkList{timeline, statistics}.memoryForEvents(100))
}
