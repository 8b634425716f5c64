package convert_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sinks"
	"github.com/traceconvert/trace-convert/sources"
)

// A conversion is three calls: open, create, run.
func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(dir)

	source, err := sources.Open(ctx, "../examples/synthetic.nvvp", sources.Options{})
	check(err)
	defer source.Close()

	sink, err := sinks.Create(filepath.Join(dir, "synthetic.pftrace"), sinks.Options{})
	check(err)
	defer sink.Close()

	report, err := convert.Run(ctx, convert.Job{Sources: []convert.Source{source}, Sinks: []convert.Sink{sink}})
	check(err)
	fmt.Println(report.Events[event.Kernel], "kernels and", report.Arrows, "arrows")
	// Output: 138 kernels and 159 arrows
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}
