package input

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
)

var errPlanted = errors.New("planted")

func panicking() io.Reader { return readerFunc(func([]byte) (int, error) { panic(errPlanted) }) }

func TestReadAheadGivesTheContentAndThenItsEnd(t *testing.T) {
	content := strings.Repeat("0123456789", 300_000)
	for name, c := range map[string]struct {
		end       io.Reader
		wantErr   error
		wantPanic bool
	}{
		"end":   {end: strings.NewReader("")},
		"error": {end: iotest.ErrReader(errPlanted), wantErr: errPlanted},
		"panic": {end: panicking(), wantPanic: true},
	} {
		t.Run(name, func(t *testing.T) {
			r := newReadAhead(io.NopCloser(io.MultiReader(strings.NewReader(content), c.end)))
			var got strings.Builder
			if c.wantPanic {
				require.PanicsWithValue(t, errPlanted, func() { _, _ = io.Copy(&got, r) })
			} else {
				_, err := io.Copy(&got, r)
				require.ErrorIs(t, err, c.wantErr)
			}
			require.Equal(t, content, got.String())
			require.NoError(t, r.Close())
		})
	}
}

func TestAFailedOpenReaderLeavesNoFile(t *testing.T) {
	dir := t.TempDir()
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	open := func(end io.Reader) error {
		_, err := OpenReader(&Env{Context: ctx, TempDir: dir}, "upload", io.MultiReader(strings.NewReader("start"), end))
		return err
	}
	require.EqualError(t, open(iotest.ErrReader(errPlanted)), "upload: planted")
	require.PanicsWithValue(t, errPlanted, func() { _ = open(panicking()) })
	blocking := readerFunc(func([]byte) (int, error) {
		cancel(errPlanted)
		<-t.Context().Done()
		return 0, io.EOF
	})
	require.ErrorIs(t, open(blocking), errPlanted)

	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Empty(t, left)
}
