package main

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// A progressBar shows on a terminal, once a job has run long enough to need one.
type progressBar struct {
	enabled bool
	started time.Time
	bar     *progressbar.ProgressBar
}

const (
	barDelay = 200 * time.Millisecond
	barSteps = 1000
)

func newProgressBar(wanted bool) *progressBar {
	return &progressBar{enabled: wanted && term.IsTerminal(int(os.Stderr.Fd())), started: time.Now()}
}

func (p *progressBar) set(fraction float64) {
	if !p.enabled || time.Since(p.started) < barDelay {
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions(barSteps,
			progressbar.OptionSetWriter(os.Stderr),
			progressbar.OptionSetDescription("converting"),
			progressbar.OptionSetPredictTime(false),
			progressbar.OptionSetElapsedTime(false),
			progressbar.OptionThrottle(50*time.Millisecond),
			progressbar.OptionClearOnFinish())
	}
	_ = p.bar.Set(int(fraction * barSteps)) // a broken terminal is no reason to stop
}

func (p *progressBar) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
