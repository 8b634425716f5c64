package rocprof

import (
	"slices"

	"github.com/traceconvert/trace-convert/internal/lazy"
	"github.com/traceconvert/trace-convert/sources/internal/format"
	"github.com/traceconvert/trace-convert/sources/internal/input"
	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
)

var processMembers = lazy.Regexp(`"(?:pid|init_time|hostname)"\s*:\s*[^,}\s]+`)

// identifyJSON goes by the metadata, if that is near the start.
func identifyJSON(f *input.File) format.Identity {
	id := format.Identity{Family: format.FamilyAMD, Fingerprints: []format.Fingerprint{format.FingerprintOf("%s", f.Head)}}
	if pid := pidOfJSON(f.Head); pid > 0 {
		id.PIDs = []int64{pid}
		id.Fingerprints = append(id.Fingerprints, format.FingerprintOf("%q", processMembers().FindAll(f.Head, 3)))
	}
	return id
}

// identifyRocpd goes by the endings of the tables' names, which a merge keeps. Some writers
// derive those from the pid, so the host and the first times count too.
func identifyRocpd(db *sqlite.DB) format.Identity {
	const uuidLength = 32
	type timedRow struct{ Start, End int64 }
	id := format.Identity{Family: format.FamilyAMD}
	if pid := rocpdProcess(db); pid > 0 {
		id.PIDs = []int64{pid}
	}
	hasUUIDs := true
	for _, suffix := range suffixes(db) {
		var host string
		// Reading the profile will report any fault.
		_ = sqlite.Scan(db, "rocpd_info_node"+suffix, func(r *struct{ Hostname []byte }) { host = string(r.Hostname) })
		region := format.FirstRow[timedRow](db, "rocpd_region"+suffix)
		kernel := format.FirstRow[timedRow](db, "rocpd_kernel_dispatch"+suffix)
		id.Fingerprints = append(id.Fingerprints, format.FingerprintOf("%s %s %v %v", suffix, host, region, kernel))
		hasUUIDs = hasUUIDs && len(suffix) >= uuidLength
	}
	if hasUUIDs {
		id.Recordings = id.Fingerprints
	}
	return id
}

// identify trusts only a pid that a row states. A number in the files' names may be a rank.
func (s *csvSet) identify() format.Identity {
	id := format.Identity{Family: format.FamilyAMD}
	for _, member := range s.members {
		if member.pid > 0 && !slices.Contains(id.PIDs, member.pid) {
			id.PIDs = append(id.PIDs, member.pid)
		}
		if member.hasEvents() && member.time > 0 {
			id.Fingerprints = append(id.Fingerprints, format.FingerprintOf("%d %d %d %d", member.kind, member.pid, member.thread, member.time))
		}
	}
	return id
}
