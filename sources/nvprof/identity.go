package nvprof

import (
	"github.com/traceconvert/trace-convert/sources/internal/format"
	"github.com/traceconvert/trace-convert/sources/internal/input"
	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
)

const family = "nvprof"

// identifyDatabase goes by the first calls and kernels.
func identifyDatabase(db *sqlite.DB) format.Identity {
	type timedRow struct{ Start, End, ProcessID int64 }
	var first []timedRow
	for _, kind := range []string{"RUNTIME", "DRIVER", "KERNEL", "CONCURRENT_KERNEL"} {
		first = append(first, format.FirstRow[timedRow](db, activity+kind))
	}
	return format.Identity{Family: family, Fingerprints: []format.Fingerprint{format.FingerprintOf("%v", first)}}
}

// identifyVisual can tell only a copy, since the database within is packed.
func identifyVisual(f *input.File) format.Identity {
	return format.Identity{Family: family, Fingerprints: []format.Fingerprint{format.FingerprintOf("%s", f.Head)}}
}
