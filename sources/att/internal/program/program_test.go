package program

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources/att/internal/capture"
	"github.com/traceconvert/trace-convert/sources/att/internal/sqtt"
	"github.com/traceconvert/trace-convert/sources/internal/input"
)

// inFolderWith runs the rest of a test in a new folder that has these files.
func inFolderWith(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o777))
		require.NoError(t, os.WriteFile(name, []byte(content), 0o666))
	}
}

var testOrigin = Origin{Dir: "raw", Prefix: "9", Agent: "5", Dispatch: "2"}

func TestSearch(t *testing.T) {
	object := "\x7fELF\x02" + strings.Repeat("\x00", 59)
	inFolderWith(t, map[string]string{
		"raw/1_gfx942_code_object_id_3.out": object, "raw/9_gfx942_code_object_id_3.out.gz": object, "raw/a.out": object,
		"k.hsaco": object, "k@1": object, "notes.txt": "hello", "none/notes.txt": "hello",
		"run/ui_output_agent_5_dispatch_1/code.json": "{}", "run/ui_output_agent_5_dispatch_2/code.json": "{}",
		"ls": object[:18] + "\x3e" + object[19:], "cut.json": testListing[:50], "other/a/code.json": "{}", "other/b/code.json": "{}",
	})
	beside := []string{"raw/9_gfx942_code_object_id_3.out.gz 3 0", "raw/1_gfx942_code_object_id_3.out 3 0"}
	for given, want := range map[string][]string{
		"":                 nil,
		"k.hsaco@0x100":    {"k.hsaco 0 256"},
		"k@1":              {"k@1 0 0"},
		"run":              {"run/ui_output_agent_5_dispatch_2/code.json 0 0"},
		"other":            {"other/a/code.json 0 0", "other/b/code.json 0 0"},
		"k.hsaco\nother/b": {"other/b/code.json 0 0", "k.hsaco 0 0"},
	} {
		files, err := search(&input.Env{Context: t.Context(), Code: given}, testOrigin)
		require.NoError(t, err)
		var got []string
		for _, f := range files {
			got = append(got, fmt.Sprint(f.path, " ", f.id, f.base))
		}
		assert.Equal(t, append(want, beside...), got, given)
	}
	for given, want := range map[string]string{
		"ls":                  "not a code object for an AMD GPU",
		"cut.json":            "cannot be read as a code.json",
		"nowhere":             "no such file",
		"notes.txt":           "neither a code object",
		"none":                "the folder holds no code object",
		"k.hsaco@7f00":        `"7f00" is not an address`,
		"run@4":               "an address goes with one code object",
		"other/a/code.json@4": "an address goes with a code object",
	} {
		_, err := search(&input.Env{Context: t.Context(), Code: given}, testOrigin)
		require.ErrorContains(t, err, "--att-code "+given+": "+want)
	}
	assert.Equal(t, "gfx942", testOrigin.chipNamedBeside())
}

const testListing = `{"code":[["; _Z1av",0,0,"",3,256],["s_load_dword s0",0,1,"a.cpp:1",3,256],["s_endpgm",0,2,"",3,264],
["; b",0,3,"",3,512],["s_endpgm",0,4,"",3,512]]}`

func TestAListingStandsInForCodeObjects(t *testing.T) {
	inFolderWith(t, map[string]string{"code.json": testListing})
	p, err := Find(&input.Env{Context: t.Context(), Code: "code.json"}, testOrigin, 9)
	require.NoError(t, err)
	defer p.Close()
	at := func(address uint64) sqtt.PC { return sqtt.PC{CodeObject: 3, Address: address} }
	assert.Equal(t, 8, p.At(at(256)).Size)
	assert.Nil(t, p.At(at(260)))

	rec := event.NewRecorder(event.NewTrace(), nil)
	rec.Input = &event.Input{}
	l, err := p.List(rec, []sqtt.PC{at(264), {}}, []capture.Class{capture.VectorALU, capture.ContextSwitch})
	require.NoError(t, err)
	var texts []string
	for _, row := range l.Rows {
		texts = append(texts, rec.Strings[row.Text])
	}
	assert.Equal(t, []string{"; instructions of unknown address", "VALU", "; _Z1av", "s_load_dword s0", "s_endpgm"}, texts)
	assert.Equal(t, []int64{4, 0, 1}, []int64{l.Line(at(264)), l.Line(sqtt.PC{}), l.ClassLine(capture.VectorALU)})
	assert.Equal(t, []string{"a()", "3 / 0x200"}, []string{l.KernelName(at(256)), l.KernelName(at(512))}, "the listing may be of another run")
}

func TestMissingCodeIsExplained(t *testing.T) {
	inFolderWith(t, map[string]string{"code.json": testListing, "raw/9_gfx942_code_object_id_7.out": "junk"})
	for _, c := range []struct {
		given  string
		id     uint64
		want   string
		isFlaw bool
	}{
		{"", 4, "no *_code_object_id_4.out is beside the trace", false},
		{"", 0, "--att-code PATH@ADDRESS", false},
		{"", 7, "cannot be used: raw/9_gfx942_code_object_id_7.out: ", true},
		{"code.json", 4, "address 0x100 of code object 4, which is not in code.json", true},
	} {
		p, err := Find(&input.Env{Context: t.Context(), Code: c.given}, testOrigin, 9)
		require.NoError(t, err)
		assert.Nil(t, p.At(sqtt.PC{CodeObject: c.id, Address: 256}))
		assert.Nil(t, p.At(sqtt.PC{}))
		var in event.Input
		lacksCode, err := p.Account(&in)
		require.NoError(t, err)
		assert.True(t, lacksCode)
		lines := in.Warnings
		for _, flaw := range in.Flaws {
			lines = append(lines, flaw.What)
		}
		require.Len(t, lines, 1)
		assert.Contains(t, lines[0], c.want)
		assert.Equal(t, c.isFlaw, len(in.Flaws) > 0, c.want)
		p.Close()
	}
}
