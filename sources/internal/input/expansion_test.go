package input

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"
)

// zstdFile returns a file that holds content so many times.
func zstdFile(t *testing.T, env *Env, content string, times int) *File {
	t.Helper()
	w, err := zstd.NewWriter(nil)
	require.NoError(t, err)
	defer w.Close()
	f, err := OpenReader(env, "packed", bytes.NewReader(bytes.Repeat(w.EncodeAll([]byte(content), nil), times)))
	require.NoError(t, err)
	t.Cleanup(f.Close)
	return f
}

func TestExpansionStopsOnlyWhatRepeatsItself(t *testing.T) {
	const size, times = 16 << 20, 20
	var rows strings.Builder
	name := strings.Repeat("kettle<tea, hot>::", 1000)
	for i := 0; rows.Len() < size; i++ {
		fmt.Fprintf(&rows, "%d,%q,%d\n", i, name, i*7919)
	}
	const record = `{"ph":"X","name":"a","ts":1,"dur":1},`
	for name, c := range map[string]struct {
		content string
		isBomb  bool
	}{
		"long names": {content: rows.String()},
		"spaces":     {content: strings.Repeat(" ", size), isBomb: true},
		"one record": {content: strings.Repeat(record, size/len(record)), isBomb: true},
	} {
		t.Run(name, func(t *testing.T) {
			f := zstdFile(t, &Env{Context: t.Context(), TempDir: t.TempDir()}, c.content, times)
			r, err := f.Reader()
			require.NoError(t, err)
			defer r.Close()
			n, err := io.Copy(io.Discard, r)
			if c.isBomb {
				require.ErrorContains(t, err, "over 5000 times its size")
				require.Less(t, n, int64(freeExpansion+1<<20))
				return
			}
			require.NoError(t, err)
			require.Error(t, CheckExpansion(f.Size, n), "this much is not unpacked to disk")
		})
	}
}

func TestUnpackingStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	f := zstdFile(t, &Env{Context: ctx, TempDir: t.TempDir()}, "content", 1)
	cancel(errPlanted)
	_, err := f.Path()
	require.ErrorIs(t, err, errPlanted)
	_, err = f.Spool(strings.NewReader("content"))
	require.ErrorIs(t, err, errPlanted)
}
