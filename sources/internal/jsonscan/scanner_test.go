package jsonscan

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"
)

// FuzzScanner compares the scanner with a strict library, on whatever that accepts.
func FuzzScanner(f *testing.F) {
	f.Add([]byte(` {"a":[1,-2.5e3,true,null,{}],"b\u00e9\n":"\ud83d\ude00\\"} `))
	f.Add([]byte(`[NaN,"\x",01`))
	f.Fuzz(func(t *testing.T, text []byte) {
		s := &Scanner{source: source{reader: iotest.OneByteReader(bytes.NewReader(text))}, buf: make([]byte, 0, 1)}
		whole, skipped := Of(text), Of(text)
		got, atOnce := jsontext.Value(s.AppendValue(nil)), whole.AppendValue(nil)
		skipped.Skip()
		require.Equal(t, s.End() == nil, whole.End() == nil)
		require.Equal(t, s.Err() == nil, skipped.End() == nil)
		if s.Err() == nil {
			require.Equal(t, string(got), string(atOnce))
			require.True(t, json.Valid(got) && utf8.Valid(got), "%s", got)
		}
		if want := jsontext.Value(bytes.Clone(text)); len(text) < maxDepth && want.Canonicalize() == nil {
			require.NoError(t, s.Err())
			require.NoError(t, got.Canonicalize())
			require.Equal(t, want.String(), got.String())
		}
	})
}

// BenchmarkTokens is why this package exists.
func BenchmarkTokens(b *testing.B) {
	const record = `{"size":184,"kind":11,"thread_id":4242,"correlation_id":{"internal":%d,"external":0},"start_timestamp":63857982592000,"name":"hipLaunchKernel"}`
	text := []byte("[" + strings.Repeat(fmt.Sprintf(record, 12345)+",", 50_000) + "0]")
	b.Run("jsonscan", func(b *testing.B) {
		b.SetBytes(int64(len(text)))
		for b.Loop() {
			New(bytes.NewReader(text)).Skip()
		}
	})
	b.Run("jsontext", func(b *testing.B) {
		b.SetBytes(int64(len(text)))
		for b.Loop() {
			d := jsontext.NewDecoder(bytes.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
			for err := error(nil); err == nil; {
				_, err = d.ReadToken()
			}
		}
	})
}
