// Package serve hands one file to a Perfetto UI, over loopback. The trace goes
// to the holder of the link and nowhere else.
package serve

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A Server waits on a port for one UI.
type Server struct {
	net.Listener
	ui *url.URL
	// secret begins the path of the file. Any user of the machine can connect to the port.
	secret string
	// isLinkVisible says that the link is on a browser's command line, which other users can list.
	isLinkVisible bool
}

// Listen takes the port, or any free one if it is 0.
func Listen(port uint, ui *url.URL) (*Server, error) {
	address := fmt.Sprint("127.0.0.1:", port)
	listener, err := net.Listen("tcp4", address)
	if errors.Is(err, errPortInUse) {
		return nil, fmt.Errorf("port %d is already in use, perhaps by another trace-convert open, a trace_processor or an ssh tunnel; stop that, or give --port", port)
	}
	return &Server{Listener: listener, ui: ui, secret: rand.Text()}, err
}

// Port returns the port that was taken.
func (s *Server) Port() int { return s.Addr().(*net.TCPAddr).Port }

func (s *Server) pathOf(name string) string {
	return "/" + s.secret + "/" + regexp.MustCompile(`^\.|[^\w.-]`).ReplaceAllString(name, "_")
}

// Link returns the address at which the UI shows the file.
func (s *Server) Link(name string) string {
	ui := *s.ui
	ui.Fragment = ""
	if !strings.HasSuffix(ui.Path, "/") && !strings.HasSuffix(ui.Path, ".html") {
		ui.Path += "/"
	}
	return fmt.Sprintf("%s#!/?url=http://%s%s", &ui, s.Addr(), s.pathOf(name))
}

// Send serves the file until it has been sent in full.
func (s *Server) Send(ctx context.Context, file *os.File, name string) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	ctx, finish := context.WithCancelCause(ctx)
	errSent := errors.New("sent")
	server := http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !s.admit(w, r, s.pathOf(name)) {
			return
		}
		w.Header().Set("Content-Length", strconv.FormatInt(info.Size(), 10))
		if r.Method != http.MethodGet {
			return
		}
		if _, err := io.Copy(w, io.NewSectionReader(file, 0, info.Size())); err == nil {
			finish(errSent)
		}
	})}
	go func() { finish(server.Serve(s)) }()
	<-ctx.Done()
	defer server.Close()
	if err := context.Cause(ctx); !errors.Is(err, errSent) {
		return err
	}
	// The last bytes may still be in a buffer. Browsers also hold spare connections open.
	shutdownCtx, stop := context.WithTimeout(context.Background(), 2*time.Second)
	defer stop()
	_ = server.Shutdown(shutdownCtx)
	return nil
}

// originOf returns the origin of a page as browsers spell it.
func originOf(page *url.URL) string {
	defaultPort := ":80"
	if page.Scheme == "https" {
		defaultPort = ":443"
	}
	return page.Scheme + "://" + strings.TrimSuffix(strings.ToLower(page.Host), defaultPort)
}

// admit answers all but a request for the file. The UI also probes this port for a
// trace processor, and must find none. The Host check keeps out a page that
// points a name of its own at 127.0.0.1.
func (s *Server) admit(w http.ResponseWriter, r *http.Request, path string) bool {
	host, _, _ := strings.Cut(r.Host, ":")
	knowsPath := subtle.ConstantTimeCompare([]byte(r.URL.Path), []byte(path)) == 1
	if !knowsPath || host != "127.0.0.1" && host != "localhost" {
		http.NotFound(w, r)
		return false
	}
	if s.isLinkVisible && isFromOtherUser(netip.MustParseAddrPort(r.RemoteAddr), netip.MustParseAddrPort(s.Addr().String())) {
		http.Error(w, "this trace is served only to the user who opened it; with --no-browser the link can be shared", http.StatusForbidden)
		return false
	}
	// A request without an origin comes from no other page: from a tool such as curl, say.
	if origin := r.Header.Get("Origin"); origin != "" && origin != originOf(s.ui) {
		http.Error(w, "this trace is served only to the viewer in the link", http.StatusForbidden)
		return false
	}
	w.Header().Set("Access-Control-Allow-Origin", originOf(s.ui))
	switch r.Method {
	case http.MethodGet, http.MethodHead:
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Content-Type", "application/octet-stream")
		return true
	case http.MethodOptions:
		w.Header().Set("Access-Control-Allow-Private-Network", "true")
	default:
		http.NotFound(w, r)
	}
	return false
}
