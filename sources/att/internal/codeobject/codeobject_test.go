package codeobject

import (
	"bytes"
	"context"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func open(t *testing.T, data []byte, generation int) (*Object, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file.hsaco")
	require.NoError(t, os.WriteFile(path, data, 0o666))
	return OpenFor(t.Context(), path, generation)
}

// useObjdump makes a script the first llvm-objdump, and takes the others off the path.
func useObjdump(t *testing.T, script string) {
	t.Helper()
	if installed, _ := filepath.Glob("/opt/rocm*"); len(installed) > 0 || runtime.GOOS == "windows" {
		t.Skip("the test needs a shell, and no llvm-objdump but its own")
	}
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(dir+"/llvm-objdump", []byte("#!/bin/sh\n"+script), 0o777))
	t.Setenv("ROCM_PATH", "")
	t.Setenv("PATH", dir)
}

// functionsOf lists each function as its name, its offset in .text and its count of instructions.
func functionsOf(o *Object) (functions []string) {
	for address := uint64(textAddress - 8); address < textAddress+64; address += 4 {
		if f := o.FunctionAt(address); f != nil {
			functions = append(functions, fmt.Sprintf("%s %d %d", f.Name, f.Address-textAddress, len(f.Instructions)))
		}
	}
	return slices.Compact(functions)
}

func TestFunctions(t *testing.T) {
	code := []uint32{sMovLong, sNop, sLoop, sEndpgm, sNop, sNop, sMov, sEndpgm, sNop}
	function := func(name string, offset, size uint64) testSymbol {
		return testSymbol{name: name, kind: elf.STT_FUNC, address: textAddress + offset, size: size}
	}
	a, b := function("a", 0, 16), function("b", 24, 8)
	both := []string{"a 0 3", "b 24 2"}
	for name, c := range map[string]struct {
		object testObject
		want   []string
	}{
		"padding is no code":  {object: testObject{symbols: []testSymbol{b, a}}, want: both},
		"only .dynsym":        {object: testObject{symbols: []testSymbol{a, b}, symbolKind: elf.SHT_DYNSYM}, want: both},
		"labels":              {object: testObject{symbols: []testSymbol{a, b, {name: "label", address: textAddress + 8}}}, want: both},
		"no sizes":            {object: testObject{symbols: []testSymbol{function("a", 0, 0), function("b", 24, 0)}}, want: both},
		"aliases":             {object: testObject{symbols: []testSymbol{function("alias", 0, 0), a, b, function("again", 24, 8)}}, want: both},
		"outside the section": {object: testObject{symbols: []testSymbol{a, b, function("far", 4096, 8)}}, want: both},
		"sizes that overlap":  {object: testObject{symbols: []testSymbol{function("a", 0, 1<<63), function("b", 24, ^uint64(0))}}, want: []string{"a 0 5", "b 24 3"}},
		"a stripped function": {object: testObject{symbols: []testSymbol{b}}, want: []string{"unnamed_0x1000 0 3", "b 24 2"}},
		"no symbols":          {want: []string{"unnamed_0x1000 0 7"}},
		"not linked": {
			object: testObject{kind: elf.ET_REL, symbols: []testSymbol{{name: "a", kind: elf.STT_FUNC, size: 16}, {name: "b", kind: elf.STT_FUNC, address: 24, size: 8}}},
			want:   both,
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.object.code = code
			o, err := open(t, c.object.bytes(), 9)
			require.NoError(t, err)
			assert.Equal(t, "gfx942", o.Chip.Name())
			assert.Equal(t, c.want, functionsOf(o))
		})
	}
}

func TestFunctionIsDecodedOnce(t *testing.T) {
	o, err := open(t, inlinedKernel(4).bytes(), 9)
	require.NoError(t, err)
	var (
		found   [6]*Function
		lookups sync.WaitGroup
	)
	for i := range found {
		lookups.Go(func() { found[i] = o.FunctionAt(textAddress + 4*uint64(i)) })
	}
	lookups.Wait()
	require.NotNil(t, found[0])
	assert.Len(t, slices.Compact(found[:]), 1)
}

func TestBlankHeaderTakesTheGenerationOfTheTrace(t *testing.T) {
	const gfx12Endpgm, gfx12CodeEnd = 0xBFB00000, 0xBF9F0000
	data := testObject{code: []uint32{gfx12Endpgm, gfx12CodeEnd}}.bytes()
	clear(data[elf.EI_DATA:40]) // up to the offset of the sections
	clear(data[48:60])          // from the flags up to the count of sections
	o, err := open(t, data, 12)
	require.NoError(t, err)
	assert.Equal(t, 12, o.Generation)
	assert.Equal(t, []string{"unnamed_0x1000 0 1"}, functionsOf(o))
	assert.Equal(t, "s_endpgm", o.FunctionAt(textAddress).Instructions[0].Text)
}

