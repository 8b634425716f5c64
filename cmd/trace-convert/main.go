// Command trace-convert turns GPU profiler output into files that viewers open.
package main

import (
	"context"
	"errors"
	"os"
	"strconv"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/sinks"
	"github.com/traceconvert/trace-convert/sinks/stats"
)

// The exit codes. Scripts depend on them.
const (
	exitFailed = 1
	exitUsage  = 2
	exitCheck  = 3
)

func main() {
	tuneCollector()
	ctx := interruptible()
	os.Exit(report(ctx, run(ctx, os.Args)))
}

func run(ctx context.Context, args []string) error {
	app := newApp()
	args, err := spreadVs(app, args)
	if err != nil {
		return err
	}
	args, err = arrange(app, args)
	if err != nil {
		return err
	}
	return app.RunContext(ctx, args)
}

// An exitStatus is an error that has been told to the user already.
type exitStatus int

func (e exitStatus) Error() string { return "exit status " + strconv.Itoa(int(e)) }

// report prints an error and returns the exit code for it.
func report(ctx context.Context, err error) int {
	if status, told := errors.AsType[exitStatus](err); told || err == nil {
		return int(status)
	}
	dieIfInterrupted(ctx)
	if isClosedPipe(err) {
		dieOfClosedPipe()
	}
	printLine(err.Error())
	return exitCode(err)
}

func exitCode(err error) int {
	_, isUsage := errors.AsType[usageError](err)
	switch {
	case isUsage || errors.Is(err, sinks.ErrFormat) || errors.Is(err, stats.ErrOption) || errors.Is(err, convert.ErrSelection):
		return exitUsage
	case errors.Is(err, convert.ErrStrict) || errors.Is(err, errRegression):
		return exitCheck
	}
	return exitFailed
}
