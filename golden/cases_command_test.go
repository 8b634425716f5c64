package golden

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const commandCase = "testdata/cases/outputs/40_results.json"

func TestAClosedPipeEndsUsQuietly(t *testing.T) {
	t.Parallel()
	for _, args := range [][]string{{"stats"}, {"info"}, {"diff", commandCase}, {"-o", "-"}, {"-o", "/dev/stdout", "--format", "pprof"}} {
		reader, writer, err := os.Pipe()
		require.NoError(t, cmp.Or(err, reader.Close()))
		var stderr bytes.Buffer
		run := exec.Command(program, append(args, commandCase)...)
		run.Stdout, run.Stderr = writer, &stderr
		require.EqualError(t, run.Run(), "signal: broken pipe", args)
		assert.Empty(t, stderr.String(), args)
		require.NoError(t, writer.Close())
	}
}

func TestASignalEndsWorkThatIsStuck(t *testing.T) {
	t.Parallel()
	out, temp := t.TempDir(), t.TempDir()
	earlier := writeFile(t, out+"/a.json", "earlier")
	run := exec.CommandContext(t.Context(), program, "-", "--temp-dir", temp, "-o", earlier, "-o", out+"/b.rcv")
	stdin, err := run.StdinPipe() // never closed, so the read of it never returns
	require.NoError(t, cmp.Or(err, run.Start()))
	_, err = stdin.Write(bytes.Repeat([]byte(" "), 1<<20))
	require.NoError(t, err)
	require.NotEmpty(t, listing(t, temp))
	require.Len(t, listing(t, out), 3)

	require.NoError(t, run.Process.Signal(syscall.SIGTERM))
	require.EqualError(t, run.Wait(), "signal: terminated")
	assert.Empty(t, listing(t, temp))
	assert.Equal(t, []string{"a.json"}, listing(t, out))
	assert.Equal(t, "earlier", string(contents(t, earlier)))
}

func TestOpenServesOnlyTheHolderOfTheLink(t *testing.T) {
	t.Parallel()
	fetch := func(url, origin string) (status int, body []byte) {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
		require.NoError(t, err)
		request.Header.Set("Origin", origin)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		body, err = io.ReadAll(response.Body)
		require.NoError(t, err)
		return response.StatusCode, body
	}
	const ui = "https://ui.perfetto.dev"
	input := filepath.Join(filepath.Dir(commandCase), "40_results.pftrace")
	earlierSecret := "none"
	for range 2 {
		link, run := opened(t, input, "--port", "0")
		url := strings.TrimPrefix(link, ui+"/#!/?url=")
		parts := strings.Split(url, "/")
		root, secret := "http://"+parts[2], parts[3]
		assert.GreaterOrEqual(t, len(secret), 26)
		for _, guess := range []string{"/40_results.pftrace", "/" + earlierSecret + "/40_results.pftrace"} {
			status, _ := fetch(root+guess, ui)
			assert.Equal(t, http.StatusNotFound, status, guess)
		}
		for _, origin := range []string{"https://elsewhere.example", ui + ".example", "null"} {
			status, _ := fetch(url, origin)
			assert.Equal(t, http.StatusForbidden, status, origin)
		}
		_, body := fetch(url, ui)
		assert.Equal(t, contents(t, input), body)
		require.NoError(t, run.Wait())
		earlierSecret = secret
	}
}
