package jsonscan

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
)

func TestRepairs(t *testing.T) {
	type counts = [repairKinds]int64
	cases := []struct {
		text, want string
		repairs    counts
	}{
		{text: `{"a":"f("x", "y")","b":1}`, want: `{"a":"f(\"x\", \"y\")","b":1}`, repairs: counts{bareQuotes: 1}},
		{text: `{"a":"d["k"]"}`, want: `{"a":"d[\"k\"]"}`, repairs: counts{bareQuotes: 1}},
		{text: `{"a":"{"k": "v", "l": "w"}" , "b":1}`, want: `{"a":"{\"k\": \"v\", \"l\": \"w\"}","b":1}`, repairs: counts{bareQuotes: 1}},
		{text: `{"a":""0"","b":"5" tall"}`, want: `{"a":"\"0\"","b":"5\" tall"}`, repairs: counts{bareQuotes: 2}},
		{text: `["saw "id": 6","f("x", "y")"]`, want: `["saw \"id\": 6","f(\"x\", \"y\")"]`, repairs: counts{bareQuotes: 2}},
		{text: `{"a": ,"b":}`, want: `{"a":null,"b":null}`, repairs: counts{missingValue: 2}},
		{text: `{"a":N/A,"b":not set ,"c":[float,0x7f,true]}`, want: `{"a":"N/A","b":"not set","c":["float","0x7f",true]}`, repairs: counts{bareWord: 4}},
		{text: `{,"a":[1,],,"b":[,{},,,{}], }`, want: `{"a":[1],"b":[{},{}]}`, repairs: counts{strayComma: 6}},
		{text: `{"a":0,250,"b":1,250,"c":-3,5e2,"d":[1,5]}`, want: `{"a":0.250,"b":1.250,"c":-3.5e2,"d":[1,5]}`, repairs: counts{decimalComma: 3}},
		{text: `{"a":"x","b":["y","z"],"c":null}`, want: `{"a":"x","b":["y","z"],"c":null}`},
		{text: "[\"one\x00NUL\"]", want: `["one\u0000NUL"]`},
	}
	for _, c := range cases {
		for _, padding := range []string{"", strings.Repeat(" ", 100)} {
			s := Of([]byte(c.text + padding))
			s.Repair(false)
			require.Equal(t, c.want, string(s.AppendValue(nil)))
			require.NoError(t, s.End(), c.text)
			require.Equal(t, c.repairs, s.damage.repairs, c.text)
		}
	}
}

func TestWhatHasNoSureMeaningIsNotRepaired(t *testing.T) {
	for _, text := range []string{
		`{"a":"x" "b":"y"}`, `{"a":"x, "b":"y"}`, `["x" "y"]`, `["5" a", "6" b"]`, `{"a":["x"y],"b":["z"]}`,
		`[{"a":"x},{"a":"y"}]`, `[{"a":"x{,{"a":"y"}]`, "[{\"a\":\"x(\n{\"a\":\"y\"},{\"a\":\"z\"}]",
		`[1,,3]`, `[,1]`, `[a b]`, `{"a":12x}`, `{"a":1 2}`, `{"a":1,250}`, `{"a":1,234,567}`, `{"a":1.5,5}`, `{"a":x "b":1}`,
		`word`, `{"a":N/A`, `{"a":"x"y`, `{"a":`, `[1,`,
		"{\"a\":\"x\x00\x00y\"}", "{\"a\":\"x\"y\x00\x00z\"}", "{\"a\":x\x00\x00y}", "{\"a\":\x00\x00}", "{\"a\x00\x00b\":1}", "{}\x00\x00",
	} {
		for _, padding := range []string{"", strings.Repeat(" ", 100)} {
			s := Of([]byte(text + padding))
			s.Repair(false)
			s.Skip()
			require.Error(t, s.End(), "%q", text)
		}
	}
}

func TestAMissingIntegerIsNotZero(t *testing.T) {
	s := Of([]byte(`{"start": ,"end":5}`))
	s.Repair(false)
	require.True(t, s.Object())
	s.Int()
	require.ErrorContains(t, s.Err(), "expected an integer")
}

func TestALayoutCountsEveryRepair(t *testing.T) {
	s := Of([]byte("[" + strings.Repeat(`{"a":1,,"b":2,},`, 20) + "{}]"))
	s.Repair(false)
	var layout Layout
	for ok := s.Array(); ok; ok = s.NextItem() {
		for m := layout.First(s); m != nil; m = layout.Next(s, m) {
			s.Skip()
		}
	}
	require.NoError(t, s.End())
	require.EqualValues(t, 40, s.damage.repairs[strayComma])
}

// A salvaged is all that a caller can see of reading a text whose member "list" has records.
type salvaged struct {
	arrayOutcome
	repairs [repairKinds]int64
	dropped int64
}

func salvage(r io.Reader, recordKey string, chunkSize int) (out salvaged) {
	s := &Scanner{source: source{reader: r}, buf: make([]byte, 0, 16)}
	s.Repair(true)
	reader := ArrayReader[[]string]{ChunkSize: chunkSize, RecordKey: recordKey, Parse: parseCompact, Take: func(list *[]string) error {
		out.elements = append(out.elements, *list...)
		*list = nil
		return nil
	}}
	for more := true; more; more = s.ResumeAtMember("list") {
		for ok := s.Object(); ok; ok = s.NextKey() {
			if string(s.Key()) == "list" {
				reader.Read(s)
			} else {
				out.after = s.String()
			}
		}
	}
	out.fault = fmt.Sprint(s.End())
	out.repairs, out.dropped = s.damage.repairs, s.damage.dropped
	return out
}

