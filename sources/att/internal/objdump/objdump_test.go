package objdump

import (
	"bytes"
	"debug/elf"
	"testing"

	"github.com/stretchr/testify/require"
)

const sampleListing = `
<stdin>:	file format elf64-amdgpu

0000000000001600 <.text>:
	s_load_dwordx2 s[0:1], s[4:5], 0x0                         // 000000001600: C0060002 00000000
	s_cbranch_scc1 65533                                       // 000000001608: BF85FFFD <.text>
	v_mfma_f32_32x32x8_f16 v[16:31], v[2:3], v[6:7], v[16:31] cbsz:1// 00000000160C: D3CC0110 04420D02
	s_nop 0                                                    // 000000001610: BF800000
	s_nop 0                                                    // 000000001614: BF800000
`

func TestParseListing(t *testing.T) {
	// The last two overlap the one before, and lie past the end.
	require.Equal(t, []Instruction{
		{Address: 0x1600, Size: 8, Text: "s_load_dwordx2 s[0:1], s[4:5], 0x0"},
		{Address: 0x1608, Size: 4, Text: "s_cbranch_scc1 65533"},
		{Address: 0x160c, Size: 8, Text: "v_mfma_f32_32x32x8_f16 v[16:31], v[2:3], v[6:7], v[16:31] cbsz:1"},
	}, parseListing(sampleListing, 0x1600, 20))
}

// loop is three instructions of gfx906, which every llvm-objdump knows.
var (
	gfx906 = Target{Flags: 0x2f}
	loop   = []byte{0x81, 0x00, 0x80, 0xbe, 0xfe, 0xff, 0x85, 0xbf, 0x00, 0x00, 0x81, 0xbf}
)

func TestWrapHasTheCodeAndNoLabels(t *testing.T) {
	file, err := elf.NewFile(bytes.NewReader(wrap(gfx906, loop, 0x1600)))
	require.NoError(t, err)
	code, err := file.Section(".text").Data()
	require.NoError(t, err)
	require.Equal(t, loop, code)
	require.EqualValues(t, 0x1600, file.Section(".text").Addr)
	_, err = file.Symbols()
	require.ErrorIs(t, err, elf.ErrNoSymbols)
}

func TestInstalledObjdump(t *testing.T) {
	if len(installed()) == 0 {
		t.Skip("llvm-objdump is not installed")
	}
	instructions, err := New(gfx906).Disassemble(t.Context(), loop, 0x1600)
	require.NoError(t, err)
	require.Equal(t, []Instruction{
		{Address: 0x1600, Size: 4, Text: "s_mov_b32 s0, 1"},
		{Address: 0x1604, Size: 4, Text: "s_cbranch_scc1 65534"},
		{Address: 0x1608, Size: 4, Text: "s_endpgm"},
	}, instructions)
}

func FuzzParseListing(f *testing.F) {
	f.Add(sampleListing)
	f.Fuzz(func(t *testing.T, text string) {
		next := uint64(0x1600)
		for _, in := range parseListing(text, next, 20) {
			require.Positive(t, in.Size)
			require.GreaterOrEqual(t, in.Address, next)
			next = in.Address + uint64(in.Size)
		}
	})
}
