package sources_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/convert/event"
	"github.com/traceconvert/trace-convert/sources"
)

// A profile can come from any reader, such as the body of a request.
func ExampleOpenReader() {
	ctx := context.Background()
	body := strings.NewReader(`{"traceEvents": [
		{"ph": "X", "cat": "kernel", "name": "gemm", "pid": 0, "tid": 7, "ts": 10, "dur": 5, "args": {"device": 0, "stream": 7}}
	]}`)
	source, err := sources.OpenReader(ctx, "upload", body, sources.Options{})
	if err != nil {
		log.Panic(err)
	}
	defer source.Close()

	report, err := convert.Run(ctx, convert.Job{Sources: []convert.Source{source}})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(report.Trace.Inputs[0].Path, "has", report.Events[event.Kernel], "kernel")
	// Output: upload has 1 kernel
}
