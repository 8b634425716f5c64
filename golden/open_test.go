package golden

import (
	"bufio"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/golden/internal/synth"
	"github.com/traceconvert/trace-convert/golden/internal/view"
)

// opened starts open, and returns the link that it prints.
func opened(t *testing.T, args ...string) (link string, run *exec.Cmd) {
	t.Helper()
	run = exec.CommandContext(t.Context(), program, append([]string{"open", "--no-browser"}, args...)...)
	out, err := run.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, run.Start())
	lines := bufio.NewScanner(out)
	require.True(t, lines.Scan(), "no link was printed")
	link = lines.Text()
	require.True(t, lines.Scan())
	require.Contains(t, lines.Text(), "ssh -L")
	return link, run
}

func get(t *testing.T, url, host string) (*http.Response, string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	require.NoError(t, err)
	request.Host = host
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response, string(body)
}

func TestOpenServesOneFileOnce(t *testing.T) {
	t.Parallel()
	input := nvprofFile(t, synth.Of(launch(1, 0, 10), kernel("k", 1, 20, 30)))
	link, run := opened(t, input, "--port", "0", "--only", "kernel")
	url, ok := strings.CutPrefix(link, "https://ui.perfetto.dev/#!/?url=")
	require.True(t, ok, link)
	root := path.Dir(path.Dir(strings.TrimPrefix(url, "http://")))
	root = "http://" + root + "/"

	_, stderr, code := command(t, "open", input, "--port", strings.Trim(strings.TrimPrefix(root, "http://127.0.0.1:"), "/"))
	assert.Equal(t, 1, code)
	assert.Contains(t, stderr, "already in use")
	for _, refused := range [][2]string{{root, ""}, {root + "status", ""}, {root + "../synthetic.nvvp", ""}, {url, "elsewhere.example"}} {
		response, _ := get(t, refused[0], refused[1])
		assert.Equal(t, http.StatusNotFound, response.StatusCode, refused)
	}

	response, body := get(t, url, "")
	assert.Equal(t, "https://ui.perfetto.dev", response.Header.Get("Access-Control-Allow-Origin"))
	timeline, err := view.Read(writeFile(t, t.TempDir()+"/got", body))
	require.NoError(t, err)
	assert.Equal(t, []string{"20+10 kernel k"}, timeline.SliceLines())
	require.NoError(t, run.Wait())
}

// probe runs in the UI, and reports the number of slices once a trace has loaded.
const probe = `setInterval(async () => {
	if (!window.globals?.getCurrentEngine()?.ready) return;
	const engine = globals.engines.get(globals.getCurrentEngine().id);
	const result = await engine.query('select count(*) as n from slice');
	fetch('/found?slices=' + result.firstRow({n: 0}).n);
}, 500);`

func TestTheBrowserLoadsWhatOpenServes(t *testing.T) {
	t.Parallel()
	chromium := needs(t, "chromium")
	out, err := exec.Command(shared(t, "tools/tpq"), "--ui-dir").Output()
	require.NoError(t, err)
	dir, found := strings.TrimSpace(string(out)), make(chan string, 1000)
	page := strings.Replace(string(contents(t, dir+"/index.html")), "</body>", `<script src="/probe.js"></script></body>`, 1)
	ui := http.NewServeMux()
	ui.Handle("/", http.FileServer(http.Dir(dir)))
	ui.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, page) })
	ui.HandleFunc("/probe.js", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, probe) })
	ui.HandleFunc("/found", func(_ http.ResponseWriter, r *http.Request) { found <- r.FormValue("slices") })
	server := httptest.NewServer(ui)
	defer server.Close()

	input := nvprofFile(t, synth.Training{Steps: 2, Layers: 2}.Run())
	link, run := opened(t, input, "--ui", server.URL)
	profileDir, err := os.MkdirTemp("", "chromium")
	require.NoError(t, err)
	defer os.RemoveAll(profileDir) // its helpers may still write there, which t.TempDir would take for a failure
	flags := strings.Fields("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update " +
		"--disable-sync --disable-dev-shm-usage --no-proxy-server --remote-debugging-port=0")
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	browser := exec.Command(chromium, append(flags, "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--user-data-dir="+profileDir, link)...)
	require.NoError(t, browser.Start())
	defer browser.Wait()
	defer browser.Process.Signal(syscall.SIGTERM)
	select {
	case slices := <-found:
		assert.Equal(t, strconv.Itoa(len(converted(t, input).Slices)), slices)
		require.NoError(t, run.Wait())
	case <-time.After(3 * time.Minute):
		t.Fatal("the UI did not load the trace")
	}
}
