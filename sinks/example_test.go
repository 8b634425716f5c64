package sinks_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/traceconvert/trace-convert/convert"
	"github.com/traceconvert/trace-convert/sinks"
	"github.com/traceconvert/trace-convert/sources"
)

func convertExample(sink convert.Sink) error {
	ctx := context.Background()
	source, err := sources.Open(ctx, "../examples/synthetic.nvvp", sources.Options{})
	if err != nil {
		return err
	}
	defer source.Close()
	_, err = convert.Run(ctx, convert.Job{Sources: []convert.Source{source}, Sinks: []convert.Sink{sink}})
	return err
}

func ExampleCreateWriter() {
	var timeline bytes.Buffer
	sink, err := sinks.CreateWriter(&timeline, "chrome")
	if err != nil {
		log.Panic(err)
	}
	defer sink.Close()
	if err := convertExample(sink); err != nil {
		log.Panic(err)
	}
	fmt.Println(json.Valid(timeline.Bytes()), bytes.Count(timeline.Bytes(), []byte(`"cat":"kernel"`)), "kernels")
	// Output: true 138 kernels
}

type fullDisk struct{}

var errFull = errors.New("full")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestAWritersErrorEndsTheConversion(t *testing.T) {
	for _, format := range sinks.Formats() {
		sink, err := sinks.CreateWriter(fullDisk{}, format)
		if format == "rcv" {
			require.ErrorIs(t, err, sinks.ErrFormat)
			continue
		}
		require.NoError(t, err)
		require.ErrorIs(t, convertExample(sink), errFull, format)
		require.NoError(t, sink.Close())
	}
}