func TestRefusals(t *testing.T) {
	useObjdump(t, "echo 'error: unknown chip' >&2; exit 1")
	good := inlinedKernel(4).bytes()
	forHost := slices.Clone(good)
	forHost[18] = byte(elf.EM_X86_64)
	for want, data := range map[string][]byte{
		"no ELF header":             []byte("text"),
		"an ELF file for EM_X86_64": forHost,
		"cut short":                 good[:len(good)-1],
		"holds no code":             testObject{}.bytes(),
		"more than 16 MiB of code":  testObject{code: make([]uint32, maxFunctionSize/4+1)}.bytes(),
		"error: unknown chip":       testObject{code: []uint32{sEndpgm}, flags: gfx1030}.bytes(),
	} {
		_, err := open(t, data, 10)
		assert.ErrorContains(t, err, want)
	}
}

// listing prints what llvm-objdump would for sMov, sLoop and sEndpgm, except that it misreads sEndpgm.
const listing = `printf '\ts_nop 0 // 0: BF800000\n\ts_mov_b32 s0, 1 // 1000: BE800081\n` +
	`\ts_cbranch_scc1 65533 // 1004: BF85FFFD <.text>\n\ts_trap 2 // 1008: BF810000\n'`

func TestObjdumpOnlyAddsOperands(t *testing.T) {
	ours := []Row{{Text: "s_mov_b32"}, {Text: "s_cbranch_scc1 65533"}, {Text: "s_endpgm"}}
	for script, want := range map[string][]Row{
		listing:              {{Text: "s_mov_b32 s0, 1"}, ours[1], ours[2]},
		listing + "; exit 1": ours,
		"kill -KILL $$":      ours,
		"echo nonsense":      ours,
	} {
		useObjdump(t, script)
		o, err := open(t, testObject{code: []uint32{sMov, sLoop, sEndpgm}}.bytes(), 9)
		require.NoError(t, err)
		d := o.Describe(t.Context(), o.FunctionAt(textAddress))
		require.NoError(t, d.SourcesErr)
		require.ErrorContains(t, d.OperandsErr, "llvm-objdump", script)
		assert.Equal(t, want, d.Rows, script)
	}
}

func TestObjdumpDecodesOtherChips(t *testing.T) {
	useObjdump(t, listing)
	o, err := open(t, testObject{code: []uint32{sMov, sLoop, sEndpgm}, flags: gfx1030}.bytes(), 10)
	require.NoError(t, err)
	f := o.FunctionAt(textAddress)
	require.Len(t, f.Instructions, 3)
	assert.Equal(t, "s_mov_b32 s0, 1", f.Instructions[0].Text)
	assert.EqualValues(t, textAddress-4, f.Instructions[1].Target)
}

func sourcesOf(t *testing.T, object testObject) (sources []string, warning error) {
	t.Helper()
	o, err := open(t, object.bytes(), 9)
	require.NoError(t, err)
	o.hasOperands = true // so that no llvm-objdump runs
	d := o.Describe(t.Context(), o.FunctionAt(textAddress))
	for _, row := range d.Rows {
		require.NotEmpty(t, row.Text)
		sources = append(sources, row.Source)
	}
	return sources, d.SourcesErr
}

func TestSources(t *testing.T) {
	for _, version := range []uint16{4, 5} {
		for _, compressed := range []bool{false, true} {
			object := inlinedKernel(version)
			object.compressed = compressed
			sources, warning := sourcesOf(t, object)
			require.NoError(t, warning)
			assert.Equal(t, inlinedSources, sources, "DWARF %d", version)
		}
	}
}

