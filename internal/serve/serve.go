// Package serve hands one file to a Perfetto UI, over loopback. The trace goes
// to the user's browser and nowhere else.
package serve

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A Server waits on a port for one UI.
type Server struct {
	net.Listener
	ui *url.URL
}

// Listen takes the port, or any free one if it is 0.
func Listen(port uint, ui *url.URL) (*Server, error) {
	address := fmt.Sprint("127.0.0.1:", port)
	listener, err := net.Listen("tcp4", address)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("port %d is already in use, perhaps by another trace-convert open, a trace_processor or an ssh tunnel; stop that, or give --port", port)
	}
	return &Server{Listener: listener, ui: ui}, err
}

// Port returns the port that was taken.
func (s *Server) Port() int { return s.Addr().(*net.TCPAddr).Port }

func pathOf(name string) string {
	return "/" + regexp.MustCompile(`^\.|[^\w.-]`).ReplaceAllString(name, "_")
}

// Link returns the address at which the UI shows the file.
func (s *Server) Link(name string) string {
	ui := *s.ui
	ui.Fragment = ""
	if !strings.HasSuffix(ui.Path, "/") && !strings.HasSuffix(ui.Path, ".html") {
		ui.Path += "/"
	}
	return fmt.Sprintf("%s#!/?url=http://%s%s", &ui, s.Addr(), pathOf(name))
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
		if !s.admit(w, r, pathOf(name)) {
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

// admit answers all but a request for the file. The UI also probes this port for a
// trace processor, and must find none. The Host check keeps out a page that
// points a name of its own at 127.0.0.1.
func (s *Server) admit(w http.ResponseWriter, r *http.Request, path string) bool {
	host, _, _ := strings.Cut(r.Host, ":")
	if r.URL.Path != path || host != "127.0.0.1" && host != "localhost" {
		http.NotFound(w, r)
		return false
	}
	w.Header().Set("Access-Control-Allow-Origin", s.ui.Scheme+"://"+s.ui.Host)
	switch r.Method {
	case http.MethodGet, http.MethodHead:
		w.Header().Set("Cache-Control", "no-cache")
		w.Header().Set("Content-Type", "application/octet-stream")
		return true
	case http.MethodOptions:
		w.Header().Set("Access-Control-Allow-Private-Network", "true")
	default:
		http.NotFound(w, r)
	}
	return false
}
