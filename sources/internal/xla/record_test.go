package xla

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheFirstStatOfARoleCounts(t *testing.T) {
	var textFirst, integerFirst, emptyFirst Record
	textFirst.SetStat(groupStat, "4")
	textFirst.SetIntegerStat(groupStat, 5)
	assert.Equal(t, int64(4), textFirst.integer(groupStat))

	integerFirst.SetIntegerStat(groupStat, -5)
	integerFirst.SetStat(groupStat, "4")
	assert.Equal(t, int64(-5), integerFirst.integer(groupStat))

	emptyFirst.SetStat(groupStat, "")
	emptyFirst.SetIntegerStat(groupStat, 5)
	assert.Zero(t, emptyFirst.integer(groupStat))
}
