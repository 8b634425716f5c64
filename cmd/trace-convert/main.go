// Command trace-convert turns GPU profiler output into files that viewers open.
package main

import (
	"context"
	"errors"
	"os"
	"runtime/debug"

	"github.com/traceconvert/trace-convert/convert"
)

// The exit codes. Scripts depend on them.
const (
	exitFailed = 1
	exitUsage  = 2
	exitCheck  = 3
)

func main() {
	// The heap is mostly event buffers, which hold no pointers and so cost nothing
	// to mark. The default would let garbage grow as large as they are.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(25)
	}
	ctx := interruptible()
	err := run(ctx, os.Args)
	dieIfInterrupted(ctx)
	os.Exit(report(err))
}

func run(ctx context.Context, args []string) error {
	app := newApp()
	args, err := arrange(app, args)
	if err != nil {
		return err
	}
	return app.RunContext(ctx, args)
}

// report prints an error and returns the exit code for it.
func report(err error) int {
	if err == nil {
		return 0
	}
	printLine(err.Error())
	if _, ok := errors.AsType[usageError](err); ok {
		return exitUsage
	}
	if errors.Is(err, convert.ErrStrict) {
		return exitCheck
	}
	return exitFailed
}
