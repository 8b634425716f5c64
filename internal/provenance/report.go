package provenance

import (
	"os"
	"regexp"
	"slices"

	"github.com/traceconvert/trace-convert/internal/lazy"
)

// reportOpenings match how the output of stats begins. Only JSON and HTML name their writer, so the
// others ask for words and columns that a file of the user's is not likely to begin with.
var reportOpenings = []func() *regexp.Regexp{
	lazy.Regexp(`^\{"format":"trace-convert stats"`),
	lazy.Regexp(`^<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n<meta name="generator" content="trace-convert">`),
	// CSV of several reports, and of one
	lazy.Regexp(`^# [a-z_]+\n[a-z0-9_,]+_(ns|cycles|percent),`),
	lazy.Regexp(`^([a-z_]+,)?name,count,(total_(ns|cycles),percent|span_ns,busy_ns),`),
	// A table or Markdown that opens with the verdict, perhaps after a run's name, and one that opens with a report
	lazy.Regexp(`^(.+: )?(No steps found.*\. GPU work |[\d,]+ steps? of .*(GPU|compute)|There is (no GPU work to sum up|nothing to report)\.\n)`),
	lazy.Regexp(`^(### )?[A-Z].*\n\n?.*(Count[ |]+Total|Ops[ |]+Busy)[ |]+Share `),
}

// IsReport reports whether a regular file is recognisably an uncompressed output of stats.
// A report that opens with columns of its own is not recognised.
func IsReport(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head := readHead(file)
	return slices.ContainsFunc(reportOpenings, func(opening func() *regexp.Regexp) bool { return opening().Match(head) })
}
