package textexport

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARecordWithAHeadersWordsIsNoHeader(t *testing.T) {
	assert.True(t, hasHeaderWords([]byte(`Start (ns),Duration (ns),l2_subp0_read_sector_misses,Name`)))
	assert.False(t, hasHeaderWords([]byte(`"KERNEL_DISPATCH","start_during",1750000000000000001,7`)))
}
