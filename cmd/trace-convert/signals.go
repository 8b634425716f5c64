package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"
)

type interruption struct{ signal os.Signal }

func (i interruption) Error() string { return i.signal.String() }

// interruptible returns a context that ends on Ctrl-C or a request to stop, so
// that we unwind and remove our temporary files. A second signal kills at once.
func interruptible() context.Context {
	// While this is being listened for, writing to a closed pipe is an error like
	// any other, and does not kill us.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(signals, s)
		}
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	go func() {
		s := <-signals
		signal.Stop(signals)
		cancel(interruption{s})
	}()
	return ctx
}

// dieIfInterrupted ends the process by the signal that it caught. That is how
// make and shell loops know to stop too.
func dieIfInterrupted(ctx context.Context) {
	i, ok := errors.AsType[interruption](context.Cause(ctx))
	if !ok {
		return
	}
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(i.signal) == nil {
		time.Sleep(time.Second) // the signal arrives long before this ends
	}
	os.Exit(exitFailed)
}
