package nsys

import (
	"github.com/traceconvert/trace-convert/sources/internal/format"
	"github.com/traceconvert/trace-convert/sources/internal/input"
	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
)

const family = "nsys"

// identifyDatabase goes by the start of the session and the first records, which all
// exports of a report share.
func identifyDatabase(db *sqlite.DB) format.Identity {
	type timedRow struct{ Start, End, GlobalPID, GlobalTID int64 }
	session := format.FirstRow[struct{ UTCEpochNs int64 }](db, "TARGET_INFO_SESSION_START_TIME")
	var first []timedRow
	for _, table := range []string{"CUPTI_ACTIVITY_KIND_RUNTIME", "CUPTI_ACTIVITY_KIND_KERNEL", "NVTX_EVENTS"} {
		first = append(first, format.FirstRow[timedRow](db, table))
	}
	return format.Identity{Family: family, Fingerprints: []format.Fingerprint{format.FingerprintOf("%v %v", session, first)}}
}

func identifyReport(*input.File) format.Identity {
	return format.Identity{Family: family, IsOpaque: true}
}
