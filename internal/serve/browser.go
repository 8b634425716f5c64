package serve

import (
	"os"
	"os/exec"
	"runtime"
)

// StartBrowser opens a link where there is a desktop, or in $BROWSER. It may do
// nothing, so the link must also be printed. It comes before Send.
func (s *Server) StartBrowser(link string) {
	program, args := os.Getenv("BROWSER"), []string{link}
	switch {
	case program != "":
	case os.Getenv("SSH_CONNECTION") != "":
		return
	case runtime.GOOS == "darwin":
		program = "open"
	case runtime.GOOS == "windows":
		program, args = "rundll32", []string{"url.dll,FileProtocolHandler", link}
	case os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != "":
		program = "xdg-open"
	default:
		return
	}
	browser := exec.Command(program, args...)
	if err := browser.Start(); err == nil {
		s.isLinkVisible = true
		go func() { _ = browser.Wait() }()
	}
}
