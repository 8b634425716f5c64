package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSpreadVs(t *testing.T) {
	for line, want := range map[string]string{
		"diff a b":                           "diff a b",
		"diff a b --vs c d":                  "diff a b --vs=c --vs=d",
		"diff a --vs=c d":                    "diff a --vs=c --vs=d",
		"-q diff a --vs --top 3 c -o x.md d": "diff -q a --top 3 --vs=c -o x.md --vs=d",
		"diff a --match --vs b":              "diff a --match --vs b",
		"diff a --vs - -- -c --vs":           "diff a --vs=- --vs=-c --vs=--vs",
		"diff -- a --vs":                     "diff -- a --vs",
		"stats a --vs b":                     "stats a --vs b",
	} {
		got, err := spreadVs(newApp(), strings.Fields("trace-convert "+line))
		require.NoError(t, err, line)
		assert.Equal(t, want, strings.Join(got[1:], " "))
	}
	_, err := spreadVs(newApp(), strings.Fields("trace-convert diff a b --vs -q"))
	assert.ErrorContains(t, err, "--vs needs at least one input after it")
}
