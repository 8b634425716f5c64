package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMisplacedOutput(t *testing.T) {
	for words, want := range map[string]string{
		"-f -o x.pftrace":     "x.pftrace",
		"--output x.json.gz":  "x.json.gz",
		"-o x.nvvp":           "",
		"-i counters.json -o": "",
	} {
		assert.Equal(t, want, misplacedOutput(strings.Fields(words)), words)
	}
}
