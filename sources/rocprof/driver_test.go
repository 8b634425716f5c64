package rocprof

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/sources/internal/jsonscan"
)

func TestDriverKindsByCategory(t *testing.T) {
	for category, want := range map[string]driverKind{
		"KFD_PAGE_MIGRATE": pageMigration, "KFD_EVENT_PAGE_FAULT": pageFault, "rocm_kfd_queue": queueEviction,
		"KFD_EVENT_UNMAP_FROM_GPU": pageUnmapping, "KFD_EVENT_DROPPED_EVENTS": droppedEvents, "QUEUE": notFromDriver, "KFD_": notFromDriver,
	} {
		assert.Equal(t, want, driverKindOf(category), category)
	}
}

func TestDriverKindsByKeys(t *testing.T) {
	for record, want := range map[string]driverKind{
		`{"start_address":{"handle":1},"end_address":{"handle":2},"src_agent":{"handle":0},"dst_agent":{"handle":5}}`: pageMigration,
		`{"agent_id":{"handle":5},"start_address":"0x10","end_address":"0x20"}`:                                       pageUnmapping,
		`{"agent_id":{"handle":5},"address":{"handle":1}}`:                                                            pageFault,
		`{"agent_id":{"handle":5}}`: queueEviction,
		`{"count":3}`:               droppedEvents,
		`{"timestamp":3}`:           notFromDriver,
	} {
		var batch driverBatch
		parseDriverEvent(jsonscan.Of([]byte(record)), &batch)
		require.Len(t, batch.events, 1, record)
		assert.Equal(t, want, batch.events[0].kindByKeys(), record)
	}
}
