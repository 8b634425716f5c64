package raw

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/traceconvert/trace-convert/sources/att/internal/isa"
	"github.com/traceconvert/trace-convert/sources/att/internal/sqtt"
)

func TestGroup(t *testing.T) {
	var members []Member
	for _, name := range []string{
		"my_run_7_shader_engine_1_3.att.gz", "my_run_7_shader_engine_0_3.bin", "my_run_7_shader_engine_0_4.att",
		"k_se10.att", "k_se2.att.zst", "SE0", "SE1", "base1.att", "base2.att",
	} {
		members = append(members, Member{Name: "d/" + name})
	}
	var got []string
	for _, set := range Group(members) {
		var engines []int
		for _, f := range set.files {
			engines = append(engines, f.engine)
		}
		got = append(got, fmt.Sprint(set.Name, engines))
	}
	assert.Equal(t, []string{
		"d/my_run_agent_7_dispatch_3[0 1]", "d/my_run_agent_7_dispatch_4[0]", "d/k_seN.att[2 10]", "d/SEN[0 1]", "d/base1.att[0]", "d/base2.att[0]",
	}, got)
}

func TestRandomBytesLaunchNoWave(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	content := make([]byte, 2048)
	for i := range 300 {
		_, _ = random.Read(content) // it never fails
		copy(content, []string{"\x91\x01", "\x11\x02"}[i%2])
		assert.True(t, HasRDNAHeader(content))
		assert.False(t, LaunchesRDNAWave(bytes.NewReader(content)))
	}
}

func TestTheLibraryGetsNumericBranches(t *testing.T) {
	for want, in := range map[string]isa.Instruction{
		"s_cbranch_scc1 3":    {Kind: isa.Branch, Text: "s_cbranch_scc1 label_0279", Address: 0x100, Target: 0x110},
		"s_branch 65531":      {Kind: isa.Branch, Text: "s_branch", Address: 0x100, Target: 0xf0},
		"s_waitcnt vmcnt(12)": {Kind: isa.Immediate, Text: "s_waitcnt vmcnt(12)"},
	} {
		assert.Equal(t, want, textForLibrary(&in))
	}
}

func TestLDSIsInBytesOnlyIfItsUnitIsKnown(t *testing.T) {
	d := &sqtt.Dispatch{Block: [3]int64{64, 2, 1}, Resources1: 15, Resources2: 128<<15 | 6<<1}
	for _, c := range []struct {
		generation int
		chip, lds  string
	}{
		{9, "gfx942", `"lds_size":65536`}, {9, "gfx950", `"lds_size":163840`}, {9, "", `"lds_granules":128`}, {12, "", `"lds_size":65536`},
	} {
		want := `"user_sgprs":6,"vgprs":128,` + c.lds + `,"thread_dim_x":64,"thread_dim_y":2,"thread_dim_z":1,"dispatch_pkt_addr":0`
		assert.Equal(t, want, string(dispatchDetails(d, ldsUnit(c.generation, c.chip))))
	}
}
