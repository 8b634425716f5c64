package xla

import (
	"strconv"
	"strings"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/internal/gpu"
)

// unknown is the value of a number that the details lack, or give wrongly.
const unknown = -1

// A launchDetails is what the stat kernel_details says.
type launchDetails struct {
	// grid and block are all zero if they are not known.
	grid, block             [3]int64
	registers, sharedMemory int64
}

// parseLaunch reads details such as "regs:38 shm:0 grid:160,1,1 block:1024,1,1".
func parseLaunch(details string) launchDetails {
	l := launchDetails{
		grid: triple(valueOf(details, "grid")), block: triple(valueOf(details, "block")),
		registers: number(details, "regs"), sharedMemory: max(number(details, "shm"), number(details, "group_mem")),
	}
	if static := number(details, "static_shared"); static != unknown {
		l.sharedMemory = static + max(number(details, "dynamic_shared"), 0)
	}
	// Some versions for ROCm print both from memory that they never set.
	const maxRegisters = 1024
	if l.registers > maxRegisters || l.registers == unknown && valueOf(details, "regs") != "" {
		l.registers, l.sharedMemory = unknown, unknown
	}
	return l
}

// addTo adds what is known of the launch to a kernel's arguments.
func (l *launchDetails) addTo(args *event.Args, keys *gpu.Keys) {
	if l.grid != [3]int64{} {
		args.Triple(keys.Grid, l.grid[0], l.grid[1], l.grid[2])
	}
	if l.block != [3]int64{} {
		args.Triple(keys.Block, l.block[0], l.block[1], l.block[2])
	}
	if l.registers != unknown {
		args.Int(keys.Registers, l.registers)
	}
	if l.sharedMemory != unknown {
		args.Int(keys.SharedMemory, l.sharedMemory)
	}
}

// A transferDetails is what the stat memcpy_details or Memset_details says.
type transferDetails struct {
	bytes int64
	// from and to are kinds of memory, such as "Pinned". Both are empty unless both are known.
	from, to string
}

// parseTransfer reads details such as "kind_src:pinned kind_dst:device size:112 dest:4 async:0".
func parseTransfer(details string) transferDetails {
	t := transferDetails{bytes: max(number(details, "size"), number(details, "num_bytes"))}
	from, to := memoryKinds[valueOf(details, "kind_src")], memoryKinds[valueOf(details, "kind_dst")]
	if from != "" && to != "" {
		t.from, t.to = from, to
	}
	return t
}

var memoryKinds = map[string]string{
	"pageable": "Pageable", "pinned": "Pinned", "device": "Device", "array": "Array", "managed": "Managed",
	"device_static": "Device Static", "managed_static": "Managed Static", "unknown": "Unknown",
}

var directions = map[string]string{
	"MemcpyH2D": "HtoD", "MemcpyD2H": "DtoH", "MemcpyD2D": "DtoD", "MemcpyP2P": "PtoP",
	"CopyHostToDevice": "HtoD", "CopyDeviceToHost": "DtoH", "CopyDeviceToDevice": "DtoD", "CopyHostToHost": "HtoH",
}

// directionOf returns the direction, such as "HtoD", that a copy's name states.
func directionOf(name string) (direction string, ok bool) {
	direction, ok = directions[name]
	return direction, ok
}

// valueOf returns what follows "key:" in one of the words, or nothing.
func valueOf(details, key string) string {
	for word := range strings.SplitSeq(details, " ") {
		if k, value, _ := strings.Cut(word, ":"); k == key {
			return value
		}
	}
	return ""
}

func number(details, key string) int64 {
	n, err := strconv.ParseUint(valueOf(details, key), 10, 62)
	if err != nil {
		return unknown
	}
	return int64(n)
}

func triple(text string) (xyz [3]int64) {
	parts := strings.Split(text, ",")
	if len(parts) != len(xyz) {
		return [3]int64{}
	}
	for i, part := range parts {
		n, err := strconv.ParseUint(part, 10, 32)
		if err != nil {
			return [3]int64{}
		}
		xyz[i] = int64(n)
	}
	return xyz
}
