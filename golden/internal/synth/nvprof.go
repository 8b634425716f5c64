package synth

import (
	"encoding/binary"
	"fmt"
	"strings"
)

const activity = "CUPTI_ACTIVITY_KIND_"

const (
	nvprofCall   = "cbid start end processId threadId correlationId returnValue"
	nvprofKernel = `cacheConfig:1 sharedMemoryConfig registersPerThread partitionedGlobalCacheRequested
		partitionedGlobalCacheExecuted start end completed deviceId contextId streamId gridX gridY gridZ blockX blockY blockZ
		staticSharedMemory dynamicSharedMemory localMemoryPerThread localMemoryTotal correlationId gridId name queued submitted
		launchType isSharedMemoryCarveoutRequested sharedMemoryCarveoutRequested sharedMemoryExecuted`
)

// nvprofTables are those of schema 12 that tests fill. A column is an integer,
// or with ":N" a blob of N bytes.
var nvprofTables = [][2]string{
	{"RUNTIME", nvprofCall},
	{"DRIVER", nvprofCall},
	{"CONCURRENT_KERNEL", nvprofKernel},
	{"KERNEL", nvprofKernel},
	{"MEMCPY", "copyKind srcKind dstKind flags bytes start end deviceId contextId streamId correlationId runtimeCorrelationId"},
	{"MEMSET", "value bytes start end deviceId contextId streamId correlationId flags memoryKind"},
	{"SYNCHRONIZATION", "type start end correlationId contextId streamId cudaEventId"},
	{"MARKER", "flags timestamp id objectKind objectId:12 name domain"},
	{"MARKER_DATA", "flags id payloadKind payload:8 color category"},
	{"NAME", "objectKind objectId:12 name"},
	{"CONTEXT", "contextId deviceId computeApiKind nullStreamId"},
	{"OVERHEAD", "overheadKind objectKind objectId:12 start end"},
	{"METRIC", "id value:8 correlationId flags"},
	{"ENVIRONMENT", "deviceId timestamp environmentKind data:20"},
	{"UNIFIED_MEMORY_COUNTER", "counterKind value start end address srcId dstId streamId processId flags"},
	{"MEMORY", "memoryKind address bytes start end allocPC freePC processId deviceId contextId name"},
	{"DEVICE", `flags globalMemoryBandwidth globalMemorySize constantMemorySize l2CacheSize numThreadsPerWarp coreClockRate
		numMemcpyEngines numMultiprocessors maxIPC maxWarpsPerMultiprocessor maxBlocksPerMultiprocessor
		maxSharedMemoryPerMultiprocessor maxRegistersPerMultiprocessor maxRegistersPerBlock maxSharedMemoryPerBlock
		maxThreadsPerBlock maxBlockDimX maxBlockDimY maxBlockDimZ maxGridDimX maxGridDimY maxGridDimZ computeCapabilityMajor
		computeCapabilityMinor id eccEnabled uuid:16 name`},
}

// callbackIDs has the calls that generated runs make.
var callbackIDs = map[string]int64{
	"cudaLaunch": 13, "cudaGetDevice": 17, "cudaMalloc": 20, "cudaMemcpy": 31, "cudaMemcpyAsync": 41, "cudaMemsetAsync": 51,
	"cudaStreamSynchronize": 131, "cudaEventQuery": 138, "cudaDeviceSynchronize": 165, "cudaLaunchKernel": 211,
	"cudaLaunchCooperativeKernelMultiDevice": 272, "cudaGraphLaunch": 311, "cudaLaunchKernelExC": 430,
	"cuLaunchKernel": 307,
}

func isDriverCall(name string) bool { return !strings.HasPrefix(name, "cuda") }

type nvprofWriter struct {
	run                                                       Run
	strings                                                   stringTable
	runtime, driver, kernels, copies, memsets, waits, markers *table
	lastMarker                                                int64
}

// WriteNvprof writes the run as a database that nvprof itself reads.
func WriteNvprof(path string, run Run) error {
	d := createDatabase(path)
	indexes := createNvprofTables(d)
	const work = "start, end, deviceId, contextId, streamId, correlationId, "
	calls := strings.ReplaceAll(nvprofCall, " ", ", ")
	w := nvprofWriter{
		run: run, strings: stringTable{d.into("StringTable", "value, _id_"), map[string]int64{}},
		runtime: d.into(activity+"RUNTIME", calls),
		driver:  d.into(activity+"DRIVER", calls),
		kernels: d.into(activity+"CONCURRENT_KERNEL", work+
			"completed, name, gridX, gridY, gridZ, blockX, blockY, blockZ, registersPerThread, staticSharedMemory, gridId"),
		copies:  d.into(activity+"MEMCPY", work+"copyKind, srcKind, dstKind, bytes"),
		memsets: d.into(activity+"MEMSET", work+"bytes, memoryKind"),
		waits:   d.into(activity+"SYNCHRONIZATION", "type, start, end, correlationId, contextId, streamId, cudaEventId"),
		markers: d.into(activity+"MARKER", "objectId, objectKind, flags, timestamp, id, name, domain"),
	}
	w.strings.id("-- null --")
	d.into(activity+"NAME", "objectId, objectKind, name").addWith(objectID(run.PID, 0), 1, w.strings.id(run.Program))
	devices := d.into(activity+"DEVICE", "id, name, globalMemorySize, numMultiprocessors, computeCapabilityMajor")
	contexts := d.into(activity+"CONTEXT", "contextId, deviceId, computeApiKind, nullStreamId")
	for id, name := range run.GPUs {
		devices.add(int64(id), w.strings.id(name), 16<<30, 80, 7)
		contexts.add(int64(id+1), int64(id), 1, computeStream)
	}
	for r := range run.Records {
		w.add(&r)
	}
	return d.close(indexes...)
}