func TestBadDebugInformationCostsOnlyTheSources(t *testing.T) {
	const many = 20_000
	for name, c := range map[string]struct {
		damage func(o *testObject)
		want   string
	}{
		"not linked":       {damage: func(o *testObject) { o.kind = elf.ET_REL }, want: "not linked"},
		"a cut line table": {damage: func(o *testObject) { o.debug["line"] = o.debug["line"][:50] }, want: "line table is damaged"},
		"a cut unit":       {damage: func(o *testObject) { o.debug["info"] = o.debug["info"][:20] }, want: "cut short"},
		"no abbreviations": {damage: func(o *testObject) { delete(o.debug, "abbrev") }, want: "no abbreviations"},
		"one long list of ranges for many calls": {want: "far more than its size allows", damage: func(o *testObject) {
			o.debug["ranges"] = pack(bytes.Repeat(pack([]uint64{1, 2}), many), []uint64{0, 0})
			o.debug["info"] = testUnit(4, bytes.Repeat(pack(byte(4), uint32(0), []byte{1, 1, 0}), many))
		}},
		"one long list of bases for many calls": {want: "far more than its size allows", damage: func(o *testObject) {
			o.debug["ranges"] = pack(bytes.Repeat(pack([]int64{-1, 2}), many), []uint64{0, 0})
			o.debug["info"] = testUnit(4, bytes.Repeat(pack(byte(4), uint32(0), []byte{1, 1, 0}), many))
		}},
		"an entry of many strings": {want: "far more than its size allows", damage: func(o *testObject) {
			o.debug["abbrev"] = pack([]byte{9, 0x2e, 0}, bytes.Repeat([]byte{0x03, 0x0e}, many), []byte{0, 0}, testAbbreviations)
		}},
		"one long list of abbreviations for many units": {want: "far more than its size allows", damage: func(o *testObject) {
			o.debug["abbrev"] = pack(testAbbreviations, make([]byte, many))
			o.debug["info"] = bytes.Repeat(o.debug["info"], many)
		}},
		"a long path in a deep stack": {want: "too long", damage: func(o *testObject) {
			calls := bytes.Repeat(pack(byte(3), uint64(textAddress), []byte{4, 1, 1}), many)
			o.debug["info"] = withLength(pack(uint16(4), uint32(0), []byte{8, 1}, strings.Repeat("x", many), uint32(0), calls))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			object := inlinedKernel(4)
			c.damage(&object)
			sources, warning := sourcesOf(t, object)
			require.ErrorContains(t, warning, c.want)
			assert.Equal(t, make([]string, len(inlinedSources)), sources)
		})
	}
}

func TestRangeListsOfDWARF5(t *testing.T) {
	r := rangeReader{base: 100, addresses: pack([]uint64{200, 300})}
	list := cursor{data: pack(
		[]byte{rangeOffsetPair, 1, 2, rangeBaseIndex, 1, rangeOffsetPair, 1, 2, rangeStartIndexEndIndex, 0, 1, rangeStartIndexLength, 0, 5},
		byte(rangeBase), uint64(400), []byte{rangeOffsetPair, 1, 2}, byte(rangeStartLength), uint64(500), []byte{5, rangeEndOfList})}
	assert.Equal(t, []addressRange{
		{low: 101, high: 102}, {low: 301, high: 302}, {low: 200, high: 300}, {low: 200, high: 205}, {low: 401, high: 402}, {low: 500, high: 505},
	}, r.readList5(&list))
	assert.False(t, list.failed)
}

func TestCompressedSectionCannotClaimAnySize(t *testing.T) {
	_, err := decompress(deflate([]byte("text"), 1<<40))
	require.ErrorContains(t, err, "claim to hold")
}

// checkObject reads everything in a file that may be anything.
func checkObject(t *testing.T, data []byte) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel() // so that no llvm-objdump runs
	o, err := read(cancelled, bytes.NewReader(data), int64(len(data)), 9)
	if err != nil {
		return
	}
	o.hasOperands = true // nor is looked for
	for i := range o.extents {
		f := o.FunctionAt(o.extents[i].address)
		if f == nil {
			continue
		}
		next := f.Address
		for _, in := range f.Instructions {
			if in.Address != next || o.FunctionAt(next) != f {
				t.Fatalf("the instruction at %#x does not follow on in %q", in.Address, f.Name)
			}
			next += uint64(in.Size)
		}
		rows := o.Describe(t.Context(), f).Rows
		require.Len(t, rows, len(f.Instructions))
	}
}

func FuzzObject(f *testing.F) {
	compressed := inlinedKernel(5)
	compressed.compressed = true
	for _, object := range []testObject{inlinedKernel(4), inlinedKernel(5), compressed} {
		f.Add(object.bytes())
	}
	f.Fuzz(checkObject)
}

// FuzzDebugInformation keeps the ELF file whole, so that sections can change their lengths.
func FuzzDebugInformation(f *testing.F) {
	for _, version := range []uint16{4, 5} {
		d := inlinedKernel(version).debug
		f.Add(d["line"], d["info"], d["abbrev"], slices.Concat(d["ranges"], d["rnglists"]), d["line_str"])
	}
	f.Fuzz(func(t *testing.T, line, info, abbreviations, ranges, names []byte) {
		object := inlinedKernel(4)
		object.debug = map[string][]byte{
			"line": line, "info": info, "abbrev": abbreviations, "ranges": ranges, "rnglists": ranges,
			"line_str": names, "str": names, "str_offsets": ranges, "addr": ranges,
		}
		checkObject(t, object.bytes())
	})
}