func TestSalvageResumesAtTheNextRecord(t *testing.T) {
	plain := document(`{"ph":"X","name":"n#","args":[{"a":1},{"a":2}]}`, ",\n")
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(plain) }
	zeroed := func(from, to string) string {
		start, end := strings.Index(plain, from), strings.Index(plain, to)
		return plain[:start] + strings.Repeat("\x00", end-start) + plain[end:]
	}
	cut, _, _ := strings.Cut(plain, "1600")
	const rest = `","args":[{"a":1},{"a":2}]}`
	cases := []struct {
		name, text       string
		records, dropped int
		fails            bool
	}{
		{name: "repairs only", text: with(`"n1600"`, `"n"16"00"`, "},\n", "},,\n", "}],\n", "},],\n"), records: 60},
		{name: "a bad value", text: with(`"n1600"`, `16x`), records: 59, dropped: 1},
		{name: "an unfinished record", text: with(`n1600`+rest, `n1600`), records: 59, dropped: 1},
		{name: "three in a row", text: with(`n1600`+rest, `n`, `n1681`+rest, `n`, `n1764`+rest, `n`), records: 57, dropped: -1},
		{name: "the first", text: with(`"n0"`, `0x"`), records: 59, dropped: 1},
		{name: "the last", text: with(`"n3481"`, `34x`), records: 59, dropped: 1},
		{name: "every record", text: with(`{"a":2}`, `{"a":2x}`), dropped: 60},
		{name: "junk between two", text: with(`n1600`+rest, `n1600`+rest+"?!"), records: 60, dropped: 1},
		{name: "NULs from name to name", text: zeroed("1600", "2500"), records: 49, dropped: 1},
		{name: "damage before the list", text: `{"x":"[,` + plain[1:], records: 60, dropped: 1},
		{name: "cut", text: cut, records: 40, fails: true},
		{name: "NULs to the end", text: cut + strings.Repeat("\x00", 99), records: 40, fails: true},
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, c := range cases {
		for _, key := range []string{"ph", ""} {
			t.Run(c.name+"/"+key, func(t *testing.T) {
				serial := salvage(strings.NewReader(c.text), key, len(c.text))
				require.Len(t, serial.elements, c.records)
				require.Equal(t, c.fails, serial.fault != "<nil>", serial.fault)
				require.Equal(t, !c.fails, serial.after == "the end")
				if c.dropped < 0 { // as one stretch or as several
					require.Positive(t, serial.dropped)
				} else {
					require.EqualValues(t, c.dropped, serial.dropped)
				}
				for size := 1; size < 400; size += 23 {
					runtime.GOMAXPROCS(1 + size%2*7)
					require.Equal(t, serial, salvage(strings.NewReader(c.text), key, size), "chunks of %d bytes", size)
				}
			})
		}
	}
}

func TestSalvageTakesNoRecordOfAnotherArray(t *testing.T) {
	for _, text := range []string{
		`{"list":[{"a":1,"b":1},{"a":"x],"other":[{"a":2,"b":2},{"a":3,"b":3}]}`,
		"{\"list\":[{\"a\":1,\"b\":1},{\"a\":\x00\x00,{\"a\":2,\"c\":2},{\"a\":3,\"c\":3}]}",
		"{\"list\":[[1,1],[2\x00\x00,[3,3],[4,4]]}",
	} {
		out := salvage(strings.NewReader(text), "", 0)
		require.Len(t, out.elements, 1, "%q", text)
		require.NotEqual(t, "<nil>", out.fault)
	}
}

// FuzzRepair checks that repairs leave valid JSON alone, give valid JSON, are always counted,
// and do not depend on chunks.
func FuzzRepair(f *testing.F) {
	f.Add([]byte(`{"ph":"a("b")","c":,"d":N/A},,{"ph":0,5,},{"ph":"x,{"ph":[1,{"e":2}]},{"ph":1},{"ph":2}`), uint8(9))
	f.Add([]byte("[1,2],[3,\x00\x00],[4,x y],\"s\",[5,6],[7,8],"), uint8(6))
	f.Fuzz(func(t *testing.T, list []byte, chunkSize uint8) {
		text := []byte(`{"list":[` + string(list) + `]}`)
		strict, repairing := Of(text), Of(text)
		repairing.Repair(false)
		asWritten, repaired := strict.AppendValue(nil), repairing.AppendValue(nil)
		switch {
		case strict.End() == nil:
			require.NoError(t, repairing.End())
			require.Equal(t, string(asWritten), string(repaired))
			require.Zero(t, repairing.damage)
		case repairing.End() == nil:
			require.True(t, json.Valid(repaired), "%s", repaired)
			require.NotZero(t, repairing.damage)
			require.NotContains(t, strings.ReplaceAll(string(text), "\\\x00", "?"), string(nulRun))
		}
		for _, key := range []string{"ph", ""} {
			want := salvage(bytes.NewReader(text), key, len(text))
			require.Equal(t, want, salvage(iotest.OneByteReader(bytes.NewReader(text)), key, int(chunkSize)+1))
			isClean := want.fault == "<nil>" && want.dropped == 0
			require.False(t, isClean && repairing.End() != nil)
		}
	})
}
