package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestNewerCaptureWarnings(t *testing.T) {
	tests := []struct {
		name string
		// minutes has the time at which each folder was recorded.
		minutes map[string]int
		inputs  []string
		newer   string
	}{
		{name: "alone", minutes: map[string]int{"a.capture": 1}, inputs: []string{"a.capture"}},
		{name: "a gap in the numbers", minutes: map[string]int{"a.capture": 1, "a.capture-2": 2, "a.capture-10": 3}, inputs: []string{"a.capture"}, newer: "a.capture-10"},
		{name: "a file within", minutes: map[string]int{"a.capture-2": 1, "a.capture-3": 2}, inputs: []string{"a.capture-2/trace"}, newer: "a.capture-3"},
		{name: "the first name used again", minutes: map[string]int{"a.capture": 2, "a.capture-2": 1}, inputs: []string{"a.capture"}},
		{name: "equal times", minutes: map[string]int{"a.capture": 1, "a.capture-2": 1}, inputs: []string{"a.capture"}, newer: "a.capture-2"},
		{name: "the newest is read too", minutes: map[string]int{"a.capture": 1, "a.capture-2": 2}, inputs: []string{"a.capture", "./a.capture-2/"}},
		{name: "other names", minutes: map[string]int{"a.capture": 1, "b.capture-2": 2, "a.capture-old": 3}, inputs: []string{"a.capture"}},
		{name: "a missing input", minutes: map[string]int{"a.capture-2": 1}, inputs: []string{"a.capture"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			for folder, minute := range test.minutes {
				writeCapture(t, folder, time.Date(2020, 1, 1, 0, minute, 0, 0, time.UTC))
			}
			got := strings.Join(newerCaptureWarnings(test.inputs), "\n")
			if (got == "") != (test.newer == "") || got != "" && !strings.Contains(got, "; "+test.newer+" beside") {
				t.Errorf("got %q, want the newer capture %q", got, test.newer)
			}
		})
	}
}

func writeCapture(t *testing.T, folder string, at time.Time) {
	t.Helper()
	path := filepath.Join(folder, "trace")
	if err := os.Mkdir(folder, 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, nil, 0o666); err != nil {
		t.Fatal(err)
	}
	if err := os.Chtimes(path, at, at); err != nil {
		t.Fatal(err)
	}
}
