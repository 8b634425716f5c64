package objdump

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const listing = `
a.out:	file format elf64-amdgpu

0000000000001600 <_Z1kPf>:
; _Z1kPf():
; /src/k.hip:7
	s_load_dwordx2 s[0:1], s[4:5], 0x0                         // 000000001600: C0060002 00000000
	s_cbranch_scc1 65533                                       // 000000001608: BF85FFFD <_Z1kPf>
		...

0000000000001700 <other>:
	v_mfma_f32_32x32x8_f16 v[16:31], v[2:3], v[6:7], v[16:31] cbsz:1// 000000001700: D3CC0110 04420D02
`

func TestParse(t *testing.T) {
	require.Equal(t, []Function{
		{"_Z1kPf", []Instruction{{0x1600, 8, "s_load_dwordx2 s[0:1], s[4:5], 0x0", "/src/k.hip:7"}, {0x1608, 4, "s_cbranch_scc1 65533", "/src/k.hip:7"}}},
		{"other", []Instruction{{0x1700, 8, "v_mfma_f32_32x32x8_f16 v[16:31], v[2:3], v[6:7], v[16:31] cbsz:1", ""}}},
	}, parse(strings.NewReader(listing)))
}

func FuzzParse(f *testing.F) {
	f.Add(listing)
	f.Fuzz(func(t *testing.T, text string) {
		for _, function := range parse(strings.NewReader(text)) {
			for _, in := range function.Instructions {
				require.Positive(t, in.Size)
			}
		}
	})
}
