package synth

import (
	"fmt"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

const nsysWork = "start, end, deviceId, contextId, streamId, correlationId, globalPid, "

// nsysTables are those that generated runs fill. Columns behind a semicolon stay NULL.
var nsysTables = [][2]string{
	{"#KERNEL", nsysWork + `demangledName, shortName, mangledName, gridX, gridY, gridZ, blockX, blockY, blockZ,
		registersPerThread, staticSharedMemory, dynamicSharedMemory; greenContextId, graphNodeId`},
	{"#MEMCPY", nsysWork + "bytes, copyKind, srcKind, dstKind; greenContextId, graphNodeId"},
	{"#MEMSET", nsysWork + "bytes, value, memKind; greenContextId, graphNodeId"},
	{"#SYNCHRONIZATION", nsysWork + "syncType, eventId"},
	{"#RUNTIME", "start, end, eventClass, globalTid, correlationId, nameId, returnValue"},
	{"NVTX_EVENTS", "end, start, eventType, globalTid, textId, domainId; text, endGlobalTid, category, color, int64Value, jsonText"},
	{"ThreadNames", "nameId, priority, globalTid"},
	{"PROCESSES", "name, globalPid, pid"},
	{"TARGET_INFO_GPU", "name, id; cuDevice, busLocation"},
	{"TARGET_INFO_SESSION_START_TIME", "utcEpochNs"},
	{"TARGET_INFO_SYSTEM_ENV", "name, value"},
	{"META_DATA_EXPORT", "name, value"},
	{"ENUM_CUDA_MEMCPY_OPER", "name, label, id"},
	{"ENUM_CUDA_MEM_KIND", "name, label, id"},
}

// GlobalID returns what Nsight Systems calls a thread or, for thread 0, its process.
func GlobalID(pid, thread int64) int64 { return 1<<48 | pid<<24 | thread }

type nsysWriter struct {
	d       *database
	tables  map[string]*table
	strings stringTable
	names   map[string]int64
	domains numbering
}

// WriteNsys writes the runs as one SQLite export of Nsight Systems.
func WriteNsys(path string, runs ...Run) error {
	d := createDatabase(path)
	d.exec("CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT NOT NULL)")
	w := nsysWriter{d: d, tables: map[string]*table{}, strings: stringTable{d.into("StringIds", "value, id"), map[string]int64{}}, names: map[string]int64{}}
	for _, t := range nsysTables {
		name := strings.ReplaceAll(t[0], "#", activity)
		filled, _, _ := strings.Cut(t[1], ";")
		d.exec(fmt.Sprintf("CREATE TABLE %s (%s)", name, strings.ReplaceAll(t[1], ";", ",")))
		w.tables[t[0]] = d.into(name, filled)
	}
	w.tables["META_DATA_EXPORT"].addWith("'EXPORT_PRODUCT_VERSION', '2025.6.3.541'), ('EXPORT_SCHEMA_VERSION', '3.24.8'")
	w.tables["TARGET_INFO_SYSTEM_ENV"].addWith("'DeviceEnvironment', 'TOKEN=never-export-the-environment'), ('Hostname', " + text(hostname))
	w.tables["TARGET_INFO_SESSION_START_TIME"].add(Epoch)
	w.tables["ENUM_CUDA_MEMCPY_OPER"].addWith("'', 'Host-to-Device', 1), ('', 'Device-to-Host', 2), ('', 'Device-to-Device'", DeviceToDevice)
	w.tables["ENUM_CUDA_MEM_KIND"].addWith("'', 'Pinned', 1), ('', 'Device'", 2)
	for id, name := range runs[0].GPUs {
		w.tables["TARGET_INFO_GPU"].addWith(text(name), int64(id))
	}
	for _, run := range runs {
		w.tables["PROCESSES"].addWith(text(run.Program), GlobalID(run.PID, 0), run.PID)
		w.domains = numbering{}
		w.domains.id("")
		for r := range run.Records {
			w.add(run.PID, &r)
		}
	}
	return d.close()
}

func (w *nsysWriter) add(pid int64, r *Record) {
	const pinned, device, none = 1, 2, 1<<32 - 1
	start, end := r.Start-Epoch, r.End-Epoch
	work := func(table string, more ...int64) {
		w.tables[table].add(append([]int64{start, end, r.Device, r.Device + 1, r.Stream & none, r.Correlation, GlobalID(pid, 0)}, more...)...)
	}
	switch r.Type {
	case Call:
		class, suffix := int64(0), "_v7000"
		if isDriverCall(r.Name) {
			class, suffix = 1, ""
		}
		w.tables["#RUNTIME"].add(start, end, class, GlobalID(pid, r.Thread), r.Correlation, w.strings.id(r.Name+suffix), r.Result)
	case Kernel:
		name, known := w.names[r.Name]
		if !known {
			name = w.strings.id(demangle.Filter(r.Name))
			w.names[r.Name] = name
		}
		work("#KERNEL", name, name, name, r.Grid[0], r.Grid[1], r.Grid[2], r.Block[0], r.Block[1], r.Block[2], registers, sharedMemory, 0)
	case Copy:
		from, to := copyEnds(r.Direction, pinned, device)
		work("#MEMCPY", r.Bytes, r.Direction, from, to)
	case Memset:
		work("#MEMSET", r.Bytes, 0, device)
	case Wait:
		work("#SYNCHRONIZATION", 4, none)
	case Range, Mark:
		w.addRange(pid, r)
	}
}

func (w *nsysWriter) addRange(pid int64, r *Record) {
	const mark, pushPop, newDomain = 34, 59, 75
	thread, known := GlobalID(pid, r.Thread), len(w.domains.names)
	domain := w.domains.id(r.Domain)
	if len(w.domains.names) > known {
		w.d.exec(fmt.Sprintf("INSERT INTO NVTX_EVENTS (start, eventType, globalTid, domainId, text) VALUES (0, %d, %d, %d, %s)", newDomain, thread, domain, text(r.Domain)))
	}
	end, eventType := fmt.Sprint(r.End-Epoch), int64(pushPop)
	if r.Type == Mark {
		eventType = mark
	}
	if r.Type == Mark || r.End == 0 {
		end = "NULL"
	}
	w.tables["NVTX_EVENTS"].addWith(end, r.Start-Epoch, eventType, thread, w.strings.id(r.Name), domain)
}
