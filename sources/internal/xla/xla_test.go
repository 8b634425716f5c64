package xla

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestParseLaunch(t *testing.T) {
	grid, block := [3]int64{160, 2, 1}, [3]int64{256, 1, 1}
	for details, want := range map[string]launchDetails{
		"regs:38 shm:64 grid:160,2,1 block:256,1,1":                                         {grid: grid, block: block, registers: 38, sharedMemory: 64},
		"regs:32 static_shared:16 dynamic_shared:512 grid:160,2,1 block:256,1,1 occ_pct:50": {grid: grid, block: block, registers: 32, sharedMemory: 528},
		"regs:2191500840 static_shared:32462 dynamic_shared:0 grid:160,2,1 block:256,1,1":   {grid: grid, block: block, registers: unknown, sharedMemory: unknown},
		" grid:160,2,1 block:256,1,1 private_mem:8 group_mem:128 occ_pct:0":                 {grid: grid, block: block, registers: unknown, sharedMemory: 128},
		"regs:-1 shm:7 grid:1,210453397508,0 block:1,1":                                     {registers: unknown, sharedMemory: unknown},
		"": {registers: unknown, sharedMemory: unknown},
	} {
		assert.Equal(t, want, parseLaunch(details), details)
	}
}

func TestParseTransfer(t *testing.T) {
	for details, want := range map[string]transferDetails{
		"size:112 dest:4 async:0":                       {bytes: 112},
		"kind_src:pinned kind_dst:device size:8 dest:0": {bytes: 8, from: "Pinned", to: "Device"},
		"kind:device num_bytes:4096 async:1":            {bytes: 4096},
		"kind:Unknown size:x":                           {bytes: unknown},
	} {
		assert.Equal(t, want, parseTransfer(details), details)
	}
}

func TestNamesOfPlanesAndLines(t *testing.T) {
	for name, want := range map[string]int{"/device:GPU:3": 3, "node0 /device:GPU:12": 12, "/device:TPU:0": -1, "/device:GPU:0/stream:all Compute": -1} {
		device, ok := GPUOfPlane(name)
		assert.Equal(t, want >= 0, ok, name)
		assert.Equal(t, max(want, 0), device, name)
	}
	for name, want := range map[string]int64{"Stream #14(Compute,Memset)": 14, "Stream #7": 7, "XLA Ops": -1, "Steps": -1} {
		stream, ok := streamOfLine(name)
		assert.Equal(t, want >= 0, ok, name)
		assert.Equal(t, max(want, 0), stream, name)
	}
}