// createNvprofTables returns the statements that create the indexes.
func createNvprofTables(d *database) (indexes []string) {
	const rowID = "_id_ INTEGER PRIMARY KEY AUTOINCREMENT"
	d.exec("CREATE TABLE StringTable(" + rowID + ", value TEXT NOT NULL UNIQUE)")
	d.exec("CREATE TABLE Version(version INTEGER); INSERT INTO Version VALUES (12)")
	for _, t := range nvprofTables {
		columns := []string{rowID}
		for column := range strings.FieldsSeq(t[1]) {
			if name, size, isBlob := strings.Cut(column, ":"); isBlob {
				columns = append(columns, fmt.Sprintf("%s BLOB NOT NULL DEFAULT (zeroblob(%s))", name, size))
			} else {
				columns = append(columns, name+" INT NOT NULL DEFAULT 0")
			}
		}
		name := activity + t[0]
		d.exec(fmt.Sprintf("CREATE TABLE %s(%s)", name, strings.Join(columns, ", ")))
		for _, column := range []string{"correlationId", "timestamp"} {
			if strings.Contains(t[1], " "+column) {
				indexes = append(indexes, fmt.Sprintf("CREATE INDEX INDEX_%s ON %[1]s(%s)", name, column))
			}
		}
	}
	return indexes
}

// objectID returns the literal of the blob that identifies a thread.
func objectID(pid, thread int64) string {
	var id [12]byte
	binary.LittleEndian.PutUint32(id[:], uint32(pid))
	binary.LittleEndian.PutUint32(id[4:], uint32(thread))
	return fmt.Sprintf("x'%x'", id)
}

func (w *nvprofWriter) add(r *Record) {
	const pinned, device = 2, 3
	context := r.Device + 1
	switch r.Type {
	case Call:
		calls := w.runtime
		if isDriverCall(r.Name) {
			calls = w.driver
		}
		calls.add(callbackIDs[r.Name], r.Start, r.End, w.run.PID, int64(int32(r.Thread)), r.Correlation, r.Result)
	case Kernel:
		w.kernels.add(r.Start, r.End, r.Device, context, r.Stream, r.Correlation, r.End, w.strings.id(r.Name),
			r.Grid[0], r.Grid[1], r.Grid[2], r.Block[0], r.Block[1], r.Block[2], registers, sharedMemory, r.Correlation)
	case Copy:
		from, to := copyEnds(r.Direction, pinned, device)
		w.copies.add(r.Start, r.End, r.Device, context, r.Stream, r.Correlation, r.Direction, from, to, r.Bytes)
	case Memset:
		w.memsets.add(r.Start, r.End, r.Device, context, r.Stream, r.Correlation, r.Bytes, device)
	case Wait:
		const contextSync = 4
		w.waits.add(contextSync, r.Start, r.End, r.Correlation, context, r.Stream, -1)
	case Range, Mark:
		w.addMarker(r)
	}
}

// Every generated kernel uses this much.
const (
	registers    = 32
	sharedMemory = 4096
)

// copyEnds returns which of host and device a copy goes from and to.
func copyEnds(direction, host, device int64) (from, to int64) {
	switch direction {
	case HostToDevice:
		return host, device
	case DeviceToHost:
		return device, host
	}
	return device, device
}

func (w *nvprofWriter) addMarker(r *Record) {
	const thread, instant, start, end = 2, 1, 2, 4
	w.lastMarker++
	object, name, domain := objectID(w.run.PID, r.Thread), w.strings.id(r.Name), int64(0)
	if r.Domain != "" {
		domain = w.strings.id(r.Domain)
	}
	if r.Type == Mark {
		w.markers.addWith(object, thread, instant, r.Start, w.lastMarker, name, domain)
		return
	}
	w.markers.addWith(object, thread, start, r.Start, w.lastMarker, name, domain)
	if r.End != 0 {
		w.markers.addWith(object, thread, end, r.End, w.lastMarker, 0, domain)
	}
}
