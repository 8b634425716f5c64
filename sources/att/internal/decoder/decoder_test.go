//go:build linux && cgo

package decoder

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/internal/fault"
)

// A factClient keeps what testdata/library.c reports.
type factClient struct {
	facts  [3]int32
	onAsk  func()
	refuse error
}

func (c *factClient) Disassemble(codeObject, address uint64) (string, int) {
	if c.onAsk != nil {
		c.onAsk()
	}
	return "s_nop 0", int(codeObject*100 + address)
}

func (c *factClient) Records(_ int, _ uint64, data []byte) error {
	_, err := binary.Decode(data, binary.LittleEndian, &c.facts)
	return errors.Join(err, c.refuse)
}

func TestRun(t *testing.T) {
	library := filepath.Join(t.TempDir(), libraryName)
	out, err := exec.Command("gcc", "-shared", "-fPIC", "-o", library, "testdata/library.c").CombinedOutput()
	require.NoError(t, err, "%s", out)
	large := strings.Repeat("x", 3<<20)

	t.Run("many at once, each with only its own files", func(t *testing.T) {
		var (
			runs    sync.WaitGroup
			clients [16]factClient
			errs    [16]error
		)
		for i := range clients {
			runs.Go(func() { errs[i] = Run(t.Context(), library, strings.NewReader(large[i:]), &clients[i]) })
		}
		runs.Wait()
		for i, client := range clients {
			require.NoError(t, errs[i])
			assert.Equal(t, [3]int32{int32(len(large) - i), 108, 0}, client.facts)
		}
	})
	t.Run("a refusal and a crash are faults of the file", func(t *testing.T) {
		for trace, want := range map[string]string{"r": "rejects the file (status 4", "c": "(signal: segmentation fault: about to crash)"} {
			err := Run(t.Context(), library, strings.NewReader(trace), &factClient{})
			require.ErrorContains(t, err, want)
			assert.True(t, fault.IsBroken(err))
		}
	})
	t.Run("a file that is no library", func(t *testing.T) {
		err := Run(t.Context(), "testdata/library.c", strings.NewReader(large), &factClient{})
		require.ErrorContains(t, err, "cannot load the decoder testdata/library.c: ")
		assert.False(t, fault.IsBroken(err))
	})
	t.Run("errors of the reader and the client", func(t *testing.T) {
		cause := errors.New("the cause")
		require.ErrorIs(t, Run(t.Context(), library, io.MultiReader(strings.NewReader("x"), iotest.ErrReader(cause)), &factClient{}), cause)
		require.ErrorIs(t, Run(t.Context(), library, strings.NewReader("x"), &factClient{refuse: cause}), cause)
	})
	t.Run("cancelling ends a library that hangs", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		require.ErrorIs(t, Run(ctx, library, strings.NewReader("h"), &factClient{onAsk: cancel}), context.Canceled)
	})
}

// A program that imports us only has our variables set on its way to main.
func TestNothingHooksIntoStartUp(t *testing.T) {
	const format = `{{if and .Module .Module.Main}}{{range .GoFiles}}{{$.Dir}}/{{.}}
{{end}}{{range .CgoFiles}}{{$.Dir}}/{{.}}
{{end}}{{range .CFiles}}{{$.Dir}}/{{.}}
{{end}}{{end}}`
	files, err := exec.Command("go", "list", "-deps", "-f", format, "github.com/traceconvert/trace-convert/sources").Output()
	require.NoError(t, err)
	require.Contains(t, string(files), "decoder/host.c\n")
	for path := range strings.Lines(string(files)) {
		text, err := os.ReadFile(strings.TrimSpace(path))
		require.NoError(t, err)
		if strings.HasSuffix(path, ".pb.go\n") {
			continue // protoc's output only fills in its own tables
		}
		for _, hook := range []string{"\nfunc init()", "((constructor", "init_array"} {
			assert.Zero(t, strings.Count(string(text), hook), "%q in %s", hook, path)
		}
	}
}

func TestFind(t *testing.T) {
	for name, c := range map[string]struct {
		suffixes []string
		want     string
	}{
		"the plain name first":     {suffixes: []string{"", ".0.2"}, want: ""},
		"only a versioned name":    {suffixes: []string{".0.1"}, want: ".0.1"},
		"versions are numbers":     {suffixes: []string{".0.1.9", ".0.1.10", ".0"}, want: ".0.1.10"},
		"other files are left out": {suffixes: []string{".0", ".1.debug", ".bak"}, want: ".0"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			for _, suffix := range c.suffixes {
				require.NoError(t, os.WriteFile(filepath.Join(dir, libraryName+suffix), nil, 0o666))
			}
			require.NoError(t, os.Symlink("absent", filepath.Join(dir, libraryName+".9")))
			want := filepath.Join(dir, libraryName+c.want)
			t.Setenv("ROCPROF_ATT_LIBRARY_PATH", t.TempDir()+"::"+dir)
			for _, given := range []string{"", dir, want} {
				got, err := Find(given)
				require.NoError(t, err)
				assert.Equal(t, want, got)
			}
		})
	}
}

func TestFindTellsAbsentFromWrong(t *testing.T) {
	_, err := Find(t.TempDir())
	require.ErrorContains(t, err, "--att-decoder")
	require.NotErrorIs(t, err, ErrNotFound)

	for _, variable := range []string{"ROCPROF_ATT_LIBRARY_PATH", "LD_LIBRARY_PATH", "ROCM_PATH"} {
		t.Setenv(variable, "")
	}
	path, err := Find("")
	if strings.HasPrefix(path, "/opt/rocm") {
		t.Skip("the library is installed")
	}
	require.ErrorIs(t, err, ErrNotFound)
}
