package provenance

import (
	"os"
	"path/filepath"
	"testing"
)

func TestIsReport(t *testing.T) {
	for content, want := range map[string]bool{
		`{"format":"trace-convert stats","version":1`:        true,
		"# gpus\nname,count,span_ns,busy_ns\n":               true,
		"name,count,total_ns,percent,mean_ns\n":              true,
		"Kernels\n  Count    Total   Share    Mean\n":        true,
		"### Kernels\n\n| Name | Count | Total | Share | \n": true,
		"No steps found. GPU work spans 282 ms.":             true,
		"a.db: No steps found. GPU work spans 282 ms.":       true,
		"":                             false,
		`{"traceEvents":[]}`:           false,
		"name,min_ns,max_ns,mean_ns\n": false,
		"3 steps of the recipe\n":      false,
		"My notes\n\nKernels\n  Count  Total  Share  Mean\n": false,
	} {
		path := filepath.Join(t.TempDir(), "file")
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
		if got := IsReport(path); got != want {
			t.Errorf("IsReport(%q) = %v", content, got)
		}
	}
}
