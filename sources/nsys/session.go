package nsys

import (
	"strconv"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/sqlite"
)

// A session is what an export says of the machine and the recording. It lists all
// processes and threads of the machine, so names are given last, to those with events.
type session struct {
	start, shift, duration int64
	normalized             bool // the times are Unix time already
	host                   string

	processNames, threadNames map[int64]string // by the upper bits of a global id, and by all
	ranks                     map[int64]int
	gpus                      map[int64]gpuInfo
	processGPUs               map[cudaDevice]gpuInfo
	cudaDevices               map[cudaDevice]int64 // the key in gpus, which is the physical card
	deviceNames               map[int64]string     // from NVTX
	streamNames               map[cudaStream]string
	withEvents                []processWithEvents
}

type processWithEvents struct {
	key int64 // the upper bits of a global id
	id  event.ProcessID
}

type gpuInfo struct {
	name string
	gpuProperties
}

type gpuProperties struct{ TotalMemory, SMCount, ComputeMajor, ComputeMinor int64 }

type cudaDevice struct{ pid, device int64 }

type cudaStream struct{ pid, stream int64 }

func newSession() session {
	return session{
		processNames: map[int64]string{},
		threadNames:  map[int64]string{},
		ranks:        map[int64]int{},
		gpus:         map[int64]gpuInfo{},
		processGPUs:  map[cudaDevice]gpuInfo{},
		cudaDevices:  map[cudaDevice]int64{},
		deviceNames:  map[int64]string{},
		streamNames:  map[cudaStream]string{},
	}
}

// origin returns what to add to a row's times.
func (s *session) origin() int64 {
	if s.normalized || s.start == 0 {
		return 0
	}
	return s.start - s.shift
}

type (
	settingRow struct{ Name, Value []byte }
	// A namedRow has the columns of the tables that give a name to something.
	namedRow struct {
		ID        int64 `sql:"id|deviceId|globalPid|globalTid"`
		Name      []byte
		NameID    sqlite.NullInt
		ProcessID int64
		StreamID  int64
	}
	gpuRow struct {
		ID   int64 `sql:"id|deviceId"`
		Name []byte
		PID  sqlite.NullInt // only old exports list the GPUs of each process
		gpuProperties
	}
	stringRow struct {
		ID    int64
		Value []byte
	}
	cudaDeviceRow struct {
		PID, CudaID int64
		GPUID       sqlite.NullInt
	}
)

func (r *reader) sessionTables() []sqlite.Table {
	return []sqlite.Table{
		sqlite.Rows("StringIds", func(row *stringRow) {
			sqlite.CheckText(r.Input, row.Value)
			r.strings[row.ID] = string(row.Value)
		}),
		sqlite.Rows("EXPORT_META_DATA", r.exportSetting),
		sqlite.Rows("META_DATA_EXPORT", r.exportSetting),
		sqlite.Rows("TARGET_INFO_SESSION_START_TIME", func(row *struct{ UTCEpochNs int64 }) {
			r.start = row.UTCEpochNs
			r.Input.Clock = event.UnixClock
		}),
		sqlite.Rows("ANALYSIS_DETAILS", func(row *struct{ Duration int64 }) { r.duration = max(r.duration, row.Duration) }),
		sqlite.Rows("TARGET_INFO_SYSTEM_ENV", func(row *settingRow) { r.host = string(row.Value) }).Where("name", "= 'Hostname'"),
		sqlite.Rows("PROCESSES", func(row *namedRow) { r.processNames[row.ID>>idBits] = string(row.Name) }),
		sqlite.Rows("ThreadNames", func(row *namedRow) { r.threadNames[row.ID] = r.strings[row.NameID.Or(-1)] }),
		sqlite.Rows("MPI_RANKS", func(row *struct{ GlobalTID, Rank int64 }) { r.ranks[row.GlobalTID>>idBits] = int(row.Rank) }),
		sqlite.Rows("TARGET_INFO_GPU", r.gpu),
		sqlite.Rows("TARGET_INFO_CUDA_GPU", r.gpu),
		sqlite.Rows("TARGET_INFO_CUDA_DEVICE", r.cudaDevice),
		sqlite.Rows("TARGET_INFO_NVTX_CUDA_DEVICE", func(row *namedRow) { r.deviceNames[row.ID] = string(row.Name) }),
		sqlite.Rows("TARGET_INFO_NVTX_CUDA_STREAM", func(row *namedRow) {
			r.streamNames[cudaStream{pid: row.ProcessID, stream: row.StreamID}] = string(row.Name)
		}),
		sqlite.Rows("DIAGNOSTIC_EVENT", r.diagnostic),
	}
}

func (r *reader) exportSetting(row *settingRow) {
	switch value := string(row.Value); string(row.Name) {
	case "EXPORT_PRODUCT_VERSION":
		r.Input.Format += ", by version " + value
	case "EXPORT_PARAM_TIME_NORMALIZE":
		r.normalized = value == "true"
	case "EXPORT_PARAM_TIME_SHIFT":
		r.shift, _ = strconv.ParseInt(value, 10, 64)
	}
}
