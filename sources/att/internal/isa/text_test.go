package isa

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFromText(t *testing.T) {
	for _, c := range []struct {
		generation int
		text       string
		kind       Kind
		target     uint64
	}{
		{9, "s_cbranch_scc0 65443", Branch, testAddress - 368},
		{9, "\ts_branch  -2 // back", Branch, testAddress - 4},
		{9, "s_branch 0x10", Branch, testAddress + 68},
		{9, "s_branch label_0010", Branch, 0},
		{9, "s_branch 65536", Branch, 0},
		{9, "s_branch", Branch, 0},
		{9, "s_barrier", Barrier, 0},
		{10, "s_barrier", Immediate, 0},
		{9, "v_mfma_scale_f32_16x16x128_f8f6f4 v[0:3], v[4:11], v[12:19], v[20:23], v24, v25", Scaled, 0},
		{9, "s_setprio 1", Immediate, 0},
		{12, "s_setprio_inc_wg 1", ScalarALU, 0},
		{12, "s_wait_alu 0xfffd", Silent, 0},
		{12, "s_wait_dscnt 0x1", Immediate, 0},
		{9, "s_buffer_load_dword s0, s[4:7], 0x0", ScalarMemory, 0},
		{9, "s_setpc_b64 s[30:31]", ScalarALU, 0},
		{11, "ds_bvh_stack_rtn_b32 v0, v1, v2, v[4:7]", LocalMemory, 0},
		{12, "ds_bvh_stack_rtn_b32 v0, v1, v2, v[4:7]", RayTracing, 0},
		{12, "buffer_nop", Silent, 0},
		{9, "; kernel", Silent, 0},
		{9, "", Silent, 0},
	} {
		in := FromText(c.generation, c.text, testAddress, 4)
		assert.Equal(t, c.kind, in.Kind, c.text)
		assert.Equal(t, c.target, in.Target, c.text)
	}
}
