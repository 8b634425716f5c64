package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/traceconvert/trace-convert/internal/fault"
	"github.com/traceconvert/trace-convert/sinks/stats"
)

var errRegression = errors.New("slower than --fail-above allows")

func diffCommand() *cli.Command {
	return &cli.Command{
		Name:      "diff",
		Usage:     "compare two traces, or a trace with saved stats --format json",
		UsageText: "trace-convert diff BEFORE AFTER [--fail-above 5%] [flags]",
		Flags: slices.Concat([]cli.Flag{
			text("", "fail-above", "exit 3 if the mean of a kernel or range, or the total GPU time, grows by over `PERCENT`"),
		}, reportFlags(), jobFlags()),
		Action: diffAction,
	}
}

func diffAction(c *cli.Context) error {
	if c.NArg() != 2 {
		return usagef("diff takes two inputs, BEFORE and AFTER")
	}
	f, limit := &flags{Context: c}, math.Inf(1)
	if c.IsSet("fail-above") {
		limit = value(f, "fail-above", parsePercent)
	}
	opts, optionErr := reportOptions(c, "-")
	r, err := newRunner(c)
	if err := cmp.Or(f.err, optionErr, err); err != nil {
		return err
	}
	var runs [2]stats.Baseline
	for i := range runs {
		if err := r.load(&runs[i], c.Args().Get(i)); err != nil {
			return err
		}
	}
	diff := stats.Compare(&runs[0], &runs[1], limit)
	if err := diff.Print(os.Stdout, opts); err != nil {
		return fault.In("standard output", fault.Cause(err))
	}
	if failures := diff.Failures(); len(failures) > 0 {
		return fmt.Errorf("%w: %s", errRegression, strings.Join(failures, "; "))
	}
	return nil
}

// load fills a baseline from saved statistics or from a trace.
func (r *runner) load(b *stats.Baseline, path string) error {
	err := b.Load(path)
	if errors.Is(err, stats.ErrNotBaseline) {
		_, err = r.run([]string{path}, b.Sink())
	}
	return err
}
